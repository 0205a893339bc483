import type { Question } from "./question.js";

/** How much a text's words overlap with a question's. */
export interface Overlap {
  /** The share of the question's term weight that the text contains. */
  coverage: number;
  /** The summed `informativeness` of the shared words. */
  told: number;
}

/** How well a text matches a question, as a multiple of the relevance floor for a store of this size: 1 is enough to pass. */
export interface Matched {
  byWords: number;
  /** Absent unless both the text and the question have a vector. */
  byMeaning: number | undefined;
}

/** With this many informative words in common, a text passes however small a share of a long question they are. */
const MANY_WORDS = 6;

/** A text's word overlap as a multiple of the floor. The floor rises with the number of `texts`, as chance matches do. */
export function overWordFloor({ coverage, told }: Overlap, texts: number): number {
  if (coverage > 0.99) return Infinity;
  const floor = 0.4 + 0.1 * doublings(texts, 256, 2);
  return Math.max((coverage * told) / floor, told / MANY_WORDS);
}

/** The minimum cosine of a relevant text. It rises with the number of `texts`, as the best chance match does. */
export function cosineFloor({ meaning }: Question, texts: number): number {
  return (meaning?.floor ?? 1) + 0.02 * doublings(texts, 16, 6);
}

/** Whether a text is relevant to the question: by its words, by its meaning, or by some of each. */
export function clearsFloor({ byWords, byMeaning }: Matched): boolean {
  return byMeaning === undefined ? byWords >= 1 : byMeaning + byWords / 3 >= 1;
}

function doublings(texts: number, from: number, most: number): number {
  return Math.min(most, Math.max(0, Math.log2(texts / from)));
}
