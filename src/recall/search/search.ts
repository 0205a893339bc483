import type { MemoryRecord } from "../../core/record.js";
import { customersInView } from "../../store/acting.js";
import { listRecords, type RecordFilter, withoutKey } from "../../store/records/records.js";
import type { Store } from "../../store/store.js";
import type { Leads } from "./excerpts.js";
import { clearsFloor } from "./floor.js";
import { closeness, freshness } from "./period.js";
import type { Question } from "./question.js";
import { findRecordCandidates, type RecordCandidate } from "./record-candidates.js";

const MEANING = 1.5;
const LEAD = 0.4;
const STALE = 0.8;
/** A record whose match is below this share of the best match is dropped. */
const NEAR_BEST = 0.4;

export type RecordHit = MemoryRecord & { score: number; sources: string[] };

/**
 * The records that are relevant to a question, best first: found by keywords, by vector similarity, or as `leads` from matching
 * passages. A named customer's records come after the shared ones.
 */
export async function searchRecords(
  store: Store,
  question: Question,
  filter: RecordFilter,
  limit: number,
  leads: Leads = new Map(),
): Promise<RecordHit[]> {
  const shared = await rankRecords(store, question, { ...filter, userId: null }, limit, leads);
  const [userId] = customersInView(store) ?? [];
  if (!userId) return shared;
  // Rank the customer's records separately, so that they neither outrank the shared policy nor crowd it out.
  const own = await rankRecords(store, question, { ...filter, userId }, limit, leads);
  const policy = shared.slice(0, Math.max(Math.ceil(limit / 2), limit - own.length));
  return [...policy, ...own].slice(0, limit);
}

async function rankRecords(
  store: Store,
  question: Question,
  filter: RecordFilter,
  limit: number,
  leads: Leads,
): Promise<RecordHit[]> {
  const { candidates } = await findRecordCandidates(store, question, filter, limit + 16, [...leads.keys()]);
  const relevant = candidates
    .filter((one) => clearsFloor(one) || leads.has(one.key))
    .map((one) => ({ ...one, match: similarity(one, question) + LEAD * (leads.get(one.key) ?? 0) }));
  const best = Math.max(...relevant.map(({ match }) => match));
  const chosen = relevant
    .filter(({ match }) => match >= NEAR_BEST * best)
    .map((one) => ({ ...one, score: one.match * trustFactor(one, question) }))
    .sort((a, b) => b.score - a.score)
    .slice(0, limit);
  if (chosen.length === 0) return [];
  const records = await listRecords(
    store,
    { keys: chosen.map(({ key }) => key), userId: filter.userId, status: "all" },
    { limit },
  );
  return chosen
    .flatMap(({ key, score, words, byMeaning = 0 }) => {
      const record = records.find((one) => one.key === key);
      const sources = [
        ...(words.score > 0 ? ["fts"] : []),
        ...(byMeaning >= 0.8 ? ["semantic"] : []),
        ...(words.score === 0 && byMeaning < 0.8 ? ["conversation"] : []),
      ];
      return record ? { ...withoutKey(record), score: record.stale ? score * STALE : score, sources } : [];
    })
    .sort((a, b) => b.score - a.score);
}

/** How well a record matches the question. If it has no vector yet, its cosine is estimated from its keyword coverage. */
function similarity({ words, cosine }: RecordCandidate, { meaning }: Question): number {
  return words.score + 0.2 * words.pairs + (meaning ? MEANING * Math.max(0, cosine ?? 0.2 + 0.5 * words.coverage) : 0);
}

/** A score multiplier that favours records which are confident, often repeated, recent, current and said by a person. */
function trustFactor(record: RecordCandidate, { askedAt, period }: Question): number {
  const repeats = 1 + 0.08 * Math.log2(Math.min(8, Math.max(1, record.sessions.length)));
  const time = 1 + 0.05 * freshness(record.said_at, askedAt) + 0.3 * closeness(record.said_at, period);
  return (0.5 + record.confidence - record.disputed) * repeats * time * (record.byPerson ? 1.05 : 1) * (record.current ? 1 : 0.7);
}
