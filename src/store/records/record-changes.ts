import type { Selectable } from "kysely";
import { LerimError } from "../../core/errors.js";
import { randomId } from "../../core/hash.js";
import {
  type Change,
  type NewRecord,
  type RecordState,
  type Revision,
  STARTING_CONFIDENCE,
  type StoredEvidence,
} from "../../core/record.js";
import { now } from "../../core/time.js";
import { actorName, allowedScopes, confined } from "../acting.js";
import { addToIndexes } from "../search/indexes.js";
import { partitionOf } from "../search/partitions.js";
import type { Store } from "../store.js";
import type { Tables } from "../tables.js";
import { feedDeparture, feedRecord } from "../team/feeds.js";
import { saveConflict } from "./conflicts.js";

type Row = Selectable<Tables["records"]>;

const UNSET = {
  record_role: "general",
  role_payload: null,
  valid_until: null,
  superseded_by_record_id: null,
  decision: null,
  why: null,
  alternatives: null,
  consequences: null,
  user_intent: null,
  what_happened: null,
  outcomes: null,
  reviewed_at: null,
  anchors: null,
  applies: null,
  starts_at: null,
  ends_at: null,
  overrides: null,
} as const;

export const STATE_KEYS: (keyof RecordState)[] = [
  "scope_id",
  "kind",
  "title",
  "body",
  "status",
  "valid_from",
  ...Object.keys(UNSET),
  "origin",
] as (keyof RecordState)[];

/** What caused a group of changes. */
export interface Cause {
  /** The id of the session that was being learnt from. */
  session?: string;
  /** Changes with the same id here are undone together. */
  changeSet?: string;
}

/** Writes changes, each as a new version of its record. Learning, curation and corrections all write through here. */
export function applyChanges(store: Store, changes: Change[], { session, changeSet }: Cause = {}): Promise<void> {
  return store.transaction(async (writing) => {
    const changed_at = now();
    for (const change of changes) {
      if (change.type === "conflict") {
        await saveConflict(writing, change.id, change.other, change.reason);
        continue;
      }
      const undoes = change.type === "create" ? undefined : change.undoes;
      const evidence = (change.type === "create" ? change.record.evidence : change.evidence) ?? [];
      if (change.type !== "create" && change.set.scope_id) await feedDeparture(writing, change.id, change.set.scope_id);
      const row = await (change.type === "create"
        ? create(writing, change.record, changed_at)
        : update(writing, change, changed_at));
      const { record_id } = row;
      if (allowedScopes(writing)?.includes(row.scope_id) === false)
        throw new LerimError("forbidden", "The change reaches a scope that this token does not cover, so it was not made.");
      const [version_no, position] = change.type === "create" ? [1, 0] : await nextNumbers(writing, record_id);
      // Undoing a version removes the evidence that it added. Undoing version 1 archives the record, which keeps its evidence.
      if (undoes && undoes > 1) await removeEvidence(writing, row, undoes);
      const state = JSON.stringify(Object.fromEntries(STATE_KEYS.map((key) => [key, row[key]])));
      await writing.insertMany(
        "evidence",
        evidence.map((item, at) => ({ ...item, record_id, version_no, position: position + at })),
      );
      await writing.insertMany("versions", [
        {
          version_id: randomId("ver"),
          record_id,
          version_no,
          change_kind: change.type,
          change_reason: change.reason,
          changed_at,
          changed_by_session_id: session ?? null,
          changed_by: actorName(store),
          change_set: changeSet ?? null,
          undoes: undoes ?? null,
          state,
        },
      ]);
      await reindexRecords(writing, [row]);
    }
  });
}

/** Updates the search indexes and the scope's feed for these records. */
export async function reindexRecords(store: Store, rows: Row[]): Promise<void> {
  for (const row of rows) {
    const [{ key, record_id, scope_id, kind }, text] = [row, await indexedText(store, row)];
    await addToIndexes(store, "records", [
      { id: key, scope: partitionOf(row), text, stage: kind === "episode" ? undefined : "records" },
    ]);
    // Every new version passes this line, so the feed misses none. A customer's records are never synced.
    if (kind !== "episode" && row.user_id === null) await feedRecord(store, scope_id, record_id);
  }
}

/** The text under which a record is indexed: its wording, and its best quotes, which are often closer to a query's words. */
export async function indexedText({ db }: Store, { record_id, title, body, why }: Row): Promise<string> {
  const cited = db.selectFrom("evidence").select("quote").where("record_id", "=", record_id).orderBy("position").limit(3);
  const parts = [title.replace(/…$/, ""), why, ...(await cited.execute()).map(({ quote }) => quote)];
  return [body, ...parts.filter((part) => part && !body.includes(part))].join("\n");
}

function create({ db }: Store, { details, evidence, ...record }: NewRecord, at: string): Promise<Row> {
  return db
    .insertInto("records")
    .values({
      ...UNSET,
      ...record,
      ...details,
      source_session_id: evidence[0]?.session_id ?? null,
      session_key: evidence[0]?.session_key ?? null,
      created_at: record.valid_from,
      updated_at: at,
      said_at: lastSaid(evidence) ?? record.valid_from,
      confidence: record.confidence ?? STARTING_CONFIDENCE,
    })
    .returningAll()
    .executeTakeFirstOrThrow();
}

function update(store: Store, { id, set, evidence = [] }: Exclude<Revision, { type: "create" }>, at: string): Promise<Row> {
  const said = lastSaid(evidence) ?? "";
  const cited = store.db.selectFrom("evidence").select("position").where("record_id", "=", id);
  return confined(store, "scope_id", store.db.updateTable("records"))
    .set({ ...set, updated_at: at })
    .set((eb) => {
      // `said_at` only moves forward, except that a proposal's first evidence replaces the time at which it was proposed.
      const later = said ? eb("said_at", "<", said).or(eb.not(eb.exists(cited))) : eb("said_at", "<", said);
      return { said_at: eb.case().when(later).then(said).else(eb.ref("said_at")).end() };
    })
    .where("record_id", "=", id)
    .returningAll()
    .executeTakeFirstOrThrow();
}

/** Deletes the evidence that a version added, and recomputes `said_at` from the evidence that remains. */
async function removeEvidence({ db }: Store, { record_id, valid_from }: Row, version: number): Promise<void> {
  const added = db.deleteFrom("evidence").where("record_id", "=", record_id).where("version_no", "=", version);
  if ((await added.returning("position").execute()).length === 0) return;
  const latest = db
    .selectFrom("evidence")
    .select(({ fn }) => fn.max("at").as("at"))
    .where("record_id", "=", record_id);
  await db
    .updateTable("records")
    .set((eb) => ({ said_at: eb.fn.coalesce(latest, eb.val(valid_from)) }))
    .where("record_id", "=", record_id)
    .execute();
}

async function nextNumbers({ db }: Store, id: string): Promise<[version: number, position: number]> {
  const { version, position } = await db
    .selectNoFrom([
      db
        .selectFrom("versions")
        .select(({ fn }) => fn.max("version_no").as("last"))
        .where("record_id", "=", id)
        .as("version"),
      db
        .selectFrom("evidence")
        .select(({ fn }) => fn.max("position").as("last"))
        .where("record_id", "=", id)
        .as("position"),
    ])
    .executeTakeFirstOrThrow();
  return [(version ?? 0) + 1, (position ?? -1) + 1];
}

function lastSaid(evidence: StoredEvidence[]): string | undefined {
  return evidence
    .flatMap(({ at }) => at ?? [])
    .sort()
    .at(-1);
}
