import { type Expression, expressionBuilder, type SqlBool } from "kysely";
import { mayMention } from "../forget/mentions.js";
import { insertIfNew, type Store } from "../store.js";
import type { Tables } from "../tables.js";

export type SubmissionRow = Tables["submissions"];

export interface SubmissionFilter {
  scopes?: string[];
  /** Leaves out the submissions of any other named customer. In SQL this is approximate: it may let some through. */
  customers?: string[];
  status?: string;
  name?: string;
  /** The end of the submission's name: its last folder and its file name. */
  ending?: string;
  idempotency?: string;
  touched?: Touched;
  limit?: number;
  /** Only with a limit. */
  offset?: number;
}

/**
 * The sessions, scopes and phrases that a forgetting changed, used to select the submissions that may hold forgotten text. A
 * finished submission lists its sessions in its manifest. An unfinished one does not, so it is always selected.
 */
export interface Touched {
  sessions: { scope_id: string; session_id: string }[];
  scopes?: string[];
  phrases?: string[];
}

export const UNFINISHED_STATUSES = ["submitted", "failed", "dismissed"];

/** With more touched sessions than this, every submission in their scopes is selected, without checking its manifest. */
const MOST_SESSIONS = 200;

/** Returns false if a submission with the same name or idempotency key exists. */
export async function insertSubmission({ db }: Store, row: SubmissionRow): Promise<boolean> {
  return insertIfNew(db.insertInto("submissions").values(row));
}

/** Newest first. */
export function listSubmissionRows({ db }: Store, filter: SubmissionFilter): Promise<Pick<SubmissionRow, "name" | "manifest">[]> {
  let query = db.selectFrom("submissions").select(["name", "manifest"]);
  if (filter.scopes) query = query.where("scope_id", "in", filter.scopes);
  if (filter.customers) query = query.where(namesNoOther(filter.customers));
  if (filter.status) query = query.where("status", "=", filter.status);
  if (filter.name) query = query.where("name", "=", filter.name);
  if (filter.ending) query = query.where("name", "like", `%${withoutWildcards(filter.ending)}`);
  if (filter.idempotency) query = query.where("idempotency", "=", filter.idempotency);
  if (filter.touched) query = query.where(mayHold(filter.touched));
  return (filter.limit ? query.limit(filter.limit).offset(filter.offset ?? 0) : query)
    .orderBy("created_at", "desc")
    .orderBy("name")
    .execute();
}

/** For a `like` pattern: `%` and the escape character become `_`, which matches any one character on both engines. */
function withoutWildcards(text: string): string {
  return text.replace(/[%\\]/g, "_");
}

function namesNoOther(customers: string[]): Expression<SqlBool> {
  const eb = expressionBuilder<Tables, "submissions">();
  const has = (pattern: string): Expression<SqlBool> => eb("manifest", "like", `%${pattern}%`);
  const ids = customers.map((id) => withoutWildcards(JSON.stringify(id)));
  const namesNone = eb.not(eb.or([has('"user_id":"'), has('"user_ids":[')]));
  return eb.or([namesNone, ...ids.flatMap((id) => [has(`"user_id":${id}`), has(`"user_ids":[%${id}`)])]);
}

function mayHold({ sessions, scopes = [], phrases = [] }: Touched): Expression<SqlBool> {
  const eb = expressionBuilder<Tables, "submissions">();
  const lists = (id: string): Expression<SqlBool> => eb("manifest", "like", `%${withoutWildcards(JSON.stringify(id))}%`);
  const some = sessions.filter(({ scope_id }) => !scopes.includes(scope_id));
  const isTheirs = some.length > MOST_SESSIONS ? eb.lit(true) : eb.or(some.map(({ session_id }) => lists(session_id)));
  return eb.or([
    eb("status", "in", UNFINISHED_STATUSES),
    eb.not(lists("session_ids")),
    eb("scope_id", "in", scopes),
    // The submission's project has since been merged into another, so its scope id cannot be compared.
    eb("scope_id", "not in", eb.selectFrom("scopes").select("scopes.scope_id")),
    eb("scope_id", "in", [...new Set(some.map(({ scope_id }) => scope_id))]).and(isTheirs),
    mayMention(["payload"], phrases),
  ]);
}

export async function tallySubmissions({ db }: Store, scopes?: string[], customers?: string[]): Promise<Record<string, number>> {
  let query = db.selectFrom("submissions").select((eb) => ["status", eb.fn.countAll<number>().as("count")]);
  if (scopes) query = query.where("scope_id", "in", scopes);
  if (customers) query = query.where(namesNoOther(customers));
  const rows = await query.groupBy("status").orderBy("status").execute();
  return Object.fromEntries(rows.map(({ status, count }) => [status, count]));
}

export async function readPayload({ db }: Store, name: string): Promise<string | undefined> {
  return (await db.selectFrom("submissions").select("payload").where("name", "=", name).executeTakeFirst())?.payload;
}

/** Does nothing if the submission has been forgotten meanwhile. */
export async function updateSubmission({ db }: Store, name: string, set: Partial<SubmissionRow>): Promise<void> {
  await db.updateTable("submissions").set(set).where("name", "=", name).execute();
}

export async function deleteSubmission({ db }: Store, name: string): Promise<void> {
  await db.deleteFrom("submissions").where("name", "=", name).execute();
}
