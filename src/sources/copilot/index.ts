import { basename, dirname, join } from "node:path";
import { pathVariable } from "../../core/environment.js";
import type { Warning } from "../../core/errors.js";
import { fileName, findFiles, narrowed } from "../files.js";
import { readLog } from "../session-log.js";
import { fileRef, newestOfEach, source } from "../source.js";
import { isCopilotEvent, parseEvents } from "./events.js";

const transcript = { recognises: (values: unknown[]) => values.some(isCopilotEvent), parse: parseEvents };

export const copilot = source({
  id: "copilot",
  name: "Copilot CLI",
  aliases: ["copilot-cli", "github-copilot"],
  defaultRoots: (env) => [join(pathVariable(env, "COPILOT_HOME") ?? join(env.home, ".copilot"), "session-state")],
  scan(roots) {
    const warnings: Warning[] = [];
    const folders = narrowed(roots, "session-state");
    const files = findFiles(folders, {
      wanted: (name) => name.endsWith(".jsonl"),
      enter: (_, parent) => folders.includes(parent),
      warnings,
    });
    const refs = files.flatMap((file) => {
      const folder = dirname(file.path);
      if (fileName(file.path) === "events.jsonl") return fileRef(basename(folder), file);
      return folders.includes(folder) || folders.includes(file.path) ? fileRef(fileName(file.path, ".jsonl"), file) : [];
    });
    return { refs: newestOfEach(refs), warnings };
  },
  read: (ref) => readLog("Copilot CLI", ref, transcript),
  transcript,
});
