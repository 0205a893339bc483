import { type RawBuilder, type SqlBool, sql } from "kysely";
import { randomId } from "../core/hash.js";
import { QUOTED_ONLY } from "../core/session.js";
import { now } from "../core/time.js";
import { confined, customersInView } from "./acting.js";
import { reindexRecords } from "./records/record-changes.js";
import { everyCustomerIn, partitionOf } from "./search/partitions.js";
import { reindexPassages } from "./sessions/passages.js";
import { type SessionHeader, saveSessionHeader } from "./sessions/sessions.js";
import type { Indexed, Store } from "./store.js";

/**
 * The index partitions to search for these scopes. If the store is not restricted to named customers, the search covers every
 * customer's conversations, but only the shared records.
 */
export async function partitionsInView(
  store: Store,
  index: Indexed,
  scopes: string[] | undefined,
): Promise<string[] | undefined> {
  const customers = customersInView(store);
  if (!scopes || (!customers && index === "records")) return scopes;
  const served = await scopesWithCustomers(store, scopes, customers);
  const own = (scope_id: string): string[] =>
    customers?.map((user_id) => partitionOf({ scope_id, user_id })) ?? [everyCustomerIn(scope_id)];
  return [...scopes, ...served.flatMap(own)];
}

/** The ids of the scopes that hold a session or record of one of `customers`. An undefined list means any scope, or customer. */
export async function scopesWithCustomers(store: Store, scopes: string[] | undefined, customers?: string[]): Promise<string[]> {
  if (customers?.length === 0) return [];
  const holds = (table: string): RawBuilder<SqlBool> => {
    const isTheirs = customers ? sql`user_id in (${sql.join(customers)})` : sql`user_id >= ''`;
    return sql`exists (select 1 from ${sql.table(table)} as held where held.scope_id = scopes.scope_id and ${isTheirs})`;
  };
  const all = confined(store, "scope_id", store.db.selectFrom("scopes")).select("scope_id");
  const found = (scopes ? all.where("scope_id", "in", scopes) : all).where((eb) => eb.or([holds("sessions"), holds("records")]));
  return (await found.execute()).map(({ scope_id }) => scope_id);
}

/** Assigns a stored session and its episode record to a customer. */
export async function assignSession(store: Store, key: number, user_id: string): Promise<void> {
  const { db } = store;
  await db.updateTable("sessions").set({ user_id }).where("key", "=", key).execute();
  await reindexPassages(store, key);
  const episodes = db.selectFrom("records").select("record_id").where("session_key", "=", key).where("kind", "=", "episode");
  for (const { record_id } of await episodes.execute()) await assignRecord(store, record_id, user_id);
}

export async function assignRecord(store: Store, id: string, user_id: string): Promise<void> {
  const { db } = store;
  await db.deleteFrom("feed_entries").where("record_id", "=", id).execute();
  // Drop its conflicts: a conflict with a shared record would put this customer's record id in everyone's brief.
  for (const side of ["record_id", "other_id"] as const) await db.deleteFrom("conflicts").where(side, "=", id).execute();
  await reindexRecords(
    store,
    await db.updateTable("records").set({ user_id }).where("record_id", "=", id).returningAll().execute(),
  );
}

export async function markAsStaffs({ db }: Store, id: string): Promise<void> {
  await db.updateTable("records").set({ whose: "staff" }).where("record_id", "=", id).execute();
}

/** Moves these quotes from a session to a new, empty placeholder session, so that they survive the original's erasure. */
export async function detachQuotes(
  store: Store,
  { key, scope_id, agent, profile, session_id: former }: SessionHeader,
  quotes: { record_id: string; turn: number; quote: string }[],
): Promise<void> {
  const { db } = store;
  const session_id = randomId("erased");
  const empty = { content_hash: QUOTED_ONLY, extracted_hash: QUOTED_ONLY, captured_at: now() };
  const session_key = await saveSessionHeader(store, { scope_id, agent, profile, session_id, ...empty });
  for (const item of quotes) {
    const { record_id } = item;
    await db
      .updateTable("evidence")
      .set({ session_key, session_id })
      .where((eb) => eb.and({ ...item, session_key: key }))
      .execute();
    await db
      .updateTable("records")
      .set({ session_key, source_session_id: session_id })
      .where((eb) => eb.and({ record_id, session_key: key }))
      .execute();
    await db
      .updateTable("versions")
      .set({ changed_by_session_id: null })
      .where((eb) => eb.and({ record_id, changed_by_session_id: former }))
      .execute();
  }
}
