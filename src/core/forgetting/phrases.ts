import { digest } from "../hash.js";

export const FORGOTTEN = "[forgotten]";

/** Lets a phrase be recognised without storing its text. Case, spacing and punctuation are ignored. */
export interface PhraseHash {
  hash: string;
  /** The word count and a 16-bit hash of the first words, so that a text can be scanned for all phrases in one pass. */
  detail: string;
}

// Scripts that are written without spaces count each character as a word.
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const WORD = new RegExp(String.raw`[${UNSPACED}]|(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}]){1,200}`, "gu");
/** A turn may quote JSON, where the `n` of `\n` would otherwise be read as the first letter of the next word. */
const ESCAPED_SPACE = /\\[nrt]/g;
const OPENING_WORDS = 3;
const OPENING_BITS = 0xffff;

export function wordsIn(text: string): string[] {
  return (text.match(WORD) ?? []).map((word) => word.toLowerCase());
}

export function hashPhrase(text: string): PhraseHash {
  const words = wordsIn(text);
  return { hash: digest(...words), detail: `${words.length} ${words.slice(0, OPENING_WORDS).reduce(mix, 0) & OPENING_BITS}` };
}

/** Returns a function that replaces every occurrence of these phrases in a text with `[forgotten]`. */
export function phraseEraser(phrases: PhraseHash[]): (text: string) => string {
  if (phrases.length === 0) return (text) => text;
  const byOpening = new Map<number, { hash: string; length: number }[]>();
  for (const { hash, detail } of phrases) {
    const [length = 0, opening = 0] = detail.split(" ").map(Number);
    byOpening.set(opening, [...(byOpening.get(opening) ?? []), { hash, length }]);
  }
  const longestAt = (words: string[], at: number): number => {
    let [opening, longest] = [0, 0];
    for (const word of words.slice(at, at + OPENING_WORDS)) {
      opening = mix(opening, word);
      for (const { hash, length } of byOpening.get(opening & OPENING_BITS) ?? [])
        if (length > longest && digest(...words.slice(at, at + length)) === hash) longest = length;
    }
    return longest;
  };
  /** Words are matched in `read`, a copy of `text` with the same offsets in which escapes may have been blanked. */
  const eraseBetweenMarks = (text: string, read: string): string => {
    const words = wordsIn(read);
    const lengths = words.map((_, at) => longestAt(words, at));
    if (!lengths.some(Boolean)) return text;
    let [kept, from, at, until] = ["", 0, 0, 0];
    for (const { index, 0: word } of read.matchAll(WORD)) {
      const length = lengths[at] ?? 0;
      if (length > 0 && at >= until) kept += text.slice(from, index) + FORGOTTEN;
      until = Math.max(until, length > 0 ? at + length : 0);
      if (at < until) from = index + word.length;
      at += 1;
    }
    return kept + text.slice(from);
  };
  const erase = (text: string, reading: (part: string) => string): string =>
    text
      .split(FORGOTTEN)
      .map((part) => eraseBetweenMarks(part, reading(part)))
      .join(FORGOTTEN);
  return (text) => {
    const left = erase(text, (part) => part);
    return left.search(ESCAPED_SPACE) < 0 ? left : erase(left, (part) => part.replace(ESCAPED_SPACE, "  "));
  };
}

/** A cheap prefilter: whether a text contains the longest word of any phrase. If `phrases` is undefined, every text passes. */
export function phrasePrefilter(phrases: string[] | undefined): (text: string) => boolean {
  const longest = phrases?.map((text) => wordsIn(text).reduce((a, b) => (b.length > a.length ? b : a)));
  // A Greek capital sigma becomes σ or ς in lower case depending on what follows it, so match both.
  const pattern = longest && new RegExp(longest.join("|").replace(/[σς]/g, "[σς]") || "(?!)", "u");
  return (text) => pattern?.test(text.toLowerCase()) ?? true;
}

function mix(state: number, word: string): number {
  let mixed = Math.imul(state ^ 0x9e3779b9, 16777619);
  for (let at = 0; at < word.length; at++) mixed = Math.imul(mixed ^ word.charCodeAt(at), 16777619);
  return mixed ^ (mixed >>> 15);
}
