import { isEveryday } from "../text/everyday-words.js";
import { otherForms } from "../text/word-forms.js";
import { keywords, stem, stems } from "../text/words.js";

/** The stems of all the words in these texts. */
export function termsIn(texts: string[]): Set<string> {
  return new Set(texts.flatMap((text) => [...stems(text)]));
}

/**
 * The share of a text's keywords whose stems are in `heard`. Everyday words that are not in `heard` are left out of the total.
 */
export function shareOf(text: string, heard: Set<string>): number {
  const count = keywords(text).filter((word) => occursIn(word, heard)).length;
  return count / Math.max(1, count + missingWords(text, heard).length);
}

export function occursIn(word: string, heard: Set<string>): boolean {
  return heard.has(stem(word)) || otherForms(word).some((form) => heard.has(stem(form)));
}

export function missingWords(text: string, heard: Set<string>): string[] {
  // Ignore two-letter abbreviations: "PR" may stand for words that the source spelt out.
  const spelt = text.replace(/\b[A-Z]{2}s?\b/g, " ");
  return keywords(spelt).filter((word) => !occursIn(word, heard) && !isEveryday(stem(word)));
}
