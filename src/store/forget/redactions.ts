import type { Selectable } from "kysely";
import { reindexRecords } from "../records/record-changes.js";
import type { Store } from "../store.js";
import type { Tables } from "../tables.js";

export type Quote = Pick<Selectable<Tables["evidence"]>, "record_id" | "position" | "turn" | "quote">;

/** The redaction rules among `rules` that have not yet been applied to the stored data. */
export async function unappliedRules({ db }: Store, rules: string[]): Promise<string[]> {
  const applied = await db.selectFrom("redactions").select("rules").execute();
  return rules.filter((name) => !applied.some((row) => row.rules === name));
}

export async function markApplied({ db }: Store, rules: string[]): Promise<void> {
  for (const name of rules)
    await db
      .insertInto("redactions")
      .values({ rules: name })
      .onConflict((known) => known.doNothing())
      .execute();
}

/** Unmarks every rule that is not in `rules`, so that a rule which is enabled again is applied to what was stored meanwhile. */
export async function keepApplied({ db }: Store, rules: string[]): Promise<void> {
  await db.deleteFrom("redactions").where("rules", "not in", rules).execute();
}

export function everySession({ db }: Store): Promise<Selectable<Tables["sessions"]>[]> {
  return db.selectFrom("sessions").selectAll().orderBy("key").execute();
}

export async function everyRecordId({ db }: Store): Promise<string[]> {
  return (await db.selectFrom("records").select("record_id").execute()).map(({ record_id }) => record_id);
}

export function quotesFrom({ db }: Store, sessionKey: number): Promise<Quote[]> {
  return db
    .selectFrom("evidence")
    .select(["record_id", "position", "turn", "quote"])
    .where("session_key", "=", sessionKey)
    .execute();
}

export async function rewriteQuote(store: Store, { record_id, position, quote }: Quote): Promise<void> {
  const { db } = store;
  await db.updateTable("evidence").set({ quote }).where("record_id", "=", record_id).where("position", "=", position).execute();
  await reindexRecords(store, await db.selectFrom("records").selectAll().where("record_id", "=", record_id).execute());
}

export async function rewriteHeading(
  { db }: Store,
  key: number,
  heading: { title: string | null; metadata: string | null },
): Promise<void> {
  await db.updateTable("sessions").set(heading).where("key", "=", key).execute();
}
