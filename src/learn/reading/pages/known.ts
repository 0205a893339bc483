import { DURABLE_KINDS, describePeriod, type MemoryRecord, sessionCount } from "../../../core/record.js";
import { describeApplies } from "../../../core/records/applies.js";
import { oneLine, printable, shorten } from "../../../core/text.js";
import { type KeyedRecord, listRecords } from "../../../store/records/records.js";
import { keywords, stems } from "../../../text/words.js";
import type { SessionCache, Span } from "../history.js";
import { customerTag } from "./pages.js";

/** In a scope with more records than this, the keyword index picks the candidates. */
const MOST_CANDIDATES = 400;
const MOST_TERMS = 200;
/** If the records do not all fit on the page, topical ones are cut to this many characters: enough to recognise them. */
const GIST = 170;

/** The current records and suggestions to show with a page, in order of priority. */
export async function recordsFor(
  { store, scope, session }: SessionCache,
  spans: Span[],
  digest: string,
): Promise<MemoryRecord[]> {
  const filter = { scopes: [scope.scope_id], kinds: [...DURABLE_KINDS, "reference" as const], dormant: true };
  const page = { limit: MOST_CANDIDATES };
  const found: KeyedRecord[] = [];
  for (const status of ["active", "suggested"] as const) {
    const latest = await listRecords(store, { ...filter, status }, page);
    found.push(...latest);
    if (latest.length < MOST_CANDIDATES) continue;
    const said = digest.split("\n").filter((line) => line.startsWith("person"));
    const terms = keywords(said.join(" ")).slice(0, MOST_TERMS);
    const keys = (await store.keywords.match("records", { terms, scopes: filter.scopes, ...page })).map(({ id }) => id);
    found.push(...(await listRecords(store, { ...filter, status, keys }, page)));
    found.push(...(await listRecords(store, { ...filter, status, applies: "always" }, page)));
    for (const { session_key } of spans)
      found.push(...(await listRecords(store, { ...filter, status, citing: session_key }, page)));
  }
  const customers = new Set<string>();
  for (const { session_key } of spans) customers.add((await session(session_key))?.user_id ?? "");
  for (const userId of [...customers].filter(Boolean)) found.push(...(await listRecords(store, { ...filter, userId }, page)));
  const records = [...new Map(found.map((record) => [record.key, record])).values()];
  const relevance = relevanceTo(digest, records);
  const isHere = ({ evidence }: MemoryRecord): boolean =>
    evidence.some(({ session_key, turn }) =>
      spans.some((span) => span.session_key === session_key && span.from <= turn && turn <= span.to),
    );
  const urgency = (record: MemoryRecord): number => {
    if (awaitsReview(record)) return relevance(record);
    if (isUnjudged(record) && isHere(record)) return record.status === "active" ? 3 : 1;
    // A suggestion is shown only with the page that it quotes or, if it quotes no turn, with a closely related page.
    if (record.status === "suggested") return record.evidence.length === 0 && relevance(record) > 0.6 ? 0.6 : 0;
    return relevance(record) + (record.applies?.always && !isUnjudged(record) ? 0.35 : 0);
  };
  return records
    .map((record) => ({ record, urgency: urgency(record) }))
    .filter(({ urgency }) => urgency > 0)
    .sort((a, b) => b.urgency - a.urgency || a.record.key - b.record.key)
    .map(({ record }) => record);
}

export function knownLine(record: MemoryRecord, whole: boolean): string {
  const { record_id, kind, status, applies, said_at, body, reviewed_at } = record;
  const sessions = sessionCount(record);
  const marks = [
    reviewed_at
      ? "locked"
      : awaitsReview(record)
        ? "waits for review"
        : isUnjudged(record) && `unjudged${status === "suggested" ? " suggestion" : ""}`,
    kind,
    record.user_id && customerTag(record.user_id),
    applies && !isUnjudged(record) && shorten(describeApplies(applies), 60),
    said_at.slice(0, 10),
    describePeriod(record),
    sessions > 1 && `${sessions} sessions`,
  ];
  const text = whole || applies?.always || isUnjudged(record) ? body : shorten(body, GIST);
  return oneLine(printable(`${record_id} (${marks.filter(Boolean).join(", ")}) ${text}`));
}

/** Whether neither a reader nor a person has judged the record yet. */
export function isUnjudged({ origin, status, reviewed_at, user_id }: MemoryRecord): boolean {
  return reviewed_at === null && user_id === null && (origin === "local" || status === "suggested");
}

/** Whether a record is a reader's suggestion. Readers are shown these only so that they do not add them again. */
function awaitsReview({ origin, status }: MemoryRecord): boolean {
  return origin === "model" && status === "suggested";
}

/** Returns a scorer: the share of a record's terms that occur on the page, each weighted by its rarity among the records. */
function relevanceTo(digest: string, records: MemoryRecord[]): (record: MemoryRecord) => number {
  const onPage = stems(digest);
  const terms = new Map(records.map((record) => [record, [...stems(record.body)]]));
  const holders = new Map<string, number>();
  for (const term of [...terms.values()].flat()) holders.set(term, (holders.get(term) ?? 0) + 1);
  const weightOf = (some: string[]): number => some.reduce((sum, term) => sum + 1 / (holders.get(term) ?? 1), 0);
  return (record) => {
    const own = terms.get(record) ?? [];
    return weightOf(own.filter((term) => onPage.has(term))) / (weightOf(own) || 1);
  };
}
