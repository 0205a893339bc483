import type { StoredEvidence } from "../../../core/record.js";
import { replyBefore, type StoredSession, type StoredTurn } from "../../../core/session.js";
import { sessionsQuoting } from "../../../store/readings.js";
import { ownWords } from "../../../text/pasted.js";
import { locateQuote } from "../../../text/quotes.js";
import { authorityOf } from "../../authority.js";
import type { SourceSentence } from "../../customers/policy-source.js";
import type { SessionCache, Span } from "../history.js";
import { isNote } from "../pages/digest.js";

/**
 * Who a quote is from. `source` is a document of a business that serves customers. `none` has no authority: pasted text, a tool's
 * output, text from the client, or an outsider's words.
 */
export type Voice = "person" | "unvouched" | "source" | "note" | "agent" | "none";

/** A quote located in a stored turn, and spelt as it is there. */
export interface Citation {
  session: StoredSession;
  turn: StoredTurn;
  quote: string;
  voice: Voice;
}

const RANK: Record<Voice, number> = { person: 4, unvouched: 3, source: 3, note: 2, agent: 2, none: 0 };
const MOST_TURNS_TRIED = 12;
/** A quote shorter than this, such as "ok" or "2", matches only whole words near the start of a prompt. */
const TERSE = 12;

/**
 * Finds the turn of each quote, or undefined if no turn in the scope has it. Identical quotes go to different turns if possible.
 */
export async function cite(history: SessionCache, quotes: string[], spans: Span[]): Promise<(Citation | undefined)[]> {
  const found = new Map<number, Citation>();
  const isOnPage = ({ session, turn }: Citation): boolean =>
    spans.some(({ session_key, from, to }) => session_key === session.key && from <= turn.turn && turn.turn <= to);
  const isTaken = (one: Citation): boolean =>
    [...found.values()].some(({ turn, quote }) => turn === one.turn && quote === one.quote);
  const answersCited = ({ session, turn }: Citation): boolean => {
    const before = replyBefore(session, turn);
    return [...found.values()].some((other) => other.turn === before);
  };
  // Longest first, so that a bare "yes" can be matched to the turn that follows the proposal quoted with it.
  for (const [at, quote] of [...quotes.entries()].sort((a, b) => b[1].length - a[1].length)) {
    const places = await placesOf(history, quote, [
      ...spans.map(({ session_key }) => session_key),
      ...[...found.values()].map(({ session }) => session.key),
    ]);
    if (!places.some((one) => RANK[one.voice] > 0 && !isTaken(one)) && /[\p{L}\p{N}]/u.test(quote)) {
      const elsewhere = await sessionsQuoting(history.store, history.scope.scope_id, quote, MOST_TURNS_TRIED);
      places.push(...(await placesOf(history, quote, elsewhere)));
    }
    const merits = (one: Citation): number[] => [RANK[one.voice], !isTaken(one), answersCited(one), isOnPage(one)].map(Number);
    const [best] = places.sort((a, b) => compare(merits(b), merits(a)) || momentOf(b).localeCompare(momentOf(a)));
    if (best) found.set(at, best);
  }
  return quotes.map((_, at) => found.get(at));
}

/** A record's evidence as citations, leaving out any whose turn is no longer stored in the scope. */
export async function citationsOf(history: SessionCache, evidence: StoredEvidence[]): Promise<Citation[]> {
  const citations: Citation[] = [];
  for (const { session_key, turn: number, quote } of evidence) {
    const session = await history.session(session_key);
    const turn = session?.turns.find((one) => one.turn === number);
    if (session && turn?.text.includes(quote))
      citations.push({ session, turn, quote, voice: voiceOf(turn, quote, session, history) });
  }
  return citations;
}

/** Whether the turn is a prompt that a program or an agent may have written, or the reply to one. */
export function isUnvouched({ turn }: Citation): boolean {
  return Boolean(turn.metadata?.unvouched);
}

/**
 * Removes duplicates and sorts by authority, a person's words first. Very short quotes rank low; ties keep the reader's order.
 */
export function bestFirst(citations: Citation[]): Citation[] {
  const isInformative = ({ voice, quote }: Citation): number => (quote.length < TERSE ? 1 : RANK[voice]);
  const distinct = citations.filter(
    (one, at) => citations.findIndex(({ turn, quote }) => turn === one.turn && quote === one.quote) === at,
  );
  return distinct.sort((a, b) => isInformative(b) - isInformative(a));
}

/** A sort key for the order in which turns were said. If a source has no timestamps, it follows the order of capture. */
export function momentOf({
  session,
  turn,
}: {
  session: Omit<StoredSession, "turns">;
  turn: Pick<StoredTurn, "at" | "turn">;
}): string {
  return [saidAt(session, turn), String(session.key).padStart(12, "0"), String(turn.turn).padStart(9, "0")].join(" ");
}

export function saidAt(session: Pick<StoredSession, "started_at" | "captured_at">, turn: { at: string | null }): string {
  return turn.at ?? session.started_at ?? session.captured_at;
}

async function placesOf(history: SessionCache, wanted: string, keys: number[]): Promise<Citation[]> {
  const places: Citation[] = [];
  const spellings = [...new Set([wanted, wanted.normalize("NFC"), wanted.normalize("NFD")])];
  for (const key of new Set(keys)) {
    const session = await history.session(key);
    for (const turn of session?.turns ?? []) {
      const quote = turn.state === "live" ? spellings.map((one) => quoteIn(turn, one, history)).find(Boolean) : undefined;
      if (session && quote) places.push({ session, turn, quote, voice: voiceOf(turn, quote, session, history) });
    }
  }
  return places;
}

function quoteIn(turn: StoredTurn, wanted: string, history: SessionCache): string | undefined {
  // The digest shows a slash command before its arguments, but the stored text has only the arguments.
  const command = turn.metadata?.command?.replace(/^\/?/, "/");
  const quote = (command && wanted.startsWith(`${command} `) ? wanted.slice(command.length) : wanted).trim();
  if (quote.length >= TERSE) return history.mayHold(turn, quote) ? locateQuote(turn.text, quote) : undefined;
  const at = turn.text.slice(0, 200).toLowerCase().indexOf(quote.toLowerCase());
  const isWords = !/[a-z\d]/i.test(`${turn.text[at - 1] ?? ""}${turn.text[at + quote.length] ?? ""}`);
  return quote !== "" && at >= 0 && isWords && turn.speaker === "user" ? turn.text.slice(at, at + quote.length) : undefined;
}

function voiceOf(turn: StoredTurn, quote: string, session: StoredSession, history: SessionCache): Voice {
  const authority = authorityOf(turn, history.profileOf(session));
  const isInSource = (one: SourceSentence): boolean =>
    one.turn === turn && (one.quote.includes(quote) || quote.includes(one.quote));
  if (authority === "none" && history.sourcesIn(session).some(isInSource)) return "source";
  if (authority === "none" || authority === "outsider") return "none";
  if (authority === "person" && !ownWords(turn.text).includes(quote)) return "none";
  if (turn.metadata?.unvouched) return authority === "person" ? "unvouched" : "agent";
  return authority === "person" ? "person" : isNote(turn) ? "note" : "agent";
}

function compare(a: number[], b: number[]): number {
  return a.map((value, at) => value - (b[at] ?? 0)).find(Boolean) ?? 0;
}
