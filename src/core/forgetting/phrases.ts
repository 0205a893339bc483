import { digest } from "../hash.js";

export const FORGOTTEN = "[forgotten]";

/** Some words, known again without being kept. Case, spacing and punctuation do not count. */
export interface PhraseHash {
  hash: string;
  /** The number of words and a few bits of the first ones, by which a text is scanned in one pass. */
  detail: string;
}

// Scripts that are written without spaces count each character as a word.
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const WORD = new RegExp(String.raw`[${UNSPACED}]|(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}]){1,200}`, "gu");
/** A turn may quote JSON, in which the letter of such an escape would join the word after it. */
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

/** A function that replaces these phrases, wherever they stand in a text, with a mark. */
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
  /** `read` is the text as it is to be read, with every word in its place. */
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

/** A quick test that every text passes which could hold one of the phrases. If those are not known, any could. */
export function hintOf(phrases: string[] | undefined): (text: string) => boolean {
  const longest = phrases?.map((text) => wordsIn(text).reduce((a, b) => (b.length > a.length ? b : a)));
  // How a sigma is lowered depends on what follows its word.
  const pattern = longest && new RegExp(longest.join("|").replace(/[σς]/g, "[σς]") || "(?!)", "u");
  return (text) => pattern?.test(text.toLowerCase()) ?? true;
}

function mix(state: number, word: string): number {
  let mixed = Math.imul(state ^ 0x9e3779b9, 16777619);
  for (let at = 0; at < word.length; at++) mixed = Math.imul(mixed ^ word.charCodeAt(at), 16777619);
  return mixed ^ (mixed >>> 15);
}
