import { sql } from "kysely";
import type { Store } from "./store.js";

/** Whether a migration has queued rows for reclassification. Every command calls this, so it reads at most one row. */
export async function hasBacklog({ db }: Store): Promise<boolean> {
  const any = sql`select 1 from upgrade_backlog union all select 1 from session_backlog limit 1`;
  return (await any.execute(db)).rows.length > 0;
}

export async function hasStaleIndexes({ db }: Store): Promise<boolean> {
  return (await db.selectFrom("stale_indexes").select("name").execute()).length > 0;
}

/** Empties the backlog and gives its records' ids. Of two processes that race, one gets them all. */
export async function takeBacklog({ db }: Store): Promise<string[]> {
  return (await db.deleteFrom("upgrade_backlog").returning("record_id").execute()).map(({ record_id }) => record_id);
}

export async function takeSessionBacklog({ db }: Store): Promise<number[]> {
  return (await db.deleteFrom("session_backlog").returning("session_key").execute()).map(({ session_key }) => session_key);
}

export async function saveNotice({ db }: Store, text: string): Promise<void> {
  await db.insertInto("notices").values({ text }).execute();
}

/** The notices that have not been shown yet. */
export async function listNotices({ db }: Store): Promise<string[]> {
  return (await db.selectFrom("notices").select("text").execute()).map(({ text }) => text);
}

/** Returns the notices and deletes them, for a caller that will show them. If there are none, it takes no write lock. */
export async function takeNotices(store: Store): Promise<string[]> {
  if ((await listNotices(store)).length === 0) return [];
  return (await store.db.deleteFrom("notices").returning("text").execute()).map(({ text }) => text);
}
