import { stanceOf } from "../text/stance.js";
import { withoutPeriod } from "../text/time/periods.js";
import { opensWithVerb } from "../text/verbs.js";
import { isStopWord, stem, words } from "../text/words.js";

/** Generic nouns that are ignored when subjects are compared, so that "return window" and "returns" are the same subject. */
const AMOUNT = new Set("window period limit threshold cap deadline fee price rate amount time team desk".split(" ").map(stem));
/** Words that set an amount or announce its change, and say nothing about the subject. */
const SETS = new Set(
  "charge cost accept made new update effective immediately today raise lower increase reduce extend shorten cut gone"
    .split(" ")
    .map(stem),
);
const ANNOUNCES =
  /^(?:new (?:policy|rule)|(?:policy |rule )?(?:update|change)|effective|from now on|from today)\b|\b(?:raised|lowered|increased|reduced|extended|shortened)\b/i;
const CORRECTS = /^(?<claim>.+?),? (?:instead of|rather than|not|down from|up from) (?<old>[^,.;]{1,40})[.!]?$/i;
const FRAME = /^(?:[^:]{0,30}: )?(?:(?:from now on|going forward|always|never|please|we|now),? )*/i;

/**
 * Whether a later statement corrects a value in an earlier one about the same subject, though their other words differ: "the
 * return window is now 14 days, not 30" after "returns are accepted within 30 days".
 */
export function correctsValue(earlier: string, later: string): boolean {
  if (setsAmount(earlier, later)) return true;
  const { claim = "", old = "" } = CORRECTS.exec(withoutPeriod(later))?.groups ?? {};
  const [before, after] = [stanceOf(earlier), stanceOf(later)];
  const replaced = [...stanceOf(old).terms].filter((term) => !AMOUNT.has(term));
  if (!after.changes || after.narrows || replaced.length === 0) return false;
  if (!replaced.every((term) => before.terms.has(term) && !before.denied.has(term))) return false;
  // Expect at most two phrases: the subject and the new value. A third would limit the change to some cases.
  const [subject, ...rest] = nounPhrases(claim);
  return subject !== undefined && rest.length <= 1 && subject === nounPhrases(withoutPeriod(earlier))[0];
}

/**
 * Whether a later statement announces a new amount for exactly the subject of an earlier one: "express shipping now costs 7 EUR"
 * after "charge 5 EUR for express shipping". If it also gives the old amount, it may name the subject more briefly.
 */
function setsAmount(earlier: string, later: string): boolean {
  const [before, after] = [stanceOf(earlier), stanceOf(later)];
  const [old = "", ...others] = before.numbers;
  const namesOld = new RegExp(`\\bfrom \\D?${Number.parseInt(old, 10)}\\b.{0,20} to \\D?\\d`).test(later);
  if (!old || others.length > 0 || after.narrows || !(after.changes || ANNOUNCES.test(later))) return false;
  if (after.numbers.size !== 1 + Number(namesOld) || after.numbers.has(old) !== namesOld) return false;
  const [was, is] = [before, after].map(({ terms }) => [...terms].filter((term) => !/^\d/.test(term) && !SETS.has(term)));
  const [wasAmount, isAmount] = [was, is].map((terms) => terms?.find((term) => AMOUNT.has(term)));
  const [subject = [], named = []] = [was, is].map((terms) => terms?.filter((term) => !AMOUNT.has(term)));
  const isSameKind = !(wasAmount && isAmount && wasAmount !== isAmount) && earlier.includes("%") === later.includes("%");
  // One of the terms is the unit, such as "EUR", unless the amount is a percentage. A subject needs at least one more.
  const isNamed = named.length > Number(!later.includes("%")) && named.every((term) => subject.includes(term));
  return isSameKind && isNamed && (namesOld || (named.length === subject.length && before.links === after.links));
}

/** The runs of words between stop words, without an opening verb and without nouns for an amount. */
function nounPhrases(statement: string): string[] {
  const bare = statement.replace(FRAME, "");
  const isOrder = opensWithVerb(bare) && !/^(?:\S+ ){1,3}(?:is|are|must|costs?) /i.test(bare);
  const marked = words(bare)
    .slice(Number(isOrder))
    .map((word) => (isStopWord(word) || /^(?:now|always|within|costs?)$/.test(word) ? "|" : stem(word)));
  const phrases = marked
    .filter((term) => !AMOUNT.has(term))
    .join(" ")
    .split("|");
  return phrases.map((one) => one.trim()).filter(Boolean);
}
