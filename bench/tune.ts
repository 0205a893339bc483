import { worthShowing } from "../src/recall/search/excerpts.js";
import { findPassages } from "../src/recall/search/passage-candidates.js";
import { readQuestion } from "../src/recall/search/question.js";
import { type Candidate, rank, type Signals, weightsFor } from "../src/recall/search/rank.js";
import type { Passage } from "../src/store/sessions/passages.js";
import type { GoldQuestion, Haystack } from "./haystacks.js";
import { type Embedding, LIMIT, mark, summarise, withStoreOf } from "./quality.js";

const STEPS = 150;
const RATE = 0.15;
/** `RESTRAINT` is the L2 regularisation strength. `TURN_SHARE` weighs the loss on gold turns against that on gold sessions. */
const RESTRAINT = 0.002;
const TURN_SHARE = 0.5;

export interface Example {
  gold: GoldQuestion;
  candidates: Candidate<Passage>[];
}

/**
 * Fits the weights of `recall/search/rank.ts` to the `dev` questions. Returns the weights and their scores on those questions.
 */
export async function tune(haystacks: Iterable<Haystack>, embedding?: Embedding): Promise<object> {
  const examples: Example[] = [];
  for (const haystack of haystacks) {
    if (haystack.split !== "dev") continue;
    await withStoreOf(haystack, embedding, async (store) => {
      for (const gold of haystack.questions) {
        const question = await readQuestion(store, gold.text, { embedder: embedding?.embedder, askedAt: gold.askedAt });
        examples.push({ gold, candidates: await findPassages(store, question, {}) });
      }
    });
  }
  const weights = fitWeights(examples, weightsFor(embedding !== undefined));
  return { weights, dev: score(examples, weights) };
}

export function score(examples: Example[], weights: Signals): object {
  const shown = ({ candidates }: Example): Passage[] => worthShowing(rank(candidates, weights)).map(({ item }) => item);
  return summarise(examples.map((example) => mark(shown(example).slice(0, LIMIT), example.gold)));
}

/** Gradient descent with momentum on a softmax loss that ranks each gold session and gold turn above the non-gold candidates. */
export function fitWeights(examples: Example[], start: Signals): Signals {
  const names = Object.keys(start) as (keyof Signals)[];
  const contests = examples.flatMap((example) => contestsOf(example, names));
  const weights = names.map((name) => start[name]);
  const speed = names.map(() => 0);
  for (let step = 0; step < STEPS; step++) {
    const slope = weights.map((weight) => 2 * RESTRAINT * weight);
    for (const { winners, all, share } of contests) {
      const [wanted, expected] = [softMean(winners, weights), softMean(all, weights)];
      for (const at of slope.keys())
        slope[at] = (slope[at] ?? 0) + (share * ((expected[at] ?? 0) - (wanted[at] ?? 0))) / examples.length;
    }
    for (const at of slope.keys()) {
      speed[at] = 0.9 * (speed[at] ?? 0) - RATE * (slope[at] ?? 0);
      weights[at] = Math.max(0, (weights[at] ?? 0) + (speed[at] ?? 0));
    }
  }
  return Object.fromEntries(names.map((name, at) => [name, Number(weights[at]?.toFixed(1))])) as Signals;
}

function contestsOf(
  { gold, candidates }: Example,
  names: (keyof Signals)[],
): { winners: number[][]; all: number[][]; share: number }[] {
  const contests = (wanted: string[], idOf: (passage: Passage) => string, share: number): ReturnType<typeof contestsOf> => {
    const rows = candidates.map(({ item, signals }) => ({ id: idOf(item), values: names.map((name) => signals[name]) }));
    const losers = rows.filter(({ id }) => !wanted.includes(id)).map(({ values }) => values);
    return wanted.flatMap((one) => {
      const winners = rows.filter(({ id }) => id === one).map(({ values }) => values);
      return winners.length > 0 ? { winners, all: [...winners, ...losers], share: share / wanted.length } : [];
    });
  };
  return [
    ...contests(gold.sessions, ({ session_id }) => session_id, 1),
    ...contests(gold.turns, ({ session_id, turn }) => `${session_id}:${turn}`, TURN_SHARE),
  ];
}

/** The softmax-weighted mean of the rows, where a row's score is its dot product with `weights`. */
function softMean(rows: number[][], weights: number[]): Float64Array {
  const sums = new Float64Array(weights.length);
  let total = 0;
  for (const row of rows) {
    const share = Math.exp(row.reduce((sum, value, at) => sum + value * (weights[at] ?? 0), 0));
    total += share;
    for (let at = 0; at < row.length; at++) sums[at] = (sums[at] ?? 0) + share * (row[at] ?? 0);
  }
  return sums.map((sum) => sum / total);
}
