import { batches, type Indexed, type Store } from "../../store/store.js";
import type { Overlap } from "./floor.js";
import { counterOf, type Term } from "./terms.js";

const SATURATION = 1.2;
const LENGTH_EFFECT = 0.6;
/** Rarity is judged as if the store also held this many texts on other matters, which steadies it in a small one. */
const UNSEEN_TEXTS = 20;
const FEW_TERMS = 4;
/** A database server looks these up side by side, each on a connection of its own. */
const TERMS_AT_ONCE = 4;

export interface WeighedTerm extends Term {
  /** The entries that hold it: only the latest, if it is common. */
  ids: number[];
  common: boolean;
  weight: number;
}

export interface Lookup {
  terms: WeighedTerm[];
  /** For each entry, the summed weight of the terms that it is known to hold. */
  weights: Map<number, number>;
}

/** How well one text matches a query's words. */
export interface WordMatch extends Overlap {
  /** BM25, over the summed weight of the terms. */
  score: number;
  /** The share of the query's neighbouring words that are neighbours in it. */
  pairs: number;
}

/** Finds the entries that hold each term, in a time that grows only with the root of the store's size. */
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
    // The list of a common term stops short, and how far back it got tells how many there are.
    const holders = common ? Math.min(size, (limit * newest) / (newest - oldest)) : ids.length;
    const weight = rarity(holders, size) * term.informativeness;
    terms.push({ ...term, ids, common, weight });
    for (const id of ids) weights.set(id, (weights.get(id) ?? 0) + weight);
  }
  // An old entry is past the end of a common term's list, and is reached only by asking for several terms together.
  const held = terms.filter(({ ids }) => ids.length > 0);
  const rarest = held.sort((a, b) => b.weight - a.weight).slice(0, FEW_TERMS);
  // Of a longer query, the whole lists of two terms single it out well enough.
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

/** BM25's credit for a term that occurs `count` times in a text of `length` times the usual. It is 1 for once in the usual. */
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

/** The keys of the `count` highest values, highest first. Of equals, the highest key, which is the latest stored. */
export function highest(values: Map<number, number>, count: number): number[] {
  // Keys are sorted natively, a value at a time. Summed weights take few values, each shared by many keys.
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
