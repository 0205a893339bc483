import { isEveryday } from "../../text/everyday-words.js";
import { otherForms } from "../../text/word-forms.js";
import { holdsCjk, isStopWord, stem, words } from "../../text/words.js";

const MOST_TERMS = 64;
const MOST_LITERALS = 8;
/** A quoted phrase, or a name with punctuation inside: a path, a flag, an error code, a version. */
const LITERAL = /"([^"\n]{3,80})"|`([^`\n]{3,80})`|(?<![A-Za-z0-9])([A-Za-z0-9]{1,60}(?:[_./:-]{1,2}[A-Za-z0-9]{1,60}){1,12})/g;

export interface Term {
  /** The term as the query had it, in lower case. */
  text: string;
  /** Absent for a literal or a CJK term, which is matched as a substring. */
  stem?: string;
  /** Other words that count as this one. */
  forms: string[];
  /** A quoted phrase or punctuated name. Its words are also separate terms. */
  literal: boolean;
  /** From 0 to 1: how specific the term is in general language, independent of the store's contents. */
  informativeness: number;
}

/** How often each term occurs in a text, and how many of the query's adjacent word pairs are also adjacent there. */
export interface Occurrences {
  counts: number[];
  pairs: number;
}

/** A query's terms, in order. Stop words are kept only if the query has no other words. */
export function termsOf(query: string): Term[] {
  const all = words(query);
  const meaningful = all.filter((word) => !isStopWord(word));
  const terms: Term[] = [];
  const taken = new Set<string>();
  for (const text of new Set(meaningful.length > 0 ? meaningful : all)) {
    const stemmed = holdsCjk(text) ? undefined : stem(text);
    if (taken.has(stemmed ?? text)) continue;
    const forms = stemmed ? otherForms(text).filter((form) => !taken.has(stem(form))) : [];
    terms.push({ text, stem: stemmed, forms, literal: false, informativeness: informativenessOf(text, stemmed) });
    for (const key of [stemmed ?? text, ...forms.map(stem)]) taken.add(key);
  }
  const literals = new Set(
    Array.from(query.matchAll(LITERAL), ([, quoted, code, name]) => (quoted ?? code ?? name ?? "").toLowerCase()),
  );
  const phrases = [...literals].filter((text) => !holdsCjk(text) && words(text).length > 1).slice(0, MOST_LITERALS);
  const kept = new Set([...terms].sort((a, b) => b.informativeness - a.informativeness).slice(0, MOST_TERMS));
  return [
    ...terms.filter((term) => kept.has(term)),
    ...phrases.map((text) => ({ text, forms: [], literal: true, informativeness: 1 })),
  ];
}

/** Returns a function that counts these terms in a text. Build it once and reuse it for many texts. */
export function counterOf(terms: Term[]): (text: string) => Occurrences {
  const positions = new Map(
    terms.flatMap((term, at) => (term.stem ? [term.stem, ...term.forms.map(stem)] : []).map((one) => [one, at] as const)),
  );
  const initials = new Set([...positions.keys()].map((stemmed) => stemmed[0]));
  // Stemming keeps an ASCII first letter, so a word that starts differently from every term need not be stemmed.
  const positionOf = (word: string): number =>
    initials.has(word[0]) || word.charCodeAt(0) > 127 ? (positions.get(stem(word)) ?? -1) : -1;
  return (text) => {
    const lowered = terms.some((term) => !term.stem) ? text.normalize("NFKC").toLowerCase() : "";
    const counts = terms.map((term) => (term.stem ? 0 : lowered.split(term.text).length - 1));
    const pairs = new Set<number>();
    let before = -1;
    for (const word of words(text)) {
      const at = positionOf(word);
      if (at >= 0) counts[at] = (counts[at] ?? 0) + 1;
      if (at >= 0 && before >= 0 && Math.abs(at - before) === 1) pairs.add(Math.min(at, before));
      if (at >= 0 || (before >= 0 && !isStopWord(word))) before = at;
    }
    return { counts, pairs: pairs.size };
  };
}

function informativenessOf(text: string, stemmed: string | undefined): number {
  // CJK text is split into character pairs, and about half of the pairs straddle two words.
  if (stemmed === undefined) return 0.6;
  return isEveryday(stemmed) || /^(?:[a-z]|\d{1,2})$/.test(text) ? 0.4 : 1;
}
