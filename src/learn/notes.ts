import type { Config } from "../core/config/config.js";
import { findProfile } from "../core/config/find-profile.js";
import { randomId } from "../core/hash.js";
import { type Change, DURABLE_KINDS, isCurrent, type MemoryRecord, type StoredEvidence } from "../core/record.js";
import type { Scope } from "../core/scope.js";
import { isNoteHolder, type StoredSession, type StoredTurn } from "../core/session.js";
import { now } from "../core/time.js";
import { applyChanges } from "../store/records/record-changes.js";
import { listRecords } from "../store/records/records.js";
import { EVERY_ROW, readSession } from "../store/sessions/sessions.js";
import type { Store } from "../store/store.js";
import { keepGrounded } from "./evidence.js";
import { type Learnt, nothingLearnt, tally } from "./learnt.js";
import { draftOfNote } from "./note-wording.js";
import { needsApproval } from "./similar.js";
import { statementOf } from "./statements.js";

/**
 * Syncs records with a memory file, which is stored as the session `holder`: adds a record for each note in `arrived`, and
 * archives those whose notes are gone. Notes skip curation, so they never merge with or supersede another record.
 */
export async function syncNoteRecords(
  store: Store,
  holder: StoredSession,
  arrived: StoredTurn[],
  scope: Scope,
  config: Config,
): Promise<Learnt> {
  const citing = await listRecords(store, { citing: holder.key, kinds: DURABLE_KINDS, status: "all" }, EVERY_ROW);
  const changes: Change[] = [];
  for (const record of citing) {
    if (record.status === "archived" || record.reviewed_at !== null || (await hasLiveEvidence(store, record, holder))) continue;
    const set = { status: "archived", valid_until: now() } as const;
    changes.push({ type: "archive", id: record.record_id, set, reason: "The agent's note was changed or deleted." });
  }
  await applyChanges(store, changes, { session: holder.session_id });

  const reviewed = citing.filter(({ reviewed_at }) => reviewed_at !== null).flatMap(({ evidence }) => evidence);
  const drafts = arrived.flatMap((turn) => draftOfNote(turn) ?? []);
  const fresh = drafts.filter(({ citations }) => !reviewed.some(({ quote }) => quote === citations[0]?.quote));
  const held = await needsApproval(store, scope.scope_id, config);
  const filter = { scopes: [scope.scope_id], agent: holder.agent, notes: true };
  const known = fresh.length > 0 ? await listRecords(store, filter, EVERY_ROW) : [];
  const byBody = new Map(known.filter(isCurrent).map(({ body, record_id }) => [body, record_id]));
  const additions = keepGrounded(fresh, holder, findProfile(holder.profile, config)).map((draft): Change => {
    const duplicate = byBody.get(draft.body);
    if (duplicate)
      return { type: "update", id: duplicate, set: {}, evidence: draft.evidence, reason: "Another note says the same." };
    const { byPerson: _byPerson, ...statement } = statementOf(draft, holder, scope, "note", held);
    const record = { ...statement, record_id: randomId("rec") };
    byBody.set(draft.body, record.record_id);
    return { type: "create", record, reason: "Read from the agent's memory notes." };
  });
  await applyChanges(store, additions, { session: holder.session_id });
  const learnt = nothingLearnt();
  tally(learnt, [...changes, ...additions]);
  return learnt;
}

/** Whether any of a record's quotes is from a conversation, or from a note that is still in its file. */
async function hasLiveEvidence(store: Store, { evidence }: MemoryRecord, holder: StoredSession): Promise<boolean> {
  const isLive = async ({ session_id, session_key, turn }: StoredEvidence): Promise<boolean> => {
    if (!isNoteHolder(session_id)) return true;
    const session = session_key === holder.key ? holder : await readSession(store, session_key);
    return session?.turns[turn - 1]?.state === "live";
  };
  for (const item of evidence) if (await isLive(item)) return true;
  return false;
}
