import type { Profile } from "../../core/config/profile.js";
import { isCustomerTurn } from "../../core/customer.js";
import { isToolCall, type StoredSession, type StoredTurn } from "../../core/session.js";
import { sentencesOf } from "../../text/sentences.js";
import { literalsIn } from "../../text/stance.js";
import { shareOf, termsIn } from "../reading/borne-out.js";
import { caseDetailsOf } from "./case-details.js";

/** How much of a claim's wording a passage of its source must hold. */
const SHARE = 0.6;
/** A passage is an echo if a customer or a tool call gave this much of it. */
const ECHO = 0.8;
/** A rule in a document may run over so many sentences or list items. */
const LONGEST_PASSAGE = 4;
const CLAUSE = /[.;] (?=\S)|,? but /;
const RESTRICTS = /\b(?:not|no|never|cannot|unable|only|unless|without)\b|n['’]t\b|\bnon-/i;
/** What these return was written by a customer, a stranger or the agent itself. */
const NO_DOCUMENT = /fetch|web|brows|scrape|crawl|mail|ticket|comment|message|conversation|review|note|think|memor|lerim/i;

/**
 * Where the business's own documents bear out what its agent told a customer: in the agent's system prompt, or in an article that
 * a tool returned. Without one, the agent may have made it up or taken it from the customer.
 */
export function sourceOf(
  claim: string,
  session: StoredSession,
  profile: Profile,
): { turn: StoredTurn; quote: string } | undefined {
  const detailIn = caseDetailsOf(session, profile);
  // A search may echo its query, and an order the customer's own remark.
  const echoed = session.turns.filter((turn) => isCustomerTurn(turn, profile) || isToolCall(turn)).map(({ text }) => text);
  const numbers = literalsIn(claim);
  const found = session.turns.filter(isDocument).flatMap((turn) => {
    const sentences = sentencesOf(turn.text);
    const shares = sentences.map(({ text }) => shareOf(claim, termsIn([text])));
    return sentences.flatMap(({ text: quote, under }, at) => {
      const share = shares[at] ?? 0;
      if (share < SHARE / 3) return [];
      const near = sentences
        .slice(Math.max(0, at - LONGEST_PASSAGE / 2), at + LONGEST_PASSAGE)
        .filter((one) => one.under === under);
      const passage = [under, ...near.map(({ text }) => text)];
      const said = literalsIn(passage.join("\n"));
      const isBorneOut = shareOf(claim, termsIn(passage)) >= SHARE && numbers.every((number) => said.includes(number));
      return isBorneOut ? { turn, quote, share, passage } : [];
    });
  });
  const [best] = found.sort((a, b) => b.share - a.share);
  if (!best || !keepsSense(claim, best.passage) || detailIn(best.quote)) return undefined;
  const isEcho = best.turn.speaker === "tool" && echoed.some((text) => shareOf(best.quote, termsIn([text])) >= ECHO);
  return isEcho ? undefined : { turn: best.turn, quote: best.quote };
}

/** Each clause restricts just where the sentence nearest to it does. A paraphrase that turns a rule round is left to staff. */
function keepsSense(claim: string, passage: string[]): boolean {
  return claim.split(CLAUSE).every((clause) => {
    const scored = passage
      .flatMap((text) => text.split(CLAUSE))
      .map((text) => ({ text, share: shareOf(clause, termsIn([text])) }));
    const best = Math.max(...scored.map(({ share }) => share));
    return scored.some(({ text, share }) => share === best && RESTRICTS.test(text) === RESTRICTS.test(clause));
  });
}

function isDocument(turn: StoredTurn): boolean {
  if (turn.state !== "live" || turn.metadata?.failed || turn.metadata?.unvouched) return false;
  if (turn.speaker === "system") return /^(?:system|developer|system_prompt)$/.test(turn.actor);
  return turn.speaker === "tool" && !isToolCall(turn) && !NO_DOCUMENT.test(turn.metadata?.tool ?? turn.actor);
}
