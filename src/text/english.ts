import { isEveryday } from "./everyday-words.js";
import { opensWithVerb } from "./verbs.js";
import { isStopWord, stem } from "./words.js";

/** Code, and any token with a digit or inner punctuation. These say nothing about the language of a text. */
const CODE = /`[^`\n]{1,200}`|[\w@~$-]{0,80}(?:\d|[./_\\:=]\w|[a-z][A-Z])[\w./:=@-]{0,200}/g;
const CLAUSE_END = /[.,;:!?()\n—–]| - /;
const OTHER_SCRIPT = /(?![\p{Script=Latin}µ])\p{L}/u;
/** Common words of other Latin-script languages that are not English words. */
const FOREIGN = new Set(
  `ich mein meine meinen meinem mich mir und nicht kein keine nie niemals immer weil habe bitte ik mijn niet nooit altijd omdat heb jag jeg mitt aldrig
  aldri alltid altid inte ikke je j mon moi pas jamais toujours parce les le yo tengo estoy soy nunca siempre porque que los eu meu minha tenho
  estou sempre io mio ho sono mai nigdy zawsze mam jestem nikdy jsem saya aku jangan selalu karena asla benim ako`.split(/\s+/),
);
/** English words that are also common in another language, and so are weak evidence. */
const SHARED = new Set("a am an as d do i in m me no on re s so t ve was also will".split(" "));
const ENGLISH_ENDING = /^[a-z]{3,}(?:ing|ed|ly|ness|ity|tions?|ments?|able|ful|less)$/;

/** Whether every clause of a text reads as English. Names and code in it do not count. In doubt it says no. */
export function isEnglish(text: string): boolean {
  const prose = text.replace(CODE, " ");
  if (OTHER_SCRIPT.test(text)) return false;
  const all = prose.match(/\p{L}+/gu) ?? [];
  const lower = (words: string[]): string[] => words.filter((word) => word === word.toLowerCase());
  const plain = [...all.slice(0, 1).map((word) => word.toLowerCase()), ...lower(all.slice(1))];
  if (plain.some((word) => FOREIGN.has(word) || /[^a-z]/.test(word))) return false;
  const clauses = prose.split(CLAUSE_END).map((clause) => clause.match(/\p{L}+/gu) ?? []);
  return hasEnglish(all, plain.length, 2) && clauses.every((words) => hasEnglish(words, lower(words).length, 3));
}

/**
 * Whether about one word in four is known English, a low bar because technical English has few common words. Other languages
 * borrow English verbs, so a verb counts half unless it is the first word.
 */
function hasEnglish(words: string[], counted: number, fewestJudged: number): boolean {
  const weights = words.map((word, at) => weightOf(word.toLowerCase(), at === 0));
  return counted < fewestJudged || weights.reduce((sum, weight) => sum + weight, 0) >= Math.max(1, Math.floor(counted / 4));
}

function weightOf(word: string, leads: boolean): number {
  if (SHARED.has(word)) return word === "in" || word === "on" ? 0.5 : 0;
  if (isStopWord(word) || isEveryday(stem(word)) || ENGLISH_ENDING.test(word)) return 1;
  return opensWithVerb(word.replace(/(?<!s)s$/, "")) ? (leads ? 1 : 0.5) : 0;
}
