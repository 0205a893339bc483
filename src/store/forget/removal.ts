import { type Expression, type SqlBool, sql } from "kysely";
import { confined } from "../acting.js";
import { removeFromIndexes } from "../search/indexes.js";
import { removePassages } from "../sessions/passages.js";
import { batches, type Store } from "../store.js";

/** The number of rows removed, by table. */
export type Removed = Record<string, number>;

const RECORD_PARTS = ["evidence", "versions", "feedback", "proposals", "instruction_proposals", "conflicts"] as const;

function count(removed: Removed, table: string, rows: number): void {
  removed[table] = (removed[table] ?? 0) + rows;
}

/** The ids of the records that were first learnt from these sessions. */
export async function recordsFrom({ db }: Store, sessionKeys: number[]): Promise<string[]> {
  const found: { record_id: string }[][] = [];
  for (const batch of batches(sessionKeys))
    found.push(await db.selectFrom("records").select("record_id").where("session_key", "in", batch).execute());
  return found.flat().map(({ record_id }) => record_id);
}

/** The ids of the records that quote these sessions. */
export async function recordsCiting({ db }: Store, sessionKeys: number[]): Promise<string[]> {
  const found: { record_id: string }[][] = [];
  for (const batch of batches(sessionKeys))
    found.push(await db.selectFrom("evidence").select("record_id").where("session_key", "in", batch).execute());
  return found.flat().map(({ record_id }) => record_id);
}

export async function recordsReplacedBy({ db }: Store, ids: string[]): Promise<string[]> {
  const found: { record_id: string }[][] = [];
  for (const batch of batches(ids))
    found.push(await db.selectFrom("records").select("record_id").where("superseded_by_record_id", "in", batch).execute());
  return found.flat().map(({ record_id }) => record_id);
}

/** Deletes records, with their child rows and index entries. */
export async function removeRecords(store: Store, ids: string[], removed: Removed): Promise<void> {
  const { db } = store;
  for (const batch of batches(ids)) {
    for (const table of RECORD_PARTS)
      count(removed, table, (await db.deleteFrom(table).where("record_id", "in", batch).returning("record_id").execute()).length);
    for (const table of ["feed_entries", "team_records", "guards", "record_names", "corrections"] as const)
      await db.deleteFrom(table).where("record_id", "in", batch).execute();
    await db.deleteFrom("conflicts").where("other_id", "in", batch).execute();
    const rows = await db.deleteFrom("records").where("record_id", "in", batch).returning("key").execute();
    const keys = rows.map(({ key }) => key);
    await removeFromIndexes(store, "records", keys);
    count(removed, "records", rows.length);
  }
}

/** Deletes sessions with their turns and jobs. Their sightings stay, so that an unchanged source is not read again. */
export async function removeSessions(store: Store, keys: number[], removed: Removed): Promise<void> {
  const { db } = store;
  await removePassages(store, keys);
  for (const batch of batches(keys)) {
    for (const table of ["turns", "jobs"] as const) {
      const rows = await db.deleteFrom(table).where("session_key", "in", batch).returning("session_key").execute();
      count(removed, table, rows.length);
    }
    await db.deleteFrom("team_sessions").where("session_key", "in", batch).execute();
    await db.updateTable("sightings").set({ session_key: null }).where("session_key", "in", batch).execute();
    await confined(store, "scope_id", db.updateTable("records"))
      .set({ session_key: null, source_session_id: null })
      .where("session_key", "in", batch)
      .execute();
    const gone = await db.deleteFrom("sessions").where("key", "in", batch).returning("session_id").execute();
    count(removed, "sessions", gone.length);
    await removeUses(
      store,
      gone.map(({ session_id }) => session_id),
      removed,
    );
  }
}

/** Deletes the injections and feedback of deleted sessions, except in a scope that still has a session with the same id. */
async function removeUses(store: Store, sessionIds: string[], removed: Removed): Promise<void> {
  const { db } = store;
  const hasNamesake = (id: string, scope: string): Expression<SqlBool> =>
    sql`exists (select 1 from sessions where sessions.session_id = ${sql.ref(id)} and sessions.scope_id = ${sql.ref(scope)})`;
  await confined(store, "scope_id", db.deleteFrom("injections"))
    .where("session_id", "in", sessionIds)
    .where((eb) => eb.not(hasNamesake("injections.session_id", "injections.scope_id")))
    .execute();
  const record = confined(store, "scope_id", db.selectFrom("records"))
    .select("key")
    .where("records.record_id", "=", sql.ref<string>("feedback.record_id"))
    .where((eb) => eb.not(hasNamesake("feedback.source_session_id", "records.scope_id")));
  const given = db
    .deleteFrom("feedback")
    .where("source_session_id", "in", sessionIds)
    .where((eb) => eb.exists(record));
  count(removed, "feedback", (await given.returning("record_id").execute()).length);
}

/** Deletes each of these scopes that has no sessions and no records. */
export async function removeEmptyScopes({ db }: Store, ids: string[]): Promise<void> {
  for (const batch of batches(ids)) {
    const gone = await db
      .deleteFrom("scopes")
      .where("scope_id", "in", batch)
      .where("scope_id", "not in", db.selectFrom("sessions").select("scope_id").where("scope_id", "in", batch))
      .where("scope_id", "not in", db.selectFrom("records").select("scope_id").where("scope_id", "in", batch))
      .returning("scope_id")
      .execute();
    for (const { scope_id } of gone)
      for (const table of ["injections", "code_checks", "readings", "reading_pages", "project_clues", "project_merges"] as const)
        await db.deleteFrom(table).where("scope_id", "=", scope_id).execute();
  }
}
