import { batches, type Store } from "../store.js";
import type { Tables } from "../tables.js";

export type NameState = Tables["record_names"];

/** Each project that has active records, with the time of their latest change and the stamp of its last code check. */
export function listCodeChecks(
  { db }: Store,
  scopes?: string[],
): Promise<{ scope_id: string; folder: string; changed: string | null; stamp: string | null }[]> {
  const latest = db
    .selectFrom("scopes")
    .leftJoin("code_checks", "code_checks.scope_id", "scopes.scope_id")
    .select(["scopes.scope_id", "name as folder", "stamp"])
    .select((eb) =>
      eb
        .selectFrom("records")
        .select(({ fn }) => fn.max("updated_at").as("changed"))
        .whereRef("records.scope_id", "=", "scopes.scope_id")
        .where("status", "=", "active")
        .where("kind", "!=", "episode")
        .as("changed"),
    )
    .where("scope_type", "=", "project");
  return (scopes ? latest.where("scopes.scope_id", "in", scopes) : latest)
    .execute()
    .then((rows) => rows.filter(({ changed }) => changed));
}

export async function listNameStates({ db }: Store, ids: string[], state?: NameState["state"]): Promise<NameState[]> {
  const found: NameState[][] = [];
  for (const batch of batches(ids)) {
    const names = db.selectFrom("record_names").selectAll().where("record_id", "in", batch);
    found.push(await (state ? names.where("state", "=", state) : names).execute());
  }
  return found.flat();
}

export function saveCodeCheck(given: Store, scope_id: string, stamp: string, states: NameState[]): Promise<void> {
  return given.transaction(async (store) => {
    const { db } = store;
    for (const batch of batches([...new Set(states.map(({ record_id }) => record_id))])) {
      // A record may have been forgotten while git was running.
      const kept = await db.selectFrom("records").select("record_id").where("record_id", "in", batch).execute();
      const ids = new Set(kept.map(({ record_id }) => record_id));
      await db.deleteFrom("record_names").where("record_id", "in", batch).execute();
      await store.insertMany(
        "record_names",
        states.filter(({ record_id }) => ids.has(record_id)),
      );
    }
    await db
      .insertInto("code_checks")
      .values({ scope_id, stamp })
      .onConflict((old) => old.column("scope_id").doUpdateSet({ stamp }))
      .execute();
  }, scope_id);
}

/** Stops a record's missing code names from making it stale, once a person has confirmed that it still holds. */
export async function waiveGoneNames({ db }: Store, id: string): Promise<void> {
  await db
    .updateTable("record_names")
    .set({ state: "foreign" })
    .where("record_id", "=", id)
    .where("state", "=", "gone")
    .execute();
}
