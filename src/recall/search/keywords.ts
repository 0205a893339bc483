import { batches, type Indexed, type Store } from "../../store/store.js";
import type { Overlap } from "./floor.js";
import { counterOf, type Term } from "./terms.js";

const SATURATION = 1.2;
const LENGTH_EFFECT = 0.6;
/** Smoothing for a small store: inverse document frequency is computed as if there were this many more, unrelated texts. */
const UNSEEN_TEXTS = 20;
const FEW_TERMS = 4;
/** How many terms are looked up concurrently. On PostgreSQL each takes a connection. */
const TERMS_AT_ONCE = 4;

export interface WeighedTerm extends Term {
  /** The ids of the entries that contain the term, newest first. If the term is `common`, the list is cut off at a limit. */
  ids: number[];
  common: boolean;
  weight: number;
}

export interface Lookup {
  terms: WeighedTerm[];
  /** For each entry id, the summed weight of the terms whose lists include it. */
  weights: Map<number, number>;
}

/** How well one text matches a query's words. */
export interface WordMatch extends Overlap {
  /** BM25, divided by the total weight of the terms. */
  score: number;
  /** The share of the query's adjacent word pairs that are also adjacent in the text. */
  pairs: number;
}

/** Finds the entries that contain each term. Each list is capped, so the time grows only with the square root of `size`. */
export async function lookUp(
  store: Store,
  index: Indexed,
  asked: Term[],
  scopes: string[] | undefined,
  size: number,
): Promise<Lookup> {
  const limit = Math.max(2000, Math.round(6 * Math.sqrt(size)));
  const terms: WeighedTerm[] = [];
  const weights = new Map<number, number>();
  const lists: number[][] = [];
  for (const some of batches(asked, TERMS_AT_ONCE))
    lists.push(...(await Promise.all(some.map((term) => holdingAnyForm(store, index, term, scopes, limit)))));
  for (const [at, term] of asked.entries()) {
    const ids = lists[at] as number[];
    const common = ids.length === limit;
    const [newest = 1, oldest = 0] = [ids[0], ids.at(-1)];
    // A common term's list is cut off, so estimate its document frequency from the range of ids that the list spans.
    const holders = common ? Math.min(size, (limit * newest) / (newest - oldest)) : ids.length;
    const weight = rarity(holders, size) * term.informativeness;
    terms.push({ ...term, ids, common, weight });
    for (const id of ids) weights.set(id, (weights.get(id) ?? 0) + weight);
  }
  // Old entries are missing from a common term's list, so also query for the entries that contain all of the rarest terms.
  const held = terms.filter(({ ids }) => ids.length > 0);
  const rarest = held.sort((a, b) => b.weight - a.weight).slice(0, FEW_TERMS);
  // A longer query skips that extra query if its two rarest terms have complete lists, which find such entries well enough.
  const deciding = held.length > FEW_TERMS ? rarest.slice(0, 2) : rarest;
  if (rarest.length > 1 && deciding.some(({ common }) => common)) {
    const holdingAll = await store.keywords.holding(index, { terms: rarest.map(({ text }) => text), scopes, limit });
    for (const id of holdingAll) weights.set(id, Math.max(weights.get(id) ?? 0, totalWeight(rarest)));
  }
  return { terms, weights };
}

async function holdingAnyForm(
  store: Store,
  index: Indexed,
  term: Term,
  scopes: string[] | undefined,
  limit: number,
): Promise<number[]> {
  let ids = await store.keywords.holding(index, { terms: [term.text], scopes, limit });
  for (const form of term.forms) {
    const more = await store.keywords.holding(index, { terms: [form], scopes, limit });
    if (more.length > 0) ids = [...new Set([...ids, ...more])].sort((a, b) => b - a).slice(0, limit);
  }
  return ids;
}

export function rarity(holders: number, size: number): number {
  return Math.log(1 + (size + UNSEEN_TEXTS - holders) / (Math.max(1, holders) + 0.5));
}

/** BM25's term-frequency factor. `length` is relative to the usual length: one occurrence in a usual text gives 1. */
export function saturated(count: number, length: number): number {
  return (count * (SATURATION + 1)) / (count + SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * length));
}

export function matcherOf(terms: WeighedTerm[], usualCharacters: number): (text: string) => WordMatch {
  const count = counterOf(terms);
  const total = totalWeight(terms) || 1;
  return (text) => {
    const { counts, pairs } = count(text);
    const match = { score: 0, coverage: 0, told: 0, pairs: pairs / Math.max(1, terms.length - 1) };
    for (const [at, { weight, informativeness, literal }] of terms.entries()) {
      if (!counts[at]) continue;
      match.score += (weight * saturated(counts[at], text.length / usualCharacters)) / total;
      match.coverage += weight / total;
      match.told += literal ? 0 : informativeness;
    }
    return match;
  };
}

/** The keys of the `count` highest values, highest first. Ties go to the higher key, which is the newer entry. */
export function highest(values: Map<number, number>, count: number): number[] {
  // Many keys share each value, so group them by value and sort only the groups needed, with the fast typed-array sort.
  const keysOf = new Map<number, number[]>();
  values.forEach((value, key) => {
    if (!keysOf.get(value)?.push(key)) keysOf.set(value, [key]);
  });
  const best: number[] = [];
  for (const value of new Float64Array([...keysOf.keys()]).sort().reverse()) {
    const keys = keysOf.get(value) as number[];
    for (const key of keys.length > 1 ? new Float64Array(keys).sort().reverse() : keys) {
      if (best.length >= count) return best;
      best.push(key);
    }
  }
  return best;
}

export function totalWeight(terms: WeighedTerm[]): number {
  return terms.reduce((sum, { weight }) => sum + weight, 0);
}
