import { stemmer } from "stemmer";
import { memoised } from "../core/memo.js";

const CJK_RUN = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}ー]+/gu;
const MAY_HOLD_CJK = /[\u1100-\u11ff\u3040-\ud7ff\uf900-\uffef]/;
/** Thai, Lao, Burmese and Khmer. A run is bounded because the segmenter copies its input for each word. */
const UNSPACED_RUN = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{1,1000}/g;
/** The vowel points of Hebrew and Arabic, which most writing leaves out, and Arabic's stretching mark. */
const OPTIONAL_MARKS = /(?=\p{Mn})[\u0591-\u06ed]|\u0640/gu;
const MARKED_ALEF = /[\u0622\u0623\u0625\u0671]/g;
const NAME_WITH_SYMBOL = /\b([A-Za-z]{1,30})(\+\+|#(?![\w#{]))/g;
const MAY_BE_RESPELLED = /[\u0591-\u06ed\u0e00-\u109f\u1780-\u17ff]|[A-Za-z](?:\+\+|#)/;
const CAMEL_CASE = /\b[A-Za-z][a-z0-9]{1,30}(?:[A-Z][a-z0-9]{1,30}){1,8}\b/g;

const STOP_WORDS = new Set(
  `a about after again all also am an and any are as at be because been before being both but by can could d did do does doing don
  for from had has have having he her here him his how i if in into is it its just ll m may me might more most must my no nor not
  now of off on once only or other our out over own please re s she should so some such t than that the their them then there these
  they this those through to too under until up us ve very was we were what when where which while who whom why will with would
  you your`.split(/\s+/),
);

/**
 * Text as the keyword index should see it. Chinese, Japanese and Korean have no spaces to split on, so they become
 * overlapping pairs of characters; a camelCase name is also given as its words.
 */
export function searchable(given: string): string {
  const text = isRespelled(given) ? respelled(given) : given;
  const names = (/[a-z0-9][A-Z]/.test(text) ? text.match(CAMEL_CASE) : null)?.map((name) => name.replace(/[A-Z]/g, " $&")) ?? [];
  const spaced = MAY_HOLD_CJK.test(text) ? text.normalize("NFKC").replace(CJK_RUN, (run) => ` ${pairs(run).join(" ")} `) : text;
  return names.length > 0 ? `${spaced} ${names.join(" ")}` : spaced;
}

/** `searchable`, plus the last character of each CJK run, so that a prefix query can find any single character. */
export function indexable(text: string): string {
  const runs = (MAY_HOLD_CJK.test(text) && text.normalize("NFKC").match(CJK_RUN)) || [];
  return [searchable(text), ...runs.map((run) => [...run.slice(-2)].at(-1))].join(" ");
}

/** Whether `searchable` rewrites the text: it has optional vowel marks, a script such as Thai, or a name such as C++. */
export function isRespelled(text: string): boolean {
  return MAY_BE_RESPELLED.test(text);
}

export function holdsCjk(text: string): boolean {
  return MAY_HOLD_CJK.test(text);
}

export function isCjkCharacter(term: string): boolean {
  return term.length === 1 && holdsCjk(term);
}

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word);
}

export function words(text: string): string[] {
  return (
    searchable(text)
      .toLowerCase()
      .match(/[\p{L}\p{N}\p{M}]+/gu) ?? []
  );
}

/** The distinct words that carry a text's meaning. */
export function keywords(text: string): string[] {
  return [...new Set(words(text))].filter((word) => !STOP_WORDS.has(word));
}

export const stem: (word: string) => string = memoised(
  (word) => stemmer(word.normalize("NFD").replace(/[\u0300-\u036f]/g, "")),
  20_000,
);

export function stems(text: string): Set<string> {
  return new Set(keywords(text).map(stem));
}

/** Shorter prefixes of a partly typed word. The index holds stems, and "migrati" is already longer than the stem "migrat". */
export function stemsOfUnfinished(word: string): string[] {
  return [1, 2, 3].flatMap((cut) => (word.length - cut >= 5 && /^[a-z]+$/.test(word) ? word.slice(0, -cut) : []));
}

export function sharedCount(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let count = 0;
  for (const item of a) if (b.has(item)) count += 1;
  return count;
}

function respelled(text: string): string {
  return text
    .replace(OPTIONAL_MARKS, "")
    .replace(MARKED_ALEF, "\u0627")
    .replace(UNSPACED_RUN, (run) => ` ${segmented(run).join(" ")} `)
    .replace(NAME_WITH_SYMBOL, (_match, name: string, symbol: string) => {
      const whole = `${name}${symbol === "#" ? "sharp" : "plusplus"} `;
      // "C++" must not match "C", but `count++` should still match "count".
      return name.length === 1 ? whole : `${name} ${whole}`;
    });
}

let segmenter: Intl.Segmenter | undefined;

function segmented(run: string): string[] {
  segmenter ??= new Intl.Segmenter("und", { granularity: "word" });
  return Array.from(segmenter.segment(run), ({ segment }) => segment);
}

function pairs(run: string): string[] {
  const characters = [...run];
  return characters.length === 1 ? characters : characters.slice(1).map((second, at) => characters[at] + second);
}

/** Small numbers as they are spelt. A word's index is its value. */
export const NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");
