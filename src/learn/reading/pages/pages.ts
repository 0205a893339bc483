import type { Config } from "../../../core/config/config.js";
import { findProfile } from "../../../core/config/find-profile.js";
import { digest } from "../../../core/hash.js";
import { shorten } from "../../../core/text.js";
import { estimateTokens } from "../../../models/chat.js";
import { markRead, type UnreadSession } from "../../../store/readings.js";
import { readTurns } from "../../../store/sessions/turns.js";
import type { Store } from "../../../store/store.js";
import { saidAt } from "../changes/citations.js";
import type { SessionCache, Span } from "../history.js";
import { digestOf, type Line } from "./digest.js";

/** The turns that a page covers. Its text is built on request, so it never holds anything forgotten since it was planned. */
export interface Page {
  spans: Span[];
  /** The maximum size of its text, as measured by `bytesOf`. */
  size: number;
  /** The estimated input tokens, including the instructions. */
  tokens: number;
}

export interface Plan {
  pages: Page[];
  /** Unread turns whose digest is empty. */
  empty: Span[];
}

/** The share of a page that the digest may fill. The rest is for records, documents and recurring requests and failures. */
const DIGEST_SHARE = 0.68;
/** If a span opens with a person's reply, this many characters of the agent line before it are shown as context. */
const LEAD_IN = 300;
const HEADING_BYTES = 48;
const CUSTOMER_BYTES = 15;
const INSTRUCTION_TOKENS = 1100;
/** A pause this long splits a session into stretches, so that sessions in between can be placed in time order. */
const PAUSE_MILLISECONDS = 4 * 3600_000;

/** One digest line's turns and size, without its text. */
interface Entry extends Span {
  /** The start time of the stretch of the session that the line is in. Entries are sorted by it. */
  since: string;
  bytes: number;
  tokens: number;
  /** The extra bytes needed if this line opens a span: mainly the agent line that it answers. */
  leadIn: number;
}

/** Splits unread history into pages, in time order. Only one session's text is in memory at a time. */
export async function planPages(store: Store, sessions: UnreadSession[], size: number, config: Config): Promise<Plan> {
  const [entries, empty]: [Entry[][], Span[]] = [[], []];
  for (const session of sessions) {
    const lines = digestOf(await readTurns(store, session.key, 1, session.last_turn), findProfile(session.profile, config));
    const own = entriesOf(session, lines, size);
    if (own.length > 0) entries.push(own);
    else empty.push({ session_key: session.key, from: session.model_turn + 1, to: session.last_turn, last: session.last_turn });
  }
  const pages: Page[] = [];
  let room = 0;
  for (const { since: _since, bytes, tokens, leadIn, ...span } of entries.flat().sort((a, b) => a.since.localeCompare(b.since))) {
    const open = pages.at(-1)?.spans.at(-1);
    const goesOn = open?.session_key === span.session_key && bytes <= room;
    const cost = goesOn ? bytes : bytes + leadIn + HEADING_BYTES;
    if (cost > room) {
      pages.push({ spans: [], size, tokens: INSTRUCTION_TOKENS });
      room = size * DIGEST_SHARE;
    }
    const page = pages.at(-1) as Page;
    if (goesOn) open.to = span.to;
    else page.spans.push(span);
    page.tokens += Math.round(tokens / DIGEST_SHARE);
    room -= cost;
  }
  return { pages, empty };
}

/** How many pages, as a fraction, and how many tokens these lines would take. */
export function costOf(lines: Line[], size: number): { pages: number; tokens: number } {
  const text = lines.map((line) => textOf(line, size)).join("\n");
  const pages = bytesOf(text) / (size * DIGEST_SHARE);
  return { pages, tokens: estimateTokens(text) / DIGEST_SHARE + pages * INSTRUCTION_TOKENS };
}

/** A text's size as a client measures it in a tool's result: in UTF-8, and escaped as JSON. */
export function bytesOf(text: string): number {
  return Buffer.byteLength(JSON.stringify(text)) - 2;
}

export async function markSpansRead(store: Store, spans: Span[]): Promise<void> {
  for (const { session_key, to } of spans) await markRead(store, session_key, to);
}

/** A short hash that tells a page's customers apart without showing their ids to the reader. */
export function customerTag(userId: string): string {
  return `customer ${digest(userId).slice(0, 4)}`;
}

/** A page's digest: a heading for each stretch of a session, then a line for each turn. */
export async function digestText(history: SessionCache, { spans, size }: Page): Promise<string> {
  const parts: string[] = [];
  for (const { session_key, from, to, last } of spans) {
    const session = await history.session(session_key);
    if (!session) continue;
    const lines = digestOf(
      session.turns.filter(({ turn }) => turn <= last),
      history.profileOf(session),
    );
    const first = lines.findIndex(({ turn }) => turn >= from && turn <= to);
    const opening = lines[first];
    if (!opening) continue;
    const own = lines.slice(first).filter(({ turn }) => turn <= to);
    parts.push(
      `\n## ${saidAt(session, opening).slice(0, 10)}, session ${session.session_id.replace(/\W/g, "").slice(-6)}${session.user_id ? `, ${customerTag(session.user_id)}` : ""}${first > 0 ? ", continued" : ""}`,
    );
    parts.push(...[leadInOf(lines, first), ...own].flatMap((line) => (line ? textOf(line, size) : [])));
  }
  return parts.join("\n").trim();
}

function entriesOf(session: UnreadSession, lines: Line[], size: number): Entry[] {
  const entries: Entry[] = [];
  let [latest, since] = ["", ""];
  for (const [at, line] of lines.entries()) {
    if (line.turn <= session.model_turn) continue;
    // Never let the time go backwards, so that sorting keeps a session's turns in order even if its clock jumped.
    const time = [latest, saidAt(session, line)].sort()[1] as string;
    if (!latest || Date.parse(time) - Date.parse(latest) > PAUSE_MILLISECONDS) since = time;
    latest = time;
    const [text, leadIn] = [textOf(line, size), leadInOf(lines, at)];
    entries.push({
      ...{ session_key: session.key, from: (entries.at(-1)?.to ?? session.model_turn) + 1, last: session.last_turn, since },
      to: at === lines.length - 1 ? session.last_turn : line.turn,
      ...{ bytes: bytesOf(`${text}\n`), tokens: estimateTokens(text) },
      leadIn: (leadIn ? bytesOf(`${textOf(leadIn, size)}\n`) : 0) + (session.user_id ? CUSTOMER_BYTES : 0),
    });
  }
  return entries;
}

function leadInOf(lines: Line[], at: number): Line | undefined {
  const before = lines[at - 1];
  if (before?.label !== "agent" || !lines[at]?.label.startsWith("person")) return undefined;
  const end = before.text.slice(-LEAD_IN).toWellFormed();
  return end === before.text ? before : { ...before, text: `… ${end.replace(/^\S{0,30} /, "")}` };
}

/**
 * A digest line as shown. It is a single line, so no text can pose as another speaker's, and is cut to fit a page with its
 * lead-in.
 */
function textOf({ label, text }: Line, size: number): string {
  const room = size * DIGEST_SHARE * 0.7;
  let shown = text;
  while (bytesOf(shown) > room) shown = shorten(shown, Math.floor((room * shown.length) / bytesOf(shown)));
  return `${label}: ${shown}`;
}
