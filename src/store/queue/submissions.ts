import { type Expression, expressionBuilder, type SqlBool } from "kysely";
import { mayMention } from "../forget/mentions.js";
import { insertIfNew, type Store } from "../store.js";
import type { Tables } from "../tables.js";

export type SubmissionRow = Tables["submissions"];

export interface SubmissionFilter {
  scopes?: string[];
  status?: string;
  name?: string;
  /** The last folder and the file of its name. */
  ending?: string;
  idempotency?: string;
  touched?: Touched;
  limit?: number;
  /** Only with a limit. */
  offset?: number;
}

/**
 * What a forgetting has changed: sessions, whole scopes, and phrases wherever they stand. The turns of a finished submission are
 * in the sessions that its manifest lists. Of any other nothing is known, so it may be touched too.
 */
export interface Touched {
  sessions: { scope_id: string; session_id: string }[];
  scopes?: string[];
  phrases?: string[];
}

export const UNFINISHED_STATUSES = ["submitted", "failed", "dismissed"];

/** Past so many sessions, every submission of their scopes is taken to be one of theirs. */
const MOST_SESSIONS = 200;

/** False if one with its name or its idempotency key is there already. */
export async function insertSubmission({ db }: Store, row: SubmissionRow): Promise<boolean> {
  return insertIfNew(db.insertInto("submissions").values(row));
}

/** Newest first. */
export function listSubmissionRows({ db }: Store, filter: SubmissionFilter): Promise<Pick<SubmissionRow, "name" | "manifest">[]> {
  let query = db.selectFrom("submissions").select(["name", "manifest"]);
  if (filter.scopes) query = query.where("scope_id", "in", filter.scopes);
  if (filter.status) query = query.where("status", "=", filter.status);
  if (filter.name) query = query.where("name", "=", filter.name);
  if (filter.ending) query = query.where("name", "like", `%${filter.ending.replace(/[%\\]/g, "_")}`);
  if (filter.idempotency) query = query.where("idempotency", "=", filter.idempotency);
  if (filter.touched) query = query.where(mayHold(filter.touched));
  return (filter.limit ? query.limit(filter.limit).offset(filter.offset ?? 0) : query)
    .orderBy("created_at", "desc")
    .orderBy("name")
    .execute();
}

function mayHold({ sessions, scopes = [], phrases = [] }: Touched): Expression<SqlBool> {
  const eb = expressionBuilder<Tables, "submissions">();
  const lists = (id: string): Expression<SqlBool> => eb("manifest", "like", `%${JSON.stringify(id).replace(/[%\\]/g, "_")}%`);
  const some = sessions.filter(({ scope_id }) => !scopes.includes(scope_id));
  const isTheirs = some.length > MOST_SESSIONS ? eb.lit(true) : eb.or(some.map(({ session_id }) => lists(session_id)));
  return eb.or([
    eb("status", "in", UNFINISHED_STATUSES),
    eb.not(lists("session_ids")),
    eb("scope_id", "in", scopes),
    // Its project has become part of another.
    eb("scope_id", "not in", eb.selectFrom("scopes").select("scopes.scope_id")),
    eb("scope_id", "in", [...new Set(some.map(({ scope_id }) => scope_id))]).and(isTheirs),
    mayMention(["payload"], phrases),
  ]);
}

export async function tallySubmissions({ db }: Store, scopes?: string[]): Promise<Record<string, number>> {
  const counted = db.selectFrom("submissions").select((eb) => ["status", eb.fn.countAll<number>().as("count")]);
  const rows = await (scopes ? counted.where("scope_id", "in", scopes) : counted).groupBy("status").orderBy("status").execute();
  return Object.fromEntries(rows.map(({ status, count }) => [status, count]));
}

export async function readPayload({ db }: Store, name: string): Promise<string | undefined> {
  return (await db.selectFrom("submissions").select("payload").where("name", "=", name).executeTakeFirst())?.payload;
}

/** One that has been forgotten meanwhile stays so. */
export async function updateSubmission({ db }: Store, name: string, set: Partial<SubmissionRow>): Promise<void> {
  await db.updateTable("submissions").set(set).where("name", "=", name).execute();
}

export async function deleteSubmission({ db }: Store, name: string): Promise<void> {
  await db.deleteFrom("submissions").where("name", "=", name).execute();
}
