import { now } from "../../core/time.js";
import { confined, customersInView, isSharedOr } from "../acting.js";
import { batches, type Store } from "../store.js";
import type { Tables } from "../tables.js";

export type Conflict = Tables["conflicts"];

export async function saveConflict({ db }: Store, a: string, b: string, reason: string): Promise<void> {
  const conflict = { ...pair(a, b), reason, created_at: now(), settled_at: null };
  await db
    .insertInto("conflicts")
    .values(conflict)
    .onConflict((known) => known.doNothing())
    .execute();
}

/** Saves a person's verdict that both records hold. */
export async function settleConflict({ db }: Store, a: string, b: string): Promise<void> {
  await db
    .insertInto("conflicts")
    .values({ ...pair(a, b), reason: "Both hold.", created_at: now(), settled_at: now() })
    .onConflict((known) => known.columns(["record_id", "other_id"]).doUpdateSet({ settled_at: now() }))
    .execute();
}

/** Withdraws the verdict on a pair, so that it is a conflict again whenever both are served. */
export async function reopenConflict({ db }: Store, a: string, b: string): Promise<void> {
  await db
    .updateTable("conflicts")
    .set({ settled_at: null })
    .where((eb) => eb.and(pair(a, b)))
    .execute();
}

/** All conflict rows that involve this record, settled or not. */
export async function pairedWith({ db }: Store, id: string): Promise<Conflict[]> {
  return db
    .selectFrom("conflicts")
    .selectAll()
    .where((eb) => eb("record_id", "=", id).or("other_id", "=", id))
    .execute();
}

/** Unsettled conflicts in which both records are still served: all of them, or those that touch some records. */
export async function openConflicts(store: Store, ids?: string[], scopes?: string[]): Promise<Conflict[]> {
  // SQLite keeps the order of a cross join. With an inner join it scans all records and looks each up among the few conflicts.
  const unsettled = store.db
    .selectFrom("conflicts")
    .crossJoin("records as one")
    .crossJoin("records as other")
    .whereRef("one.record_id", "=", "conflicts.record_id")
    .whereRef("other.record_id", "=", "conflicts.other_id")
    .selectAll("conflicts")
    .where((eb) => eb.and({ settled_at: null, "one.valid_until": null, "other.valid_until": null }))
    .where((eb) => eb.and({ "one.status": "active", "other.status": "active" }));
  const customers = customersInView(store) ?? (ids ? undefined : []);
  const inView = customers ? unsettled.where(isSharedOr("one.user_id", customers)) : unsettled;
  const within = scopes ? inView.where("one.scope_id", "in", scopes).where("other.scope_id", "in", scopes) : inView;
  const open = confined(store, "one.scope_id", confined(store, "other.scope_id", within));
  if (!ids) return open.orderBy("conflicts.created_at").orderBy("conflicts.record_id").orderBy("other_id").execute();
  const found = new Map<string, Conflict>();
  for (const batch of batches(ids)) {
    const rows = await open.where((eb) => eb("conflicts.record_id", "in", batch).or("other_id", "in", batch)).execute();
    for (const row of rows) found.set(row.record_id + row.other_id, row);
  }
  return [...found.values()];
}

function pair(a: string, b: string): Pick<Conflict, "record_id" | "other_id"> {
  return a < b ? { record_id: a, other_id: b } : { record_id: b, other_id: a };
}
