import { replyBefore } from "../../../core/session.js";
import { isEveryday } from "../../../text/everyday-words.js";
import { ownWords } from "../../../text/pasted.js";
import { sentencesOf } from "../../../text/sentences.js";
import { keywords, stem } from "../../../text/words.js";
import { isAssent } from "../../assent.js";
import { occursIn, shareOf, termsIn } from "../../overlap.js";
import { isSecondHand, repeatsToolOutput } from "../../relayed.js";
import type { Citation } from "./citations.js";
import { pickedOption } from "./options.js";
import { quotedSentences } from "./sources.js";

/**
 * The minimum share of a claim's terms that must be in people's own words (`own`; `rule` for its first clause alone), or in the
 * proposal that a person accepted.
 */
const SHARE = { own: 0.12, rule: 0.25, accepted: 0.3 };
const MUSING =
  /^\W*(?:(?:hm+|so|ok|and|but)\W+)*(?:(?:should|shall) (?:we|i)\b|why (?:do|did) we\b|what if\b|would it\b|i wonder)[^.!\n]*\?\W*$/i;
const FOR_ONCE =
  /\b(?:this (?:one )?(?:time|once)|for (?:today|now|the (?:moment|time being)|this (?:week|sprint))|temporarily|(?:until|till) (?:tomorrow|tonight|next (?:week|month)|(?:next )?(?:mon|tues|wednes|thurs|fri|satur|sun)day))\b/i;

/**
 * The citations in which one of `voices` states or accepts a claim. With `unvouched`, accepting a proposal that the agent passed
 * on from a page counts too.
 */
export function statingCitations(claim: string, citations: Citation[], voices: Citation["voice"][] = ["person"]): Citation[] {
  const people = citations.filter(({ voice }) => voices.includes(voice));
  const stating = people.filter((one) => sharesTopic(claim, quotedSentences(one)) && !MUSING.test(quotedSentences(one)));
  const own = termsIn(stating.map(({ turn }) => ownWords(turn.text)));
  // Also test the first clause alone: the reason that follows a person's rule is often in the agent's words.
  const [rule = claim] = claim.split(/[.;:] |,? (?:because|since) /);
  const stated = shareOf(claim, own) >= SHARE.own || shareOf(rule, own) >= SHARE.rule ? stating : [];
  return people.filter((one) => stated.includes(one) || accepts(one, claim, voices.includes("unvouched")));
}

/** Whether every supporting quote is from one session and limited to the moment ("for now"), and the claim omits that limit. */
export function heldOnlyOnce(claim: string, saying: Citation[]): boolean {
  const sessions = new Set(saying.map(({ session }) => session.key));
  return (
    sessions.size === 1 &&
    !FOR_ONCE.test(claim) &&
    !/\b(?:until|till)\b/i.test(claim) &&
    saying.every((one) => FOR_ONCE.test(quotedSentences(one)))
  );
}

/** Whether two texts share a distinctive word, or any two keywords. */
export function sharesTopic(claim: string, text: string): boolean {
  const heard = termsIn([text]);
  const shared = keywords(claim).filter((word) => occursIn(word, heard));
  return shared.length >= 2 || shared.some((word) => !isEveryday(stem(word)));
}

function accepts({ session, turn }: Citation, claim: string, evenIfRelayed: boolean): boolean {
  const proposal = replyBefore(session, turn);
  if (!proposal) return false;
  const sentences = sentencesOf(proposal.text);
  const picked = pickedOption(proposal.text, sentences, turn.text);
  const shareIn = (...texts: string[]): number => shareOf(claim, termsIn(texts));
  const chosen = shareIn(...picked.map(({ text }) => text), ownWords(turn.text));
  const passedOver = sentences.filter((one) => picked.some(({ form, line }) => form === one.form && line !== one.line));
  if (picked.length === 0 ? !isAssent(turn) : passedOver.some(({ text }) => shareIn(text) > Math.max(chosen, 0.5))) return false;
  if (shareIn(proposal.text, ownWords(turn.text)) < SHARE.accepted || repeatsToolOutput(claim, proposal, session.turns))
    return false;
  // Picking an option is a decision, wherever the options came from. A bare "ok" to relayed text may only acknowledge it.
  return evenIfRelayed || picked.length > 0 || !isSecondHand(claim, proposal, session.turns);
}
