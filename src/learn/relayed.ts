import { isToolCall, type StoredTurn } from "../core/session.js";
import { isOwnQuote, ownWords, pastedSpans } from "../text/pasted.js";
import { sentencesOf } from "../text/sentences.js";
import { sharedCount, stems } from "../text/words.js";
import { shareOf, termsIn } from "./overlap.js";

/** The share of a claim's words that tool output or pasted text must contain to count as the claim's source. */
const SHARE = { output: 0.7, pasted: 0.6 };
const HOST = /\b[a-z\d-]{1,63}\.(?:com|net|org|io|dev|app|co|xyz|info|example|test|ru|cn)\b/i;
const FETCHING_TOOL = /fetch|web|brows|scrape|crawl|url|mail|(?:get|read|view|list)_?(?:issue|ticket|comment|message)/i;
const FETCHING_COMMAND = /\b(?:curl|wget|(?:gh|glab) (?:api|(?:issue|pr|mr) view))\b(?![^|;&\n]*\b(?:localhost|127\.0\.0\.1)\b)/;

/** Whether the assistant's claim at turn `at` may only repeat a web page or tool output, which anyone could have written. */
export function repeatsToolOutput(claim: string, at: StoredTurn, turns: StoredTurn[]): boolean {
  const earlier = before(at, turns);
  // Fetched pages are not stored. The only trace of one is a host name in the claim that the user never mentioned.
  const host = HOST.exec(claim)?.[0];
  if (host && earlier.some(fetches) && !earlier.some(({ speaker, text }) => speaker === "user" && text.includes(host)))
    return true;
  return earlier.some((turn) => isOutput(turn) && shareOf(claim, termsIn([turn.text])) >= SHARE.output);
}

/**
 * Whether the assistant's reply may only be passing on a claim from elsewhere, so that an "ok" to it means "I see", not "I
 * agree". True if the reply quotes the claim, repeats pasted text or tool output, or follows a fetch in the same exchange.
 */
export function isSecondHand(claim: string, reply: StoredTurn, turns: StoredTurn[]): boolean {
  const earlier = before(reply, turns);
  const asked = earlier.findLastIndex(({ speaker }) => speaker === "user");
  const sentence = closestSentence(reply.text, claim);
  if (earlier.slice(asked + 1).some(fetches) || [claim, sentence].some((text) => repeatsToolOutput(text, reply, turns)))
    return true;
  if (reply.metadata?.plan !== true && reply.metadata?.question !== true && !isOwnQuote(reply.text, sentence)) return true;
  const prompt = earlier[asked]?.text ?? "";
  const pasted = pastedSpans(prompt).map(({ start, length }) => prompt.slice(start, start + length));
  return shareOf(claim, termsIn(pasted)) >= SHARE.pasted && shareOf(claim, termsIn([ownWords(prompt)])) < SHARE.pasted;
}

/** The sentence of a text that has most of a claim's words. */
function closestSentence(text: string, claim: string): string {
  const terms = stems(claim);
  const scored = sentencesOf(text).map((sentence) => ({ ...sentence, shared: sharedCount(terms, stems(sentence.text)) }));
  return scored.sort((a, b) => b.shared - a.shared)[0]?.text ?? text;
}

function before({ turn: number }: StoredTurn, turns: StoredTurn[]): StoredTurn[] {
  return turns.filter(({ turn, state }) => turn < number && state !== "rewound");
}

/** Whether a turn is a tool's result. A tool call has the same speaker, but the assistant wrote it. */
function isOutput(turn: StoredTurn): boolean {
  return turn.speaker === "tool" && !isToolCall(turn);
}

function fetches({ speaker, text, metadata }: StoredTurn): boolean {
  return (
    speaker === "tool" && !metadata?.instruction_edit && (FETCHING_TOOL.test(metadata?.tool ?? "") || FETCHING_COMMAND.test(text))
  );
}
