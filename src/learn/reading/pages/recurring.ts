import type { MemoryRecord } from "../../../core/record.js";
import type { StoredTurn } from "../../../core/session.js";
import { oneLine, printable, shorten } from "../../../core/text.js";
import { readPromptsAndFailures, type ScopeTurn } from "../../../store/readings.js";
import { findSessionHeaders, listSessions } from "../../../store/sessions/sessions.js";
import { causeIn } from "../../../text/error-output.js";
import { authorityOf } from "../../authority.js";
import { findRepeats, type Repeat } from "../../repeats.js";
import type { SessionCache, Span } from "../history.js";

/** Repeats are counted over this many of a scope's latest sessions, plus the sessions being read. */
const LATEST_SESSIONS = 300;
const QUOTES_SHOWN = 3;
/** Higher than for requests, since two sessions have the same failure by chance more often than the same request. */
const LEAST_FAILING_SESSIONS = 3;
/** Failures of these tools are ignored: they are the agent's slips, such as replacing absent text, and not about the project. */
const EDITS_OR_READS = /^(?:multi|notebook)?(?:edit|write|read|replace|apply_patch)/i;

/** Requests and failures that recur across sessions, which no single page would reveal. */
export interface Recurring {
  requests: Repeat[];
  /** Failed calls, grouped by cause. */
  failures: ScopeTurn[][];
}

export async function findRecurring(history: SessionCache, spans: Span[]): Promise<Recurring> {
  const { store, scope } = history;
  const latest = await listSessions(store, { scopes: [scope.scope_id] }, { limit: LATEST_SESSIONS });
  const read = await findSessionHeaders(
    store,
    spans.map(({ session_key }) => session_key),
  );
  const headers = new Map([...latest, ...read].filter(history.mayShow).map((header) => [header.key, header]));
  const turns = await readPromptsAndFailures(store, [...headers.keys()]);
  const prompts = turns.filter((turn) => {
    const header = headers.get(turn.session_key);
    return header && authorityOf(turn, history.profileOf(header)) === "person" && !turn.metadata?.unvouched;
  });
  const byCause = new Map<string, ScopeTurn[]>();
  for (const turn of turns) {
    const cause = turn.metadata?.failed && !EDITS_OR_READS.test(turn.metadata.tool ?? "") ? causeIn(turn.text) : undefined;
    // Normalise paths, line numbers and ids, which differ between calls that failed for the same cause.
    const key = cause?.replace(/\S*[/*]\S*|\b[\da-f]{7,}\b|\d+/g, "0");
    if (cause && key && key.split(" ").length >= 3)
      byCause.set(key, [...(byCause.get(key) ?? []).slice(-LATEST_SESSIONS), { ...turn, text: cause }]);
  }
  const failures = [...byCause.values()].filter((calls) => sessionsOf(calls) >= LEAST_FAILING_SESSIONS);
  return { requests: findRepeats(prompts), failures: failures.sort((a, b) => sessionsOf(b) - sessionsOf(a)) };
}

/** A line for each request and failure of this page that other sessions have too, and that no record covers yet. */
export async function recurringLines(
  history: SessionCache,
  spans: Span[],
  recurring: Recurring,
  records: MemoryRecord[],
): Promise<string[]> {
  const isHere = ({ session_key, turn }: { session_key: number; turn: number }): boolean =>
    spans.some((span) => span.session_key === session_key && span.from <= turn && turn <= span.to);
  const judged = records.filter(({ origin, status }) => origin !== "local" && status === "active");
  const cited = new Set(judged.flatMap(({ evidence }) => evidence.map(({ quote }) => quote)));
  const lines: [sessions: number, line: string][] = [];
  for (const { sessions, quotes } of recurring.requests) {
    if (!quotes.some(isHere) || quotes.filter(({ quote }) => cited.has(quote)).length >= 2) continue;
    const others = [...new Set(quotes.filter((one) => !isHere(one)).map(({ quote }) => quote))].slice(0, QUOTES_SHOWN - 1);
    const wordings = [quotes.find(isHere)?.quote ?? "", ...others].map((quote) => shorten(quote, 140));
    lines.push([sessions, `asked in ${sessions} sessions: ${wordings.join(" | ")}`]);
  }
  const errors = judged.flatMap(({ applies }) => applies?.errors ?? []);
  for (const calls of recurring.failures) {
    const here = calls.find(isHere);
    if (!here || errors.some((error) => here.text.includes(error))) continue;
    const turns = (await history.session(here.session_key))?.turns ?? [];
    lines.push([sessionsOf(calls) / 2, `failed in ${sessionsOf(calls)} sessions: ${failureStory(here, turns)}`]);
  }
  return lines.sort((a, b) => b[0] - a[0]).map(([, line]) => oneLine(printable(line)));
}

/** The call, its error, and what the agent then said and did. */
function failureStory({ turn, text }: ScopeTurn, turns: StoredTurn[]): string {
  const isCall = ({ speaker, metadata }: StoredTurn): boolean => speaker === "tool" && !metadata?.failed;
  const after = turns.filter((one) => one.turn > turn && one.turn <= turn + 3);
  const parts = {
    call: turns.findLast((one) => one.turn < turn && isCall(one))?.text,
    error: text,
    agent: after.find(({ speaker }) => speaker === "assistant")?.text,
    "next call": after.find(isCall)?.text,
  };
  return Object.entries(parts)
    .flatMap(([name, part]) => (part ? `${name}: ${shorten(oneLine(part), 130)}` : []))
    .join(" | ");
}

function sessionsOf(turns: ScopeTurn[]): number {
  return new Set(turns.map(({ session_key }) => session_key)).size;
}
