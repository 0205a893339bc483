import { isEveryday } from "../text/everyday-words.js";
import { opensWithVerb } from "../text/verbs.js";
import { isStopWord, stem } from "../text/words.js";
import { isWorkWord } from "./work-words.js";

/** A path, a flag, an identifier or anything in backticks. */
const CODE = /`[^`\n]{1,200}`|(?<!\S)--?[a-z][\w-]{0,60}|[\w@~$-]{0,80}(?:[./_\\=][a-z]|[a-z][A-Z])[\w./:=@-]{0,200}/g;
const CLAUSE_BREAK =
  /([.,;:!?](?=\s|$)|[()\n—–]| - |\b(?:because(?: of)?|since|due to|owing to|cuz|coz|bc|(?<!such |same |well )as(?= (?:it|that|the \w+ (?:is|are|has))\b))\b)/i;
/** Words for dates and times of day, which often introduce a person's absence. */
const TIME =
  /^(?:(?:mon|tues|wednes|thurs|fri|satur|sun|week|holi)days?|mon|tues?|wed|thu(?:rs)?|fri|week(?:ends?)?|mornings?|afternoons?|evenings?|nights?|noon|lunch(?:time)?|o'clock|\d{1,2}(?:[ap]m|st|nd|rd|th)|january|february|march|april|june|july|august|september|october|november|december)$/i;
const SPAN = /^(?:days?|weeks|hours?|months?)$/i;
const OCCASION = /^(?:during|around|while|whilst|before|after)$/i;
const PREPOSITION = /^(?:on|in|at|for|until|from|between|past|over|when|if|unless)$/i;
const QUANTITY =
  /^(?:\d.*|one|two|three|four|five|six|seven|eight|nine|ten|few|first|last|next|same|every|each|per|late|early|end|outside|business|working|peak|ever|always|never)$/i;
const ORDERS =
  /^(?:(?:and|but|or|so|then|please|just|also|you) )*(?:always|never|don'?t|do not|only|not|no|instead|rather|let'?s|we)\b|\b(?:must|should)\b/i;
/** Verbs that open a personal note whose "I" was dropped ("pick up the car at 3"), which must not pass for an order. */
const OF_ONESELF = /^(?:get|go|be|take|pick|see|leave|come|work|sleep|stay|start|look|watch|drop)\b/i;
const GOES_ON = /^(?:and|or|nor|but|so|then|with|without|which|including|such|except|unless|even|as|for|in|to|by|from|via)\b/i;

interface Clause {
  words: string[];
  /** The punctuation or conjunction before it. */
  joint: string;
}

/**
 * Whether every reason, aside and time phrase in an English text is recognisably about work. Private topics cannot be listed, so
 * this accepts only what is known to be safe: an order, or a remark with a work word. A text that names a time is checked more
 * strictly, since that is where people explain their absences.
 */
export function isAboutWork(text: string): boolean {
  const parts = text.replace(CODE, " code ").split(CLAUSE_BREAK);
  const clauses = parts.flatMap((part, at): Clause[] => {
    const words = at % 2 === 0 ? part.match(/[\p{L}\d][\p{L}\d']*/gu) : null;
    return words ? [{ words, joint: parts[at - 1] ?? "" }] : [];
  });
  if (!clauses.every(({ words }) => hasPlainOccasion(words))) return false;
  if (clauses.some(({ words }) => words.some((word) => TIME.test(word)))) return clauses.every(leadsWithWork);
  return clauses.every((clause, at) => !isAside(clauses, at) || mentionsWork(clause.words));
}

function leadsWithWork({ words }: Clause, at: number): boolean {
  const content = words.filter(isContent);
  if (isOrder(words)) return at === 0 || content.length === 0 || content.some(isWorkWord);
  // A clause such as "that's group night" describes the speaker's own schedule, whatever the event is.
  if (/^(?:that|it)(?:'s)?$/i.test(words[0] ?? "") && [TIME, SPAN].some((kind) => kind.test(words.at(-1) ?? ""))) return false;
  return content.length === 0 || /^(?:nobody|everyone|everybody)$/i.test(content[0] ?? "") || isWorkWord(content[0] ?? "");
}

/** Whether a clause gives a reason, or is a remark that is neither an order nor a list item. */
function isAside(clauses: Clause[], at: number): boolean {
  const [clause, next] = [clauses[at], clauses[at + 1]];
  if (!clause || isOrder(clause.words)) return false;
  if (next?.words[0] === "so" || /\w/.test(clause.joint)) return true;
  if (at === 0 || GOES_ON.test(clause.words[0] ?? "") || clause.joint === ":" || clause.joint === ")") return false;
  const isListed = /[,(]/.test(clause.joint) && (next?.joint === "," || clause.words.some((word) => /^(?:and|or)$/.test(word)));
  return !isListed;
}

/** Whether a clause's time phrases contain only time words or work words: "on release days", but not "on clinic days". */
function hasPlainOccasion(words: string[]): boolean {
  return words.every((word, at) => {
    if (OCCASION.test(word)) return mentionsWork(words.slice(at + 1, at + 8), (one) => opensWithVerb(one.replace(/ing$/, "")));
    if (!TIME.test(word) && !(SPAN.test(word) && words.slice(Math.max(0, at - 3), at).includes("on"))) return true;
    const lead = words.slice(Math.max(0, at - 3), at);
    const from = lead.findLastIndex((one) => PREPOSITION.test(one) || OCCASION.test(one));
    const named = [...(from < 0 ? [] : lead.slice(from)), ...words.slice(at, at + 8)].filter(isContent);
    return named.length === 0 || named.some(isWorkWord);
  });
}

function mentionsWork(words: string[], counts: (word: string) => boolean = () => false): boolean {
  const content = words.filter(isContent);
  return (
    content.some((word) => isWorkWord(word) || counts(word)) || content.every((word) => isEveryday(stem(word.toLowerCase())))
  );
}

function isOrder(words: string[]): boolean {
  const clause = words.join(" ");
  return ORDERS.test(clause) || (opensWithVerb(clause) && !OF_ONESELF.test(clause));
}

function isContent(word: string): boolean {
  const isNamed = [TIME, SPAN, OCCASION, PREPOSITION, QUANTITY].some((kind) => kind.test(word));
  return !isNamed && !word.toLowerCase().split("'").every(isStopWord);
}
