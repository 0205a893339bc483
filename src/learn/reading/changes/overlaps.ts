import { type Change, DURABLE_KINDS, isCurrent, type MemoryRecord, type NewRecord } from "../../../core/record.js";
import { listRecords } from "../../../store/records/records.js";
import { flatten } from "../../../text/quotes.js";
import { literalsIn, stanceOf } from "../../../text/stance.js";
import { shareOf, termsIn } from "../../overlap.js";
import type { SessionCache } from "../history.js";
import { isUnjudged } from "../pages/known.js";
import { Refusal } from "./checks.js";
import { type Citation, saidAt } from "./citations.js";
import { contradicts, saysTheSame } from "./polarity.js";

/**
 * The share of an extracted record's terms that a reader's record must contain to replace it, depending on whether the reader
 * cites the same quote.
 */
const COVERS = { quoted: 0.3, unquoted: 0.9 };

/**
 * The existing record that says exactly what a new one does, if any. Throws a `Refusal` if such a record was rejected by a
 * person, or replaced, after the quotes were said.
 */
export function findDuplicate({ body }: NewRecord, citations: Citation[], similar: MemoryRecord[]): MemoryRecord | undefined {
  const isSame = (other: MemoryRecord): boolean => saysTheSame(body, other.body);
  const lastSaid =
    citations
      .map(({ session, turn }) => saidAt(session, turn))
      .sort()
      .at(-1) ?? "";
  const twin = similar.find((other) => isCurrent(other) && !isUnjudged(other) && isSame(other));
  for (const other of twin ? [] : similar) {
    if (other.valid_until === null || other.valid_until <= lastSaid) continue;
    if (other.reviewed_at !== null && other.status === "archived" && (isSame(other) || coversRecord(body, citations, other)))
      throw new Refusal(`A person rejected this as ${other.record_id}, and has not said it since. Leave it out.`);
    if (other.status === "active" && isSame(other))
      throw new Refusal(
        `It was replaced on ${other.valid_until.slice(0, 10)} by ${other.superseded_by_record_id}. Leave it out.`,
      );
  }
  return twin ?? similar.find((other) => other.status === "suggested" && other.origin === "model" && isSame(other));
}

/** The changes that archive unreviewed records from the local extractor or agents' notes that a reader's new record covers. */
export async function overtakenBy(
  record: NewRecord,
  citations: Citation[],
  similar: MemoryRecord[],
  { store, scope }: SessionCache,
): Promise<Change[]> {
  if (record.status !== "active") return [];
  const candidates = [...similar];
  for (const citing of new Set(citations.map(({ session }) => session.key)))
    candidates.push(
      ...(await listRecords(store, { scopes: [scope.scope_id], citing, kinds: DURABLE_KINDS, status: "all" }, { limit: 500 })),
    );
  const overtaken = candidates.filter(
    (other) =>
      (other.origin === "local" || other.origin === "note") &&
      other.user_id === (record.user_id ?? null) &&
      (record.whose !== "customer" || other.whose === "customer") &&
      other.reviewed_at === null &&
      other.status !== "archived" &&
      other.valid_until === null &&
      coversRecord(record.body, citations, other),
  );
  const set = { status: "archived", superseded_by_record_id: record.record_id } as const;
  return [...new Set(overtaken.map(({ record_id }) => record_id))].map((id) => ({
    type: "archive",
    id,
    set,
    reason: `A reader put it as ${record.record_id}.`,
  }));
}

/**
 * The share of a statement's terms, including everyday words, that `other` has. 0 if `other` lacks one of its numbers or affixes.
 */
export function coverage(statement: string, other: string): number {
  const [terms, held] = [[...stanceOf(statement).terms], new Set([...stanceOf(other).terms, ...termsIn([other])])];
  if (!literalsIn(statement).every((literal) => literalsIn(other).includes(literal))) return 0;
  return terms.filter((term) => held.has(term)).length / Math.max(1, terms.length);
}

function coversRecord(body: string, citations: Citation[], other: MemoryRecord): boolean {
  const isQuoted = other.evidence.some(({ session_key, turn, quote }) =>
    citations.some((one) => {
      const [a, b] = [flatten(quote), flatten(one.quote)];
      return one.session.key === session_key && one.turn.turn === turn && (a.includes(b) || b.includes(a));
    }),
  );
  if (!isQuoted) return coverage(other.body, body) >= COVERS.unquoted && !contradicts(other.body, [body]);
  const withQuotes = termsIn([body, ...citations.map(({ quote }) => quote)]);
  return shareOf(other.body, withQuotes) >= 0.5 && shareOf(other.body, termsIn([body])) >= COVERS.quoted;
}
