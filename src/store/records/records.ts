import { type Selectable, type SelectQueryBuilder, sql } from "kysely";
import type { Kind, MemoryRecord, Role, Status, StoredEvidence } from "../../core/record.js";
import { staleReason } from "../../core/records/anchors.js";
import { goneReason } from "../../core/records/code-names.js";
import { now } from "../../core/time.js";
import { allowedScopes, confined, customersInView, isSharedOr } from "../acting.js";
import type { Page } from "../sessions/sessions.js";
import { batches, type Store } from "../store.js";
import type { Tables } from "../tables.js";
import { listNameStates } from "./code-names.js";
import { type Conflict, openConflicts } from "./conflicts.js";
import { isInForce, overriderAt } from "./periods.js";

export interface RecordFilter {
  scopes?: string[];
  ids?: string[];
  keys?: number[];
  /**
   * Only this customer's records or, with null, only the shared ones. By default, a list has the shared records and those of the
   * customers that the store is restricted to; a look-up by id, session or successor finds any that the caller may see.
   */
  userId?: string | null;
  /** Include the records of every customer that the caller may see. */
  everyone?: boolean;
  kinds?: readonly Kind[];
  role?: Role;
  /** The default is `active`, which also requires being in force now. With `validAt`, the default is all but `suggested`. */
  status?: Status | "all";
  /** Include active records that are outside their period, or overridden. */
  dormant?: boolean;
  profile?: string;
  agent?: string;
  sessionId?: string;
  /** Records that quote this session. */
  citing?: number;
  supersededBy?: string;
  /** Records that are served, or were until they were replaced. */
  served?: boolean;
  /**
   * `always`: records marked to apply always; `pinned` is the pinned subset. `unsaid`: records whose `applies` is null. `policy`:
   * records from staff, documents or the agent in a scope with customers, other than the `always` ones.
   */
  applies?: "pinned" | "always" | "unsaid" | "policy";
  /** True for only the records from agents' memory notes, false for none of them. */
  notes?: boolean;
  /** The agent that will receive the records. Its own memory notes are left out, since it has them already. */
  reader?: string;
  /** Records that agents have marked wrong, and that no person has reviewed since. */
  disputed?: boolean;
  /** Records that cite a file, or name something that has left the repository. */
  anchored?: boolean;
  createdSince?: string;
  createdUntil?: string;
  updatedSince?: string;
  updatedUntil?: string;
  saidSince?: string;
  /** Records that were first said by this time. */
  saidUntil?: string;
  validAt?: string;
}

export type RecordOrder = "created_at" | "updated_at" | "valid_from" | "said_at";
export type KeyedRecord = MemoryRecord & { key: number };

/** Latest first, each with its evidence. */
export async function listRecords(
  store: Store,
  filter: RecordFilter,
  page: Page & { order?: RecordOrder },
): Promise<KeyedRecord[]> {
  const rows = await matchingRecords(store, filter)
    .innerJoin("scopes", "scopes.scope_id", "records.scope_id")
    .selectAll("records")
    .select(["scope_type", "label as scope_label", overriderAt(now()).as("overridden_by")])
    .orderBy(page.order ?? "updated_at", "desc")
    .orderBy("key", "desc")
    .limit(page.limit)
    .offset(page.offset ?? 0)
    .execute();
  if (rows.length === 0) return [];
  const evidence = await evidenceFor(
    store,
    rows.map((row) => row.record_id),
  );
  const conflicts = await openConflicts(store, [...evidence.keys()]);
  const gone = new Map<string, string[]>();
  for (const { record_id, name } of await listNameStates(store, [...evidence.keys()], "gone"))
    gone.set(record_id, [...(gone.get(record_id) ?? []), name]);
  const foreign = await foreignSessions(store, [...rows, ...[...evidence.values()].flat()]);
  return rows.map((row) => {
    const cited = evidence.get(row.record_id) ?? [];
    if (foreign.size === 0) return toRecord(row, cited, conflicts, gone.get(row.record_id));
    const own = cited
      .filter(({ session_key }) => foreign.get(session_key) !== "scope")
      .map((item) => (foreign.has(item.session_key) ? { ...item, session_id: "" } : item));
    const source = foreign.has(row.session_key) ? { source_session_id: null, imported_refs: null } : {};
    return toRecord({ ...row, ...source }, own, conflicts, gone.get(row.record_id));
  });
}

export async function findRecord(store: Store, id: string): Promise<KeyedRecord | undefined> {
  return (await listRecords(store, { ids: [id], status: "all" }, { limit: 1 }))[0];
}

/** The records with these ids, whatever their status, latest first. The ids are batched, so there may be any number. */
export async function findRecords(store: Store, ids: string[]): Promise<KeyedRecord[]> {
  const found: KeyedRecord[][] = [];
  for (const batch of batches([...new Set(ids)]))
    found.push(await listRecords(store, { ids: batch, status: "all" }, { limit: batch.length }));
  return found.flat().sort((a, b) => b.updated_at.localeCompare(a.updated_at) || b.key - a.key);
}

/** The record as interfaces give it, without the store's own key. */
export function withoutKey({ key: _key, ...record }: KeyedRecord): MemoryRecord {
  return record;
}

/** Oldest first. */
export async function listRecordIds(store: Store, filter: RecordFilter): Promise<string[]> {
  return (await matchingRecords(store, filter).select("record_id").orderBy("valid_from").execute()).map(
    ({ record_id }) => record_id,
  );
}

export async function countRecords(store: Store, filter: RecordFilter): Promise<number> {
  const query = matchingRecords(store, filter).select((eb) => eb.fn.countAll<number>().as("count"));
  return (await query.executeTakeFirstOrThrow()).count;
}

export interface RecordTally {
  scope_id: string;
  kind: Kind;
  status: Status;
  count: number;
  /** How many of them were superseded or have otherwise ended. */
  ended: number;
  /** How many of the others are active but not in force: outside their period, or overridden. */
  dormant: number;
}

export function tallyRecords(store: Store, filter: RecordFilter): Promise<RecordTally[]> {
  const dormant = sql`case when kind = 'episode' or status <> 'active' or valid_until is not null then null
    when not ${isInForce(now())} then 1 end`;
  return matchingRecords(store, { ...filter, status: "all" })
    .select(["scope_id", "kind", "status"])
    .select((eb) => [eb.fn.countAll<number>().as("count"), eb.fn.count<number>("valid_until").as("ended")])
    .select((eb) => eb.fn.count<number>(dormant).as("dormant"))
    .groupBy(["scope_id", "kind", "status"])
    .execute();
}

export function matchingRecords(store: Store, filter: RecordFilter): SelectQueryBuilder<Tables, "records", object> {
  const { db } = store;
  const { validAt, sessionId, citing, reader } = filter;
  const status = filter.status ?? (validAt ? "all" : "active");
  const cited = db.selectFrom("evidence").select("evidence.record_id");
  let query = confined(store, "records.scope_id", db.selectFrom("records"));
  const isLookUp = filter.everyone || filter.ids || citing || sessionId || filter.supersededBy || filter.userId !== undefined;
  const customers = customersInView(store) ?? (isLookUp ? undefined : []);
  if (customers) query = query.where(isSharedOr("records.user_id", customers));
  if (filter.userId !== undefined) query = query.where("records.user_id", filter.userId === null ? "is" : "=", filter.userId);
  if (filter.scopes) query = query.where("records.scope_id", "in", filter.scopes);
  if (filter.ids) query = query.where("records.record_id", "in", filter.ids);
  if (filter.keys) query = query.where("records.key", "in", filter.keys);
  if (filter.kinds) query = query.where("kind", "in", filter.kinds);
  if (filter.role) query = query.where("record_role", "=", filter.role);
  if (filter.profile) query = query.where("source_profile", "=", filter.profile);
  if (filter.agent) query = query.where("source_name", "=", filter.agent);
  if (filter.supersededBy) query = query.where("superseded_by_record_id", "=", filter.supersededBy);
  if (filter.served) query = query.where("status", "=", "active");
  if (filter.applies === "pinned") query = query.where("applies", "like", '{"always":true,"pinned":true%');
  if (filter.applies === "always") query = query.where("applies", "like", '{"always":true%');
  if (filter.applies === "unsaid") query = query.where("applies", "is", null);
  if (filter.applies === "policy")
    query = query.where("whose", "in", ["staff", "source", "agent"]).where("applies", "not like", '{"always":true%');
  if (filter.notes !== undefined) query = query.where("origin", filter.notes ? "=" : "!=", "note");
  if (reader) query = query.where((eb) => eb("origin", "!=", "note").or("source_name", "!=", reader));
  // Few records are disputed or anchored, so read their ids from partial indexes. The 0 is a literal because the planner cannot
  // match a bound parameter to a partial index.
  const ids = db.selectFrom("records as few").select("few.record_id");
  if (filter.disputed) query = query.where("records.record_id", "in", ids.where("few.disputed", ">", sql.lit(0)));
  if (filter.anchored) {
    const gone = db.selectFrom("record_names").select("record_names.record_id").where("state", "=", "gone");
    query = query.where("records.record_id", "in", ids.where("few.anchors", "is not", null).unionAll(gone));
  }
  if (citing) query = query.where("records.record_id", "in", cited.where("evidence.session_key", "=", citing));
  if (sessionId) {
    const quoting = cited.where("evidence.session_id", "=", sessionId);
    query = query.where((eb) => eb("source_session_id", "=", sessionId).or("records.record_id", "in", quoting));
  }
  if (filter.createdSince) query = query.where("created_at", ">=", filter.createdSince);
  if (filter.createdUntil) query = query.where("created_at", "<=", filter.createdUntil);
  if (filter.updatedSince) query = query.where("updated_at", ">=", filter.updatedSince);
  if (filter.updatedUntil) query = query.where("updated_at", "<=", filter.updatedUntil);
  if (filter.saidSince) query = query.where("said_at", ">=", filter.saidSince);
  if (filter.saidUntil) query = query.where("valid_from", "<=", filter.saidUntil);
  if (status !== "all") query = query.where("status", "=", status);
  if (validAt) {
    query = query
      .where("valid_from", "<=", validAt)
      .where((eb) => eb("valid_until", "is", null).or("valid_until", ">=", validAt))
      .where(isInForce(validAt));
    return filter.status ? query : query.where("status", "!=", "suggested");
  }
  if (status === "active" && !filter.dormant) query = query.where(isInForce(now()));
  return status === "active" || status === "suggested" ? query.where("valid_until", "is", null) : query;
}

/**
 * The quoted sessions that the caller may not see, each with the reason. `scope`: a moved or merged record quotes another scope,
 * and the quote is hidden. `customer`: a shared record quotes staff in another customer's conversation, and the quote is shown
 * without its session id.
 */
async function foreignSessions(
  store: Store,
  citing: { session_key: number | null }[],
): Promise<Map<number | null, "scope" | "customer">> {
  const [scopes, customers] = [allowedScopes(store), customersInView(store)];
  const foreign = new Map<number | null, "scope" | "customer">();
  if (!scopes && !customers) return foreign;
  const sessions = store.db.selectFrom("sessions").select(["key", "scope_id", "user_id"]);
  for (const batch of batches([...new Set(citing.flatMap(({ session_key }) => session_key ?? []))])) {
    for (const { key, scope_id, user_id } of await sessions.where("key", "in", batch).execute()) {
      if (scopes && !scopes.includes(scope_id)) foreign.set(key, "scope");
      else if (customers && user_id !== null && !customers.includes(user_id)) foreign.set(key, "customer");
    }
  }
  return foreign;
}

export async function evidenceFor({ db }: Store, ids: string[]): Promise<Map<string, StoredEvidence[]>> {
  const byRecord = new Map(ids.map((id): [string, StoredEvidence[]] => [id, []]));
  for (const batch of batches(ids)) {
    const rows = await db
      .selectFrom("evidence")
      .select(["record_id", "session_id", "turn", "speaker", "actor", "quote", "at", "session_key"])
      .where("record_id", "in", batch)
      .orderBy("position")
      .execute();
    for (const { record_id, ...item } of rows) byRecord.get(record_id)?.push(item);
  }
  return byRecord;
}

function toRecord(
  {
    session_key,
    anchors,
    applies,
    imported_refs,
    ...row
  }: Selectable<Tables["records"]> & Pick<MemoryRecord, "scope_type" | "scope_label" | "overridden_by">,
  evidence: StoredEvidence[],
  conflicts: Conflict[],
  gone: string[] | undefined,
): KeyedRecord {
  const conditions = applies === null ? null : JSON.parse(applies);
  const lines = evidence.filter((item) => item.session_key === session_key).map(({ turn }) => `line:${turn}`);
  // `Object.assign`, because spreading a row this wide takes several times as long.
  return Object.assign(row, {
    confidence: Math.round((row.confidence - row.disputed) * 100) / 100,
    whose:
      row.whose ??
      ((evidence[0] ? evidence[0].speaker !== "user" : row.origin === "agent") || row.origin === "note" ? "agent" : "person"),
    project_id: row.scope_type === "project" ? row.scope_id : null,
    source_event_refs: lines.length > 0 ? JSON.stringify([...new Set(lines)]) : null,
    evidence_refs: evidence.length > 0 ? JSON.stringify(evidence.slice(0, 3).map(({ quote }) => quote)) : null,
    ...(imported_refs && JSON.parse(imported_refs)),
    applies: conditions,
    evidence,
    stale: (anchors && staleReason(JSON.parse(anchors))) || goneReason({ body: row.body, applies: conditions }, gone),
    conflicts_with: conflicts.flatMap(({ record_id, other_id }) =>
      record_id === row.record_id ? other_id : other_id === row.record_id ? record_id : [],
    ),
  });
}
