import { sql } from "kysely";
import { LerimError } from "../core/errors.js";
import { addSeconds, now } from "../core/time.js";
import type { Store } from "./store.js";

/** The parts of the schema whose SQL differs between engines. */
export interface SchemaDialect {
  /** A column definition for a generated key that is never reused. */
  key: string;
  keywordIndex(name: string): string;
  vectorIndex(name: string): string;
  /** A statement to run after the migrations. */
  afterwards?: string;
}

export type Migration = (spell: SchemaDialect) => string;

/** Each migration runs once, in order. Never edit a released one: add another. */
export const MIGRATIONS: Migration[] = [
  ({ key, keywordIndex, vectorIndex }) => `
    create table scopes (
      scope_id text primary key, scope_type text not null, name text not null, label text not null, remote text, basis text);
    create table connections (
      agent text primary key, path text not null, chosen integer not null, connected_at text not null, removed_at text,
      problems text not null);
    create table sightings (
      agent text not null, ref_id text not null, fingerprint text not null, session_key bigint, primary key (agent, ref_id));
    create table sessions (
      key ${key}, passage_count integer not null default 0,
      scope_id text not null, agent text not null, session_id text not null, profile text not null, title text,
      cwd text, source_path text, source_gone_at text, forked_from text, metadata text, started_at text, ended_at text,
      captured_at text not null, content_hash text not null, extracted_hash text, model_turn integer not null default 0,
      learnt_until text, unique (session_id, agent, scope_id));
    create index sessions_by_scope on sessions (scope_id, started_at);
    create table turns (
      session_key bigint not null, turn integer not null, speaker text not null, actor text not null, at text,
      state text not null, fingerprint text not null, metadata text, text text not null, primary key (session_key, turn));
    create index prompts_by_fingerprint on turns (fingerprint) where speaker = 'user';
    create table passages (id integer primary key, turn integer not null, start integer not null, length integer not null);
    create table records (
      key ${key}, record_id text not null unique, scope_id text not null, kind text not null, record_role text not null,
      role_payload text, title text not null, body text not null, status text not null, valid_from text not null,
      valid_until text, superseded_by_record_id text, decision text, why text, alternatives text, consequences text,
      user_intent text, what_happened text, outcomes text, origin text not null, source_name text, source_profile text not null,
      source_session_id text, session_key bigint, created_at text not null, updated_at text not null, said_at text not null,
      confidence double precision not null, reviewed_at text, anchors text, imported_refs text);
    create index records_by_scope on records (scope_id, status, kind, valid_until);
    create index records_by_session on records (session_key);
    create index records_by_successor on records (superseded_by_record_id) where superseded_by_record_id is not null;
    create index records_by_update on records (updated_at);
    create index records_by_saying on records (said_at, key, status, kind, valid_until, scope_id, source_name, valid_from);
    create index records_with_anchors on records (updated_at) where anchors is not null;
    create table evidence (
      record_id text not null, position integer not null, version_no integer not null, session_key bigint not null,
      session_id text not null, turn integer not null, speaker text not null, actor text not null, quote text not null, at text,
      primary key (record_id, position));
    create index evidence_by_session on evidence (session_key);
    create table versions (
      version_id text not null, record_id text not null, version_no integer not null, change_kind text not null,
      change_reason text not null, changed_at text not null, changed_by_session_id text, undoes integer, state text not null,
      primary key (record_id, version_no));
    create index versions_by_time on versions (changed_at);
    create table conflicts (
      record_id text not null, other_id text not null, reason text not null, created_at text not null, settled_at text,
      primary key (record_id, other_id));
    create index conflicts_by_other on conflicts (other_id);
    create table proposals (record_id text primary key, scope_id text not null, quote text not null);
    create table instruction_proposals (
      proposal_id text primary key, target_id text not null, record_id text not null, basis text not null, status text not null,
      created_at text not null, decided_at text);
    create table tombstones (
      key ${key}, kind text not null, hash text not null, detail text not null, scope_id text not null, said_at text,
      spared text not null, forgotten_at text not null, pending integer not null, unique (kind, hash, detail, scope_id));
    create index tombstones_by_state on tombstones (pending);
    create table spend (
      day text not null, model text not null, calls integer not null, input_tokens integer not null,
      output_tokens integer not null, primary key (day, model));
    create table feedback (
      feedback_id text primary key, record_id text not null, signal text not null, note text, source_session_id text,
      created_at text not null);
    create index feedback_by_record on feedback (record_id);
    create table jobs (
      agent text not null, run_id text not null, session_key bigint, status text not null, attempts integer not null, error text,
      start_time text not null, due_at text not null, holder text, lease text, updated_at text not null,
      primary key (agent, run_id));
    create index jobs_by_status on jobs (status, start_time);
    create table locks (name text primary key, holder text not null, expires_at text not null);
    create table runs (kind text not null, started_at text not null, finished_at text not null, summary text not null);
    create table injections (
      agent text not null, session_id text not null, event text not null, scope_id text, record_ids text not null,
      characters integer not null, at text not null);
    create index injections_by_session on injections (session_id);
    create table vector_queue (stage text not null, id bigint not null, primary key (stage, id));
    create table vector_model (model text not null);
    ${vectorIndex("records")};
    ${vectorIndex("passages")};
    ${keywordIndex("records")};
    ${keywordIndex("passages")}`,
  () => `
    create table submissions (
      name text primary key, scope_id text not null, status text not null, created_at text not null, idempotency text unique,
      manifest text not null, payload text not null);
    create index submissions_by_status on submissions (status, created_at);
    create index submissions_by_time on submissions (created_at);
    create table feeds (scope_id text primary key, epoch text not null, seq bigint not null);
    create table feed_entries (
      scope_id text not null, seq bigint not null, record_id text, tombstone_key bigint, primary key (scope_id, seq),
      unique (record_id, scope_id));
    insert into feed_entries (scope_id, seq, record_id) select scope_id, key, record_id from records where kind <> 'episode';
    insert into feeds (scope_id, epoch, seq) select scope_id, 'first', max(seq) from feed_entries group by scope_id;
    create table team_progress (
      scope_id text primary key, team text not null, epoch text not null, pulled bigint not null, pushed bigint not null,
      writable integer not null, synced_at text, error text);
    create table team_records (record_id text not null, scope_id text not null, base text, primary key (record_id, scope_id));
    create table team_sessions (session_key bigint primary key, content_hash text not null, turns integer not null);
    alter table records add column shared_by text;
    alter table records add column shared_at text;
    alter table sessions add column shared_by text;
    create table tokens (
      name text primary key, hash text not null unique, access text not null, scopes text, created_at text not null,
      created_by text);
    alter table versions add column changed_by text;
    alter table feedback add column changed_by text`,
  // Sightings are reset so that every session is read again, to mark prompts sent by programs and to collect project clues. A
  // trace submitted to a `user` scope has no source to reread, so its turns are marked unvouched here, unless it produced a
  // served record, which shows that a person imported it. Dates in the future are reset.
  ({ key }) => `
    create table project_clues (kind text not null, value text not null, scope_id text not null, primary key (kind, value, scope_id));
    create index project_clues_by_scope on project_clues (scope_id, kind);
    insert into project_clues (kind, value, scope_id) select 'pending', 'unindexed', scope_id from scopes where scope_type = 'project';
    create table project_merges (
      key ${key}, merge_id text not null unique, scope_id text not null, merged_at text not null, reason text not null,
      details text not null);
    create index project_merges_by_scope on project_merges (scope_id);
    alter table records add column applies text;
    alter table versions add column change_set text;
    update versions set state = '{"origin":"local",' || substr(state, 2)
      where record_id in (select record_id from records where origin = 'local' and kind <> 'episode');
    create index versions_by_change_set on versions (change_set) where change_set is not null;
    create table upgrade_backlog (record_id text primary key);
    insert into upgrade_backlog select record_id from records
      where origin = 'local' and kind <> 'episode' and status = 'active' and shared_by is null
      and record_id not in (select record_id from versions where change_reason = 'A model read the session.');
    create table notices (text text not null);
    create index records_with_triggers on records (record_id) where applies like '%[%';
    create table record_names (record_id text not null, name text not null, state text not null);
    create index record_names_by_record on record_names (record_id, state);
    create table code_checks (scope_id text primary key, stamp text not null);
    create table guards (record_id text primary key, conditions text not null, set_at text not null);
    alter table injections add column subagent text;
    create table stale_indexes (name text primary key);
    insert into stale_indexes select 'records' where exists (select 1 from records);
    insert into stale_indexes select 'passages' where exists (select 1 from passages);
    create table redactions (rules text primary key);
    insert into redactions select 'built-in 2' where not exists (select 1 from sessions union all select 1 from records);
    alter table sessions add column read_due_at text;
    create index sessions_due_for_reading on sessions (read_due_at) where read_due_at is not null;
    create table readings (
      reading_id text primary key, scope_id text not null, reader text not null, started_at text not null,
      updated_at text not null, finished_at text, undone_at text, error text);
    create index readings_by_scope on readings (scope_id, started_at);
    create table reading_pages (
      page_id text primary key, scope_id text not null, position integer not null, size integer not null, spans text not null,
      tokens integer not null, reading_id text);
    create index reading_pages_by_scope on reading_pages (scope_id, reading_id);
    create index reading_pages_by_reading on reading_pages (reading_id);
    alter table records add column disputed double precision not null default 0;
    update sightings set fingerprint = '' where session_key is not null;
    update turns set metadata = '{"unvouched":true' || case when length(metadata) > 2 then ',' || substr(metadata, 2) else '}' end
      where state <> 'erased' and session_key in (
        select key from sessions where scope_id in (select scope_id from scopes where scope_type = 'user') and key not in (
          select evidence.session_key from evidence join records on records.record_id = evidence.record_id
          where status = 'active' and kind <> 'episode' and reviewed_at is null));
    update turns set at = (select captured_at from sessions where key = session_key) where at > '${addSeconds(now(), 300)}';
    update evidence set at = (select captured_at from sessions where key = session_key) where at > '${addSeconds(now(), 300)}';
    update records set said_at = updated_at, valid_from = case when valid_from > updated_at then updated_at else valid_from end
      where said_at > '${addSeconds(now(), 300)}' and origin in ('local', 'model')`,
  // Only imported traces can belong to a customer, and that depends on their profile. The candidates go into `session_backlog`
  // for `learn/upgrade.ts` to decide.
  () => `
    alter table scopes add column profile text;
    alter table sessions add column user_id text;
    create index sessions_by_customer on sessions (scope_id, user_id);
    create index sessions_of_customers on sessions (user_id) where user_id is not null;
    alter table records add column user_id text;
    alter table records add column whose text;
    alter table records add column starts_at text;
    alter table records add column ends_at text;
    alter table records add column overrides text;
    drop index records_by_scope;
    create index records_by_scope on records (scope_id, user_id, status, kind, valid_until);
    create index records_of_customers on records (user_id) where user_id is not null;
    create index records_that_override on records (scope_id) where overrides is not null;
    create table erasures (
      erasure_id text primary key, erased_at text not null, asked_by text, target text not null, user_hash text,
      counts text not null);
    create table session_backlog (session_key bigint primary key);
    insert into session_backlog select key from sessions where shared_by is null and (profile <> 'coding' or key in (
      select session_key from turns where speaker = 'user' and actor <> 'user'));
    create table corrections (change_set text primary key, record_id text not null, states text not null);
    create index corrections_by_record on corrections (record_id);
    create index records_in_dispute on records (record_id) where disputed > 0;
    drop index records_by_saying;
    create index records_by_saying on records (
      said_at, key, status, kind, valid_until, scope_id, source_name, valid_from, user_id, starts_at, ends_at, record_id);
    create table token_sessions (hash text primary key, token_hash text not null, expires_at text not null);
    alter table injections add column quoted_key bigint;
    alter table injections add column cause text;
    alter table injections add column text text;
    create index injections_with_text on injections (at) where text is not null`,
];

/** Brings the schema up to date in one transaction. A store with an older schema is backed up first. */
export async function migrate(store: Store, spelling: SchemaDialect, backUp: () => void, migrations = MIGRATIONS): Promise<void> {
  await sql`create table if not exists migrations (number integer primary key, applied_at text not null)`.execute(store.db);
  const found = await versionOf(store, migrations.length);
  if (found === migrations.length) return;
  if (found > 0) backUp();
  await store.transaction(async (writing) => {
    const applied = await versionOf(writing, migrations.length);
    for (const [at, migration] of migrations.entries()) {
      if (at < applied) continue;
      for (const statement of migration(spelling).split(";")) await sql.raw(statement).execute(writing.db);
      await writing.db
        .insertInto("migrations")
        .values({ number: at + 1, applied_at: now() })
        .execute();
    }
    if (spelling.afterwards) await sql.raw(spelling.afterwards).execute(writing.db);
  });
}

export async function versionOf({ db }: Store, known: number): Promise<number> {
  const latest = await db.selectFrom("migrations").select("number").orderBy("number", "desc").executeTakeFirst();
  const version = latest?.number ?? 0;
  if (version <= known) return version;
  const message = `The store has format ${version}, from a newer Lerim; this one knows up to ${known}. Upgrade Lerim.`;
  throw new LerimError("store_unavailable", message);
}

/** When the store was created. Its backups have the same value. */
export async function createdAt({ db }: Store): Promise<string | undefined> {
  return (await db.selectFrom("migrations").select("applied_at").where("number", "=", 1).executeTakeFirst())?.applied_at;
}
