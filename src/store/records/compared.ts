import { DURABLE_KINDS, type Whose } from "../../core/record.js";
import type { Store } from "../store.js";
import { evidenceFor, type KeyedRecord, matchingRecords } from "./records.js";

const COLUMNS = [
  "key",
  "record_id",
  "kind",
  "body",
  "status",
  "origin",
  "valid_from",
  "valid_until",
  "said_at",
  "reviewed_at",
  "starts_at",
  "ends_at",
  "overrides",
  "whose",
] as const;

/** The fields of a record that curation compares: about a quarter of its columns. */
export type StoredForComparison = Pick<KeyedRecord, Exclude<(typeof COLUMNS)[number], "whose"> | "evidence"> & {
  whose: Whose | null;
};

/** Reads the first `limit` durable records among these keys, in the keys' order. Any status counts; agents' notes do not. */
export async function readForComparison(
  store: Store,
  keys: number[],
  limit: number,
  userId: string | null = null,
): Promise<StoredForComparison[]> {
  if (keys.length === 0) return [];
  const found = await matchingRecords(store, { keys, userId, kinds: DURABLE_KINDS, notes: false, status: "all" })
    .select(COLUMNS)
    .execute();
  const byKey = new Map(found.map((row) => [row.key, row]));
  const rows = keys.flatMap((key) => byKey.get(key) ?? []).slice(0, limit);
  const evidence = await evidenceFor(
    store,
    rows.map((row) => row.record_id),
  );
  return rows.map((row) => Object.assign(row, { evidence: evidence.get(row.record_id) ?? [] }));
}
