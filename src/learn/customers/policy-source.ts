import type { Profile } from "../../core/config/profile.js";
import { isCustomerTurn } from "../../core/customer.js";
import { isToolCall, type StoredSession, type StoredTurn } from "../../core/session.js";
import { sentencesOf } from "../../text/sentences.js";
import { literalsIn, stanceOf } from "../../text/stance.js";
import { sharedCount, stems } from "../../text/words.js";
import { shareOf, termsIn } from "../overlap.js";
import { contradicts } from "../reading/changes/polarity.js";
import { caseDetailsOf } from "./case-details.js";

/** How much of a clause its source must hold: where a reader has quoted the source for it, and where only code has found it. */
const SHARE = { quoted: 0.4, found: 0.8 };
/** A clause that code matches must also hold this much of the sentence, or it may have dropped a condition. */
const COVERS = 0.5;
/** A sentence is an echo if a customer or a tool call gave this much of it. */
const ECHO = 0.8;
const CLAUSE = /[.;] (?=\S)|,? but |, so /;
const RESTRICTS = /\b(?:not|no|never|cannot|unable|only|unless|without|at most)\b|n['’]t\b|\bnon-/i;
/** Three words in a row, or some in a script without spaces. A row of data has neither. */
const PROSE = /\p{L} [\p{L}\d]+ \p{L}|\p{Lo}{6}/u;
/** What these return was written by a customer, a stranger or the agent itself. */
const NO_DOCUMENT = /fetch|web|brows|scrape|crawl|mail|ticket|comment|message|conversation|review|note|think|memor|lerim/i;

/** A sentence of the business's own documents: the agent's system prompt, or an article that a tool returned. */
export interface SourceSentence {
  turn: StoredTurn;
  quote: string;
}

/** Those of a session's that are general, and that no customer put there. */
export function sourceSentences(session: StoredSession, profile: Profile): SourceSentence[] {
  const detailIn = caseDetailsOf(session, profile);
  // A search may echo its query, and an order the customer's own remark.
  const echoed = session.turns.filter((turn) => isCustomerTurn(turn, profile) || isToolCall(turn)).map(({ text }) => stems(text));
  return session.turns.filter(isDocument).flatMap((turn) =>
    sentencesOf(turn.text)
      .filter(({ text, form }) => form !== "heading" && PROSE.test(text) && !detailIn(text))
      .filter(({ text }) => turn.speaker !== "tool" || !echoed.some((heard) => shareOf(text, heard) >= ECHO))
      .map(({ text }) => ({ turn, quote: text })),
  );
}

/** The sentence that a claim repeats almost word for word. Each further clause needs one too, since an agent adds to true rules. */
export function sourceOf(claim: string, session: StoredSession, profile: Profile): SourceSentence | undefined {
  const sentences = sourceSentences(session, profile);
  const found = claim.split(CLAUSE).map((clause) => sentences.find(({ quote }) => repeats(clause, quote)));
  return found.every(Boolean) ? found[0] : undefined;
}

/** Whether the sentences that a reader quoted leave nothing of a claim to the agent's word. The reader has judged their sense. */
export function bearOut(sentences: string[], claim: string): boolean {
  const [heard, numbers] = [termsIn(sentences), literalsIn(sentences.join("\n"))];
  const spelt = new Set(sentences.flatMap((text) => [...stanceOf(text).numbers]));
  const hasNumbers = literalsIn(claim).every((number) => numbers.includes(number) || spelt.has(number));
  return (
    hasNumbers && claim.split(CLAUSE).every((clause) => shareOf(clause, heard) >= SHARE.quoted) && !contradicts(claim, sentences)
  );
}

function repeats(clause: string, sentence: string): boolean {
  // A label before a colon is no condition.
  const [own, theirs] = [stems(clause), stems(sentence.replace(/^[^:]{1,40}: /, ""))];
  return (
    sharedCount(own, stems(sentence)) >= SHARE.found * own.size &&
    sharedCount(theirs, own) >= Math.max(1, COVERS * theirs.size) &&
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
