import { isDeepStrictEqual } from "node:util";
import { LIMITS } from "../core/limits.js";
import { ECHO, followSecrets } from "../core/redaction/echoes.js";
import { type Found, redact, redactAndCollect, withoutFound } from "../core/redaction/redact.js";
import { cleanValues } from "../core/redaction/sanitise.js";
import type { StoredTurn } from "../core/session.js";
import { eraseFromRecords, rewriteTurns } from "../store/forget/erasure.js";
import { eraseInjected } from "../store/forget/injected-text.js";
import { everyRecordId, everySession, type Quote, quotesFrom, rewriteHeading, rewriteQuote } from "../store/forget/redactions.js";
import { findSessionHeaders, type SessionHeader } from "../store/sessions/sessions.js";
import { readTurns } from "../store/sessions/turns.js";
import { batches, type Store } from "../store/store.js";

const RECORDS_AT_ONCE = 200;

/** What the current redaction rules would change: the affected sessions, and counts of all turns and of changed turns. */
export interface Survey {
  sessions: SessionHeader[];
  turns: number;
  changedTurns: number;
}

interface Redaction {
  turns: StoredTurn[];
  quotes: Quote[];
  heading: Pick<SessionHeader, "title" | "metadata">;
  found: Found;
  read: number;
  changes: boolean;
}

/** Finds the sessions that redaction would change. It only reads, so it blocks no writer. */
export async function surveySessions(store: Store): Promise<Survey> {
  const survey: Survey = { sessions: [], turns: 0, changedTurns: 0 };
  for (const session of await everySession(store)) {
    const { turns, read, changes } = await redactionOf(store, session);
    if (changes) survey.sessions.push(session);
    survey.turns += read;
    survey.changedTurns += turns.length;
  }
  return survey;
}

/**
 * Redacts each of these sessions with its records in one transaction, then all records. Returns how many sessions and records
 * changed.
 */
export async function redactRows(store: Store, sessions: SessionHeader[]): Promise<number> {
  for (const { key } of sessions) {
    await store.transaction(async (writing) => {
      for (const session of await findSessionHeaders(writing, [key])) await redactSession(writing, session);
    });
  }
  let changed = sessions.length;
  for (const ids of batches(await everyRecordId(store), RECORDS_AT_ONCE))
    changed += (await store.transaction((writing) => redactRecords(writing, ids, (text) => redact(text)))).length;
  return changed;
}

async function redactSession(store: Store, session: SessionHeader): Promise<void> {
  const { turns, quotes, heading, found } = await redactionOf(store, session);
  if (turns.length > 0) await rewriteTurns(store, session, turns);
  await rewriteHeading(store, session.key, heading);
  for (const quote of quotes) await rewriteQuote(store, quote);
  // A record may contain the secret without the context by which redaction recognised it, so remove the found values too.
  const citing = (await quotesFrom(store, session.key)).map(({ record_id }) => record_id);
  await redactRecords(store, citing, (text) => withoutFound(redact(text), found));
  await eraseInjected(store, { records: [], sessions: [session.key] });
}

async function redactRecords(store: Store, ids: string[], clean: (text: string) => string): Promise<string[]> {
  const records = await eraseFromRecords(store, ids, clean);
  await eraseInjected(store, { records, sessions: [] });
  return records;
}

async function redactionOf(store: Store, session: SessionHeader): Promise<Redaction> {
  const found: Found = new Map();
  const stored = await readTurns(store, session.key);
  const follow = followSecrets();
  const clean = stored.map((turn) => {
    const own: Found = new Map();
    const text = follow(redactAndCollect(turn.text, own), own, turn.speaker !== "tool");
    for (const [secret, mark] of own) if (!found.has(secret)) found.set(secret, mark);
    return { ...turn, text, metadata: cleanValues(turn.metadata) };
  });
  const turns = clean.filter(
    ({ text, metadata }, at) => text !== stored[at]?.text || !isDeepStrictEqual(metadata, stored[at].metadata),
  );

  const texts = new Map(clean.map(({ turn, text }) => [turn, text]));
  const changed = new Set(turns.map(({ turn }) => turn));
  const quotes = (await quotesFrom(store, session.key)).flatMap((cited) => {
    const text = texts.get(cited.turn);
    // If the turn has expired or is on a teammate's machine, there is only the quote to redact.
    const quote = !text ? redact(cited.quote) : changed.has(cited.turn) ? quoteIn(text, cited.quote, found) : cited.quote;
    return quote === cited.quote ? [] : { ...cited, quote };
  });

  const title = session.title && withoutFound(redact(session.title), found);
  const metadata = session.metadata && JSON.stringify(cleanValues(JSON.parse(session.metadata)));
  const changes = turns.length + quotes.length > 0 || title !== session.title || metadata !== session.metadata;
  return { turns, quotes, heading: { title, metadata }, found, read: stored.length, changes };
}

/**
 * Redacts a quote so that it still occurs in its redacted turn. If the quote began or ended inside a secret, returns its longest
 * prefix or suffix that is in the turn.
 */
function quoteIn(text: string, quote: string, found: Found): string {
  if (text.includes(quote)) return quote;
  const markedAs = (echo?: string): string =>
    [...found].reduce((so, [secret, mark]) => so.replaceAll(secret, echo ?? mark), quote);
  const marked = text.includes(markedAs(ECHO)) ? markedAs(ECHO) : markedAs();
  for (let length = Math.min(marked.length, LIMITS.quoteCharacters); length > 0; length--) {
    const part = [marked.slice(0, length), marked.slice(-length)].find((one) => one.isWellFormed() && text.includes(one));
    if (part) return part;
  }
  return text.slice(0, LIMITS.quoteCharacters).toWellFormed();
}
