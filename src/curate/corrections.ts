import { stanceOf } from "../text/stance.js";
import { withoutPeriod } from "../text/time/periods.js";
import { opensWithVerb } from "../text/verbs.js";
import { isStopWord, stem, words } from "../text/words.js";

/** Nouns for an amount, which add nothing to its subject: the "return window" is that of returns. */
const AMOUNT = new Set("window period limit threshold cap deadline fee price rate amount time team desk".split(" ").map(stem));
const CORRECTS = /^(?<claim>.+?),? (?:instead of|rather than|not|down from|up from) (?<old>[^,.;]{1,40})[.!]?$/i;
const FRAME = /^(?:[^:]{0,30}: )?(?:(?:from now on|going forward|always|never|please|we|now),? )*/i;

/**
 * Whether a later statement names a value of an earlier one as no longer holding, for the same subject, though its other words
 * differ: "the return window is now 14 days, not 30" after "returns are accepted within 30 days".
 */
export function correctsValue(earlier: string, later: string): boolean {
  const { claim = "", old = "" } = CORRECTS.exec(withoutPeriod(later))?.groups ?? {};
  const [before, after] = [stanceOf(earlier), stanceOf(later)];
  const replaced = [...stanceOf(old).terms].filter((term) => !AMOUNT.has(term));
  if (!after.changes || after.narrows || replaced.length === 0) return false;
  if (!replaced.every((term) => before.terms.has(term) && !before.denied.has(term))) return false;
  // The subject, and the new value. Any further phrase narrows the change to some cases.
  const [subject, ...rest] = nounPhrases(claim);
  return subject !== undefined && rest.length <= 1 && subject === nounPhrases(withoutPeriod(earlier))[0];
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
