import { sql } from "kysely";
import type { Kind } from "../../core/record.js";
import type { Store } from "../store.js";
import { matchingRecords, type RecordFilter } from "./records.js";

/** The keys of the top records, ranked by confidence and by how many sessions said them. Ties go to the latest said. */
export async function topRecordKeys(
  store: Store,
  filter: RecordFilter,
  leastConfidence: number,
  limit: number,
): Promise<number[]> {
  const sessions = sql`(select count(distinct evidence.session_key) from evidence where evidence.record_id = records.record_id)`;
  // The session term saturates: each further session adds less, and the term stays below 2.
  const worth = sql`2 * confidence + 2.0 * ${sessions} / (${sessions} + 3)`;
  const rows = await matchingRecords(store, filter)
    .select("key")
    .where("confidence", ">=", leastConfidence)
    .orderBy(sql`${worth} + case when origin = 'manual' then 0.5 else 0 end`, "desc")
    .orderBy("said_at", "desc")
    .orderBy("key", "desc")
    .limit(limit)
    .execute();
  return rows.map(({ key }) => key);
}

export async function countTrusted(store: Store, filter: RecordFilter, leastConfidence: number): Promise<Map<Kind, number>> {
  const rows = await matchingRecords(store, filter)
    .select((eb) => ["kind", eb.fn.countAll<number>().as("count")])
    .where("confidence", ">=", leastConfidence)
    .groupBy("kind")
    .execute();
  return new Map(rows.map(({ kind, count }) => [kind, count]));
}
