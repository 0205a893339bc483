import { insertIfNew, type Store } from "./store.js";
import type { Tables } from "./tables.js";

export type SubmissionRow = Tables["submissions"];

export interface SubmissionFilter {
  scopes?: string[];
  status?: string;
  name?: string;
  /** The last folder and the file of its name. */
  ending?: string;
  idempotency?: string;
  limit?: number;
}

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
  return (filter.limit ? query.limit(filter.limit) : query).orderBy("created_at", "desc").orderBy("name").execute();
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
