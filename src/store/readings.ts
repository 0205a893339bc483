import type { Selectable, SelectQueryBuilder } from "kysely";
import { QUOTED_ONLY, type StoredTurn } from "../core/session.js";
import { confined, confinedSessions } from "./acting.js";
import { mayMention } from "./forget/mentions.js";
import type { SessionHeader } from "./sessions/sessions.js";
import { batches, type Store } from "./store.js";
import type { Tables } from "./tables.js";

export type Reading = Selectable<Tables["readings"]>;
export type PageRow = Selectable<Tables["reading_pages"]>;

export interface UnreadFilter {
  scopes?: string[];
  keys?: number[];
  /** Only the sessions that are due, by this time, for automatic reading by the configured model. */
  dueBy?: string;
}

export type UnreadSession = SessionHeader & { last_turn: number };

/** The sessions that have turns which no reader has read. */
export async function listUnread(store: Store, { keys, ...filter }: UnreadFilter): Promise<UnreadSession[]> {
  const all = unread(store, filter)
    .selectAll()
    .select((eb) =>
      eb
        .selectFrom("turns")
        .select(({ fn }) => fn.max("turn").as("last"))
        .whereRef("session_key", "=", "sessions.key")
        .$asScalar()
        .$notNull()
        .as("last_turn"),
    )
    .orderBy("key");
  const found: UnreadSession[][] = [];
  for (const query of keys ? batches(keys).map((batch) => all.where("key", "in", batch)) : [all])
    found.push(await query.execute());
  return found.flat();
}

/** For each scope, the number of sessions with user turns that no reader has read. */
export async function tallyUnread(store: Store, scopes: string[] | undefined): Promise<Map<string, number>> {
  const rows = await unread(store, { scopes }, "user")
    .select((eb) => ["scope_id", eb.fn.countAll<number>().as("count")])
    .groupBy("scope_id")
    .execute();
  return new Map(rows.map(({ scope_id, count }) => [scope_id, count]));
}

function unread(store: Store, { scopes, dueBy }: UnreadFilter, speaker?: "user"): SelectQueryBuilder<Tables, "sessions", object> {
  let query = confinedSessions(store, store.db.selectFrom("sessions"))
    .where("content_hash", "!=", QUOTED_ONLY)
    .where(({ exists, selectFrom }) => {
      const later = selectFrom("turns")
        .select("turn")
        .whereRef("session_key", "=", "sessions.key")
        .whereRef("turn", ">", "model_turn");
      return exists(speaker ? later.where("speaker", "=", speaker).where("state", "=", "live") : later);
    });
  if (scopes) query = query.where("sessions.scope_id", "in", scopes);
  if (dueBy) query = query.where("read_due_at", "<=", dueBy);
  return query;
}

/** Marks a session as read up to `turn`. If no later turn exists, it is no longer due for automatic reading. */
export async function markRead({ db }: Store, key: number, turn: number): Promise<void> {
  const session = db.updateTable("sessions").where("key", "=", key);
  await session.set({ model_turn: turn }).where("model_turn", "<", turn).execute();
  const later = db.selectFrom("turns").select("turn").where("session_key", "=", key).where("turn", ">", turn);
  await session
    .set({ read_due_at: null })
    .where((eb) => eb.not(eb.exists(later)))
    .execute();
}

/** Moves a session's read position back, if need be, so that the next reading includes `turn`. */
export async function markUnread({ db }: Store, key: number, turn: number): Promise<void> {
  await db
    .updateTable("sessions")
    .set({ model_turn: turn - 1 })
    .where("key", "=", key)
    .where("model_turn", ">=", turn)
    .execute();
}

export async function markDue({ db }: Store, key: number, at: string | null): Promise<void> {
  await db.updateTable("sessions").set({ read_due_at: at }).where("key", "=", key).execute();
}

export interface ReadingFilter {
  scopes?: string[];
  id?: string;
  /** Only the readings that have a submitted page and have not been undone. */
  standing?: boolean;
}

/** Latest first. */
export function listReadings(store: Store, { scopes, id, standing }: ReadingFilter, limit: number): Promise<Reading[]> {
  let query = confined(store, "scope_id", store.db.selectFrom("readings")).selectAll();
  if (scopes) query = query.where("scope_id", "in", scopes);
  if (id) query = query.where("reading_id", "=", id);
  if (standing)
    query = query.where(({ exists, selectFrom }) =>
      exists(selectFrom("reading_pages").select("page_id").whereRef("reading_pages.reading_id", "=", "readings.reading_id")),
    );
  return query.orderBy("updated_at", "desc").orderBy("reading_id").limit(limit).execute();
}

export async function saveReading({ db }: Store, reading: Reading): Promise<void> {
  await db
    .insertInto("readings")
    .values(reading)
    .onConflict((known) => known.column("reading_id").doUpdateSet(reading))
    .execute();
}

export function findPage(store: Store, id: string): Promise<PageRow | undefined> {
  return confined(store, "scope_id", store.db.selectFrom("reading_pages"))
    .selectAll()
    .where("page_id", "=", id)
    .executeTakeFirst();
}

/** A reading's pages, in order. With a null `reading`, the scope's pages that have not been submitted. */
export function listPages({ db }: Store, scope: string, reading: string | null): Promise<PageRow[]> {
  const pages = db.selectFrom("reading_pages").selectAll().where("scope_id", "=", scope);
  return pages
    .where("reading_id", reading ? "=" : "is", reading)
    .orderBy("position")
    .execute();
}

export async function savePage({ db }: Store, page: PageRow): Promise<void> {
  await db
    .insertInto("reading_pages")
    .values(page)
    .onConflict((known) => known.column("page_id").doUpdateSet(page))
    .execute();
}

export async function removePages({ db }: Store, ids: string[]): Promise<void> {
  for (const batch of batches(ids)) await db.deleteFrom("reading_pages").where("page_id", "in", batch).execute();
}

/** The keys of a scope's sessions that may contain a quote. Sessions where it matches a user turn come first. */
export async function sessionsQuoting({ db }: Store, scope: string, quote: string, limit: number): Promise<number[]> {
  const rows = await db
    .selectFrom("turns")
    .select("session_key")
    .where("session_key", "in", db.selectFrom("sessions").select("key").where("scope_id", "=", scope))
    .where("state", "=", "live")
    .where(mayMention(["text"], [quote]))
    .orderBy((eb) => eb("speaker", "=", "user"), "desc")
    // The prefilter allows gaps between the words, so a short matching turn is likelier to hold the exact quote.
    .orderBy((eb) => eb.fn("length", ["text"]))
    .limit(limit)
    .execute();
  return [...new Set(rows.map(({ session_key }) => session_key))];
}

export type ScopeTurn = StoredTurn & { session_key: number };

/** The prompts and the failed results of these sessions. */
export async function readPromptsAndFailures({ db }: Store, sessionKeys: number[]): Promise<ScopeTurn[]> {
  const found: ScopeTurn[][] = [];
  for (const batch of batches(sessionKeys)) {
    const rows = await db
      .selectFrom("turns")
      .selectAll()
      .where("session_key", "in", batch)
      .where("state", "=", "live")
      .where((eb) => eb("speaker", "=", "user").or("metadata", "like", '%"failed":true%'))
      .orderBy("session_key")
      .orderBy("turn")
      .execute();
    found.push(rows.map((row) => ({ ...row, metadata: row.metadata ? JSON.parse(row.metadata) : undefined })));
  }
  return found.flat();
}
