import type { DurableKind } from "../../core/record.js";
import { opensWithVerb } from "../../text/verbs.js";
import { isStopWord } from "../../text/words.js";

/** What the wording of a statement alone shows. */
export interface Form {
  kind: DurableKind;
  /**
   * How lasting the wording is. `standing` says explicitly that it is permanent. `policy` is worded as a business rule, which in
   * a coding session may be a feature's specification. An `instruction` may be permanent or for one task, and a `reminder` is
   * usually for one task: these two are served only if they recur across sessions.
   */
  force: "standing" | "policy" | "instruction" | "reminder";
}

const NOT = "(?:do not|don't)";
const WE = "(?:we|you)";
const OUGHT = "(?:must|should|shall|(?:have|has|needs?|ought) to)";
const ALWAYS = `(?:always|never(?:,? ever)?|${NOT} ever|under no circumstances)`;
const HENCEFORTH = "(?:from (?:now|here|today) on(?:wards?| out)?|(?<!keep )(?:going|moving) forwards?|henceforth)";
export const THIS_PLACE = "(?:this|our|the(?: whole| entire)?) (?:repo(?:sitory)?|project|code ?base|monorepo|team|company)";
const EVERYWHERE = `(?:(?:in|for|across|throughout|on) (?:${THIS_PLACE}|our \\w+)|everywhere|anywhere|every time|at all times|as a rule|for good)`;
const RECURRING = `(?:(?:whenever|(?:every|each|any) ?time) (?:${WE}|i) |(?:before|after) (?:every|each|any) )`;
const BEFORE_DOING = `(?:just )?(?:before|after|when) (?:\\w+ing|${WE} )[^,]{0,80},`;
const TAKES_CARE = `(?:make sure|ensure|be sure|remember|${NOT} forget)(?: to| that)?`;
/** A phrase in front that says where or when the rule holds. */
const SETTING = `(?:(?:in|for|on|with|during|before|after|when(?:ever)?|if ${WE}|unless) [^,]{1,80}, |in ${THIS_PLACE} |(?:from|starting|as of|effective) (?:today|tomorrow)(?: on(?:wards?)?)?,? )?`;
const ASKING = `(?:please |(?:i (?:want|need|expect)|i'd like) you to |${WE} ${OUGHT} |${TAKES_CARE} (?:${WE} )?)?`;
/** A noun phrase of up to nine words that contains no clause. */
const SUBJECT =
  "(?!(?:i|there|what|why|how|if|when|like|do|does|is|are|can|let's|to)\\b)(?:(?!(?:is|are|was|were|that|if|because|but|so) )[^\\s,]+ ){1,9}?";
/** A subject that names a class of things ("every button", "buttons"), not one thing ("the button"). */
const GENERIC = `(?:(?:all|every|each|any|no) ${SUBJECT}|(?!(?:the|my|an?|both|some|two|three|\\d+) )(?:(?!(?:the|and|are|is) )[^\\s,]+ ){0,2}?[^\\s,]+s (?:(?:in|of|to|for|over|above|under|on|from) ${SUBJECT})?)`;
const BECAUSE = "(?:\\b(?:because|since|otherwise)\\b|[,;:—–-] (?:it|they|that)(?:'s|'re| ))";
const ENDS = "(?:[,;.!]|$| because| by the way| btw| [—–-] )";
/** Excludes verbs with which "don't" is not a prohibition, as in "don't worry" and "don't know". */
const NO_ORDER = "(?!(?:worry|bother|hesitate|want|need|think|know|like|see|have|forget|do)\\b)";
const IN_PRESENT =
  "(?:(?:is|are|gets?) (?:(?:always|never|only|not|now) )?(?:\\w+ed|kept|sent|paid|held|sold|written|given|made|done|run) )";
const CHANGED = "(?:switched|moved|migrated|changed|switching|moving|migrating)";
const TERM = "(?:the|our) (?:[\\w-]+ ){0,3}(?:window|period|limit|threshold|cap|fee|charge|price|rate)";
const ADJUSTED = "(?:changed|raised|lowered|increased|reduced|extended|shortened|cut|gone (?:up|down))";

/** A group named `verb` must open with a verb in its base form: "always use" is an order, "always uses" a report. */
const FORMS: [Form["force"], DurableKind, string][] = [
  ["standing", "decision", "(?:decision|decided|change of (?:plans?|policy)|(?:policy|rule) (?:change|update)): "],
  [
    "standing",
    "decision",
    "(?:we|the team)(?:'ve| have| has)? (?:finally |already |all )?(?:decided|agreed)(?: yesterday| last (?:night|week|month)| earlier)?(?::| to| that| on| not| against| we) ",
  ],
  [
    "standing",
    "decision",
    `we(?:'ve| have)? (?:(?:decided|agreed) (?!(?:with|about|earlier|before|upon|last|yesterday) )${SUBJECT}(?:is|are|gets?|never|always|must|should|stays?) |(?:settled|decided|agreed)(?: on)? (?:this|that|it)[^:,]{0,30}: )`,
  ],
  ["standing", "decision", "i(?:'ve| have)? decided (?:(?:not )?to (?:use|go with|keep|switch|move|store)|that we|we|against) "],
  ["standing", "decision", `(?:let's (?:use|go with)|use) (?!the |a |an ).{1,60} for .{2,60}${BECAUSE}`],
  [
    "standing",
    "decision",
    "we(?:'ve| have)? (?:settled on|standardi[sz]ed on|(?:chose|chosen|picked|went with) .{1,60} (?:over|for|because)) ",
  ],
  [
    "standing",
    "decision",
    `we(?:'ve|'re| have| are)? (?:${CHANGED} (?:\\S+ ){0,5}(?:away )?(?:from|off) (?!the |an? ).{1,60}\\b(?:on)?to|replaced .{1,60} with) `,
  ],
  ["standing", "decision", `we(?:'ve|'re| have| are)? (?:switch|migrat)(?:ed|ing) (?:\\S+ ){0,5}to (?!the |a )`],
  ["standing", "decision", `we(?:'re| are) (?:going|sticking) with .{1,60}(?: for | over |${BECAUSE})`],
  ["standing", "decision", `${SETTING}we (?:no longer|only|now|${NOT}) (?:use|support|allow) (?!the |a )`],
  [
    "standing",
    "decision",
    `${SETTING}(?:we use|${THIS_PLACE} uses) (?!the |a )\\w.{0,80}(?: here\\b| for | ${EVERYWHERE}|,? (?:not|never|instead of) |${BECAUSE})`,
  ],
  ["standing", "decision", `(?:in ${THIS_PLACE},? we use|${THIS_PLACE} uses) `],
  [
    "standing",
    "preference",
    `${SETTING}(?:i|we) (?:really |always |generally |strongly |much |usually )?prefer (?!the |option|a )`,
  ],
  [
    "standing",
    "preference",
    "(?:my preference is|preference:|i always want|prefer(?= .{2,80} over )|(?:in general|as a rule),? i(?:'d rather| want| like| prefer)) ",
  ],
  ["standing", "preference", `i like ${GENERIC}(?:as|to be|to have|kept|written) `],
  ["standing", "constraint", `we only ${NO_ORDER}(?=.*\\bnever\\b)(?<verb>.+)|${THIS_PLACE} (?:never|always) \\w+s `],
  [
    "standing",
    "constraint",
    "(?:(?:new |house |golden |hard |project |team |general )?(?:rule(?: of thumb)?|convention|policy):|(?:the|our) (?:rule|convention|policy)(?: here)? is(?: that| to|:)) ",
  ],
  ["standing", "constraint", `${SETTING}${ASKING}${ALWAYS},? (?<verb>.+)`],
  ["standing", "constraint", `${SETTING}we (?:always|never) (?!want|get|see|have|need|know)(?<verb>.+)`],
  ["standing", "constraint", `${SETTING}${SUBJECT}(?:${OUGHT} (?:always|never)|(?:may|can) never|(?:always|never) ${OUGHT}) `],
  ["standing", "constraint", `${SUBJECT}(?:must|should|may|can|do|does)(?: ?not|n?'t) [^,]{0,80},? ?\\bever\\b`],
  [
    "standing",
    "constraint",
    `${SETTING}(?:${WE} must(?: not|n't) |(?:nobody|no one) (?:should|may|must|is allowed to) |${WE}(?:'re| are) not allowed to )`,
  ],
  ["standing", "constraint", `${GENERIC}must\\b(?! have been| be (?:\\w+ing|broken|wrong|down)\\b)`],
  ["standing", "constraint", `${SUBJECT}(?:is|are) (?:strictly )?(?:off[- ]limits|forbidden|banned|prohibited|never allowed)`],
  [
    "standing",
    "constraint",
    `(?:no(?! [^,]*(?:ed|found) )|${NOT}(?! (?:see|have|know|think))) [^,]{1,80}(?: ${EVERYWHERE}|, ever)${ENDS}`,
  ],
  [
    "standing",
    "preference",
    `${SETTING}(?:${HENCEFORTH}|in (?:the )?future|in general|as a rule|in ${THIS_PLACE}),? ${ASKING}(?:${ALWAYS} |${NOT} |only |let's )?(?<verb>.+)`,
  ],
  ["standing", "decision", `${HENCEFORTH},? \\S|(?:(?! so | because | to ensure ).){8,200} ${HENCEFORTH}(?:${ENDS}| instead)`],
  [
    "standing",
    "preference",
    `(?=.{4,120}(?: ${EVERYWHERE}|, always)${ENDS})(?:only )?(?:use|keep|write|prefer|avoid|follow|stick) `,
  ],
  [
    "standing",
    "preference",
    "use [a-z][a-z-]+(?: for [a-z -]{2,40})?,? (?:and )?(?:not|never) [a-z][a-z-]+(?: or [a-z]+)?(?:,? for [a-z -]{2,40})?" +
      ENDS,
  ],
  ["standing", "preference", `${RECURRING}[^,]{2,80}, |(?=.{4,100} ${RECURRING})${ASKING}(?<verb>.+)`],
  ["standing", "preference", `${BEFORE_DOING} (?:${WE} ${OUGHT} )?(?:please )?${TAKES_CARE} `],
  [
    "standing",
    "constraint",
    `${NOT} (?=\\S+(?: (?!(?:the|my|an?|any\\w*)\\b)[^\\s,]+){1,8}? ?${BECAUSE}(?! ?(?:was|were|i|we) ))${NO_ORDER}(?<verb>.+)`,
  ],
  ["standing", "fact", `remember (?!(?:to|when|how|what|me) )${SUBJECT}(?:is|are) `],
  [
    "standing",
    "fact",
    "(?:remember(?: that|:)|keep in mind(?: that)?[,:]?(?! to )|for (?:the )?future(?: reference)?[,:]|for future reference) ",
  ],
  [
    "policy",
    "constraint",
    `(?!${WE} )${SUBJECT}(?:must|(?:has|have) to|(?:is|are)(?: not|n't) allowed|may not|(?:is|are) never)\\b(?! have)`,
  ],
  [
    "policy",
    "constraint",
    `${GENERIC}(?:should(?:n't)?|can(?:not|'t)|needs?|requires?|go(?:es)? (?:to|through)|stays?|counts? as)\\b`,
  ],
  ["policy", "constraint", `(?!${WE} |the )[\\w-]+ should(?:n't| not) (?!be |have )`],
  ["policy", "constraint", `(?:any|every|each)(?:thing|one|body)? [^,]{3,100} (?:needs?|requires?|gets?|goes|waits|should)\\b`],
  [
    "policy",
    "constraint",
    `(?:nothing|nobody|no one) \\w+s .*\\b(?:before|without|until|unless)\\b|only [^,]{3,60} (?:can|may) `,
  ],
  [
    "policy",
    "constraint",
    `(?!${WE} )${SUBJECT}(?:only \\w+s?|\\w+ only) (?:after|once|when|if|with) |${SUBJECT}never (?<verb>.+)`,
  ],
  ["policy", "constraint", `we (?:only|no longer|${NOT}) ${NO_ORDER}(?<verb>.+)|we can(?:not|'t) .{3,80} (?:without|unless) `],
  ["policy", "constraint", `${NOT} ${NO_ORDER}(?=\\S+ (?:any\\w* \\w+ |(?!the )(?:\\S+ )?\\w+s\\b))(?<verb>.+)`],
  ["policy", "decision", `${GENERIC}${IN_PRESENT}(?!by \\w+ing)`],
  [
    "policy",
    "decision",
    `we (?:treat|count|define|classify) .{2,80} as |.{4,120} (?:permanently|as the (?:permanent|standard|default))\\b`,
  ],
  [
    "policy",
    "preference",
    `(?:if|when|where) (?:an?|any\\w*|some(?:one|body)|people|customers) [^,]{3,100}, (?:${NOT} |we )?(?<verb>.+)`,
  ],
  [
    "policy",
    "decision",
    `${SUBJECT}(?:is|are|costs?|gets?|takes?) now [^,]{0,40}\\d[^,]{0,40},? (?:not|instead of|down from|up from) `,
  ],
  [
    "policy",
    "decision",
    `(?:${TERM} (?:is now|(?:has |has been |was )${ADJUSTED} (?:from|to))|we(?:'ve| have)? ${ADJUSTED} ${TERM} (?:from|to)|(?!${WE} |it |that |this )${SUBJECT}now costs?) [$€£]?\\d`,
  ],
  [
    "policy",
    "decision",
    `(?:effective immediately|with immediate effect|(?:as of|from|starting) today),? (?:${TERM} is |we (?:no longer |${NOT} )?(?<verb>.+))`,
  ],
  ["instruction", "constraint", `(?:please )?${NOT} ${NO_ORDER}(?!\\S+ (?:the|any(?:thing)?)\\b)(?<verb>.+)`],
  ["instruction", "preference", "stop \\w+ing (?!the )"],
  [
    "instruction",
    "preference",
    "use [^\\s,]+(?: for [^,]{2,40})?,? (?:not|never|instead of|rather than) [^\\s,]+(?:[,.!]|$| for )",
  ],
  ["instruction", "decision", "let's (?:use|go with|stick with) (?!the |an? )\\S+ for "],
  ["reminder", "preference", `${TAKES_CARE} \\S`],
];

const PATTERNS = FORMS.map(([force, kind, source]) => ({ force, kind, pattern: new RegExp(`^(?:${source})`) }));
/** Words that show "always" or "never" to begin a report or an idiom, not an order: "always fails", "never mind". */
const NOT_AN_ORDER =
  /^(?:\w+(?:[^e]ed|[^su]s|ing|ly)|mind|seen|heard|thought|said|got|gotten|ran|made|knew|known|saw|took|went|came|felt|found|meant|told|sent|gave|wrote|forget(?! to)|seem|end up|good|nice|happy|sure|true|false|null|empty|one|\d+)\b/;

/** Maps one-key typos of the words that mark a rule to their correct spelling. */
const RESPELLED = new Map(
  ["always", "never", "prefer", "decided", "don't"].flatMap((word) => typosOf(word).map((typo) => [typo, word])),
);

/** The first form in `FORMS`, which is ordered strongest first, that matches at the start of a statement. */
export function formOf(statement: string, hasPolicies: boolean): Form | undefined {
  const plain = statement
    .toLowerCase()
    .replaceAll("’", "'")
    .replace(/[a-z']+/g, (word) => RESPELLED.get(word) ?? word);
  const found = PATTERNS.find(({ pattern, force }) => {
    const match = force === "policy" && !hasPolicies ? null : pattern.exec(plain);
    const verb = match?.groups?.verb;
    return match !== null && (verb === undefined || opensWithVerb(verb) || (force === "standing" && mayBeVerb(verb)));
  });
  return found && { kind: found.kind, force: found.force };
}

/** A fallback for verbs that are not in the verb list: accepts any uninflected word that has another word after it. */
function mayBeVerb(text: string): boolean {
  const [, word] = /^([a-z-]{3,}) \S/.exec(text) ?? [];
  return word !== undefined && !isStopWord(word) && !NOT_AN_ORDER.test(text);
}

/**
 * A word's typos: a letter left out, doubled or swapped with the next, an added final "e", or in a long word any extra letter.
 */
function typosOf(word: string): string[] {
  const typos = [...word].slice(1).flatMap((letter, at) => {
    const [before, after] = [word.slice(0, at + 1), word.slice(at + 2)];
    const strays = word.length > 5 ? [..."abcdefghijklmnopqrstuvwxyz"].map((stray) => before + stray + letter + after) : [];
    return [...strays, before + after, before + letter + letter + after, before + after.slice(0, 1) + letter + after.slice(1)];
  });
  return [...typos, `${word}e`].filter((typo) => typo !== "decide");
}
