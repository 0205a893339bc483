import { type Evidence, isCurrent, type MemoryRecord } from "../../core/record.js";
import type { Applies, Trigger } from "../../core/records/applies.js";
import { shorten } from "../../core/text.js";
import { listGuards } from "../../store/records/guards.js";
import type { InjectionCause } from "../../store/records/injections.js";
import { listRecords } from "../../store/records/records.js";
import type { Store } from "../../store/store.js";
import type { Selection } from "../selection.js";
import { isDoubted, recordLine, type Served, safeToInject, wrap } from "../serve.js";
import { fitOf, violatesGuard } from "./match.js";
import type { ToolUse } from "./tool-use.js";

/** The most records served for one tool call. Further matches are served at the next call that they match. */
const MOST_RECORDS = 5;
const MOST_CANDIDATES = 100;
const MOST_CHARACTERS = 2000;
const LEAD = "From earlier sessions, about this file, command or error:";

export interface ToolReply extends Served {
  cause: InjectionCause;
}

/**
 * The records that match a tool call, closest first. `settled` lists the ids that need not be matched again in this conversation.
 */
export async function recallForTool(
  store: Store,
  selection: Selection,
  triggers: Trigger[],
  use: ToolUse,
  held: string[],
  maxCharacters: number,
): Promise<ToolReply & { settled: string[] }> {
  const fits = triggers.map((trigger) => ({ id: trigger.id, fit: held.includes(trigger.id) ? 0 : fitOf(trigger, use) }));
  const ids = fits
    .filter(({ fit }) => fit > 0)
    .sort((a, b) => b.fit - a.fit)
    .slice(0, MOST_CANDIDATES)
    .map(({ id }) => id);
  const records = ids.length > 0 ? await listRecords(store, { ids, reader: selection.reader }, { limit: MOST_CANDIDATES }) : [];
  const budget = Math.min(maxCharacters, MOST_CHARACTERS) - wrap(LEAD).length;
  const lines = records
    .filter((record) => !isDoubted(record))
    .sort((a, b) => Number(a.stale !== null) - Number(b.stale !== null) || ids.indexOf(a.record_id) - ids.indexOf(b.record_id))
    .map((record) => ({ id: record.record_id, line: `\n${recordLine(record, selection)}` }))
    .filter(({ line }) => line.length <= budget);
  let length = 0;
  const given = lines.slice(0, MOST_RECORDS).filter(({ line }) => {
    length += line.length;
    return length <= budget;
  });
  const waiting = lines.slice(given.length).map(({ id }) => id);
  return {
    text: given.length > 0 ? wrap(LEAD + given.map(({ line }) => line).join("")) : "",
    record_ids: given.map(({ id }) => id),
    cause: {
      conditions: given.map(({ id }) => conditionMet(id, triggers.find((one) => one.id === id) ?? {}, (one) => fitOf(one, use))),
    },
    settled: [...held, ...ids.filter((id) => !waiting.includes(id))],
  };
}

/** The message that an agent gets instead of a result, if a guard blocks the call. */
export async function refusalOf(
  store: Store,
  selection: Selection,
  use: ToolUse,
  maxCharacters: number,
): Promise<ToolReply | undefined> {
  const broken = (await listGuards(store, { scopes: selection.scopes })).find((guard) => violatesGuard(guard, use));
  const [record] = broken ? await listRecords(store, { ids: [broken.id], status: "all" }, { limit: 1 }) : [];
  if (!broken || !record) return undefined;
  const { record_id: id, evidence } = record;
  const said = evidence.find(({ speaker }) => speaker === "user") ?? evidence[0];
  const around = (rule: string): string =>
    wrap(
      `Not run. The user has made this rule a guard:\n${rule}\n` +
        (isCurrent(record) ? "" : "The rule has since been replaced or retired, but its guard has not been lifted.\n") +
        `Do not work around it. If it is in the way, tell the user, who can lift it with: lerim unguard ${id}`,
    );
  return {
    text: around(shorten(`${recordLine(record, selection)}\n${whoSaid(record, said)}`, maxCharacters - around("").length)),
    record_ids: [],
    quoted: said?.session_key,
    cause: { refused: id, conditions: [conditionMet(id, broken, (one) => Number(violatesGuard(one, use)))] },
  };
}

/** Which of a record's conditions matches the call best. */
function conditionMet(
  record_id: string,
  applies: Applies,
  closeness: (one: Applies) => number,
): { record_id: string; condition: string } {
  const met = (["errors", "commands", "files"] as const).flatMap((list) =>
    (applies[list] ?? []).map((item) => ({ condition: `${list.slice(0, -1)} ${item}`, fit: closeness({ [list]: [item] }) })),
  );
  return { record_id, condition: met.sort((a, b) => b.fit - a.fit)[0]?.condition ?? "" };
}

function whoSaid({ shared_by, origin, valid_from }: MemoryRecord, said: Evidence | undefined): string {
  if (!said) return `It was ${origin === "manual" ? "written by hand" : "added"} on ${valid_from.slice(0, 10)}.`;
  const who = shared_by ?? (said.actor === "user" ? "the user" : said.speaker === "user" ? said.actor : "an agent");
  return safeToInject(`Said by ${who} on ${(said.at ?? valid_from).slice(0, 10)}: "${shorten(said.quote, 200)}"`);
}
