import { ownSentences } from "../text/own-sentences.js";
import { opensWithVerb } from "../text/verbs.js";
import { holdsCjk, isStopWord, stem } from "../text/words.js";

/** A short clause of a prompt that asks for something. */
export interface Request {
  /** Word for word, from its verb on. */
  quote: string;
  start: number;
  /** The stems of what it asks for, in order. */
  terms: string[];
  /** It asks that the thing not be done. */
  denies: boolean;
  /** It comes after other text in its prompt, which is where people say how they want a task done. */
  isTail: boolean;
}

const MOST_TERMS = 8;

const CLAUSE_BREAK = /\.{2,}|[,;，；、]\s*| [—–-]+ | (?:and then|and|then|but|so|&|before|after|once|when|if|because) /gi;
const LEAD_IN =
  /^(?:[\s\d.)*-]+|(?:ok(?:ay)?|yes|yeah|yep|sure|now|and|then|but|so|also|just|first|maybe|please|pls|go ahead|(?:remember|don['’]?t forget) to|let['’]?s|let us|(?:can|could|would|will) (?:you|we)|(?:i (?:want|need|would like)|i['’]d like) (?:you )?to|(?:you|we) (?:should|must|need to|have to))\b[\s,]*)+/i;
/**
 * Clauses that open with a possible verb but are not requests: "do we …", or "build is broken", where the first word is a noun.
 */
const STATES =
  /^do (?:we|you|i)\b|^(?!ensure|make sure).*\b(?:is|are|was|were|has|fail(?:s|ed)|(?:is|are|was|does|did)n['’]?t)\b/i;
const ORDERS = /^(?:always|never|do not|don['’]?t(?! (?:know|think|see|understand|have|need|want)\b)) /i;
const DENIES = /^(?:never|do not|don['’]?t|avoid|stop|不要)|ないで/i;
const ASKS_IN_CJK = /(?:て|で|ください|下さい|ほしい|お願いします|주세요|줘)$|^(?:请|帮我|记得|不要)/;
/** There is no verb list for other alphabetic languages, so any clause with a non-English letter may be a request. */
const NOT_ENGLISH = /(?![a-z])[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}]/iu;
const NOT_PROSE = /[{}<>=|│\\]|:\/\/|\S{60}|\[(?:Image|Pasted)|\d:\d|\s{3}|[\da-f]{12}/;

/** Made on first use, since it loads ICU's dictionaries. */
let segmenter: Intl.Segmenter | undefined;

/** The requests in a person's own words. */
export function requestsIn(prompt: string): Request[] {
  const requests: Request[] = [];
  let isTail = false;
  for (const { text, start } of ownSentences(prompt)) {
    const isForeign = NOT_ENGLISH.test(text) && !text.endsWith("?");
    for (const clause of clausesOf(text)) {
      const lead = LEAD_IN.exec(clause.text)?.[0].length ?? 0;
      const quote = clause.text.slice(lead, lead + 200).replace(/[\s.?!:。？！]{1,9}$/, "");
      const terms = termsOf(quote);
      const asks = (opensWithVerb(quote) && !STATES.test(quote)) || ORDERS.test(quote) || ASKS_IN_CJK.test(quote) || isForeign;
      if (asks && !clause.isCondition && !NOT_PROSE.test(quote) && terms.length >= 2 && terms.length <= MOST_TERMS)
        requests.push({ quote, start: start + clause.start + lead, terms, denies: DENIES.test(quote), isTail });
      isTail ||= terms.length > 0;
    }
  }
  return requests;
}

function clausesOf(sentence: string): { text: string; start: number; isCondition: boolean }[] {
  const clauses = [];
  let [start, isCondition] = [0, false];
  for (const { 0: mark, index } of sentence.matchAll(CLAUSE_BREAK)) {
    clauses.push({ text: sentence.slice(start, index), start, isCondition });
    [start, isCondition] = [index + mark.length, /before|after|once|when|if|because/i.test(mark)];
  }
  return [...clauses, { text: sentence.slice(start), start, isCondition }];
}

function segmented(text: string): string[] {
  segmenter ??= new Intl.Segmenter(undefined, { granularity: "word" });
  return [...segmenter.segment(text)].flatMap(({ segment, isWordLike }) => (isWordLike ? segment : []));
}

function termsOf(clause: string): string[] {
  const plain = clause
    .replace(/^(?:make sure|ensure) /i, "")
    .replace(/(?<=[a-z])(?=[A-Z][a-z])/g, " ")
    .toLowerCase();
  const words = holdsCjk(plain) ? segmented(plain) : (plain.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []);
  // In Japanese, a word written only in hiragana is usually a particle or an ending.
  const meaningful = words.filter((word) => !isStopWord(word) && !/^(?:\d+|\p{Script=Hiragana}+|.)$/u.test(word));
  return [...new Set(meaningful.map(stem))];
}
