import type { Tombstone } from "../../core/forgetting/tombstone.js";
import { randomId } from "../../core/hash.js";
import type { Store } from "../store.js";

/** A position in a scope's change feed. Sequence numbers are comparable only within one epoch. */
export interface Cursor {
  epoch: string;
  seq: number;
}

/** A record that has changed or left the scope, or else a notice of something forgotten. */
export interface FeedEntry {
  seq: number;
  record_id: string | null;
  notice: Pick<Tombstone, "hash" | "detail" | "forgotten_at"> | null;
}

/** Moves a record to the end of its scope's feed, which holds ids and no text. */
export async function feedRecord(store: Store, scope_id: string, record_id: string): Promise<void> {
  const seq = await advance(store, scope_id, 1);
  await store.db
    .insertInto("feed_entries")
    .values({ scope_id, seq, record_id })
    .onConflict((known) => known.columns(["record_id", "scope_id"]).doUpdateSet({ seq }))
    .execute();
}

/** Call before setting a record's scope: if the record is moving, this adds it to the feed of the scope that it leaves. */
export async function feedDeparture(store: Store, id: string, into: string): Promise<void> {
  const from = await scopeOfRecord(store, id);
  if (from && from !== into) await feedRecord(store, from, id);
}

/** A record's scope id, ignoring the caller's scope restrictions. */
export async function scopeOfRecord({ db }: Store, id: string): Promise<string | undefined> {
  return (await db.selectFrom("records").select("scope_id").where("record_id", "=", id).executeTakeFirst())?.scope_id;
}

export async function feedNotices(store: Store, notices: { key: number; scope_id: string }[]): Promise<void> {
  for (const scope_id of new Set(notices.map((notice) => notice.scope_id))) {
    const keys = notices.flatMap((notice) => (notice.scope_id === scope_id ? notice.key : []));
    const last = await advance(store, scope_id, keys.length);
    const entries = keys.map((tombstone_key, at) => ({ scope_id, seq: last - keys.length + at + 1, tombstone_key }));
    await store.db.insertInto("feed_entries").values(entries).execute();
  }
}

export async function endOfFeed({ db }: Store, scope_id: string): Promise<Cursor> {
  const end = await db.selectFrom("feeds").select(["epoch", "seq"]).where("scope_id", "=", scope_id).executeTakeFirst();
  return end ?? { epoch: "", seq: 0 };
}

/** Oldest first. */
export async function readFeed({ db }: Store, scope_id: string, after: number, limit: number): Promise<FeedEntry[]> {
  const rows = await db
    .selectFrom("feed_entries")
    .leftJoin("tombstones", "tombstones.key", "feed_entries.tombstone_key")
    .select(["seq", "record_id", "hash", "detail", "forgotten_at"])
    .where("feed_entries.scope_id", "=", scope_id)
    .where("seq", ">", after)
    .orderBy("seq")
    .limit(limit)
    .execute();
  return rows.map(({ seq, record_id, hash, detail, forgotten_at }) => {
    return { seq, record_id, notice: hash && detail && forgotten_at ? { hash, detail, forgotten_at } : null };
  });
}

/** Counts the feed's notices after sequence number `after`, for things forgotten at or after `since`. */
export async function countNotices({ db }: Store, scope_id: string, after: number, since = ""): Promise<number> {
  const { count } = await db
    .selectFrom("feed_entries")
    .innerJoin("tombstones", "tombstones.key", "feed_entries.tombstone_key")
    .select((eb) => eb.fn.countAll<number>().as("count"))
    .where("feed_entries.scope_id", "=", scope_id)
    .where("seq", ">", after)
    .where("forgotten_at", ">=", since)
    .executeTakeFirstOrThrow();
  return count;
}

/** Call after a restore. A new epoch makes this store's clients pull from the start, and this store pulls from the start too. */
export async function renewFeeds({ db }: Store): Promise<void> {
  await db
    .updateTable("feeds")
    .set({ epoch: randomId("feed") })
    .execute();
  await db.updateTable("team_progress").set({ pulled: 0 }).execute();
}

// The counter's row stays locked until the transaction ends, so a scope's sequence numbers commit in order.
async function advance({ db }: Store, scope_id: string, steps: number): Promise<number> {
  const { seq } = await db
    .insertInto("feeds")
    .values({ scope_id, epoch: randomId("feed"), seq: steps })
    .onConflict((known) => known.column("scope_id").doUpdateSet((eb) => ({ seq: eb("feeds.seq", "+", steps) })))
    .returning("seq")
    .executeTakeFirstOrThrow();
  return seq;
}
