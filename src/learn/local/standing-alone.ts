import { isQuestion } from "../../text/questions.js";
import { withoutDayNames } from "../../text/time/dates.js";
import { keywords } from "../../text/words.js";
import { THIS_PLACE } from "./grammar.js";

const REASON =
  /\b(?:because|since|so that|so (?:we|i|you)|otherwise|to ensure|as (?:it|they))\b|(?:[,;:]| [—–-]) (?:it|they|that|this|those|these|which)\b/i;
const DOUBT =
  /\b(?:maybe|perhaps|probably|possibly|might|could|would(?! rather)|i (?:think|guess|feel|suppose|wonder|assume|thought|believe)|not sure|(?:we|i) can|seems?|ideally|kidding|jk|lol)\b/i;
const FOR_A_WHILE =
  /\b(?:for (?:now|the (?:moment|time being))|right now|just now|at the moment|(?<!(?:from|of|starting|effective) )(?:today|tomorrow)|tonight|yet|temporar(?:il)?y|(?:this|just) once|later|(?:this|next|the current|the rest of (?:the|this)) (?:time|one|session|conversation|chat|task|ticket|incident|pr|branch|change|run|round|phase|week|sprint|morning|afternoon|release|demo|day)|for the next)\b/i;
const UNTIL =
  /\b(?:while (?:i|we)\b|(?:until|till) (?:(?:i|we|then|further|next|\w+day|\d+)\b|[^,]{1,60} (?:fixed|ready|done|back|over|released|lands|ships)\b))/i;
/** After one of these words, "until" says when a loop ends, not when the rule ends. */
const REPEATS = /\b(?:repeat\w*|iterat\w+|retry|rerun|loop|rounds|again|keep \w+ing)\b/i;
const POINTS_OUTSIDE = new RegExp(
  [
    `\\b(?!${THIS_PLACE}\\b)(?:this|these|those)\\b|\\belse\\b|\\bboth\\b(?!(?: \\S+){1,2} and \\S+(?: \\S+)?$)`,
    "\\bwhile (?:it (?:does|lasts)|they (?:do|last))\\b",
    "\\bthat(?:['’]s)?(?=[,.!]|$)|(?:^|\\b(?:do|like|of|on|in|for|with|to|about|from|use|over) )that\\b",
    "\\b(?:above|below)(?=[,.:)]|$)|\\bthe (?:following|former|latter|same(?=[,.]|$)|rest(?=[,.]|$)|(?:first|second|third|other|last|old|new) (?:ones?|option))\\b",
    "\\b(?:option|approach|item|point|step|fix|line|number|issue|pr|phase) #?(?:\\d+|[b-d]|a(?! \\w))\\b|#\\d|\\[image|:$",
  ].join("|"),
  "i",
);
/** A sentence that only announces rules to come, as in "I have a few conventions". */
const ANNOUNCES =
  /^(?!.*(?:\b(?:always|never|must)\b|: \S)).*?\b(?:(?:an?|one|two|three|some|few|several|another)(?: [\w-]+){0,3} (?:instructions?|conventions?|guidelines?|practices|rules|aspects|things|changes|change in)|to (?:discuss|speak|talk|chat|emphasi[sz]e|go over))\b/i;
const PRONOUN =
  /\b(?:it|its|them|they|their|there|he|she|him|her|either|ones|one(?=[,.!]|$))\b|(?<=^(?:\S+ ){1,2})(?<!(?:remember|sure|decided|agreed|prefer) )that\b(?! are\b)/i;
/** Words that mark any rule ("always", "prefer") and say nothing about its subject. */
const RULE_WORDS = new Set(
  "always never ever dont prefer decided agreed make sure ensure remember forget keep mind going moving forward future rule want need expect like consistently really actually use anything everything something".split(
    " ",
  ),
);

/** A statement without the reason given for it. */
export function claimOf(statement: string): string {
  return statement.slice(0, REASON.exec(statement)?.index || undefined);
}

/** Whether a statement is a question, is uncertain or is only for a limited time, and so sets no rule. */
export function isTentative(statement: string): boolean {
  const until = UNTIL.exec(statement);
  if (until && !REPEATS.test(statement.slice(0, until.index))) return true;
  return isQuestion(statement) || DOUBT.test(claimOf(statement)) || FOR_A_WHILE.test(withoutDayNames(statement));
}

/** Whether a statement makes sense out of context: it names its subject and refers to nothing said elsewhere. */
export function standsAlone(statement: string): boolean {
  // In "remember this: …", "this" refers to the text after the colon, so only that text is checked.
  const claim = claimOf(statement)
    .replace(/^[^:]{0,60}\b(?:this|that)\b[^:]{0,30}: (?=\S)/i, "")
    .replace(/`[^`]*`/g, "code");
  const pronoun = PRONOUN.exec(claim);
  // A pronoun is allowed if enough content words come before it for one of them to be its antecedent.
  const hasAntecedent = !pronoun || subjectWords(claim.slice(0, pronoun.index)) >= (/^one/i.test(pronoun[0]) ? 3 : 2);
  return (
    hasAntecedent &&
    !POINTS_OUTSIDE.test(claim) &&
    !ANNOUNCES.test(claim) &&
    subjectWords(claim) >= (/\b(?:use|prefer) [a-z]/i.test(claim) ? 1 : 2)
  );
}

function subjectWords(text: string): number {
  return keywords(text).filter((word) => !RULE_WORDS.has(word)).length;
}
