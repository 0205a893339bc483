import type { Command } from "commander";
import { plural } from "../../core/text.js";
import {
  brief,
  briefPath,
  briefRefresh,
  briefStatus,
  type DocumentOperations,
  workingMemory,
  workingMemoryPath,
  workingMemoryRefresh,
  workingMemoryStatus,
} from "../../operations/recall/documents.js";
import { bind, type Commands } from "../bind.js";
import { documentView } from "../views/records.js";

export const commands: Commands = {
  "context-brief": (command) =>
    bindDocument(command, { show: brief, status: briefStatus, path: briefPath, refresh: briefRefresh }),
  "working-memory": (command) =>
    bindDocument(command, {
      show: workingMemory,
      status: workingMemoryStatus,
      path: workingMemoryPath,
      refresh: workingMemoryRefresh,
    }),
};

function bindDocument(command: Command, { show, status, path, refresh }: DocumentOperations): void {
  bind(command.command("show", { isDefault: true }), "", show, { view: documentView });
  bind(command.command("status"), "", status, {
    view: (found) =>
      found.suggested_action ??
      `${found.project ?? found.scope}: ${plural(found.records_included, "record")} in it, ${found.records_omitted} left out.`,
  });
  bind(command.command("path"), "", path, { view: ({ current_file }) => current_file });
  bind(command.command("refresh"), "", refresh, {
    view: (written) => `${written.status === "skipped" ? "Already up to date:" : "Wrote"} ${written.current_file}`,
  });
}
