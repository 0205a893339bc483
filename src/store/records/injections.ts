import type { SelectQueryBuilder } from "kysely";
import { OWNER_SCOPE } from "../../core/scope.js";
import { now } from "../../core/time.js";
import { allowedScopes, confined, confinedSessions } from "../acting.js";
import { batches, type Store } from "../store.js";
import type { Tables } from "../tables.js";
import { listRecordIds } from "./records.js";

/**
 * What a hook put into a conversation. A `start` event means a fresh context: the conversation opened, or was compacted.
 * An `mcp` event is a brief that the agent fetched itself.
 */
export interface Injection {
  agent: string;
  session_id: string;
  /** The id of the subagent that received it. A subagent does not inherit its parent's injections. */
  subagent: string | null;
  event: "start" | "prompt" | "tool" | "mcp";
  scope_id: string | null;
  record_ids: string[];
  characters: number;
  at: string;
}

/** What triggered an injection. It holds no text from the conversation. */
export interface InjectionCause {
  /** The prompt's length in code points, used to find it among the captured turns. */
  prompt_length?: number;
  tool?: string;
  /** For each record served at a tool call, the file, command or error condition that matched. */
  conditions?: { record_id: string; condition: string }[];
  /** The id of the guard that refused the call. */
  refused?: string;
}

export interface ServedInjection extends Injection {
  text: string | null;
  cause: InjectionCause;
}

const OWNER_LINE = `- (${OWNER_SCOPE.name}) `;
/** The columns without `text` and `cause`: hooks read a conversation's injections at every prompt, and need neither. */
const OUTLINE = ["agent", "session_id", "subagent", "event", "scope_id", "record_ids", "characters", "at"] as const;

export async function saveInjection(
  { db }: Store,
  { record_ids, cause, ...injection }: Omit<ServedInjection, "at"> & { quoted_key: number | null },
): Promise<void> {
  await db
    .insertInto("injections")
    .values({ ...injection, record_ids: JSON.stringify(record_ids), cause: injection.text && JSON.stringify(cause), at: now() })
    .execute();
}

/** The record id in brackets at the end of a served list item, if the line has one. */
export function recordOfLine(line: string): string | undefined {
  return line.startsWith("- ") ? /\[([^[\]]+)\]$/.exec(line)?.[1] : undefined;
}

/** Oldest first. */
export function listInjections(store: Store, sessionId: string): Promise<Injection[]> {
  return read(store, store.db.selectFrom("injections").where("session_id", "=", sessionId).orderBy("at"));
}

/** In no order. */
export async function injectionsInto(store: Store, sessionIds: string[]): Promise<Injection[]> {
  const found: Injection[][] = [];
  for (const batch of batches([...new Set(sessionIds)]))
    found.push(await read(store, store.db.selectFrom("injections").where("session_id", "in", batch)));
  return found.flat();
}

/** The injections that were not empty, latest first. */
export async function latestInjections(store: Store, scopes: string[] | undefined, limit: number): Promise<ServedInjection[]> {
  const all = confined(store, "scope_id", store.db.selectFrom("injections")).where("characters", ">", 0);
  const latest = (scopes ? all.where("scope_id", "in", scopes) : all).select([...OUTLINE, "text", "cause", "quoted_key"]);
  const rows = await latest.orderBy("at", "desc").limit(limit).execute();
  const unseen = await hiddenSessions(
    store,
    rows.flatMap(({ quoted_key }) => quoted_key ?? []),
  );
  const found = rows.map(({ quoted_key, ...row }) => {
    const cause: InjectionCause = JSON.parse(row.cause ?? "{}");
    return { ...parsed(row), text: unseen.has(quoted_key) ? null : row.text, cause };
  });
  const isVisible = await visibility(
    store,
    found.flatMap(({ record_ids, cause }) => [...record_ids, cause.refused ?? ""]),
  );
  if (!isVisible) return found;
  // A line served from the owner's scope, `user:me`, stays hidden even if its record has since moved into the token's scope.
  const mayRead = (line: string): boolean =>
    isVisible(recordOfLine(line)) && (!line.startsWith(OWNER_LINE) || allowedScopes(store)?.includes(OWNER_SCOPE.id) === true);
  return found.map(({ record_ids, text, cause, ...one }) => ({
    ...one,
    record_ids: record_ids.filter(isVisible),
    text: text && isVisible(cause.refused) ? text.split("\n").filter(mayRead).join("\n") : null,
    cause: isVisible(cause.refused)
      ? { ...cause, conditions: cause.conditions?.filter(({ record_id }) => isVisible(record_id)) }
      : {},
  }));
}

async function read(store: Store, query: SelectQueryBuilder<Tables, "injections", object>): Promise<Injection[]> {
  const found = (await confined(store, "scope_id", query).select(OUTLINE).execute()).map(parsed);
  const isVisible = await visibility(
    store,
    found.flatMap(({ record_ids }) => record_ids),
  );
  return isVisible ? found.map((one) => ({ ...one, record_ids: one.record_ids.filter(isVisible) })) : found;
}

/**
 * A test of whether the caller may see a record id, or undefined if the caller may see all. Needed because a project's injection
 * also holds the records of `user:me`, which a token may not cover.
 */
async function visibility(store: Store, all: string[]): Promise<((id: string | undefined) => boolean) | undefined> {
  if (!allowedScopes(store)) return undefined;
  const hidden = new Set<string | undefined>(all);
  for (const ids of batches([...new Set(all)]))
    for (const id of await listRecordIds(store, { ids, status: "all" })) hidden.delete(id);
  return (id) => !hidden.has(id);
}

/** The keys, among these, of sessions that exist but belong to a scope or customer that the caller may not see. */
async function hiddenSessions(store: Store, keys: number[]): Promise<Set<number | null>> {
  if (keys.length === 0) return new Set();
  const stored = store.db.selectFrom("sessions").select("key").where("key", "in", keys);
  const visible = new Set((await confinedSessions(store, stored).execute()).map(({ key }) => key));
  return new Set((await stored.execute()).flatMap(({ key }) => (visible.has(key) ? [] : key)));
}

function parsed(row: Pick<Tables["injections"], (typeof OUTLINE)[number]>): Injection {
  return { ...row, event: row.event as Injection["event"], record_ids: JSON.parse(row.record_ids) };
}
