import { hashPhrase, phraseEraser, wordsIn } from "../core/forgetting/phrases.js";
import {
  newTombstone,
  phraseTombstone,
  sessionHash,
  type Tombstone,
  turnTombstone,
  WITH_ITS_SCOPE,
} from "../core/forgetting/tombstone.js";
import { digest } from "../core/hash.js";
import type { MemoryRecord } from "../core/record.js";
import { ownTurns } from "../store/forget/erasure.js";
import type { Rows } from "../store/forget/mentions.js";
import { withFormerIds } from "../store/projects/clues.js";
import { findRecords, listRecordIds } from "../store/records/records.js";
import { listVersions } from "../store/records/versions.js";
import { EVERY_ROW, listSessions, type SessionHeader } from "../store/sessions/sessions.js";
import { batches, type Store } from "../store/store.js";
import { sharedCount, stems } from "../text/words.js";

const SESSIONS_AT_ONCE = 50;
const LEAST_DETAIL_WORDS = 4;
const LEAST_UNRELATED_QUOTE_WORDS = 8;

/** The tombstones for one request to forget. */
export interface Marks {
  tombstones: Tombstone[];
  /** The sessions and records to delete. If absent, they are found from the tombstones' hashes. */
  named?: Rows;
  /** The phrases as plain text, which is much faster to search for than their hashes. */
  phrases?: string[];
  /** Records of other scopes that say the same thing but have their own evidence. They are not deleted. */
  spared?: MemoryRecord[];
}

export async function markSession(store: Store, session: SessionHeader): Promise<Marks> {
  return {
    tombstones: await sessionTombstones(store, [session], session.scope_id),
    named: { sessions: [session.key], records: [] },
  };
}

/** Tombstones for sessions and their turns. Turns that a fork inherited get none, since the parent session keeps them. */
async function sessionTombstones(store: Store, sessions: SessionHeader[], scope: string): Promise<Tombstone[]> {
  const keys = sessions.map(({ key }) => key);
  const turns = (await ownTurns(store, keys)).map((turn) => turnTombstone(turn, scope));
  return [...sessions.map((session) => newTombstone("session", sessionHash(session), scope)), ...turns];
}

export async function markScopes(store: Store, scopes: string[]): Promise<Marks> {
  const tombstones: Tombstone[][] = [];
  const named: Rows = { sessions: [], records: [] };
  for (const scope of scopes) {
    const records = await listRecordIds(store, { scopes: [scope], status: "all", everyone: true });
    // Backups and submissions still use the old ids of projects that were merged into this scope, so those get tombstones too.
    tombstones.push(
      (await withFormerIds(store, scope)).map((id) => ({ ...newTombstone("scope", id, scope), detail: String(Date.now()) })),
    );
    tombstones.push(records.map((id) => newTombstone("record", digest(id), scope)));
    named.records = named.records.concat(records);
    for (const sessions of batches(await listSessions(store, { scopes: [scope], quoted: true }, EVERY_ROW), SESSIONS_AT_ONCE)) {
      tombstones.push(await sessionTombstones(store, sessions, scope));
      named.sessions.push(...sessions.map(({ key }) => key));
    }
  }
  const isWhole = ({ kind }: Tombstone): boolean => kind === "record" || kind === "session";
  return {
    tombstones: tombstones.flat().map((tombstone) => (isWhole(tombstone) ? { ...tombstone, detail: WITH_ITS_SCOPE } : tombstone)),
    named,
  };
}

/** The tombstones for a record and its phrases. `others` are the ids of records that may say the same, and may be spared. */
export async function markRecord(store: Store, record: MemoryRecord, others: string[]): Promise<Marks> {
  const phrases = await phrasesOf(store, record);
  const erase = phraseEraser(phrases.map(hashPhrase));
  const cited = new Set(record.evidence.map(({ session_key }) => session_key));
  const sources = await listSessions(store, { keys: [...cited] }, EVERY_ROW);
  const scopes = [...new Set([record, ...sources].map(({ scope_id }) => scope_id))];
  const spared = (await findRecords(store, others)).filter(
    ({ kind, scope_id, body, evidence }) =>
      kind !== "episode" &&
      !scopes.includes(scope_id) &&
      !evidence.some(({ session_key }) => cited.has(session_key)) &&
      [body, ...evidence.map(({ quote }) => quote)].some((text) => erase(text) !== text),
  );
  const sparedScopes = spared.map(({ scope_id }) => scope_id);
  return {
    tombstones: [
      newTombstone("record", digest(record.record_id), record.scope_id),
      ...scopes.flatMap((scope) => phrases.map((text) => phraseTombstone(text, scope, sparedScopes))),
    ],
    named: { sessions: [], records: [record.record_id] },
    phrases,
    spared,
  };
}

/**
 * The phrases to erase with a record: the wording of each version, and its quotes, except a bare assent such as "yes, go ahead".
 */
export async function phrasesOf(store: Store, record: MemoryRecord): Promise<string[]> {
  const states = [record, ...(await listVersions(store, { ids: [record.record_id] }, EVERY_ROW))];
  const subject = stems(record.body);
  const quotes = [...record.evidence.map(({ quote }) => quote), ...(JSON.parse(record.evidence_refs ?? "[]") as string[])];
  const details = states.flatMap(({ title, decision, why }) => [title.endsWith("…") ? null : title, decision, why]);
  const phrases = [
    ...states.map(({ body }) => body),
    ...quotes.filter((quote) => sharedCount(stems(quote), subject) > 0 || wordsIn(quote).length >= LEAST_UNRELATED_QUOTE_WORDS),
    ...details.flatMap((text) => (text && wordsIn(text).length >= LEAST_DETAIL_WORDS ? text : [])),
  ];
  return [...new Set(phrases)].filter((text) => wordsIn(text).length > 0);
}
