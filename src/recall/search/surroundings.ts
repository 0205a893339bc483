import { placeOfPassage, sessionOfPassage } from "../../store/sessions/passages.js";
import type { Overlap } from "./floor.js";
import { totalWeight, type WeighedTerm } from "./keywords.js";

/** A word counts this much less for each passage further off. What follows a passage says less of it than what led up to it. */
const FADING = 0.8;
const FOLLOWING = 0.4;

/**
 * How much of a question is said in and around a passage, from the lists of ids alone.
 * In a conversation the matter is named once, and the passages that settle it say "it".
 */
export function surroundingsOf(id: number, terms: WeighedTerm[]): Overlap {
  const total = totalWeight(terms) || 1;
  const nearness = (other: number | undefined): number =>
    other !== undefined && sessionOfPassage(other) === sessionOfPassage(id)
      ? FADING ** Math.abs(placeOfPassage(other) - placeOfPassage(id))
      : 0;
  const around = { coverage: 0, told: 0 };
  for (const { ids, weight, informativeness, literal } of terms) {
    const at = firstAtMost(ids, id);
    const share = Math.max(nearness(ids[at]), FOLLOWING * nearness(ids[at - 1]));
    around.coverage += (share * weight) / total;
    around.told += literal ? 0 : share * informativeness;
  }
  return around;
}

function firstAtMost(descending: number[], limit: number): number {
  let [low, high] = [0, descending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((descending[middle] as number) > limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
