import { memoised } from "../core/memo.js";
import { withoutPeriod } from "./time/periods.js";
import { keywords, stem, words } from "./words.js";

/** What a statement is for and against, as sets of word stems. Its reason and its filler words (`FRAMING`) are left out. */
export interface Stance {
  /** All the statement's terms, in order. */
  terms: Set<string>;
  /** The terms that it forbids or rejects. */
  denied: Set<string>;
  /** The denied terms that it names as the rejected alternative: X in "instead of X", "from X to Y" and "Y, not X". */
  dropped: Set<string>;
  /** The terms that it says to keep: X in "don't drop X" and "never move from X to Y". */
  kept: Set<string>;
  /** The terms that it chooses: X in "use X" and "move to X". */
  chosen: Set<string>;
  numbers: Set<string>;
  /** It has a number that is an amount, as in "3 times", rather than an identifier, as in "port 80". */
  measures: boolean;
  /** Its words of order and condition, such as "before" and "unless". Two rules with the same terms may differ only in these. */
  links: string;
  /** It says that this was decided. */
  decides: boolean;
  /** It says that something has changed. */
  changes: boolean;
  /** It names a change from one thing to another. */
  switches: boolean;
  /** The change is not limited to a subject, so it applies everywhere: "switch from X to Y", with no "for the API". */
  sweeps: boolean;
  /** It makes an exception or an addition, so it does not replace earlier statements. */
  narrows: boolean;
}

const stemsOf = (list: string): Set<string> => new Set(list.split(/\s+/).map(stem));

/** Words that are used to phrase any rule, and so say nothing about its subject. */
const FRAMING = stemsOf(
  `always never ever decide decision settle agree rule policy convention use keep kept store live put go goes move migrate switch change
  replace instead rather longer anymore stop drop let lets make sure ensure need want like prefer remember forget mind note actually
  ok okay fine allow forward future onwards repo repository project team codebase everywhere anywhere every everything anything one get
  cannot doesn didn won isn aren shouldn mustn dont avoid ban forbidden back choose chose pick stick without unless`,
);

/** Maps each word to the first in its list. */
const SYNONYMS = new Map(
  ["edit touch modify", "delete remove", "database db", "production prod", "config configuration", "doc documentation"].flatMap(
    (list) => {
      const [first = "", ...rest] = stemsOf(list);
      return rest.map((word): [string, string] => [word, first]);
    },
  ),
);

const HAN_DIGITS = "一二三四五六七八九十";
const NUMBERS = new Map(
  "zero,one,two,three,four,five,six,seven,eight,nine,ten".split(",").map((word, number) => [word, String(number)]),
);

const REASON =
  /\b(?:because|since (?!\d)|so that|otherwise|as it|as they|due to|now that)\b|[,;:—-] (?:it|they|that|this|which)\b|因为|因為/i;
/** Phrases about when or how often the statement was made, which are not part of its meaning. */
const WHEN_SAID =
  /\((?:said|asked) [^)]{1,30}\)|\b(?:on )?\d{4}-\d\d-\d\d\b|\b(?:last|this) (?:week|month|year|sprint)\b|\b(?:recently|as of today|effective immediately|with immediate effect|change of plans?)\b|^(?:policy|rule) (?:change|update):/gi;
const DOUBLE_DENIAL = /\b(?:never|do not|don['’]?t) (?:forget (?:to|that)|skip)\b/gi;
const CLAUSE = /[,;:()，。；、]|\.(?: |$)| [—–-] |\b(?:but|and|so)\b(?= (?:use|always|never|not|keep|do|don|we|from now)\b)/i;
/** Captures a name of up to three words, stopping at a preposition or conjunction: "Redis" in "Redis for sessions". */
const NAME = "(?:the )?((?:(?!(?:for|in|on|when|to|with|as|over|and)\\b)\\S+ ?){1,3})";
const DROPS = new RegExp(
  `\\b(?:instead of|rather than|in place of|away from|no longer(?: us\\w+)?|stop(?:ped)? using|drop(?:ped|ping)?) ${NAME}|^\\s*(?:not|never) (\\S+)\\s*$|\\bprefer\\b.{1,60}?\\bover ${NAME}|不再(.{1,20})`,
  "i",
);
const SWAPS = new RegExp(
  `\\b(?:switch|mov|migrat|chang)\\w*(?: \\S+){0,5}? (?:from|off) ${NAME}(?:over )?(?:on)?to ${NAME}|\\breplac(?:e|ed|ing) ${NAME}with ${NAME}|从(.{1,20}?)[改换](.{1,20})`,
  "i",
);
const DENIES = /\b(?:never|not|no|dont|cannot|avoid|without|nobody|stop(?= \w+ing))\b|n['’]t\b|不要|不能|禁止|不用|别/i;
const REFUSES = /(?:\b(?:never|not|dont)|n['’]t) (?:ever |be )?(?:drop|stop|replac|mov|migrat|switch)/i;
const DENIED_WHOLE =
  /\b(?:banned|forbidden|prohibited|off[- ]limits|(?:not|no longer|n['’]t) (?:be )?(?:allowed|permitted|needed|required|used))\b|ないで|ません/i;
const CHOOSES =
  /\b(?:us(?:e|es|ing)|prefer|chose|settled on|(?:go|going|stick) with|(?:switch|mov|migrat|chang)\w*(?: \S+){0,5}? to|(?:stor|kep|keep|liv)\w*(?: \S+){0,4}? (?:in|on)|(?:writ|implement)\w*(?: \S+){0,4}? in)\s+(?:the |a |an )?(?!to |use )(\S+)/gi;
const CHANGES =
  /\b(?:(?<!for )now|instead|any ?more|no longer|going forward|from here on|as of|effective immediately|with immediate effect|change of plans?|(?:switch|migrat|chang|mov|replac)(?:ed|ing)|(?:switch|migrate|change|move)(?: \S+){0,5} to|stop \w+ing)\b|改[为用成]|换成|不再|変更/i;
const MEASURES =
  /(?:\b(?:than|over|above|under|below|least|most|to|be|is|are|at|of|after|within) |[$€£])\d|\d ?(?:%|(?!(?:for|in|on|and|or|with|to)\b)\p{L})/iu;
/** An operator used as a word. It counts as a term, or "use ===" and "use ==" would be the same rule. */
const OPERATOR = /(?<=^|[\s`])[=!<>&|?+*/%^~]{2,3}(?=$|[\s`.,])|(?<=`)[=!<>&|?+*/%^~'"](?=`)/g;
/** A naming prefix or suffix, such as `is_` or `_at`. Without its underscore it would be lost as a stop word or a fragment. */
export const AFFIX = /\b(?:[a-z]{1,3}_|_[a-z]{1,3})\b/gi;
const NARROWS = /\b(?:except|exception|unless|also|too|as well|additionally|in addition|just this|this once|for now)\b/i;

// Curation compares each new statement with the same few records again and again.
export const stanceOf: (statement: string) => Stance = memoised(readStance, 2000);

/** Whether one statement drops what the other says to keep: "drop the table" and "don't drop the table". */
export function disputesDropping(a: Stance, b: Stance): boolean {
  const against = (one: Stance, other: Stance): boolean => [...one.dropped].slice(0, 1).some((term) => other.kept.has(term));
  return against(a, b) || against(b, a);
}

/** The numbers and naming affixes (see `AFFIX`) in a text. Two rules may differ in nothing else. */
export function literalsIn(text: string): string[] {
  const plain = text.replace(WHEN_SAID, "");
  return [...(plain.match(/\d+/g) ?? []), ...(plain.match(AFFIX) ?? [])];
}

function readStance(statement: string): Stance {
  const claim = withoutReasons(withoutPeriod(statement).replace(WHEN_SAID, "").replace(DOUBLE_DENIAL, "always"))
    .replace(/(?<=\d),(?=\d{3})/g, "")
    .replace(/[一二三四五六七八九十](?=[次个天秒分回])/g, (digit) => ` ${HAN_DIGITS.indexOf(digit) + 1} `);
  const [denied, dropped, kept] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const chosen = termsOf(
    [...claim.matchAll(CHOOSES)]
      .map(({ 0: match, 1: word, index }) => word + restOfName(claim.slice(index + match.length)))
      .join(" "),
  );
  let sweeps = false;
  for (const [at, clause] of claim.split(CLAUSE).entries()) {
    const [from = "", to = ""] = SWAPS.exec(clause)?.slice(1).filter(Boolean) ?? [];
    // "Never X" names a rejected alternative only after another clause, as in "use Y, never X".
    const drop = at === 0 && /^\s*(?:not|never) \S+\s*$/i.test(clause) ? null : DROPS.exec(clause);
    const refuses = REFUSES.test(clause);
    for (const term of termsOf(`${from} ${drop?.slice(1).join(" ") ?? ""}`)) (refuses ? kept : dropped).add(term);
    for (const term of termsOf(to)) chosen.add(term);
    const denial = DENIED_WHOLE.test(clause) ? 0 : (DENIES.exec(clause)?.index ?? clause.length);
    for (const term of [...termsOf(clause.slice(denial)), ...dropped]) denied.add(term);
    sweeps ||= from !== "" && !refuses && termsOf(clause).size === termsOf(`${from} ${to}`).size;
  }
  const terms = termsOf(claim);
  return {
    terms,
    denied,
    dropped,
    kept,
    chosen,
    numbers: new Set([...terms].filter((term) => /^\d/.test(term))),
    measures: MEASURES.test(claim),
    links: (claim.toLowerCase().match(/\b(?:before|after|without|unless|until|only)\b/g) ?? []).join(),
    changes: CHANGES.test(statement.slice(0, REASON.exec(statement)?.index || undefined)) || /\bnow that\b/i.test(statement),
    switches: dropped.size > 0 && SWAPS.test(claim),
    sweeps,
    decides: /\b(?:decided|decision|agreed|settled on|chose)\b/i.test(claim),
    narrows: NARROWS.test(claim.replace(/^also\b/i, "")),
  };
}

function restOfName(text: string): string {
  return /^(?: [A-Z][a-z]+){1,2}/.exec(text)?.[0] ?? "";
}

function withoutReasons(statement: string): string {
  const sentences = statement.split(/(?<=[.!?]) /);
  return sentences.map((sentence) => sentence.slice(0, REASON.exec(sentence)?.index || undefined)).join(" ");
}

function termsOf(text: string): Set<string> {
  const numbers = words(text).flatMap((word) => (word === "one" ? [] : (NUMBERS.get(word) ?? /^\d+/.exec(word)?.[0] ?? [])));
  const named = keywords(text).filter((word) => !/^\d/.test(word) && !NUMBERS.has(word));
  const terms = named.map(stem).map((term) => SYNONYMS.get(term) ?? term);
  return new Set([
    ...terms.filter((term) => !FRAMING.has(term)),
    ...numbers,
    ...(text.match(OPERATOR) ?? []),
    ...(text.match(AFFIX) ?? []),
  ]);
}
