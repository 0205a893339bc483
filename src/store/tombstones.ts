import type { Tombstone } from "../core/tombstone.js";
import { feedNotices } from "./feeds.js";
import { batches, type Store } from "./store.js";

const COLUMNS = ["kind", "hash", "detail", "scope_id", "said_at", "spared", "forgotten_at"] as const;

/** New ones are pending until the files, the backups and the store's free space have been swept for them. */
export async function saveTombstones(store: Store, stones: Tombstone[]): Promise<void> {
  for (const batch of batches(stones)) {
    const added = await store.db
      .insertInto("tombstones")
      .values(batch.map((stone) => ({ ...stone, pending: 1 })))
      .onConflict((known) => known.doNothing())
      .returning(["key", "kind", "scope_id"])
      .execute();
    await feedNotices(
      store,
      added.filter(({ kind }) => kind === "notice"),
    );
  }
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

/** Rises with each forgetting, and is 0 while nothing is forgotten. */
export async function latestTombstone({ db }: Store): Promise<number> {
  return (await db.selectFrom("tombstones").select("key").orderBy("key", "desc").limit(1).executeTakeFirst())?.key ?? 0;
}

export async function hasPendingTombstones({ db }: Store): Promise<boolean> {
  return (await db.selectFrom("tombstones").select("key").where("pending", "=", 1).limit(1).executeTakeFirst()) !== undefined;
}

/** Marks every tombstone up to a key. */
export async function markTombstones({ db }: Store, state: "pending" | "swept", upTo: number): Promise<void> {
  const pending = Number(state === "pending");
  await db.updateTable("tombstones").set({ pending }).where("pending", "!=", pending).where("key", "<=", upTo).execute();
}

/** Lets what was forgotten in these scopes, or in all, be learnt again. A team that this machine shares with is still told. */
export async function liftTombstones({ db }: Store, scopes?: string[]): Promise<void> {
  const shared = db.selectFrom("team_progress").select("scope_id");
  const all = db.deleteFrom("tombstones").where((eb) => eb("kind", "!=", "notice").or("scope_id", "not in", shared));
  await (scopes ? all.where("scope_id", "in", scopes) : all).execute();
}
