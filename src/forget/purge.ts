import { phrasePrefilter } from "../core/forgetting/phrases.js";
import { type Eraser, eraserFor, holdsIn, isWithItsCustomer, sessionHash, type Tombstone } from "../core/forgetting/tombstone.js";
import { mapKeysAndTexts } from "../core/json.js";
import { erased, type StoredTurn } from "../core/session.js";
import { episodeChanges } from "../learn/episodes.js";
import { append } from "../sources/files.js";
import { clearJobErrors, eraseFromRecords, rewriteTurns } from "../store/forget/erasure.js";
import { eraseInjected } from "../store/forget/injected-text.js";
import type { Rows } from "../store/forget/mentions.js";
import {
  type Removed,
  recordsCiting,
  recordsFrom,
  removeEmptyScopes,
  removeRecords,
  removeSessions,
} from "../store/forget/removal.js";
import { applyChanges } from "../store/records/record-changes.js";
import { findRecords } from "../store/records/records.js";
import { findSessionHeaders, readSession, type SessionHeader } from "../store/sessions/sessions.js";
import { readTurns } from "../store/sessions/turns.js";
import type { Store } from "../store/store.js";
import { keepSharedQuotes } from "./customers.js";
import type { Marks } from "./marks.js";
import { type Loss, relinkPredecessors, updateAfterLoss } from "./survivors.js";
import { rowsInReach, rowsNamedBy } from "./suspects.js";

export interface Purged {
  deleted: Removed;
  record_ids: string[];
  /** Records that were kept, but lost some words or evidence. */
  changed_record_ids: string[];
  /** Turns of other sessions that held the text. */
  turns_erased: number;
}

/** A purge's report, and the sessions that were deleted or lost text. */
export interface Purge {
  purged: Purged;
  touched: SessionHeader[];
  /** The records and sessions whose text was erased from the log of injections. */
  drawnOn: Rows;
}

/**
 * Removes everything that the tombstones mark from a store's rows and indexes. It is idempotent. With `suspects`, it looks for
 * text only in those rows; otherwise it reads every scope in which the tombstones apply.
 */
export function purge(store: Store, { tombstones, named, phrases }: Marks, suspects?: Rows): Promise<Purge> {
  const of = (kind: Tombstone["kind"]): Tombstone[] => tombstones.filter((tombstone) => tombstone.kind === kind);
  const byFingerprint = new Map<string, Tombstone[]>();
  for (const tombstone of of("turn")) append(byFingerprint, tombstone.detail, tombstone);
  const hasPhrases = of("phrase").length > 0;
  const [eraseAll, prefilter] = [eraserFor(tombstones), phrasePrefilter(phrases)];
  const erase: Eraser = (text, ...place) => (hasPhrases && prefilter(text) ? eraseAll(text, ...place) : text);

  return store.transaction(async (writing) => {
    const whole = named ?? (await rowsNamedBy(writing, tombstones));
    const among = suspects ?? (await rowsInReach(writing, tombstones));
    const touched = await findSessionHeaders(writing, whole.sessions);
    const withCustomer = new Set(
      of("session")
        .filter(isWithItsCustomer)
        .map(({ hash }) => hash),
    );
    for (const session of touched) if (withCustomer.has(sessionHash(session))) await keepSharedQuotes(writing, session);
    const loss: Loss = { sessions: new Map(touched.map(({ key, session_id }) => [key, session_id])), turns: new Map() };
    const staying = among.sessions.filter((key) => !loss.sessions.has(key));
    for (const session of await findSessionHeaders(writing, staying)) {
      const turns = await changedTurns(writing, session, byFingerprint, erase);
      const heading = [session.title, JSON.parse(session.metadata ?? "null")];
      const inHeading =
        JSON.stringify(mapKeysAndTexts(heading, (text) => erase(text, session.scope_id))) !== JSON.stringify(heading);
      if (turns.length === 0 && !inHeading) continue;
      await rewriteTurns(writing, session, turns);
      loss.turns.set(session.key, new Map(turns.map(({ turn, text }) => [turn, text])));
      touched.push(session);
    }

    const citing = await recordsCiting(writing, [...loss.sessions.keys(), ...loss.turns.keys()]);
    const unquoted = new Set(await recordsFrom(writing, [...loss.sessions.keys()]));
    const records = await findRecords(writing, [...whole.records, ...among.records, ...citing, ...unquoted]);
    const asked = new Set(whole.records);
    const [toDelete, episodes, changed]: [string[], Map<string, number>, string[]] = [[], new Map(), []];
    for (const record of records) {
      const source = record.evidence[0]?.session_key ?? 0;
      if (asked.has(record.record_id) || (unquoted.has(record.record_id) && source === 0)) toDelete.push(record.record_id);
      else if (record.kind === "episode" && loss.turns.has(source)) episodes.set(record.record_id, source);
      else {
        const fate = await updateAfterLoss(writing, record, loss, erase);
        if (fate !== "untouched") (fate === "lost" ? toDelete : changed).push(record.record_id);
      }
    }
    const deleted: Removed = { records: 0, versions: 0, evidence: 0, feedback: 0, sessions: 0, turns: 0, jobs: 0 };
    await removeRecords(writing, toDelete, deleted);
    const relinked = await relinkPredecessors(writing, records, new Set(toDelete));
    await removeSessions(writing, [...loss.sessions.keys()], deleted);
    await writeEpisodesAgain(writing, episodes);
    if (hasPhrases) {
      const rewritten = await recordsCiting(writing, [...loss.turns.keys()]);
      changed.push(...(await eraseFromRecords(writing, [...among.records, ...changed, ...relinked, ...rewritten], erase)));
    }
    const drawnOn = { records: [...toDelete, ...changed], sessions: touched.map(({ key }) => key) };
    await eraseInjected(writing, drawnOn);
    if (loss.turns.size > 0) await clearJobErrors(writing, [...new Set(tombstones.map(({ scope_id }) => scope_id))]);
    await removeEmptyScopes(
      writing,
      of("scope").map(({ hash }) => hash),
    );
    const turns_erased = [...loss.turns.values()].reduce((sum, { size }) => sum + size, 0);
    return {
      purged: { deleted, record_ids: toDelete, changed_record_ids: [...new Set([...changed, ...relinked])], turns_erased },
      touched,
      drawnOn,
    };
  });
}

async function changedTurns(
  store: Store,
  session: SessionHeader,
  byFingerprint: Map<string, Tombstone[]>,
  erase: Eraser,
): Promise<StoredTurn[]> {
  return (await readTurns(store, session.key)).flatMap((turn) => {
    if (turn.state === "erased") return [];
    if (byFingerprint.get(turn.fingerprint)?.some((tombstone) => holdsIn(tombstone, session.scope_id))) return erased(turn);
    const clean = (text: string): string => erase(text, session.scope_id, turn.at);
    const [text, metadata] = [clean(turn.text), mapKeysAndTexts(turn.metadata, clean)];
    return text === turn.text && JSON.stringify(metadata) === JSON.stringify(turn.metadata) ? [] : { ...turn, text, metadata };
  });
}

/**
 * Rebuilds episodes from their sessions' remaining turns. An episode has truncated turn text, which no tombstone's hash matches.
 */
async function writeEpisodesAgain(store: Store, sessionsByEpisode: Map<string, number>): Promise<void> {
  await removeRecords(store, [...sessionsByEpisode.keys()], {});
  for (const key of new Set(sessionsByEpisode.values())) {
    const session = await readSession(store, key);
    if (session) await applyChanges(store, await episodeChanges(store, session), { session: session.session_id });
  }
}
