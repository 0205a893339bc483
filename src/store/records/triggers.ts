import { sql } from "kysely";
import type { Applies, Trigger } from "../../core/records/applies.js";
import type { Store } from "../store.js";
import { matchingRecords, type RecordFilter } from "./records.js";

/** Must match the condition of the partial index `records_with_triggers` exactly, or the index is not used. */
const HAS_TRIGGERS = sql<boolean>`applies like '%[%'`;

/** The conditions of the served records that have files, commands or errors. */
export async function listTriggers(store: Store, filter: RecordFilter = {}): Promise<Trigger[]> {
  const rows = await matchingRecords(store, filter)
    .where(HAS_TRIGGERS)
    .select(["records.record_id as id", "records.scope_id as scope", "applies"])
    .orderBy("records.record_id")
    .execute();
  return rows.map(({ id, scope, applies }) => {
    const { always: _always, pinned: _pinned, ...triggers }: Applies = JSON.parse(applies ?? "{}");
    return { id, scope, ...triggers };
  });
}
