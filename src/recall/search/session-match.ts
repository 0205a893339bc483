import { sessionOfPassage, sessionSizes } from "../../store/sessions/passages.js";
import type { Store } from "../../store/store.js";
import { highest, rarity, saturated, type WeighedTerm } from "./keywords.js";

const MOST_SESSIONS = 200;

/**
 * The BM25 score of each session as a single text, divided by the best. It finds the session for a question whose words are
 * spread over several turns.
 */
export async function matchSessions(
  store: Store,
  terms: WeighedTerm[],
  totals: { sessions: number; passages: number },
  accepts: (id: number) => boolean,
): Promise<Map<number, number>> {
  const tallies = terms.filter(({ common }) => !common).map((term) => tally(term, accepts, totals.sessions));
  const rough = scores(tallies, () => 1);
  const sizes = await sessionSizes(store, highest(rough, MOST_SESSIONS));
  const usual = totals.passages / totals.sessions;
  const lengthOf = (session: number): number | undefined => (sizes.has(session) ? (sizes.get(session) ?? 0) / usual : undefined);
  return scores(tallies, lengthOf);
}

interface Tally {
  weight: number;
  /** How many passages of each session hold the term. */
  counts: Map<number, number>;
}

function tally({ ids, informativeness }: WeighedTerm, wanted: (id: number) => boolean, sessions: number): Tally {
  const counts = new Map<number, number>();
  for (const id of ids) if (wanted(id)) counts.set(sessionOfPassage(id), (counts.get(sessionOfPassage(id)) ?? 0) + 1);
  return { weight: rarity(counts.size, sessions) * informativeness, counts };
}

function scores(tallies: Tally[], lengthOf: (session: number) => number | undefined): Map<number, number> {
  const sums = new Map<number, number>();
  let best = 0;
  for (const { weight, counts } of tallies) {
    for (const [session, count] of counts) {
      const length = lengthOf(session);
      if (length === undefined) continue;
      const sum = (sums.get(session) ?? 0) + weight * saturated(count, length);
      sums.set(session, sum);
      best = Math.max(best, sum);
    }
  }
  return new Map(Array.from(sums, ([session, sum]) => [session, sum / best]));
}
