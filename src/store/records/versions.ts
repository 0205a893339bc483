import type { SelectQueryBuilder } from "kysely";
import type { ChangeKind, RecordState } from "../../core/record.js";
import { allowedScopes } from "../acting.js";
import type { Page } from "../sessions/sessions.js";
import type { Store } from "../store.js";
import type { Tables } from "../tables.js";
import { STATE_KEYS } from "./record-changes.js";
import { matchingRecords, type RecordFilter } from "./records.js";

export type Version = Omit<Tables["versions"], "state"> & RecordState;

export interface VersionFilter extends RecordFilter {
  changedSince?: string;
  changeKind?: ChangeKind;
  versionId?: string;
  changeSet?: string;
}

/** The versions of the matching records, latest first. */
export async function listVersions(store: Store, filter: VersionFilter, { limit, offset = 0 }: Page): Promise<Version[]> {
  const ordered = matching(store, filter).selectAll().orderBy("changed_at", "desc").orderBy("version_no", "desc");
  const rows = await ordered.orderBy("record_id").limit(limit).offset(offset).execute();
  return rows.map(({ state, ...version }) => ({ ...version, ...(JSON.parse(state) as RecordState) }));
}

export async function countVersions(store: Store, filter: VersionFilter): Promise<number> {
  const query = matching(store, filter).select((eb) => eb.fn.countAll<number>().as("count"));
  return (await query.executeTakeFirstOrThrow()).count;
}

/** The versions that have not been undone and are not themselves an undo, in the given order. */
export function standingVersions(versions: Version[]): Version[] {
  const undone = new Set(versions.map(({ record_id, undoes }) => `${record_id} ${undoes}`));
  return versions.filter(({ record_id, version_no, undoes }) => undoes === null && !undone.has(`${record_id} ${version_no}`));
}

/** The record's state in a version. Fields that an older schema lacked become null, except `origin`, which stays undefined. */
export function stateOf(version: Version): Partial<RecordState> {
  return Object.fromEntries(STATE_KEYS.map((key) => [key, key === "origin" ? version[key] : (version[key] ?? null)]));
}

function matching(store: Store, filter: VersionFilter): SelectQueryBuilder<Tables, "versions", object> {
  const everyone = filter.everyone || filter.changeSet !== undefined;
  const records = matchingRecords(store, { ...filter, status: filter.status ?? "all", everyone }).select("records.record_id");
  let query = store.db.selectFrom("versions").where("record_id", "in", records);
  // Hide from a restricted caller the versions from before the record moved in from a scope that the caller may not see.
  const scopes = allowedScopes(store);
  if (scopes) query = query.where((eb) => eb.or(scopes.map((id) => eb("state", "like", `%"scope_id":"${id}"%`))));
  if (filter.changedSince) query = query.where("changed_at", ">=", filter.changedSince);
  if (filter.versionId) query = query.where("version_id", "=", filter.versionId);
  if (filter.changeSet) query = query.where("change_set", "=", filter.changeSet);
  if (filter.changeKind) query = query.where("change_kind", "=", filter.changeKind);
  return query;
}
