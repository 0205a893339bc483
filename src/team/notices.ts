import type { Environment } from "../core/environment.js";
import { hashPhrase, type PhraseHash, phraseEraser, wordsIn } from "../core/forgetting/phrases.js";
import { newTombstone, sessionHash, type Tombstone } from "../core/forgetting/tombstone.js";
import { digest } from "../core/hash.js";
import type { MemoryRecord } from "../core/record.js";
import { forgetRows } from "../forget/forget.js";
import { type Marks, phrasesOf } from "../forget/marks.js";
import type { Share } from "../runtime/membership.js";
import { NO_ROWS, type Rows } from "../store/forget/mentions.js";
import { findTombstones, saveTombstones } from "../store/forget/tombstones.js";
import { findRecord, listRecordIds, listRecords } from "../store/records/records.js";
import { findScope } from "../store/scopes.js";
import { EVERY_ROW, findSessionHeaders, listSessions } from "../store/sessions/sessions.js";
import type { Store } from "../store/store.js";
import { readBases, scopesFed } from "../store/team/team.js";
import type { Notice } from "./format.js";
import { pathScrubber } from "./paths.js";
import { portableHash } from "./wire-record.js";

const PHRASE = "phrase ";

/**
 * The notices that tell other machines about a forgetting. For a scope that this machine shares with a team, they cover only what
 * the team has, and none is made if the whole scope is forgotten. Any other scope may be one that this store serves to others, so
 * its notices cover everything.
 */
export async function noticesFor(
  store: Store,
  { tombstones, named = NO_ROWS }: Marks,
  shares: Share[],
  env: Environment,
): Promise<Tombstone[]> {
  const wholeScopes = new Set(tombstones.flatMap(({ kind, hash }) => (kind === "scope" ? hash : [])));
  const scopes = [...new Set(tombstones.map(({ scope_id }) => scope_id))];
  if (scopes.length === 0) return [];
  const shareOf = (scope: string): Share | undefined => shares.find(({ scope_id }) => scope_id === scope);
  const ids = [...named.records];
  const notices: Tombstone[] = [];

  for (const session of await findSessionHeaders(store, named.sessions)) {
    const citing = wholeScopes.size > 0 ? [] : await listRecords(store, { citing: session.key, status: "all" }, EVERY_ROW);
    for (const scope of new Set([session, ...citing].map(({ scope_id }) => scope_id)))
      notices.push(noticeTombstone({ hash: portableHash(session), detail: "session" }, scope));
    // The machine that shared a session keeps it despite the notice, so also name the records that cite only that session.
    const resting = citing.filter(({ evidence }) => evidence.every(({ session_key }) => session_key === session.key));
    if (session.shared_by !== null) ids.push(...resting.map(({ record_id }) => record_id));
  }
  for (const { record_id, scope_id } of await scopesFed(store, ids)) {
    if (!shareOf(scope_id) || (await readBases(store, scope_id, [record_id])).size > 0)
      notices.push(noticeTombstone({ hash: digest(record_id), detail: "record" }, scope_id));
  }
  for (const scope of scopes) {
    const phrases = tombstones.filter(({ kind, scope_id }) => kind === "phrase" && scope_id === scope);
    const share = shareOf(scope);
    if (phrases.length === 0 || (share && !share.conversations && !(await teamHasAny(store, scope, phrases)))) continue;
    const sent = share?.conversations ? await phrasesAsSent(store, scope, ids, env) : [];
    notices.push(...[...phrases, ...sent].map((phrase) => noticeTombstone(phraseNotice(phrase), scope)));
  }
  return notices.filter(({ scope_id }) => !shareOf(scope_id) || !(shareOf(scope_id)?.ended || wholeScopes.has(scope_id)));
}

/**
 * Forgets what another machine's notices name, within one scope, and returns the number of records removed. With `relay`, as on a
 * server, the notices are saved for other machines to pull. A session captured on this machine is never removed.
 */
export async function applyNotices(store: Store, scope_id: string, notices: Notice[], relay: boolean): Promise<number> {
  if (notices.length === 0) return 0;
  const named = (detail: string): Set<string> => new Set(notices.flatMap((one) => (one.detail === detail ? one.hash : [])));
  const [records, sessions] = [named("record"), named("session")];
  const phrases = notices.flatMap(({ hash, detail }) =>
    detail.startsWith(PHRASE) ? { hash, detail: detail.slice(PHRASE.length) } : [],
  );
  const tombstones: Tombstone[] = [];
  const gone: Rows = { sessions: [], records: [] };
  for (const id of await listRecordIds(store, { scopes: [scope_id], status: "all" })) {
    const record = records.has(digest(id)) ? await findRecord(store, id) : undefined;
    if (!record) continue;
    tombstones.push(newTombstone("record", digest(id), scope_id));
    gone.records.push(id);
    // Also forget the record's local wordings, which the sender may never have seen.
    phrases.push(...(await phrasesOf(store, record)).map(hashPhrase));
  }
  for (const session of await listSessions(store, { scopes: [scope_id], quoted: true }, EVERY_ROW)) {
    if (session.shared_by === null || !sessions.has(portableHash(session))) continue;
    tombstones.push(newTombstone("session", sessionHash(session), scope_id));
    gone.sessions.push(session.key);
  }

  const known = await findTombstones(
    store,
    "phrase",
    phrases.map(({ hash }) => hash),
  );
  const unknown = phrases.filter(
    ({ hash }) => !known.some((tombstone) => tombstone.hash === hash && tombstone.scope_id === scope_id),
  );
  tombstones.push(...unknown.map((phrase) => ({ ...newTombstone("phrase", "", scope_id), ...phrase, spared: "*" })));
  if (relay)
    await saveTombstones(
      store,
      [...notices, ...phrases.map(phraseNotice)].map((notice) => noticeTombstone(notice, scope_id)),
    );
  return tombstones.length > 0
    ? (await forgetRows(store, async () => ({ tombstones, named: gone }))).purged.record_ids.length
    : 0;
}

/**
 * Whether a shared record contains any of the phrases. If not, no notice is sent: a short phrase can be guessed from its hash.
 */
async function teamHasAny(store: Store, scope: string, phrases: PhraseHash[]): Promise<boolean> {
  const [erase, shared] = [phraseEraser(phrases), await readBases(store, scope)];
  const holds = ({ record_id, body, evidence }: MemoryRecord): boolean =>
    shared.has(record_id) && [body, ...evidence.map(({ quote }) => quote)].some((text) => erase(text) !== text);
  return (await listRecords(store, { scopes: [scope], status: "all" }, EVERY_ROW)).some(holds);
}

/** Hashes of these records' phrases with paths rewritten, as shared conversations hold them even if the record was never sent. */
async function phrasesAsSent(store: Store, scopeId: string, ids: string[], env: Environment): Promise<PhraseHash[]> {
  const scope = await findScope(store, scopeId);
  if (!scope || ids.length === 0) return [];
  const scrub = await pathScrubber(store, scope, env);
  const phrases: string[] = [];
  for (const record of await listRecords(store, { ids, status: "all" }, EVERY_ROW))
    phrases.push(...(await phrasesOf(store, record)));
  return phrases
    .map(scrub)
    .filter((text) => wordsIn(text).length > 0)
    .map(hashPhrase);
}

function phraseNotice({ hash, detail }: PhraseHash): Notice {
  return { hash, detail: PHRASE + detail };
}

function noticeTombstone({ hash, detail }: Notice, scope: string): Tombstone {
  return { ...newTombstone("notice", hash, scope), detail };
}
