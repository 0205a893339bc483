import type { Insertable, Selectable, SelectQueryBuilder } from "kysely";
import type { ScopeType } from "../../core/scope.js";
import { NOTE_HOLDER, QUOTED_ONLY, type StoredSession } from "../../core/session.js";
import { confinedSessions } from "../acting.js";
import { batches, type Store } from "../store.js";
import type { Tables } from "../tables.js";
import { readTurns } from "./turns.js";

export type SessionHeader = Selectable<Tables["sessions"]>;
export type SessionRow = SessionHeader & { scope_type: ScopeType; scope_label: string; scope_name: string };

export interface SessionFilter {
  scopes?: string[];
  keys?: number[];
  /** Only this customer's sessions or, with null, only sessions without a customer. */
  userId?: string | null;
  agent?: string;
  sessionId?: string;
  idPrefix?: string;
  since?: string;
  until?: string;
  /** Include the placeholder sessions that hold only quotes or an agent's notes. A look-up by key or id always finds them. */
  quoted?: boolean;
}

export interface Page {
  limit: number;
  offset?: number;
}

export const EVERY_ROW: Page = { limit: 2 ** 31 - 1 };

/** Newest first. */
export function listSessions(store: Store, filter: SessionFilter, { limit, offset = 0 }: Page): Promise<SessionRow[]> {
  return matching(store, filter)
    .innerJoin("scopes", "scopes.scope_id", "sessions.scope_id")
    .selectAll("sessions")
    .select(["scope_type", "label as scope_label", "name as scope_name"])
    .orderBy((eb) => eb.fn.coalesce("started_at", "captured_at"), "desc")
    .orderBy("key", "desc")
    .limit(limit)
    .offset(offset)
    .execute();
}

/** The sessions with the most recent activity, latest first. */
export function listLatestActive(store: Store, filter: SessionFilter, limit: number): Promise<SessionHeader[]> {
  return matching(store, filter)
    .selectAll("sessions")
    .orderBy((eb) => eb.fn.coalesce("ended_at", "started_at", "captured_at"), "desc")
    .orderBy("key", "desc")
    .limit(limit)
    .execute();
}

export interface SessionTally {
  scope_id: string;
  agent: string;
  count: number;
  latest: string | null;
}

export function tallySessions(store: Store, filter: SessionFilter): Promise<SessionTally[]> {
  return matching(store, filter)
    .select((eb) => ["scope_id", "agent", eb.fn.countAll<number>().as("count"), eb.fn.max("started_at").as("latest")])
    .groupBy(["scope_id", "agent"])
    .execute();
}

export function findSessionHeader(store: Store, filter: SessionFilter): Promise<SessionHeader | undefined> {
  return matching(store, filter).selectAll().executeTakeFirst();
}

/** The keys are batched, so there may be any number. */
export async function findSessionHeaders(store: Store, keys: number[]): Promise<SessionHeader[]> {
  const found: SessionHeader[][] = [];
  for (const batch of batches([...new Set(keys)])) found.push(await matching(store, { keys: batch }).selectAll().execute());
  return found.flat();
}

export async function readSession(store: Store, key: number): Promise<StoredSession | undefined> {
  const header = await findSessionHeader(store, { keys: [key] });
  return header && { ...header, turns: await readTurns(store, key) };
}

/** Adds the session or updates what is known of it, and gives its key. */
export async function saveSessionHeader({ db }: Store, header: Insertable<Tables["sessions"]>): Promise<number> {
  const { captured_at: _first, ...latest } = header;
  const { key } = await db
    .insertInto("sessions")
    .values(header)
    .onConflict((known) => known.columns(["session_id", "agent", "scope_id"]).doUpdateSet(latest))
    .returning("key")
    .executeTakeFirstOrThrow();
  return key;
}

export async function markExtracted({ db }: Store, { key, content_hash }: StoredSession): Promise<void> {
  await db.updateTable("sessions").set({ extracted_hash: content_hash }).where("key", "=", key).execute();
}

export async function markUnextracted({ db }: Store, key: number): Promise<void> {
  await db.updateTable("sessions").set({ extracted_hash: null }).where("key", "=", key).execute();
}

export async function markSourceGone({ db }: Store, keys: number[], at: string | null): Promise<void> {
  for (const batch of batches(keys))
    await db.updateTable("sessions").set({ source_gone_at: at }).where("key", "in", batch).execute();
}

function matching(store: Store, filter: SessionFilter): SelectQueryBuilder<Tables, "sessions", object> {
  let query = confinedSessions(store, store.db.selectFrom("sessions"));
  if (filter.scopes) query = query.where("sessions.scope_id", "in", filter.scopes);
  if (filter.keys) query = query.where("key", "in", filter.keys);
  if (!filter.quoted && !filter.keys && !filter.sessionId)
    query = query.where("content_hash", "!=", QUOTED_ONLY).where("session_id", "not like", `${NOTE_HOLDER}%`);
  if (filter.userId !== undefined) query = query.where("user_id", filter.userId === null ? "is" : "=", filter.userId);
  if (filter.agent) query = query.where("agent", "=", filter.agent);
  if (filter.sessionId) query = query.where("session_id", "=", filter.sessionId);
  if (filter.idPrefix)
    query = query.where("session_id", ">=", filter.idPrefix).where("session_id", "<", `${filter.idPrefix}\uffff`);
  if (filter.since) query = query.where((eb) => eb.fn.coalesce("started_at", "captured_at"), ">=", filter.since);
  if (filter.until) query = query.where((eb) => eb.fn.coalesce("started_at", "captured_at"), "<=", filter.until);
  return query;
}

/** The session with this id, if it was imported from Python Lerim and has not been read from the client's own files since. */
export function findBroughtOver(store: Store, agent: string, sessionId: string): Promise<SessionHeader | undefined> {
  return matching(store, { agent, sessionId }).where("learnt_until", "is not", null).selectAll().executeTakeFirst();
}

export async function markAdopted({ db }: Store, key: number, model_turn: number, extracted: boolean): Promise<void> {
  await db
    .updateTable("sessions")
    .set((eb) => ({ model_turn, learnt_until: null, extracted_hash: eb.ref(extracted ? "content_hash" : "extracted_hash") }))
    .where("key", "=", key)
    .execute();
}
