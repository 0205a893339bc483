import { DURABLE_KINDS } from "../../core/record.js";
import { countIndexedRecords, type RankableRecord, readRankable, recordKeys } from "../../store/records/rankable.js";
import type { RecordFilter } from "../../store/records/records.js";
import { partitionOf } from "../../store/search/partitions.js";
import { batches, type Store } from "../../store/store.js";
import { cosineFloor, type Matched, overWordFloor } from "./floor.js";
import { highest, lookUp, matcherOf, type WordMatch } from "./keywords.js";
import type { Question } from "./question.js";

const NEAREST = 100;
/** The index also has episodes and retired records, which are filtered out, so up to this many pages of matches are read. */
const MOST_PAGES = 8;
const USUAL_CHARACTERS = 300;

export interface RecordCandidate extends RankableRecord, Matched {
  words: WordMatch;
  cosine: number | undefined;
}

/**
 * Candidate records: about `count` by keywords, as many by vector similarity, and those whose keys are in `leads`. Episodes are
 * left out unless asked for, since excerpts cover the same ground.
 */
export async function findRecordCandidates(
  store: Store,
  question: Question,
  asked: RecordFilter,
  count: number,
  leads: number[] = [],
): Promise<{ candidates: RecordCandidate[]; size: number }> {
  const { scopes: chosen, reader: _reader, userId: user_id, ...narrowing } = asked;
  const scopes = chosen?.map((scope_id) => partitionOf({ scope_id, user_id }));
  const filter: RecordFilter = { ...asked, kinds: asked.kinds ?? [...DURABLE_KINDS, "reference"] };
  const allowed = Object.values(narrowing).some(Boolean) ? await recordKeys(store, filter) : undefined;
  const size = await countIndexedRecords(store, chosen);
  const { terms, weights } = await lookUp(store, "records", question.terms, scopes, size);
  const best = async (scores: Map<number, number>): Promise<RankableRecord[]> => {
    const wordings: RankableRecord[] = [];
    for (const keys of batches(highest(scores, count * MOST_PAGES), count)) {
      if (wordings.length < count * 0.75) wordings.push(...(await readRankable(store, { ...filter, keys })));
    }
    return wordings;
  };

  const byWords = await best(allowed ? new Map([...weights].filter(([key]) => allowed.has(key))) : weights);
  const unread = leads.filter((lead) => !byWords.some(({ key }) => key === lead));
  const led = await readRankable(store, { ...filter, keys: unread });
  const also = [...byWords, ...led].map(({ key }) => key);
  const [vector, floor] = [question.meaning?.vector, cosineFloor(question, size)];
  const accepts = allowed && ((key: number): boolean => allowed.has(key));
  const cosines = vector && (await store.vectors.similar("records", { vector, scopes, limit: NEAREST, accepts, also }));
  const byMeaning = await best(new Map([...(cosines ?? [])].filter(([key, cosine]) => cosine >= floor && !also.includes(key))));

  const match = matcherOf(terms, USUAL_CHARACTERS);
  const candidates = [...byWords, ...led, ...byMeaning].map((one) => {
    const [words, cosine] = [match(one.text), cosines?.get(one.key)];
    return { ...one, words, cosine, byWords: overWordFloor(words, size), byMeaning: cosine && cosine / floor };
  });
  return { candidates, size };
}
