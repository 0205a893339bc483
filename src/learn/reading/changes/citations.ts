import type { StoredEvidence } from "../../../core/record.js";
import type { StoredSession, StoredTurn } from "../../../core/session.js";
import { sessionsQuoting } from "../../../store/readings.js";
import { ownWords } from "../../../text/pasted.js";
import { locateQuote } from "../../../text/quotes.js";
import { authorityOf } from "../../authority.js";
import type { SourceSentence } from "../../customers/policy-source.js";
import type { History, Span } from "../history.js";
import { isNote } from "../pages/digest.js";

/** Whose words a quote is. A `source` is a document of a business that serves customers. `none` is pasted text, a tool's output, a client's own text, or an outsider's words. */
export type Voice = "person" | "unvouched" | "source" | "note" | "agent" | "none";

/** A quote, in the stored turn's own spelling. */
export interface Citation {
  session: StoredSession;
  turn: StoredTurn;
  quote: string;
  voice: Voice;
}

const RANK: Record<Voice, number> = { person: 4, unvouched: 3, source: 3, note: 2, agent: 2, none: 0 };
const MOST_TURNS_TRIED = 12;
/** A quote this short, such as "ok" or "2", counts only as whole words near the start of a prompt. */
const TERSE = 12;

/** Where each quote was said, or undefined for one that is in no turn of the scope. Two quotes never take the same words. */
export async function cite(history: History, quotes: string[], spans: Span[]): Promise<(Citation | undefined)[]> {
  const found = new Map<number, Citation>();
  const isOnPage = ({ session, turn }: Citation): boolean =>
    spans.some(({ session_key, from, to }) => session_key === session.key && from <= turn.turn && turn.turn <= to);
  const isTaken = (one: Citation): boolean =>
    [...found.values()].some(({ turn, quote }) => turn === one.turn && quote === one.quote);
  const answersCited = ({ session, turn }: Citation): boolean => {
    const before = replyBefore(session, turn);
    return [...found.values()].some((other) => other.turn === before);
  };
  // The longest first, since a bare "yes" is placed by the proposal that is quoted with it.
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

/** A record's evidence, as far as its turns are still stored in the scope. */
export async function citationsOf(history: History, evidence: StoredEvidence[]): Promise<Citation[]> {
  const citations: Citation[] = [];
  for (const { session_key, turn: number, quote } of evidence) {
    const session = await history.session(session_key);
    const turn = session?.turns.find((one) => one.turn === number);
    if (session && turn?.text.includes(quote))
      citations.push({ session, turn, quote, voice: voiceOf(turn, quote, session, history) });
  }
  return citations;
}

/** A program or an agent could have written it, as a prompt or as the reply to one. */
export function isUnvouched({ turn }: Citation): boolean {
  return Boolean(turn.metadata?.unvouched);
}

/** Best first: a person's words before the rest, and otherwise as the reader gave them. */
export function bestFirst(citations: Citation[]): Citation[] {
  const isInformative = ({ voice, quote }: Citation): number => (quote.length < TERSE ? 1 : RANK[voice]);
  const distinct = citations.filter(
    (one, at) => citations.findIndex(({ turn, quote }) => turn === one.turn && quote === one.quote) === at,
  );
  return distinct.sort((a, b) => isInformative(b) - isInformative(a));
}

/** Text that sorts in the order in which turns were said. Where a source gives no times, that is the order of capture. */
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

/** The agent's turn that a person's turn answers. */
export function replyBefore({ turns }: StoredSession, { turn }: StoredTurn): StoredTurn | undefined {
  return turns.findLast(
    (one) => one.turn < turn && one.speaker === "assistant" && one.state !== "rewound" && !one.metadata?.subagent,
  );
}

async function placesOf(history: History, wanted: string, keys: number[]): Promise<Citation[]> {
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

function quoteIn(turn: StoredTurn, wanted: string, history: History): string | undefined {
  // The digest puts a slash command before its words.
  const command = turn.metadata?.command?.replace(/^\/?/, "/");
  const quote = (command && wanted.startsWith(`${command} `) ? wanted.slice(command.length) : wanted).trim();
  if (quote.length >= TERSE) return history.mayHold(turn, quote) ? locateQuote(turn.text, quote) : undefined;
  const at = turn.text.slice(0, 200).toLowerCase().indexOf(quote.toLowerCase());
  const isWords = !/[a-z\d]/i.test(`${turn.text[at - 1] ?? ""}${turn.text[at + quote.length] ?? ""}`);
  return quote !== "" && at >= 0 && isWords && turn.speaker === "user" ? turn.text.slice(at, at + quote.length) : undefined;
}

function voiceOf(turn: StoredTurn, quote: string, session: StoredSession, history: History): Voice {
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
