import type { Profile } from "../../core/config/profile.js";
import { isCustomerTurn } from "../../core/customer.js";
import { isToolCall, type StoredSession, type StoredTurn } from "../../core/session.js";
import { sentencesOf } from "../../text/sentences.js";
import { literalsIn, stanceOf } from "../../text/stance.js";
import { sharedCount, stems } from "../../text/words.js";
import { shareOf, termsIn } from "../overlap.js";
import { contradicts } from "../reading/changes/polarity.js";
import { caseDetailsOf } from "./case-details.js";

/** The share of a clause's words that its source must contain: when a reader quoted the source, and when code found it. */
const SHARE = { quoted: 0.4, found: 0.8 };
/** A clause that code matches must also contain this share of the source sentence's words, or it may have dropped a condition. */
const COVERS = 0.5;
/** A sentence of tool output is an echo if this share of its words is in one customer turn or tool call. */
const ECHO = 0.8;
const CLAUSE = /[.;] (?=\S)|,? but |, so /;
const RESTRICTS = /\b(?:not|no|never|cannot|unable|only|unless|without|at most)\b|n['’]t\b|\bnon-/i;
/** Tells prose from a row of data: three words in a row, or six letters of a script that has no spaces. */
const PROSE = /\p{L} [\p{L}\d]+ \p{L}|\p{Lo}{6}/u;
/** Names of tools whose output was written by a customer, a stranger or the agent itself, and so is not a business document. */
const NO_DOCUMENT = /fetch|web|brows|scrape|crawl|mail|ticket|comment|message|conversation|review|note|think|memor|lerim/i;

/** A sentence of the business's own documents: the agent's system prompt, or an article that a tool returned. */
export interface SourceSentence {
  turn: StoredTurn;
  quote: string;
}

/** The sentences of a session's business documents, except those with case details or that echo a customer or a tool call. */
export function sourceSentences(session: StoredSession, profile: Profile): SourceSentence[] {
  const detailIn = caseDetailsOf(session, profile);
  // A search result may repeat its query, and an order record may contain the customer's own remark.
  const echoed = session.turns.filter((turn) => isCustomerTurn(turn, profile) || isToolCall(turn)).map(({ text }) => stems(text));
  return session.turns.filter(isDocument).flatMap((turn) =>
    sentencesOf(turn.text)
      .filter(({ text, form }) => form !== "heading" && PROSE.test(text) && !detailIn(text))
      .filter(({ text }) => turn.speaker !== "tool" || !echoed.some((heard) => shareOf(text, heard) >= ECHO))
      .map(({ text }) => ({ turn, quote: text })),
  );
}

/**
 * The document sentence that a claim's first clause repeats almost word for word. Undefined unless every clause has such a
 * source, since agents add inventions to true rules.
 */
export function sourceOf(claim: string, session: StoredSession, profile: Profile): SourceSentence | undefined {
  const sentences = sourceSentences(session, profile);
  const found = claim.split(CLAUSE).map((clause) => sentences.find(({ quote }) => repeats(clause, quote)));
  return found.every(Boolean) ? found[0] : undefined;
}

/**
 * Whether the sentences that a reader quoted support a claim: they have all its numbers and enough words of each clause, and do
 * not contradict it. The reader has already judged the meaning.
 */
export function supportClaim(sentences: string[], claim: string): boolean {
  const [heard, numbers] = [termsIn(sentences), literalsIn(sentences.join("\n"))];
  const spelt = new Set(sentences.flatMap((text) => [...stanceOf(text).numbers]));
  const hasNumbers = literalsIn(claim).every((number) => numbers.includes(number) || spelt.has(number));
  return (
    hasNumbers && claim.split(CLAUSE).every((clause) => shareOf(clause, heard) >= SHARE.quoted) && !contradicts(claim, sentences)
  );
}

function repeats(clause: string, sentence: string): boolean {
  // A label before a colon is not a condition, so the clause need not repeat it.
  const [clauseStems, sourceStems] = [stems(clause), stems(sentence.replace(/^[^:]{1,40}: /, ""))];
  return (
    sharedCount(clauseStems, stems(sentence)) >= SHARE.found * clauseStems.size &&
    sharedCount(sourceStems, clauseStems) >= Math.max(1, COVERS * sourceStems.size) &&
    literalsIn(clause).every((number) => literalsIn(sentence).includes(number)) &&
    RESTRICTS.test(sentence) === RESTRICTS.test(clause)
  );
}

function isDocument(turn: StoredTurn): boolean {
  if (turn.state !== "live" || turn.metadata?.failed || turn.metadata?.unvouched) return false;
  if (turn.speaker === "system") return /^(?:system|developer|system_prompt)$/.test(turn.actor);
  return (
    turn.speaker === "tool" &&
    !isToolCall(turn) &&
    !/^\W*error\b/i.test(turn.text) &&
    !NO_DOCUMENT.test(turn.metadata?.tool ?? turn.actor)
  );
}
