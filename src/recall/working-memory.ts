import { DURABLE_KINDS, type MemoryRecord } from "../core/record.js";
import { shorten } from "../core/text.js";
import { addSeconds, now } from "../core/time.js";
import { listRecords } from "../store/records/records.js";
import type { Store } from "../store/store.js";
import type { Brief } from "./brief.js";
import { buildHandoff } from "./handoff/handoff.js";
import { type Selection, titleOf } from "./selection.js";
import { recordLine, safeToInject } from "./serve.js";

export const WINDOW_HOURS = 2;
const SESSIONS = 5;
const RECORDS = 20;

export interface WorkingMemory extends Brief {
  window_started_at: string;
}

/** Recent context: the handoff, the sessions before it, and the records learnt or replaced in the last hours of work. */
export async function buildWorkingMemory(store: Store, selection: Selection, maxCharacters: number): Promise<WorkingMemory> {
  const { scopes } = selection;
  const episodes = await listRecords(store, { scopes, kinds: ["episode"], status: "all" }, { limit: SESSIONS, order: "said_at" });
  const window_started_at = addSeconds(episodes[0]?.said_at ?? now(), -WINDOW_HOURS * 3600);
  const recent = await listRecords(
    store,
    { scopes, kinds: DURABLE_KINDS, notes: false, saidSince: window_started_at },
    { limit: RECORDS, order: "said_at" },
  );
  const touched = await listRecords(
    store,
    { scopes, kinds: DURABLE_KINDS, notes: false, status: "all", updatedSince: window_started_at },
    { limit: 200 },
  );
  const ended = touched.filter(({ valid_until }) => valid_until !== null && valid_until >= window_started_at).slice(0, RECORDS);

  const handoff = await buildHandoff(store, selection);
  const sections: [string, MemoryRecord[], (record: MemoryRecord) => string][] = [
    ["Recent Changes", recent, (record) => recordLine(record, selection)],
    [
      "Earlier Sessions",
      episodes.filter(({ evidence }) => evidence[0]?.session_key !== handoff?.session.key),
      (record) => episodeLine(record, selection),
    ],
    [
      "Recently Replaced / Archived",
      ended,
      (record) => recordLine({ ...record, body: `No longer holds: ${record.body}` }, selection),
    ],
  ];
  let text = `# Working memory: ${shorten(safeToInject(titleOf(selection)), 60)}`;
  if (handoff) text = shorten(`${text}\n\n## Current Context\n${handoff.text}`, maxCharacters);
  const record_ids: string[] = [];
  for (const [title, records, lineOf] of sections) {
    for (const [at, record] of records.entries()) {
      const longer = `${text}${at === 0 ? `\n\n## ${title}` : ""}\n${lineOf(record)}`;
      if (longer.length > maxCharacters) break;
      text = longer;
      record_ids.push(record.record_id);
    }
  }
  const omitted = sections.reduce((sum, [, records]) => sum + records.length, 0) - record_ids.length;
  return { text: handoff || record_ids.length > 0 ? text : "", record_ids, omitted, window_started_at };
}

function episodeLine(episode: MemoryRecord, selection: Selection): string {
  const when = `${episode.valid_from.slice(0, 16).replace("T", " ")} UTC, ${episode.source_name}`;
  const body = `${when}. It began with: ${shorten(episode.user_intent ?? "", 200)}`;
  return recordLine({ ...episode, body }, selection);
}
