import { sql } from "kysely";
import type { Store } from "./store.js";

/** Whether a migration has left rows to be judged again. Every command asks, so it reads one row at most. */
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

/** What a person has yet to be told. */
export async function listNotices({ db }: Store): Promise<string[]> {
  return (await db.selectFrom("notices").select("text").execute()).map(({ text }) => text);
}

/** The same, for a caller that will now tell them. With none, it takes no write lock. */
export async function takeNotices(store: Store): Promise<string[]> {
  if ((await listNotices(store)).length === 0) return [];
  return (await store.db.deleteFrom("notices").returning("text").execute()).map(({ text }) => text);
}
