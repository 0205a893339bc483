import type { Generated } from "kysely";
import type { Tombstone } from "../core/forgetting/tombstone.js";
import type { Level } from "../core/grant.js";
import type { Basis } from "../core/project.js";
import type { Clue } from "../core/projects/clues.js";
import type { ChangeKind, RecordState, Signal, StoredEvidence, Whose } from "../core/record.js";
import type { Scope } from "../core/scope.js";
import type { Speaker, TurnState } from "../core/session.js";

export const JOB_STATUSES = ["pending", "running", "done", "failed", "dead_letter"] as const;
export type JobStatus = (typeof JOB_STATUSES)[number];

/** Times are UTC ISO text, and JSON is text, so that every engine holds them alike. */
export interface Tables {
  migrations: { number: number; applied_at: string };
  scopes: Scope & { remote: string | null; basis: Basis | null; profile: string | null };
  project_clues: Clue & { scope_id: string };
  /** `scope_id` is the project that the other was merged into. `details` is JSON, and holds what an undo needs. */
  project_merges: {
    key: Generated<number>;
    merge_id: string;
    scope_id: string;
    merged_at: string;
    reason: string;
    details: string;
  };
  connections: { agent: string; path: string; chosen: number; connected_at: string; removed_at: string | null; problems: string };
  /** The fingerprint that each of a client's sessions had when it was last read, so that ingest can skip unchanged ones. */
  sightings: { agent: string; ref_id: string; fingerprint: string; session_key: number | null };
  sessions: {
    key: Generated<number>;
    passage_count: Generated<number>;
    scope_id: string;
    agent: string;
    session_id: string;
    /** The customer in the conversation: `ANONYMOUS` for an unnamed customer, and null if there is none. */
    user_id: string | null;
    profile: string;
    title: string | null;
    cwd: string | null;
    source_path: string | null;
    source_gone_at: string | null;
    forked_from: string | null;
    metadata: string | null;
    started_at: string | null;
    ended_at: string | null;
    captured_at: string;
    content_hash: string;
    /** The `content_hash` at the last finished extraction. */
    extracted_hash: string | null;
    /** The last turn that a reader has read. */
    model_turn: Generated<number>;
    /** When the new turns become due for automatic reading by the configured model. */
    read_due_at: string | null;
    /** Python Lerim had extracted what was said up to this time. */
    learnt_until: string | null;
    /** Who shared the session from another machine. */
    shared_by: string | null;
  };
  turns: {
    session_key: number;
    turn: number;
    speaker: Speaker;
    actor: string;
    at: string | null;
    state: TurnState;
    fingerprint: string;
    metadata: string | null;
    text: string;
  };
  /** The records and passages that have no vector yet. */
  vector_queue: { stage: Stage; id: number };
  vector_model: { model: string };
  passages: { id: number; turn: number; start: number; length: number };
  records: RecordState & {
    key: Generated<number>;
    record_id: string;
    /** The only customer that the record applies to. Null if it is shared. */
    user_id: string | null;
    whose: Whose | null;
    source_name: string | null;
    source_profile: string;
    source_session_id: string | null;
    session_key: number | null;
    created_at: string;
    updated_at: string;
    said_at: string;
    /** The confidence that serving uses. Interfaces show `confidence - disputed`. */
    confidence: number;
    disputed: Generated<number>;
    /** `source_event_refs` and `evidence_refs` as Python Lerim had them, as JSON. */
    imported_refs: string | null;
    shared_by: string | null;
    shared_at: string | null;
  };
  evidence: StoredEvidence & { record_id: string; position: number; version_no: number };
  versions: {
    version_id: string;
    record_id: string;
    version_no: number;
    change_kind: ChangeKind;
    change_reason: string;
    changed_at: string;
    changed_by_session_id: string | null;
    /** The name of the token that made the change. */
    changed_by: string | null;
    undoes: number | null;
    /** Shared by the versions that are undone together, such as those of one reading. */
    change_set: string | null;
    state: string;
  };
  /** Pairs of records, the lesser id first. A settled pair is never flagged, merged or superseded again. */
  conflicts: { record_id: string; other_id: string; reason: string; created_at: string; settled_at: string | null };
  /** A person's correction of a record. `states` is JSON: the record's `Unversioned` state before and after. */
  corrections: { change_set: string; record_id: string; states: string };
  /** The quote for a record that an agent proposed. It waits here until it is found in a captured turn. */
  proposals: { record_id: string; scope_id: string; quote: string };
  instruction_proposals: InstructionProposal;
  tombstones: Tombstone & { key: Generated<number>; pending: number };
  /** One reader's pass over a scope's unread history. Its id is also that of its change set. */
  readings: {
    reading_id: string;
    scope_id: string;
    /** `agent`, or a model's name. */
    reader: string;
    started_at: string;
    updated_at: string;
    finished_at: string | null;
    undone_at: string | null;
    /** Why the model's reading stopped. It never quotes the model's reply. */
    error: string | null;
  };
  /** A page holds no text: `spans` is a JSON list of the turns that it covers. `reading_id` is null until it is submitted. */
  reading_pages: {
    page_id: string;
    scope_id: string;
    position: number;
    size: number;
    spans: string;
    tokens: number;
    reading_id: string | null;
  };
  /** Requests to a model, by UTC day. */
  spend: { day: string; model: string; calls: number; input_tokens: number; output_tokens: number };
  feedback: {
    feedback_id: string;
    record_id: string;
    signal: Signal;
    note: string | null;
    source_session_id: string | null;
    changed_by: string | null;
    created_at: string;
  };
  /** `scopes` is a JSON list of `TYPE:NAME`, or null for all. */
  tokens: { name: string; hash: string; access: Level; scopes: string | null; created_at: string; created_by: string | null };
  /** A browser that signed in with a token. The row outlasts the token, so that the browser can be told of its revocation. */
  token_sessions: { hash: string; token_hash: string; expires_at: string };
  jobs: {
    agent: string;
    run_id: string;
    /** Null while the session could not be read. */
    session_key: number | null;
    status: JobStatus;
    attempts: number;
    error: string | null;
    start_time: string;
    due_at: string;
    holder: string | null;
    lease: string | null;
    updated_at: string;
  };
  /** The last sequence number issued by each scope's feed. */
  feeds: { scope_id: string; epoch: string; seq: number };
  feed_entries: { scope_id: string; seq: number; record_id: string | null; tombstone_key: number | null };
  /** A shared scope's sync position: `pulled` in the team's feed, and `pushed` in its own. */
  team_progress: {
    scope_id: string;
    team: string;
    epoch: string;
    pulled: number;
    pushed: number;
    writable: number;
    synced_at: string | null;
    error: string | null;
  };
  /** The records shared with the team, sent or not. `base` is the merge base: JSON of the last synced state, without text. */
  team_records: { record_id: string; scope_id: string; base: string | null };
  /** How much of each conversation the team has been sent. */
  team_sessions: { session_key: number; content_hash: string; turns: number };
  /** The inbox of submitted traces on PostgreSQL. With SQLite, submissions are files in the Lerim home. */
  submissions: {
    name: string;
    scope_id: string;
    status: string;
    created_at: string;
    idempotency: string | null;
    manifest: string;
    payload: string;
  };
  /** Keyword indexes that need a refresh, because the release that wrote them tokenised text differently. */
  stale_indexes: { name: "records" | "passages" };
  /** Records and sessions that a migration queued for the code in `learn/` to reclassify. */
  upgrade_backlog: { record_id: string };
  session_backlog: { session_key: number };
  /** The log of forgettings. `counts` is JSON. It holds no forgotten text or ids, only a digest of the customer's id. */
  erasures: {
    erasure_id: string;
    erased_at: string;
    asked_by: string | null;
    target: string;
    user_hash: string | null;
    counts: string;
  };
  /** The redaction rules that have been applied to all stored data. Each is listed by a name that does not reveal its pattern. */
  redactions: { rules: string };
  /** Messages to show the person once. */
  notices: { text: string };
  locks: { name: string; holder: string; expires_at: string };
  runs: { kind: string; started_at: string; finished_at: string; summary: string };
  /**
   * Whether each code name in a record, stored as a digest, is in the repository. `foreign`: not known to have ever been there.
   */
  record_names: { record_id: string; name: string; state: "present" | "gone" | "foreign" };
  code_checks: { scope_id: string; stamp: string };
  /** `conditions` is a digest of the files and commands that the person agreed to have refused. */
  guards: { record_id: string; conditions: string; set_at: string };
  injections: {
    agent: string;
    session_id: string;
    subagent: string | null;
    event: string;
    scope_id: string | null;
    record_ids: string;
    characters: number;
    at: string;
    /** The key of the session that is quoted in the last block of `text`. */
    quoted_key: number | null;
    /** JSON: see `InjectionCause`. */
    cause: string | null;
    /** The served text, without anything forgotten since. Null once it has expired. */
    text: string | null;
  };
}

/** What is embedded first: records, then what people said, then what assistants said. */
export const STAGES = ["records", "user", "assistant"] as const;

export type Stage = (typeof STAGES)[number];

/** A proposed edit to an instruction file. It stores no text: the diff is built on request from the record and the file. */
export interface InstructionProposal {
  proposal_id: string;
  target_id: string;
  record_id: string;
  basis: string;
  status: (typeof PROPOSAL_STATUSES)[number];
  created_at: string;
  decided_at: string | null;
}

export const PROPOSAL_STATUSES = ["pending_review", "applied", "rejected", "superseded", "reverted"] as const;
