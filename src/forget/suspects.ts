import { phraseEraser, phrasePrefilter } from "../core/forgetting/phrases.js";
import { coversSession, sessionHash, type Tombstone } from "../core/forgetting/tombstone.js";
import { digest } from "../core/hash.js";
import { asArray, isObject, tryJson } from "../core/json.js";
import { append } from "../sources/files.js";
import { mentioning, type Rows, sessionsWithTurns, withText } from "../store/forget/mentions.js";
import { listRecordIds } from "../store/records/records.js";
import { EVERY_ROW, listSessions, type SessionHeader } from "../store/sessions/sessions.js";
import { batches, type Store } from "../store/store.js";
import { isOfErasedCustomer } from "./customers.js";
import type { Marks } from "./marks.js";

const READ_AT_ONCE = 50;

/** The sessions and records that contain a turn or phrase that is to be forgotten. It only reads, so it blocks no writer. */
export async function findRowsWithText(store: Store, { tombstones, phrases }: Marks): Promise<Rows> {
  const fingerprints = tombstones.flatMap(({ kind, detail }) => (kind === "turn" ? detail : []));
  const copies = await sessionsWithTurns(store, [...new Set(fingerprints)]);
  const hashed = tombstones.filter(({ kind }) => kind === "phrase");
  if (hashed.length === 0) return { sessions: copies, records: [] };

  const [erase, prefilter] = [phraseEraser(hashed), phrasePrefilter(phrases)];
  const holds = (text: string): boolean => (prefilter(text) && erase(text) !== text) || textsInside(text).some(holds);
  const likely = phrases
    ? { sessions: await mentioning(store, "sessions", phrases), records: await mentioning(store, "records", phrases) }
    : await rowsInReach(store, hashed);
  const found: Rows = { sessions: copies, records: [] };
  for (const keys of batches(likely.sessions, READ_AT_ONCE))
    found.sessions.push(...(await withText(store, "sessions", keys, holds)));
  for (const ids of batches(likely.records, READ_AT_ONCE)) found.records.push(...(await withText(store, "records", ids, holds)));
  return found;
}

/** Every session and record of the scopes in which the tombstones erase any text. */
export async function rowsInReach(store: Store, tombstones: Tombstone[]): Promise<Rows> {
  const scopes = reachOf(tombstones.filter(erasesText));
  const sessions = await listSessions(store, { scopes, quoted: true }, EVERY_ROW);
  return {
    sessions: sessions.map(({ key }) => key),
    records: await listRecordIds(store, { scopes, status: "all", everyone: true }),
  };
}

/** Finds the sessions and records whose hashes match the tombstones. It is for `Marks` that have no `named` rows. */
export async function rowsNamedBy(store: Store, tombstones: Tombstone[]): Promise<Rows> {
  const named = new Map<string, Tombstone[]>();
  for (const tombstone of tombstones) append(named, `${tombstone.kind} ${tombstone.hash}`, tombstone);
  const isNamed = (session: SessionHeader): boolean =>
    named
      .get(`session ${sessionHash(session)}`)
      ?.some((tombstone) => coversSession(tombstone, session.user_id, session.captured_at)) ||
    isOfErasedCustomer(named.get(`customer ${digest(session.user_id ?? "")}`) ?? [], session, session.captured_at);
  const sessions = await listSessions(store, { quoted: true }, EVERY_ROW);
  return {
    sessions: sessions.filter(isNamed).map(({ key }) => key),
    records: (await listRecordIds(store, { status: "all", everyone: true })).filter((id) => named.has(`record ${digest(id)}`)),
  };
}

/** The scopes in which the tombstones apply. Undefined if they may apply in any scope. */
export function reachOf(tombstones: Tombstone[]): string[] | undefined {
  if (tombstones.some((tombstone) => (erasesText(tombstone) || tombstone.kind === "customer") && tombstone.spared !== "*"))
    return undefined;
  return [...new Set(tombstones.map(({ scope_id }) => scope_id))];
}

export function erasesText({ kind }: Tombstone): boolean {
  return kind === "turn" || kind === "phrase";
}

/**
 * The decoded strings of a JSON text that has escapes. In the raw JSON, an escape such as `\n` can hide a phrase from matching.
 */
function textsInside(text: string): string[] {
  const texts: string[] = [];
  // The JSON may be nested to any depth, so walk it with a queue instead of recursion.
  const values = /^\s*[[{"]/.test(text) && text.includes("\\") ? [tryJson(text)] : [];
  for (const value of values) {
    if (typeof value === "string") texts.push(value);
    else for (const inner of isObject(value) ? Object.entries(value).flat() : asArray(value)) values.push(inner);
  }
  return texts;
}
