import { type RawBuilder, type SqlBool, sql } from "kysely";
import { scopeOfPartition } from "./search/partitions.js";
import type { Store } from "./store.js";

/** Whom a store is used for. */
export interface Actor {
  /** The token's. The owner has none. */
  name?: string;
  /** The ids of its scopes, unless it has all. */
  scopes?: string[];
  /** The customers whose records and conversations it sees beside the shared ones, unless it may see any. */
  customers?: string[];
}

interface ActingStore extends Store {
  acting?: { actor: Actor; whole: Store };
}

/**
 * The store as one caller has it. Changes carry its name, and the queries for records, sessions, scopes and what hangs on them
 * find nothing outside its scopes, nor of another customer. So a foreign id is a missing id, with no check at each place that takes one.
 */
export function actingFor(actor: Actor, store: Store): Store {
  const whole = wholeStore(store);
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

/** For upkeep, which would take the other scopes' rows for gone. Nothing read from it may reach the caller. */
export function wholeStore(store: ActingStore): Store {
  return store.acting?.whole ?? store;
}

/** The same caller's store, with these customers in view, or with any. */
export function withCustomers(store: ActingStore, customers?: string[]): Store {
  return store.acting || customers ? actingFor({ ...store.acting?.actor, customers }, store) : store;
}

/** The customers that the store is kept to, if it is. */
export function customersInView(store: ActingStore): string[] | undefined {
  return store.acting?.actor.customers;
}

/** True of a row that is shared, or belongs to one of these customers. */
export function isSharedOr(column: string, customers: string[]): RawBuilder<SqlBool> {
  const id = sql.ref(column);
  return customers.length > 0 ? sql`(${id} is null or ${id} in (${sql.join(customers)}))` : sql`${id} is null`;
}

/** A query of sessions, kept to the store's scopes and customers. */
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

/** The scopes that the store is kept to, if it is. */
export function confinement(store: ActingStore): string[] | undefined {
  return store.acting?.actor.scopes;
}

/** A query, kept to the store's scopes by the column that holds a scope's id. */
export function confined<Column extends string, Query extends { where(column: Column, is: "in", ids: string[]): unknown }>(
  store: Store,
  column: Column,
  query: Query,
): Query {
  const scopes = confinement(store);
  return scopes ? (query.where(column, "in", scopes) as Query) : query;
}
