import { KINDS, type MemoryRecord } from "../../core/record.js";
import { sessionList, sessionShow } from "../../operations/capture/sessions.js";
import type { ResultOf } from "../../operations/framework/contract.js";
import { answer } from "../../operations/recall/answer.js";
import { index } from "../../operations/recall/indexing.js";
import { query } from "../../operations/recall/query.js";
import { feedback, recordsList, why } from "../../operations/records/records.js";
import { bind, type Commands } from "../bind.js";
import { recordsView, whyView } from "../views/records.js";
import { answerView, indexView } from "../views/search.js";
import { sessionsView, sessionView } from "../views/sessions.js";

function withGroups(result: ResultOf<typeof recordsList>): typeof result & { groups: Record<string, MemoryRecord[]> } {
  const groups = KINDS.map((kind) => [kind, result.rows.filter((row) => row.kind === kind)] as const);
  return { ...result, groups: Object.fromEntries(groups.filter(([, rows]) => rows.length > 0)) };
}

export const commands: Commands = {
  answer: (command) => bind(command, "<question...>", answer, { view: answerView }),
  index: (command) => bind(command, "", index, { view: indexView }),
  why: (command) => bind(command, "<record-id>", why, { view: whyView }),
  query: (command) => bind(command, "<entity> <mode>", query),
  feedback: (command) => bind(command, "<record-id> <signal>", feedback),
  context(command) {
    const names = { source_profile: ["profile", "source-profile"], kind: ["type", "kind"] };
    bind(command.command("records"), "", recordsList, {
      json: withGroups,
      view: (result) => recordsView(withGroups(result)),
      names,
    });
  },
  session(command) {
    bind(command.command("list"), "", sessionList, { view: sessionsView });
    bind(command.command("show"), "<session-id>", sessionShow, { view: sessionView });
  },
};
