import { LIMITS } from "../core/limits.js";

const LETTERS = /[\p{L}\p{N}]/gu;
const SHORTEST_LOOSE_MATCH = 12;

/** Finds a quote in a text, ignoring spacing, case, punctuation and Markdown, and returns the text's exact wording. */
export function locateQuote(text: string, quote: string): string | undefined {
  const wanted = quote.trim().slice(0, LIMITS.quoteCharacters);
  if (wanted !== "" && wanted.isWellFormed() && text.includes(wanted)) return wanted;
  const flat = flatten(wanted);
  const at = flat.length >= SHORTEST_LOOSE_MATCH ? flatten(text).indexOf(flat) : -1;
  if (at < 0) return undefined;
  let [passed, start] = [0, 0];
  // Offsets are taken in the text itself, since lower case can change its length, as that of "İ".
  for (const { 0: letter, index } of text.matchAll(LETTERS)) {
    if (passed === at) start = index;
    passed += flatten(letter).length;
    if (passed >= at + flat.length) return text.slice(start, Math.min(index + letter.length, start + LIMITS.quoteCharacters));
  }
  return undefined;
}

/** A text's letters and digits alone, in lower case. */
export function flatten(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
}
