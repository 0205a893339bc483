import { EVERYDAY_STEMS } from "./word-lists.precomputed.js";

const known = new Set(EVERYDAY_STEMS);

/** Whether a word is common in any conversation. It takes a fixed list, because in a small store every word looks rare. */
export function isEveryday(stemmed: string): boolean {
  return known.has(stemmed);
}
