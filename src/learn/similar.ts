import type { Config } from "../core/config/config.js";
import type { Change, MemoryRecord } from "../core/record.js";
import { describeScope } from "../core/scope.js";
import { reconcile } from "../curate/curate.js";
import { readForComparison, type StoredForComparison } from "../store/records/compared.js";
import { pairedWith } from "../store/records/conflicts.js";
import { type KeyedRecord, listRecords } from "../store/records/records.js";
import { findScope } from "../store/scopes.js";
import { partitionOf } from "../store/search/partitions.js";
import type { Store } from "../store/store.js";
import { keywords } from "../text/words.js";

const SIMILAR_RECORDS = 40;

/**
 * The durable records, of any status, that best match `body` by keywords: one customer's if `user_id` is given, else shared ones.
 */
export async function recordsToCompare(
  store: Store,
  body: string,
  scopes: string[] | undefined,
  user_id: string | null = null,
): Promise<StoredForComparison[]> {
  const partitions = scopes?.map((scope_id) => partitionOf({ scope_id, user_id }));
  const matches = await store.keywords.match("records", {
    terms: keywords(body),
    scopes: partitions,
    limit: 3 * SIMILAR_RECORDS,
  });
  const keys = matches.map(({ id }) => id);
  return readForComparison(store, keys, SIMILAR_RECORDS, user_id);
}

/** Like `recordsToCompare`, but returns the full records. */
export async function similarRecords(
  store: Store,
  body: string,
  scopes: string[] | undefined,
  userId: string | null = null,
): Promise<KeyedRecord[]> {
  const keys = (await recordsToCompare(store, body, scopes, userId)).map(({ key }) => key);
  const found = await listRecords(store, { keys, userId, status: "all" }, { limit: SIMILAR_RECORDS });
  return found.sort((a, b) => keys.indexOf(a.key) - keys.indexOf(b.key));
}

/**
 * The changes from curating a stored record against similar ones. Pairs already recorded as a conflict, settled or not, are
 * skipped.
 */
export async function recurate(store: Store, record: MemoryRecord): Promise<Change[]> {
  if (record.origin === "note") return [];
  const paired = new Set((await pairedWith(store, record.record_id)).flatMap(({ record_id, other_id }) => [record_id, other_id]));
  const similar = (await similarRecords(store, record.body, [record.scope_id], record.user_id)).filter(
    ({ record_id }) => !paired.has(record_id),
  );
  return reconcile(record, similar);
}

export async function needsApproval(store: Store, scopeId: string, config: Config): Promise<boolean> {
  const listed = config.settings.review.approval_only;
  const scope = listed.length > 0 ? await findScope(store, scopeId) : undefined;
  return (
    scope !== undefined &&
    ["all", describeScope(scope), `${scope.scope_type}:${scope.name}`].some((name) => listed.includes(name))
  );
}

/** The changes that reinstate the records which record `id` superseded. Use it when `id` is withdrawn. */
export async function reinstatements(store: Store, id: string): Promise<Change[]> {
  const replaced = await listRecords(store, { supersededBy: id, status: "all" }, { limit: 1000 });
  const set = { valid_until: null, superseded_by_record_id: null };
  return replaced
    .filter(({ status }) => status !== "archived")
    .map(({ record_id }) => ({ type: "update", id: record_id, set, reason: `${id} was withdrawn.` }));
}
