import { holdsCjk, indexable, isRespelled, stem, stemsOfUnfinished, words } from "./words.js";

export type Span = [start: number, end: number];

export interface Found {
  /** The positions of the matches in each matching text, by the text's index. */
  spans: Map<number, Span[]>;
  /** No text has the query as a phrase, so the spans are of its separate words, in the texts that have them all. */
  isScattered: boolean;
}

interface Token {
  span: Span;
  /** The words that the keyword index derives from the token: the token itself, then the parts of a camelCase name. */
  forms: string[];
}

const TOKEN = /[\p{L}\p{N}\p{M}]+(?:\+\+|#(?![\w#{]))?/gu;
const MOST_WORDS = 32;

/**
 * Locates a query in texts with the keyword index's own tokens and stems, so that every text that a search returned has a match.
 * It tries in turn: the phrase, the phrase with its last word as a prefix, and all its words in any order.
 */
export function finderIn(texts: string[]): (query: string) => Found {
  let tokenised: Token[][] | undefined;
  return (query) => {
    const terms = words(query.toLowerCase()).slice(0, MOST_WORDS);
    // Match literally if the query is only punctuation, or is in a script without spaces, whose tokens would not line up.
    const isLiteral = terms.length === 0 || holdsCjk(query) || isRespelled(query);
    const each = (find: (tokens: Token[], text: string) => Span[]): Map<number, Span[]> => {
      tokenised ??= texts.map(tokensOf);
      const found = tokenised.map((tokens, at) => [at, find(tokens, texts[at] ?? "")] as const);
      return new Map(found.filter(([, spans]) => spans.length > 0));
    };
    if (query.trim() === "") return { spans: new Map(), isScattered: false };
    const whole = terms.map(isFormOf);
    const typed = [...whole.slice(0, -1), isBegunBy(terms.at(-1) ?? "")];
    for (const tests of isLiteral ? [undefined] : [whole, typed]) {
      const spans = each((tokens, text) => (tests ? phrasesIn(tokens, tests) : literalsIn(text, query.trim())));
      if (spans.size > 0) return { spans, isScattered: false };
    }
    return { spans: terms.length > 0 ? each((tokens) => wordsIn(tokens, typed)) : new Map(), isScattered: terms.length > 1 };
  };
}

type WordTest = (word: string) => boolean;

function isFormOf(term: string): WordTest {
  const root = stem(term);
  return (word) => stem(word) === root;
}

function isBegunBy(term: string): WordTest {
  const [root, shorter] = [stem(term), stemsOfUnfinished(term).flatMap((one) => [one, stem(one)])];
  return (word) => word.startsWith(term) || stem(word).startsWith(root) || shorter.includes(stem(word));
}

function tokensOf(text: string): Token[] {
  return Array.from(text.matchAll(TOKEN), ({ 0: word, index }) => ({
    span: [index, index + word.length],
    forms: /^[A-Z]?[a-z0-9]*$/.test(word) ? [word.toLowerCase()] : words(holdsCjk(word) ? indexable(word) : word),
  }));
}

function phrasesIn(tokens: Token[], tests: WordTest[]): Span[] {
  return tokens.flatMap(({ span }, at): Span[] => {
    const last = tokens[at + tests.length - 1];
    return last && tests.every((test, offset) => tokens[at + offset]?.forms.some(test)) ? [[span[0], last.span[1]]] : [];
  });
}

function wordsIn(tokens: Token[], tests: WordTest[]): Span[] {
  if (!tests.every((test) => tokens.some(({ forms }) => forms.some(test)))) return [];
  return tokens.filter(({ forms }) => tests.some((test) => forms.some(test))).map(({ span }) => span);
}

function literalsIn(text: string, literal: string): Span[] {
  const pattern = new RegExp(literal.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
  return Array.from(text.matchAll(pattern), ({ 0: found, index }) => [index, index + found.length]);
}
