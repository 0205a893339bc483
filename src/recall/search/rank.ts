import type { Matched } from "./floor.js";

/**
 * What each signal adds to a passage's score: with keywords alone, and with vectors too.
 * Signals run from 0 to about 1. docs/benchmarks.md says how the weights were chosen.
 */
export const WEIGHTS = {
  /** BM25 of the passage. */
  words: [3.8, 2.6],
  /** The share of the question's words that the passage has, and the share of its adjacent word pairs. */
  coverage: [0.8, 1.1],
  pairs: [0.8, 0.9],
  /** The share of the question's words that occur in the passage or its neighbours. */
  around: [3, 2.2],
  /** BM25 of the whole session, and of the session's best passage by a person. */
  session: [3.2, 1.2],
  raised: [1.3, 1.4],
  /** `person`: a person said it. `firsthand`: they spoke in the first person. */
  person: [0.2, 0.5],
  firsthand: [1.6, 1.5],
  /** `sentence`: longer than a few words. `substance`: as long as a paragraph. `states`: not a question. */
  sentence: [1.5, 1.7],
  substance: [0, 0.8],
  states: [0.4, 0.3],
  /** A record quotes it. */
  cited: [1.5, 1.8],
  /** `period`: said in the period that the question refers to. `fresh`: said recently. */
  period: [1.5, 1.7],
  fresh: [0.2, 0.8],
  /**
   * Cosines with the question. `meaning`: the passage's own. `leadIn`: the better of the two passages before it. `topic`: the
   * best in its session. `theme`: the mean of the session's second and third best.
   */
  meaning: [0, 6.3],
  leadIn: [0, 1.6],
  topic: [0, 5],
  theme: [0, 1.5],
} satisfies Record<string, [keywords: number, hybrid: number]>;

export type Signals = Record<keyof typeof WEIGHTS, number>;

export interface Candidate<Item> extends Matched {
  item: Item;
  /** The key of the passage's session. */
  group: number;
  signals: Signals;
  /** The keys of the records that quote it. */
  records: number[];
  /** It holds the quote of a record that a later one has replaced. */
  superseded: boolean;
}

/** `merit` is the score before the penalties that diversify the results. */
export type Scored<Item> = Candidate<Item> & { merit: number; score: number };

/** Diversity penalties: a score is multiplied by these for each better passage of the same session, or with the same text. */
const SAME_SESSION = 0.96;
const SAME_TEXT = 0.5;
const SUPERSEDED = 0.8;
/** A session's passages beyond this many keep only a quarter of their score. */
const MOST_PER_SESSION = 4;

export function weightsFor(hybrid: boolean): Signals {
  return Object.fromEntries(Object.entries(WEIGHTS).map(([name, pair]) => [name, pair[Number(hybrid)]])) as Signals;
}

/** Best first, with no session or repeated text crowding out the rest. */
export function rank<Item extends { text: string }>(candidates: Candidate<Item>[], weights: Signals): Scored<Item>[] {
  const names = Object.keys(weights) as (keyof Signals)[];
  const scored = candidates
    .map((one) => {
      const merit = names.reduce((sum, name) => sum + weights[name] * one.signals[name], 0) * (one.superseded ? SUPERSEDED : 1);
      return { ...one, merit, score: merit };
    })
    .sort((a, b) => b.score - a.score);
  const seen = new Map<number | string, number>();
  const earlier = (key: number | string): number => (seen.set(key, (seen.get(key) ?? 0) + 1).get(key) ?? 1) - 1;
  for (const one of scored) {
    const ofSession = earlier(one.group);
    one.score *= SAME_SESSION ** ofSession * SAME_TEXT ** earlier(one.item.text) * (ofSession < MOST_PER_SESSION ? 1 : 0.25);
  }
  return scored.sort((a, b) => b.score - a.score);
}
