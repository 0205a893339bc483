import type { SelectQueryBuilder } from "kysely";
import { OWNER_SCOPE } from "../../core/scope.js";
import { now } from "../../core/time.js";
import { confined, confinedSessions, confinement } from "../acting.js";
import { batches, type Store } from "../store.js";
import type { Tables } from "../tables.js";
import { listRecordIds } from "./records.js";

/** What a hook put into a conversation. A `start` begins it anew: at its opening, and after each compaction. */
export interface Injection {
  agent: string;
  session_id: string;
  /** The id of the subagent that got it, which starts with none of its parent's. */
  subagent: string | null;
  event: "start" | "prompt" | "tool";
  scope_id: string | null;
  record_ids: string[];
  characters: number;
  at: string;
}

/** What called for an injection. It holds no words of the conversation. */
export interface InjectionCause {
  /** In code points, by which the prompt is found among the captured turns. */
  prompt_length?: number;
  tool?: string;
  /** Of each record given at a tool call, the file, command or error that fitted. */
  conditions?: { record_id: string; condition: string }[];
  /** The id of the guard that refused the call. */
  refused?: string;
}

export interface ServedInjection extends Injection {
  text: string | null;
  cause: InjectionCause;
}

const OWNER_LINE = `- (${OWNER_SCOPE.name}) `;
/** Hooks read a conversation's injections at every prompt, and have no use for the text. */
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

/** The id of the record that a line of served text gives, if it gives one. */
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

/** Those that held some text, latest first. */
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
  // A line that was the person's own stays hidden after its record has moved into the token's scope.
  const mayRead = (line: string): boolean =>
    isVisible(recordOfLine(line)) && (!line.startsWith(OWNER_LINE) || confinement(store)?.includes(OWNER_SCOPE.id) === true);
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

/** A project's injection also holds the person's own records, which a token may not cover. Undefined where all may be seen. */
async function visibility(store: Store, all: string[]): Promise<((id: string | undefined) => boolean) | undefined> {
  if (!confinement(store)) return undefined;
  const hidden = new Set<string | undefined>(all);
  for (const ids of batches([...new Set(all)]))
    for (const id of await listRecordIds(store, { ids, status: "all" })) hidden.delete(id);
  return (id) => !hidden.has(id);
}

/** Those of these sessions that exist, but lie outside the caller's scopes or are another customer's. */
async function hiddenSessions(store: Store, keys: number[]): Promise<Set<number | null>> {
  if (keys.length === 0) return new Set();
  const stored = store.db.selectFrom("sessions").select("key").where("key", "in", keys);
  const visible = new Set((await confinedSessions(store, stored).execute()).map(({ key }) => key));
  return new Set((await stored.execute()).flatMap(({ key }) => (visible.has(key) ? [] : key)));
}

function parsed(row: Pick<Tables["injections"], (typeof OUTLINE)[number]>): Injection {
  return { ...row, event: row.event as Injection["event"], record_ids: JSON.parse(row.record_ids) };
}
