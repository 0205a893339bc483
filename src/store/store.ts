import type { Insertable, InsertQueryBuilder, Kysely } from "kysely";
import type { Tables } from "./tables.js";
import type { Traits } from "./traits.js";

export type Indexed = "records" | "passages";

export interface IndexEntry {
  id: number;
  /** A scope's id, or the partition of one of its customers (see `partitions.ts`). */
  scope: string;
  text: string;
}

export interface KeywordQuery {
  /** Words as `keywords()` gives them. One with punctuation inside is a phrase. */
  terms: string[];
  /** For `holding`: the last term may be only the start of a word. */
  unfinished?: boolean;
  /** Scopes and customers' partitions. All of them when absent. */
  scopes?: string[];
  limit: number;
}

export interface KeywordIndex {
  add(index: Indexed, entries: IndexEntry[]): Promise<void>;
  remove(index: Indexed, ids: number[]): Promise<void>;
  clear(index: Indexed): Promise<void>;
  /** The ids of the entries that hold all of the terms, highest first. */
  holding(index: Indexed, query: KeywordQuery): Promise<number[]>;
  /** The entries that hold any of the terms, best first; a higher score is better. */
  match(index: Indexed, query: KeywordQuery): Promise<{ id: number; score: number }[]>;
}

export interface VectorEntry {
  id: number;
  scope: string;
  vector: Float32Array;
}

export interface VectorQuery {
  vector: Float32Array;
  scopes?: string[];
  limit: number;
  accepts?: (id: number) => boolean;
  /** Ids to score as well, even if they are not among the nearest. */
  also: number[];
}

export interface VectorIndex {
  /** The ids must not have a vector already. */
  add(index: Indexed, entries: VectorEntry[]): Promise<void>;
  remove(index: Indexed, ids: number[]): Promise<void>;
  clear(index: Indexed): Promise<void>;
  /** The cosines, by id, of roughly the nearest `limit` vectors. */
  similar(index: Indexed, query: VectorQuery): Promise<Map<number, number>>;
}

/** What a worker is to do: extract a submitted trace, or a session that is in the `jobs` table. */
export type Task = { submission: string } | { agent: string; run_id: string };

/** A task queue for workers on any machine. One worker holds a task at a time, and delivery is at least once. */
export interface TaskQueue {
  /** Inside a transaction, the task is sent only on commit. */
  send(task: Task, afterSeconds?: number): Promise<void>;
  /** Leases the oldest task that is due. */
  take(leaseSeconds: number): Promise<{ id: string; task: Task } | undefined>;
  renew(id: string, leaseSeconds: number): Promise<void>;
  finish(id: string): Promise<void>;
  /** Makes the tasks whose lease has run out due again. */
  requeueExpired(): Promise<void>;
  tally(): Promise<{ due: number; delayed: number; taken: number; oldest_seconds: number }>;
}

/** An open database. Queries are functions that take one, in the other files of this folder. */
export interface Store {
  db: Kysely<Tables>;
  keywords: KeywordIndex;
  vectors: VectorIndex;
  traits: Traits;
  /** The task queue. Present only if the store has workers. */
  deliveries?: TaskQueue;
  /** A bulk insert of rows that all have the same columns. Call inside a transaction. */
  insertMany<Table extends keyof Tables>(table: Table, rows: Insertable<Tables[Table]>[]): Promise<void>;
  /** Call after inserting a row with an explicit key, so that generated keys continue above it. */
  reserveKey(table: "sessions" | "records", key: number): Promise<void>;
  /**
   * Runs `work` in a transaction, as the only writer. With `within` (a lock name, such as a scope's id), it may run concurrently
   * with transactions that give a different name. Inside another transaction, it joins that one.
   */
  transaction<Result>(work: (store: Store) => Promise<Result>, within?: string): Promise<Result>;
  /** Leaves no trace of deleted rows in the engine's own files. */
  compact(): Promise<void>;
  /** Writes a consistent snapshot of the store to a new file, without blocking writers. */
  copyTo(path: string): Promise<void>;
  /** Atomically replaces the store's contents with a file written by `copyTo`. */
  replaceWith(path: string): Promise<void>;
  /** Runs `read` on a consistent snapshot, without blocking writers. */
  snapshot<Result>(read: (store: Store) => Promise<Result>): Promise<Result>;
  /** The problems found by the engine's integrity check, which may read the whole store. */
  faults(): Promise<string[]>;
  close(): Promise<void>;
}

/** A dry run: returns the result of `work`, and rolls back what it wrote. */
export async function runAndRollBack<Result>(store: Store, work: (store: Store) => Promise<Result>): Promise<Result> {
  const rollBack = new Error("Only a rehearsal.");
  let result: Result | undefined;
  try {
    await store.transaction(async (writing) => {
      result = await work(writing);
      throw rollBack;
    });
  } catch (error) {
    if (error !== rollBack) throw error;
  }
  return result as Result;
}

/** Inserts a row unless one with its key is there, and says whether it did. */
export async function insertIfNew<Table extends keyof Tables>(
  insert: InsertQueryBuilder<Tables, Table, unknown>,
): Promise<boolean> {
  const inserted = insert.onConflict((known) => known.doNothing()).returning((eb) => eb.lit(1).as("inserted"));
  return (await inserted.execute()).length > 0;
}

/** Splits a list so that no query binds more values than an engine allows. */
export function batches<Item>(items: Item[], size = 500): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}
