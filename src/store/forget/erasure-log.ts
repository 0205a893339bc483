import { digest, randomId } from "../../core/hash.js";
import { now } from "../../core/time.js";
import { actorName } from "../acting.js";
import type { Page } from "../sessions/sessions.js";
import { batches, type Store } from "../store.js";
import type { Tables } from "../tables.js";

/** What a forgetting was asked to remove. */
export type ErasureTarget = "customer" | "record" | "session" | "scope";

export interface Erasure extends Omit<Tables["erasures"], "counts"> {
  counts: Record<string, number>;
}

/** Logs an erasure and returns its id. Only a digest of `userId` is stored: enough to find the entry for a known id. */
export async function logErasure(
  store: Store,
  target: ErasureTarget,
  counts: Record<string, number>,
  userId?: string,
): Promise<string> {
  const erasure_id = randomId("erasure");
  const asked = { asked_by: actorName(store) ?? "owner", target, user_hash: userId ? digest(userId) : null };
  await store.db
    .insertInto("erasures")
    .values({ erasure_id, erased_at: now(), ...asked, counts: JSON.stringify(counts) })
    .execute();
  return erasure_id;
}

/** Latest first. */
export async function listErasures(
  { db }: Store,
  filter: { userId?: string; askedBy?: string },
  { limit, offset = 0 }: Page,
): Promise<Erasure[]> {
  let query = db.selectFrom("erasures").selectAll();
  if (filter.userId) query = query.where("user_hash", "=", digest(filter.userId));
  if (filter.askedBy) query = query.where("asked_by", "=", filter.askedBy);
  const rows = await query.orderBy("erased_at", "desc").orderBy("erasure_id").limit(limit).offset(offset).execute();
  return rows.map((row) => ({ ...row, counts: JSON.parse(row.counts) }));
}

/** Copies the erasure log into a backup, so that restoring the backup loses no entry. */
export async function copyErasures(from: Store, into: Store): Promise<void> {
  for (const batch of batches(await from.db.selectFrom("erasures").selectAll().execute()))
    await into.db
      .insertInto("erasures")
      .values(batch)
      .onConflict((known) => known.doNothing())
      .execute();
}
