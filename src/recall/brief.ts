import { DURABLE_KINDS, isRule, type Kind, type MemoryRecord } from "../core/record.js";
import { plural, shorten } from "../core/text.js";
import { customersInView } from "../store/acting.js";
import { listRecords, type RecordFilter } from "../store/records/records.js";
import { countTrusted, topRecordKeys } from "../store/records/top-records.js";
import type { Store } from "../store/store.js";
import { alreadyInstructed } from "./instruction-files.js";
import { yieldsToRule } from "./notes.js";
import { type Selection, titleOf } from "./selection.js";
import { isDoubted, MIN_CONFIDENCE, recordLine, type Served, safeToInject } from "./serve.js";

const KINDS: Kind[] = [...DURABLE_KINDS, "reference"];
/** The order in which records fill the brief, whatever their age. Possibly stale records go last, unless they are pinned. */
const TIERS: { kinds: Kind[]; applies: RecordFilter["applies"]; notes?: true }[] = [
  { kinds: KINDS, applies: "pinned" },
  { kinds: ["constraint", "preference"], applies: "always" },
  { kinds: ["decision"], applies: "always" },
  { kinds: ["constraint", "preference"], applies: "unsaid" },
  { kinds: ["fact", "reference"], applies: "always" },
  { kinds: ["decision"], applies: "unsaid" },
  { kinds: KINDS, applies: "always", notes: true },
  { kinds: ["fact", "reference"], applies: "unsaid" },
  { kinds: [...DURABLE_KINDS], applies: "policy" },
];
/** The share of a brief that a customer's own records may take, however much policy there is. */
const CUSTOMER_SHARE = 0.35;
const CUSTOMER_SECTION = "This Customer (for them alone; where it differs from the policy above, the policy holds)";
/** The agents' own notes take at most this share of a brief. */
const NOTES_SHARE = 0.25;
const SHORT_LINE = 50;
const MOST_CANDIDATES = 2000;
/** Extra records to fetch for each tier if the project has instruction files, since records that repeat them are skipped. */
const ROOM_FOR_INSTRUCTED = 60;

const SECTIONS: [title: string, holds: (record: MemoryRecord) => boolean][] = [
  ["Constraints & Preferences", ({ kind }) => kind === "constraint" || kind === "preference"],
  ["Decisions", ({ kind }) => kind === "decision"],
  ["Reusable Workflows & Gotchas", ({ kind, record_role }) => !isRule(kind) && record_role !== "general"],
  ["Project Facts", ({ kind, record_role, origin }) => !isRule(kind) && record_role === "general" && origin !== "note"],
  [
    "Agents' Notes (a person's word comes first)",
    ({ kind, record_role, origin }) => !isRule(kind) && record_role === "general" && origin === "note",
  ],
];

export interface Brief extends Served {
  /** How many current records were left out, and can be found only by search. */
  omitted: number;
}

/** The records that always apply, in at most `maxCharacters`, cut between records. Empty if there are none. */
export async function buildBrief(store: Store, selection: Selection, maxCharacters: number): Promise<Brief> {
  const { scopes, reader } = selection;
  const served = await countTrusted(store, { scopes, reader, kinds: KINDS }, MIN_CONFIDENCE);
  const headings = SECTIONS.reduce((length, [title]) => length + title.length + 6, 0);
  let room = maxCharacters - render([], selection, served).length - headings;
  const chosen = await customersOwn(store, selection, CUSTOMER_SHARE * maxCharacters);
  if (chosen.length > 0) room -= section(CUSTOMER_SECTION, chosen, selection).length + 2;
  const instructed: MemoryRecord[] = [];
  const isInstructed = await alreadyInstructed(selection);
  let roomForNotes = NOTES_SHARE * maxCharacters;
  const take = async (record: MemoryRecord): Promise<void> => {
    const length = briefLine(record, selection).length + 1;
    if (length > room) return;
    if (record.origin === "note" && !record.applies?.pinned) {
      if (length > roomForNotes || (await yieldsToRule(store, selection, record))) return;
      roomForNotes -= length;
    }
    room -= length;
    chosen.push(record);
  };

  const stale: MemoryRecord[] = [];
  // Pinned records are fetched again in later tiers and skipped there, so each later limit grows by their number.
  let pinned = 0;
  for (const { kinds, applies, notes = applies === "pinned" ? undefined : false } of TIERS) {
    if (room < SHORT_LINE || !kinds.some((kind) => served.has(kind))) continue;
    const limit = Math.min(MOST_CANDIDATES, Math.ceil(room / SHORT_LINE) + 5 + (isInstructed ? ROOM_FOR_INSTRUCTED : 0)) + pinned;
    const keys = await topRecordKeys(store, { scopes, reader, kinds, applies, notes, userId: null }, MIN_CONFIDENCE, limit);
    if (keys.length === 0) continue;
    if (applies === "pinned") pinned = keys.length;
    const records = await listRecords(store, { keys, status: "all" }, { limit });
    for (const record of records.sort((a, b) => keys.indexOf(a.key) - keys.indexOf(b.key))) {
      if (record.applies?.pinned && applies !== "pinned") continue;
      if (isInstructed?.(record.body)) instructed.push(record);
      else if (record.stale && applies !== "pinned") stale.push(record);
      else await take(record);
    }
  }
  for (const record of stale) await take(record);

  if (instructed.length === sum(served)) {
    const text = instructed.length > 0 ? "The project's instruction files already say all that was learnt." : "";
    return { text, record_ids: [], omitted: 0 };
  }
  const known = [...chosen, ...instructed];
  const left = new Map([...served].map(([kind, count]) => [kind, count - known.filter((one) => one.kind === kind).length]));
  return { text: render(chosen, selection, left), record_ids: chosen.map(({ record_id }) => record_id), omitted: sum(left) };
}

/** As many of the current customer's records as fit in `characters`, most recently said first. */
async function customersOwn(store: Store, selection: Selection, characters: number): Promise<MemoryRecord[]> {
  const [userId] = customersInView(store) ?? [];
  if (!userId) return [];
  const page = { limit: Math.ceil(characters / SHORT_LINE), order: "said_at" } as const;
  let room = characters - CUSTOMER_SECTION.length;
  return (await listRecords(store, { scopes: selection.scopes, userId, kinds: DURABLE_KINDS }, page)).filter((record) => {
    const length = briefLine(record, selection).length + 1;
    const fits = !isDoubted(record) && length <= room;
    if (fits) room -= length;
    return fits;
  });
}

function section(title: string, records: MemoryRecord[], selection: Selection): string {
  return records.length > 0 ? [`## ${title}`, ...records.map((record) => briefLine(record, selection))].join("\n") : "";
}

function render(records: MemoryRecord[], selection: Selection, left: Map<Kind, number>): string {
  const [policy, own] = [records.filter(({ user_id }) => user_id === null), records.filter(({ user_id }) => user_id !== null)];
  const sections = [
    ...SECTIONS.map(([title, holds]) =>
      section(policy.some(isPolicy) ? `Policy: ${title.replace("Project ", "")}` : title, policy.filter(holds), selection),
    ),
    section(CUSTOMER_SECTION, own, selection),
  ].filter(Boolean);
  const heading = `# Context brief: ${shorten(safeToInject(titleOf(selection)), 60)}`;
  const lead = "Learnt from earlier sessions. `lerim why ID` shows who said each, and when.";
  const kinds = [...left].flatMap(([kind, count]) => (count > 0 ? plural(count, kind) : [])).join(", ");
  const rest = kinds
    ? [`${plural(sum(left), "more record")} left out (${kinds}): use lerim_context_search, or run \`lerim search WORDS\`.`]
    : [];
  return [`${heading}\n${lead}`, ...sections, ...rest].join("\n\n");
}

function isPolicy({ whose }: MemoryRecord): boolean {
  return whose === "staff" || whose === "source";
}

function briefLine(record: MemoryRecord, selection: Selection): string {
  return recordLine(record.origin === "note" ? { ...record, why: null } : record, selection);
}

function sum(counts: Map<Kind, number>): number {
  return [...counts.values()].reduce((total, count) => total + count, 0);
}
