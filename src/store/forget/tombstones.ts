import { sql } from "kysely";
import type { Tombstone } from "../../core/forgetting/tombstone.js";
import { batches, type Store } from "../store.js";
import { feedNotices } from "../team/feeds.js";

const COLUMNS = ["kind", "hash", "detail", "scope_id", "said_at", "spared", "forgotten_at"] as const;

/**
 * The cleanup that a tombstone still needs. `pending`: files, backups and the store's free pages must be swept. `unchecked`:
 * before that sweep, the rows must be searched again, for text written between the first search and the purge.
 */
const STATES = { swept: 0, pending: 1, unchecked: 2 } as const;

export type UnsweptTombstone = Tombstone & { key: number; unchecked: boolean };

/** Saves tombstones, and returns the keys of those that were not stored already. */
export async function saveTombstones(
  store: Store,
  tombstones: Tombstone[],
  state: keyof typeof STATES = "pending",
): Promise<number[]> {
  const keys: number[] = [];
  for (const batch of batches(tombstones)) {
    const added = await store.db
      .insertInto("tombstones")
      .values(batch.map((tombstone) => ({ ...tombstone, pending: STATES[state] })))
      .onConflict((known) => known.doNothing())
      .returning(["key", "kind", "scope_id"])
      .execute();
    keys.push(...added.map(({ key }) => key));
    await feedNotices(
      store,
      added.filter(({ kind }) => kind === "notice"),
    );
  }
  return keys;
}

/**
 * Reinserts a tombstone under a new, highest key, so that work which noted `latestTombstone` earlier sees that something has been
 * forgotten since. Not for a notice, which would be added to its feed again.
 */
export async function renewTombstone(store: Store, key: number): Promise<number[]> {
  const tombstones = await store.db.deleteFrom("tombstones").where("key", "=", key).returning(COLUMNS).execute();
  return saveTombstones(store, tombstones, "unchecked");
}

/**
 * Call when rows move between scopes: text forgotten in `from` is also forgotten in `into`, and phrases that `from` was allowed
 * to keep are also allowed in `into`.
 */
export async function copyTombstones(store: Store, from: string, into: string): Promise<void> {
  const texts = store.db.selectFrom("tombstones").select(COLUMNS).where("kind", "in", ["turn", "phrase"]);
  const tombstones = await texts.where("scope_id", "=", from).execute();
  await saveTombstones(
    store,
    tombstones.map((tombstone) => ({ ...tombstone, scope_id: into })),
    "swept",
  );
  await store.db
    .updateTable("tombstones")
    .set({ spared: sql`spared || ${` ${into}`}` })
    .where("kind", "=", "phrase")
    .where("spared", "like", `%${from}%`)
    .execute();
}

export function listTombstones({ db }: Store, kind?: Tombstone["kind"]): Promise<Tombstone[]> {
  const all = db.selectFrom("tombstones").select(COLUMNS);
  return (kind ? all.where("kind", "=", kind) : all).execute();
}

export async function findTombstones({ db }: Store, kind: Tombstone["kind"], hashes: string[]): Promise<Tombstone[]> {
  const found: Tombstone[][] = [];
  for (const batch of batches(hashes))
    found.push(await db.selectFrom("tombstones").select(COLUMNS).where("kind", "=", kind).where("hash", "in", batch).execute());
  return found.flat();
}

/** The highest tombstone key, or 0 if there is none. It rises whenever something is forgotten. */
export async function latestTombstone({ db }: Store): Promise<number> {
  return (await db.selectFrom("tombstones").select("key").orderBy("key", "desc").limit(1).executeTakeFirst())?.key ?? 0;
}

export async function unsweptTombstones({ db }: Store): Promise<UnsweptTombstone[]> {
  const unswept = db.selectFrom("tombstones").select([...COLUMNS, "key", "pending"]);
  const rows = await unswept.where("pending", "in", [STATES.pending, STATES.unchecked]).execute();
  return rows.map(({ pending, ...tombstone }) => ({ ...tombstone, unchecked: pending === STATES.unchecked }));
}

export async function markSwept({ db }: Store, keys: number[]): Promise<void> {
  for (const batch of batches(keys))
    await db.updateTable("tombstones").set({ pending: STATES.swept }).where("key", "in", batch).execute();
}

/** Schedules every swept tombstone for another sweep. Call after an import, which may have brought forgotten text back. */
export async function markAllPending({ db }: Store): Promise<void> {
  await db.updateTable("tombstones").set({ pending: STATES.pending }).where("pending", "=", STATES.swept).execute();
}

/**
 * Deletes the tombstones of these scopes (default: all), so that their content can be learnt again. Notices in scopes that are
 * shared with a team are kept, so that the team still receives them.
 */
export async function liftTombstones({ db }: Store, scopes?: string[]): Promise<void> {
  const shared = db.selectFrom("team_progress").select("scope_id");
  const all = db.deleteFrom("tombstones").where((eb) => eb("kind", "!=", "notice").or("scope_id", "not in", shared));
  if (!scopes) return void (await all.execute());
  const merged = db.selectFrom("project_clues").select("value").where("kind", "=", "former").where("scope_id", "in", scopes);
  await all.where((eb) => eb("scope_id", "in", scopes).or("scope_id", "in", merged)).execute();
}
