import type { StoredTurn } from "../../core/session.js";
import { ownSentences } from "../../text/own-sentences.js";
import { keywords } from "../../text/words.js";
import { isTentative } from "./standing-alone.js";

const NAMES_CAUSE =
  /^\W{0,4}(?:(?:the |our )?(?:confirmed |real |actual |underlying )?(?:root )?cause(?: (?:of|for) [^,:]{3,80}?)?(?:\W{0,2}:| (?:is|was|turned out to be)\b)|the [^,:]{3,60} (?:is|was|were|are) caused by\b)|^根本原因[はは是:：]/i;
const UNSETTLED =
  /\b(?:likely|unknown|unclear|unconfirmed|suspect\w*|still|not (?:yet |been )?(?:known|clear|found|confirmed)|according to)\b|\b(?:is|was) not\b/i;
const DISPROVES =
  /\b(?:(?:is|was|that['’]s|it['’]s)(?: not|n['’]t) (?:it\b|the (?:root )?cause)|ruled out|red herring|i was wrong|(?:did|does)(?: not|n['’]t) (?:help|fix)|no change|still (?:fail|down|slow|broken|happen))/i;

/**
 * The last root cause that a session states explicitly. Undefined if that statement is uncertain, or a later turn disproves it.
 */
export function settledCause(turns: StoredTurn[]): { turn: number; quote: string } | undefined {
  for (const { turn, text } of turns.toReversed()) {
    const named = /cause|原因/i.test(text) ? ownSentences(text).findLast((one) => NAMES_CAUSE.test(one.text)) : undefined;
    if (named) {
      const isSettled = !isTentative(named.text) && !UNSETTLED.test(named.text) && keywords(named.text).length >= 6;
      return isSettled ? { turn, quote: named.text } : undefined;
    }
    if (DISPROVES.test(text)) return undefined;
  }
  return undefined;
}
