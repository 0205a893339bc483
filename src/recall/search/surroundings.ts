import { placeOfPassage, sessionOfPassage } from "../../store/sessions/passages.js";
import type { Overlap } from "./floor.js";
import { totalWeight, type WeighedTerm } from "./keywords.js";

/** A word's weight is multiplied by `DECAY` for each passage of distance, and also by `FOLLOWING` if it comes later. */
const DECAY = 0.8;
const FOLLOWING = 0.4;

/**
 * The overlap between a question and a passage with its neighbours, computed from the terms' id lists alone. A conversation names
 * its topic once, and the passages that hold the answer often say only "it".
 */
export function surroundingsOf(id: number, terms: WeighedTerm[]): Overlap {
  const total = totalWeight(terms) || 1;
  const nearness = (other: number | undefined): number =>
    other !== undefined && sessionOfPassage(other) === sessionOfPassage(id)
      ? DECAY ** Math.abs(placeOfPassage(other) - placeOfPassage(id))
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
