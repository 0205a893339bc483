import { type RawBuilder, type SqlBool, sql } from "kysely";
import { scopeOfPartition } from "./search/partitions.js";
import type { Store } from "./store.js";

/** The caller on whose behalf a store is used: the owner, or the holder of a token. */
export interface Actor {
  /** The token's name. Absent for the owner. */
  name?: string;
  /** The ids of the scopes that the caller may see. Absent means all scopes. */
  scopes?: string[];
  /** The customers whose records and conversations the caller sees, as well as the shared ones. Absent means any customer. */
  customers?: string[];
}

interface ActingStore extends Store {
  acting?: { actor: Actor; whole: Store };
}

/**
 * A view of the store for one caller. Changes are logged under the caller's name, and queries for records, sessions, scopes and
 * their child rows return nothing from other scopes or customers. An id that the caller may not see thus looks like a missing id,
 * and operations need no access check of their own.
 */
export function actingFor(actor: Actor, store: Store): Store {
  const whole = unrestrictedStore(store);
  const narrowed = <Query extends { scopes?: string[] }>(query: Query): Query => ({
    ...query,
    scopes: query.scopes?.filter((id) => actor.scopes?.includes(scopeOfPartition(id)) ?? true) ?? actor.scopes,
  });
  const acting: ActingStore = {
    ...whole,
    acting: { actor, whole },
    keywords: {
      ...whole.keywords,
      holding: (index, query) => whole.keywords.holding(index, narrowed(query)),
      match: (index, query) => whole.keywords.match(index, narrowed(query)),
    },
    vectors: { ...whole.vectors, similar: (index, query) => whole.vectors.similar(index, narrowed(query)) },
    transaction: (work, ...rest) => whole.transaction((writing) => work(actingFor(actor, writing)), ...rest),
    snapshot: (read) => whole.snapshot((held) => read(actingFor(actor, held))),
  };
  return acting;
}

/** The unrestricted store, for upkeep that would mistake hidden rows for deleted ones. Never return its rows to the caller. */
export function unrestrictedStore(store: ActingStore): Store {
  return store.acting?.whole ?? store;
}

/** The same caller's store, restricted to these customers. Without `customers`, any customer is visible. */
export function withCustomers(store: ActingStore, customers?: string[]): Store {
  return store.acting || customers ? actingFor({ ...store.acting?.actor, customers }, store) : store;
}

/** The customers that the store is restricted to, or undefined if any customer is visible. */
export function customersInView(store: ActingStore): string[] | undefined {
  return store.acting?.actor.customers;
}

/** True of a row that is shared, or belongs to one of these customers. */
export function isSharedOr(column: string, customers: string[]): RawBuilder<SqlBool> {
  const id = sql.ref(column);
  return customers.length > 0 ? sql`(${id} is null or ${id} in (${sql.join(customers)}))` : sql`${id} is null`;
}

/** Restricts a query on `sessions` to the caller's scopes and customers. */
export function confinedSessions<Query extends { where(...condition: never[]): unknown }>(store: Store, query: Query): Query {
  const { scopes, customers } = (store as ActingStore).acting?.actor ?? {};
  const conditions = [
    scopes && sql`sessions.scope_id in (${sql.join(scopes)})`,
    customers && isSharedOr("sessions.user_id", customers),
  ];
  return conditions.reduce((kept, condition) => (condition ? (kept.where(condition as never) as Query) : kept), query);
}

export function actorName(store: ActingStore): string | null {
  return store.acting?.actor.name ?? null;
}

/** The ids of the scopes that the store is restricted to, or undefined if it is unrestricted. */
export function allowedScopes(store: ActingStore): string[] | undefined {
  return store.acting?.actor.scopes;
}

/** Restricts a query to the caller's scopes. `column` is the column that holds the scope id. */
export function confined<Column extends string, Query extends { where(column: Column, is: "in", ids: string[]): unknown }>(
  store: Store,
  column: Column,
  query: Query,
): Query {
  const scopes = allowedScopes(store);
  return scopes ? (query.where(column, "in", scopes) as Query) : query;
}
