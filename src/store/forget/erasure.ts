import type { Eraser } from "../../core/forgetting/tombstone.js";
import { mapTexts, tryJson } from "../../core/json.js";
import type { RecordState, StoredEvidence } from "../../core/record.js";
import type { StoredTurn } from "../../core/session.js";
import { reindexRecords, STATE_KEYS } from "../records/record-changes.js";
import { reindexPassages } from "../sessions/passages.js";
import type { SessionHeader } from "../sessions/sessions.js";
import { batches, type Store } from "../store.js";

/** The fields of a record that hold free text. */
export const WORDING = [
  ...["title", "body", "decision", "why", "alternatives", "consequences", "user_intent", "what_happened", "outcomes"],
  ...["role_payload", "anchors", "applies"],
] as (keyof RecordState)[];

/** The turns of a few sessions, without those that a fork inherited from its parent. */
export function ownTurns({ db }: Store, sessionKeys: number[]): Promise<Pick<StoredTurn, "text" | "fingerprint" | "at">[]> {
  const own = db.selectFrom("turns").select(["text", "fingerprint", "at"]).where("state", "!=", "inherited");
  return own.where("session_key", "in", sessionKeys).orderBy("session_key").orderBy("turn").execute();
}

/** Saves a session's edited turns. Also clears its title and metadata, which may repeat the text that was erased. */
export async function rewriteTurns(store: Store, { key }: SessionHeader, turns: StoredTurn[]): Promise<void> {
  const { db } = store;
  for (const { turn, text, state, metadata } of turns) {
    const set = { text, state, metadata: metadata ? JSON.stringify(metadata) : null };
    await db.updateTable("turns").set(set).where("session_key", "=", key).where("turn", "=", turn).execute();
  }
  await db.updateTable("sessions").set({ title: null, metadata: null }).where("key", "=", key).execute();
  await reindexPassages(store, key);
}

/**
 * Overwrites a record's fields and deletes the `lost` evidence. Unlike `applyChanges`, it adds no version, and overwrites the
 * same fields in the existing versions.
 */
export async function rewriteRecord(store: Store, id: string, set: Partial<RecordState>, lost: StoredEvidence[]): Promise<void> {
  const { db } = store;
  for (const item of lost) {
    const { session_key, turn, quote } = item;
    await db
      .deleteFrom("evidence")
      .where((eb) => eb.and({ record_id: id, session_key, turn, quote }))
      .execute();
  }
  const cited = db.selectFrom("evidence").select(["session_key", "session_id"]).where("record_id", "=", id);
  const first = await cited.orderBy("position").executeTakeFirst();
  const source = { session_key: first?.session_key ?? null, source_session_id: first?.session_id ?? null, imported_refs: null };
  const record = db.updateTable("records").set({ ...set, ...source });
  await reindexRecords(store, await record.where("record_id", "=", id).returningAll().execute());
  const wording = Object.fromEntries(Object.entries(set).filter(([key]) => STATE_KEYS.includes(key as keyof RecordState)));
  for (const { version_no, state } of await db.selectFrom("versions").selectAll().where("record_id", "=", id).execute()) {
    const version = db.updateTable("versions").set({ state: JSON.stringify({ ...JSON.parse(state), ...wording }) });
    await version.where("record_id", "=", id).where("version_no", "=", version_no).execute();
  }
}

/**
 * Erases phrases from these records, their versions and their feedback notes. Returns the ids of the records whose current or
 * earlier wording changed.
 */
export async function eraseFromRecords(store: Store, ids: string[], erase: Eraser): Promise<string[]> {
  const changed: string[] = [];
  for (const batch of batches([...new Set(ids)])) changed.push(...(await eraseFromBatch(store, batch, erase)));
  return changed;
}

async function eraseFromBatch(store: Store, ids: string[], erase: Eraser): Promise<string[]> {
  const { db } = store;
  const scopes = new Map<string, (text: string) => string>();
  const changed: string[] = [];
  for (const row of await db.selectFrom("records").selectAll().where("record_id", "in", ids).execute()) {
    const clean = (text: string): string => erase(text, row.scope_id, row.valid_from);
    scopes.set(row.record_id, clean);
    const set = changedFields(row, [...WORDING, "imported_refs"], clean);
    if (!set) continue;
    await reindexRecords(store, await db.updateTable("records").set(set).where("key", "=", row.key).returningAll().execute());
    changed.push(row.record_id);
  }
  const cleanFor = (id: string): ((text: string) => string) => scopes.get(id) ?? ((text) => erase(text, ""));
  for (const row of await db.selectFrom("versions").selectAll().where("record_id", "in", ids).execute()) {
    const clean = cleanFor(row.record_id);
    const state = JSON.parse(row.state) as RecordState;
    const [wording, reason] = [changedFields(state, WORDING, clean), changedFields(row, ["change_reason"], clean)];
    if (!wording && !reason) continue;
    if (wording && !changed.includes(row.record_id)) changed.push(row.record_id);
    const version = db.updateTable("versions").set({ ...reason, state: JSON.stringify({ ...state, ...wording }) });
    await version.where("record_id", "=", row.record_id).where("version_no", "=", row.version_no).execute();
  }
  for (const row of await db.selectFrom("feedback").selectAll().where("record_id", "in", ids).execute()) {
    const set = changedFields(row, ["note"], cleanFor(row.record_id));
    if (set) await db.updateTable("feedback").set(set).where("feedback_id", "=", row.feedback_id).execute();
  }
  for (const row of await db.selectFrom("proposals").selectAll().where("record_id", "in", ids).execute())
    if (changedFields(row, ["quote"], cleanFor(row.record_id)))
      await db.deleteFrom("proposals").where("record_id", "=", row.record_id).execute();
  return changed;
}

/** Blanks the error of every job in these scopes: an error may quote a model's reply, and with it the forgotten text. */
export async function clearJobErrors({ db }: Store, scopes: string[]): Promise<void> {
  await db
    .updateTable("jobs")
    .set({ error: "The error's text was forgotten." })
    .where("error", "is not", null)
    .where("session_key", "in", db.selectFrom("sessions").select("key").where("scope_id", "in", scopes))
    .execute();
}

/** The fields that `clean` changes, with their new values. JSON is cleaned value by value, since escapes would split words. */
function changedFields<Row, Key extends keyof Row>(
  row: Row,
  keys: Key[],
  clean: (text: string) => string,
): Partial<Pick<Row, Key>> | undefined {
  const changes = keys.flatMap((key) => {
    const text = row[key];
    if (typeof text !== "string") return [];
    const json = /^[[{]/.test(text) ? tryJson(text) : undefined;
    const [before, after] = json ? [JSON.stringify(json), JSON.stringify(mapTexts(json, clean))] : [text, clean(text)];
    return after === before ? [] : [[key, after]];
  });
  return changes.length > 0 ? Object.fromEntries(changes) : undefined;
}

/** The sessions that ended before `time` and still hold text, except those that are waiting for extraction. */
export function sessionsWithTextBefore({ db }: Store, time: string): Promise<SessionHeader[]> {
  const turns = db.selectFrom("turns").select("turn").where("state", "!=", "erased");
  return db
    .selectFrom("sessions")
    .selectAll()
    .where((eb) => eb.fn.coalesce("ended_at", "started_at", "captured_at"), "<", time)
    .whereRef("extracted_hash", "=", "content_hash")
    .where((eb) => eb.exists(turns.where("session_key", "=", eb.ref("sessions.key"))))
    .execute();
}
