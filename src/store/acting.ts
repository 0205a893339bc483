import type { Store } from "./store.js";

/** Whom a store is used for: a token's name, and the ids of its scopes unless it has all. */
export interface Actor {
  name: string;
  scopes?: string[];
}

interface ActingStore extends Store {
  acting?: { actor: Actor; whole: Store };
}

/**
 * The store as one token has it. Changes carry its name, and the queries for records, sessions, scopes and what hangs on them
 * find nothing outside its scopes. So a foreign id is a missing id, with no check at each place that takes one.
 */
export function actingFor(actor: Actor, store: Store): Store {
  const whole = wholeStore(store);
  const narrowed = <Query extends { scopes?: string[] }>(query: Query): Query => ({
    ...query,
    scopes: query.scopes?.filter((id) => actor.scopes?.includes(id) ?? true) ?? actor.scopes,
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
