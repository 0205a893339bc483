import { confined } from "./acting.js";
import { removeFromIndexes } from "./indexes.js";
import { removePassages } from "./passages.js";
import { batches, type Store } from "./store.js";

/** Rows that were removed, by table. */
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

/** Deletes records with all that hangs on them. */
export async function removeRecords(store: Store, ids: string[], removed: Removed): Promise<void> {
  const { db } = store;
  for (const batch of batches(ids)) {
    for (const table of RECORD_PARTS)
      count(removed, table, (await db.deleteFrom(table).where("record_id", "in", batch).returning("record_id").execute()).length);
    for (const table of ["feed_entries", "team_records"] as const)
      await db.deleteFrom(table).where("record_id", "in", batch).execute();
    await db.deleteFrom("conflicts").where("other_id", "in", batch).execute();
    const rows = await db.deleteFrom("records").where("record_id", "in", batch).returning("key").execute();
    const keys = rows.map(({ key }) => key);
    await removeFromIndexes(store, "records", keys);
    count(removed, "records", rows.length);
  }
}

/** Deletes a session with its turns and jobs. Its sighting stays, so that an unchanged source is not read again. */
export async function removeSession(store: Store, key: number, removed: Removed): Promise<void> {
  const { db } = store;
  await removePassages(store, key);
  for (const table of ["turns", "jobs"] as const)
    count(removed, table, (await db.deleteFrom(table).where("session_key", "=", key).returning("session_key").execute()).length);
  await db.deleteFrom("team_sessions").where("session_key", "=", key).execute();
  await db.updateTable("sightings").set({ session_key: null }).where("session_key", "=", key).execute();
  await confined(store, "scope_id", db.updateTable("records"))
    .set({ session_key: null, source_session_id: null })
    .where("session_key", "=", key)
    .execute();
  for (const { session_id, scope_id } of await db.deleteFrom("sessions").where("key", "=", key).returningAll().execute()) {
    // What bears this id in a scope that has such a session of its own belongs to that one.
    const others = db
      .selectFrom("sessions")
      .select("scope_id")
      .where("session_id", "=", session_id)
      .where("scope_id", "!=", scope_id);
    await confined(store, "scope_id", db.deleteFrom("injections"))
      .where("session_id", "=", session_id)
      .where((eb) => eb("scope_id", "is", null).or("scope_id", "not in", others))
      .execute();
    const records = confined(store, "scope_id", db.selectFrom("records")).select("record_id").where("scope_id", "not in", others);
    const given = db.deleteFrom("feedback").where("source_session_id", "=", session_id).where("record_id", "in", records);
    count(removed, "feedback", (await given.returning("record_id").execute()).length);
    count(removed, "sessions", 1);
  }
}

/** Deletes those of the scopes that hold nothing. */
export async function removeEmptyScopes({ db }: Store, ids: string[]): Promise<void> {
  for (const batch of batches(ids)) {
    const gone = await db
      .deleteFrom("scopes")
      .where("scope_id", "in", batch)
      .where("scope_id", "not in", db.selectFrom("sessions").select("scope_id"))
      .where("scope_id", "not in", db.selectFrom("records").select("scope_id"))
      .returning("scope_id")
      .execute();
    for (const { scope_id } of gone) await db.deleteFrom("injections").where("scope_id", "=", scope_id).execute();
  }
}
