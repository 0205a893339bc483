import type { Store } from "../store.js";
import type { Tables } from "../tables.js";

export type PendingQuote = Tables["proposals"];

export async function savePendingQuote({ db }: Store, pending: PendingQuote): Promise<void> {
  await db.insertInto("proposals").values(pending).execute();
}

export function listPendingQuotes({ db }: Store, scopes: string[]): Promise<PendingQuote[]> {
  return db.selectFrom("proposals").selectAll().where("scope_id", "in", scopes).execute();
}

export async function removePendingQuote({ db }: Store, recordId: string): Promise<void> {
  await db.deleteFrom("proposals").where("record_id", "=", recordId).execute();
}
