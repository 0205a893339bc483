import type { Rows } from "../forget/mentions.js";
import { findRecords } from "../records/records.js";
import { findSessionHeaders, type SessionHeader } from "../sessions/sessions.js";
import { batches, type Store } from "../store.js";
import type { Tables } from "../tables.js";

/** What an export does with each table. A test fails on a table that is in none of the lists. */
export const TABLE_EXPORT_POLICY = {
  exported: [
    ...["scopes", "tombstones", "sessions", "turns", "jobs", "records"],
    ...["evidence", "versions", "feedback", "conflicts", "proposals", "erasures"],
  ],
  /** Exported through the inbox, which is a folder when the store is SQLite. */
  inbox: ["submissions"],
  /** Rebuilt on import from the exported tables. */
  derived: ["passages", "vector_queue", "vector_model", "feeds", "feed_entries"],
  /** State of this machine and its processes, which is not exported. */
  local: [
    ...[
      "migrations",
      "connections",
      "sightings",
      "locks",
      "upgrade_backlog",
      "session_backlog",
      "stale_indexes",
      "notices",
      "redactions",
      "runs",
      "spend",
      "injections",
      "guards",
      "corrections",
      "record_names",
      "code_checks",
      "instruction_proposals",
    ],
    ...["team_progress", "team_records", "team_sessions", "tokens", "readings", "reading_pages"],
    ...["project_clues", "project_merges", "token_sessions"],
  ],
} as Record<"exported" | "inbox" | "derived" | "local", (keyof Tables)[]>;

export type ExportRow = { type: string } & Record<string, unknown>;

/** Every exported row, each after the rows that it refers to. `session` is a session's key in this store. */
export async function* exportRows(store: Store): AsyncGenerator<ExportRow> {
  const { db } = store;
  for (const row of await db.selectFrom("scopes").selectAll().orderBy("scope_id").execute()) yield { type: "scope", ...row };
  for (const { key: _key, pending: _pending, ...row } of await db.selectFrom("tombstones").selectAll().orderBy("key").execute())
    yield { type: "tombstone", ...row };
  yield* sessionRows(store, await db.selectFrom("sessions").selectAll().orderBy("key").execute());
  const jobs = db.selectFrom("jobs").selectAll().where("session_key", "is not", null).orderBy("agent").orderBy("run_id");
  for (const { session_key, holder: _holder, lease: _lease, ...job } of await jobs.execute())
    yield { type: "job", session: session_key, ...job };
  yield* recordRows(
    store,
    (await db.selectFrom("records").select("record_id").orderBy("key").execute()).map(({ record_id }) => record_id),
  );
  for (const row of await db.selectFrom("conflicts").selectAll().orderBy("record_id").orderBy("other_id").execute())
    yield { type: "conflict", ...row };
  for (const row of await db.selectFrom("proposals").selectAll().orderBy("record_id").execute())
    yield { type: "proposal", ...row };
  for (const row of await db.selectFrom("erasures").selectAll().orderBy("erasure_id").execute())
    yield { type: "erasure", ...row };
}

/** The rows of these sessions and records, preceded by those of their scopes. */
export async function* exportSome(store: Store, { sessions, records }: Rows): AsyncGenerator<ExportRow> {
  const headers = (await findSessionHeaders(store, sessions)).sort((a, b) => a.key - b.key);
  const scopes = new Set([...headers, ...(await findRecords(store, records))].map(({ scope_id }) => scope_id));
  for (const id of scopes)
    yield { type: "scope", ...(await store.db.selectFrom("scopes").selectAll().where("scope_id", "=", id).executeTakeFirst()) };
  yield* sessionRows(store, headers);
  yield* recordRows(store, records);
}

async function* sessionRows({ db }: Store, headers: SessionHeader[]): AsyncGenerator<ExportRow> {
  for (const { key, passage_count: _count, read_due_at: _due, ...row } of headers) {
    yield { type: "session", session: key, ...row };
    const turns = db.selectFrom("turns").selectAll().where("session_key", "=", key).orderBy("turn");
    for (const { session_key: _key, ...turn } of await turns.execute()) yield { type: "turn", session: key, ...turn };
  }
}

async function* recordRows({ db }: Store, ids: string[]): AsyncGenerator<ExportRow> {
  for (const batch of batches(ids)) {
    const records = await db.selectFrom("records").selectAll().where("record_id", "in", batch).orderBy("key").execute();
    for (const { key: _key, session_key, ...record } of records) {
      const id = record.record_id;
      const evidence = await db.selectFrom("evidence").selectAll().where("record_id", "=", id).orderBy("position").execute();
      const versions = await db.selectFrom("versions").selectAll().where("record_id", "=", id).orderBy("version_no").execute();
      const feedback = db
        .selectFrom("feedback")
        .selectAll()
        .where("record_id", "=", id)
        .orderBy("created_at")
        .orderBy("feedback_id");
      yield {
        type: "record",
        session: session_key,
        ...record,
        evidence: evidence.map(({ record_id: _id, session_key, ...item }) => ({ session: session_key, ...item })),
        versions: versions.map(({ record_id: _id, state, ...version }) => ({ ...version, state: JSON.parse(state) })),
        feedback: (await feedback.execute()).map(({ record_id: _id, ...given }) => given),
      };
    }
  }
}
