import type { Applies } from "./records/applies.js";
import type { Speaker } from "./session.js";
import { localDay, now } from "./time.js";

export const DURABLE_KINDS = ["decision", "preference", "constraint", "fact"] as const;
/** `reference` occurs only in records brought over from early Python Lerim. */
export const KINDS = [...DURABLE_KINDS, "episode", "reference"] as const;
export const ROLES = ["general", "procedure", "gotcha", "failure_mode", "artifact", "state_change", "eval_asset"] as const;
export const STATUSES = ["active", "suggested", "archived"] as const;

export type DurableKind = (typeof DURABLE_KINDS)[number];
export type Kind = (typeof KINDS)[number];
export type Role = (typeof ROLES)[number];
export type Status = (typeof STATUSES)[number];
/** What wrote a record. Only `manual` and `import` records may lack evidence. A `note` rests on an agent's memory notes alone. */
export type Origin = "local" | "model" | "agent" | "note" | "manual" | "import";

/**
 * Whose words a record or an excerpt rests on. In customer-facing sessions, `staff` set the rules and a `source` is a document.
 */
export const VOICES = ["person", "staff", "customer", "agent", "source"] as const;
export type Whose = (typeof VOICES)[number];

/** How much each kind of feedback moves a record's confidence. */
export const FEEDBACK = { used: 0.05, correct: 0.15, confirm: 0.15, wrong: -0.25 } as const;
export type Signal = keyof typeof FEEDBACK;
export const STARTING_CONFIDENCE = 0.5;

export interface Evidence {
  session_id: string;
  turn: number;
  speaker: Speaker;
  actor: string;
  quote: string;
  at: string | null;
}

/** Evidence with the store's key for its session, since two sources may use one session id. */
export interface StoredEvidence extends Evidence {
  session_key: number;
}

/** The fields of a record that are saved in each version of its history. */
export interface RecordState {
  scope_id: string;
  kind: Kind;
  record_role: Role;
  role_payload: string | null;
  title: string;
  body: string;
  status: Status;
  valid_from: string;
  valid_until: string | null;
  superseded_by_record_id: string | null;
  decision: string | null;
  why: string | null;
  alternatives: string | null;
  consequences: string | null;
  user_intent: string | null;
  what_happened: string | null;
  outcomes: string | null;
  /** When a person last accepted, rejected or edited it. No extractor may withdraw a reviewed record. */
  reviewed_at: string | null;
  /** The files and symbols that it cites, as JSON (see `anchors.ts`). */
  anchors: string | null;
  /** When to serve it, as JSON (see `applies.ts`). If null, it goes into the brief while there is room. */
  applies: string | null;
  /** The period in which it is in force, both ends included. Outside it, it is not served. */
  starts_at: string | null;
  ends_at: string | null;
  /** The space-separated ids of the records that are not served while this one is in force. */
  overrides: string | null;
  origin: Origin;
}

export type Period = Pick<RecordState, "starts_at" | "ends_at">;

/** A record as every interface returns it. The keys are a superset of Python Lerim's. */
export interface MemoryRecord extends Omit<RecordState, "anchors" | "applies"> {
  record_id: string;
  project_id: string | null;
  /** The one customer to whom it applies. Null if it is shared. */
  user_id: string | null;
  whose: Whose;
  /** The id of the record that overrides this one at present, for the period in which that record is in force. */
  overridden_by: string | null;
  scope_type: string;
  scope_label: string;
  source_name: string | null;
  source_profile: string;
  source_session_id: string | null;
  source_event_refs: string | null;
  evidence_refs: string | null;
  applies: Applies | null;
  created_at: string;
  updated_at: string;
  /** When it was last said. */
  said_at: string;
  confidence: number;
  /**
   * The confidence that agents' `wrong` feedback took from a person's rule. It cannot stop the rule being served until a person
   * agrees.
   */
  disputed: number;
  /** Who shared it from another machine, and when. Null for one that was learnt here. */
  shared_by: string | null;
  shared_at: string | null;
  /** Best first. */
  evidence: StoredEvidence[];
  /** Why the record may be out of date, such as a file that no longer exists. */
  stale: string | null;
  /** Records that may contradict it, until a person settles which holds. */
  conflicts_with: string[];
}

/** What an extractor proposes. Its citations are unchecked. */
export interface Draft {
  kind: DurableKind;
  title: string;
  body: string;
  why?: string;
  role?: Role;
  applies?: Applies;
  /** The extractor is unsure, so the record is only suggested until a reader or a person accepts it. */
  unsure?: boolean;
  citations: { turn: number; quote: string }[];
}

/** A record about to be written, its evidence checked. */
export interface NewRecord extends Pick<RecordState, "scope_id" | "kind" | "title" | "body" | "status" | "valid_from"> {
  record_id: string;
  details: Partial<RecordState>;
  user_id?: string | null;
  /** If absent, it is derived from the speaker of the first quote. */
  whose?: Whose;
  confidence?: number;
  shared_by?: string;
  shared_at?: string;
  origin: Origin;
  source_name: string | null;
  source_profile: string;
  evidence: StoredEvidence[];
}

export type ChangeKind = "create" | "update" | "archive" | "supersede";

/** A revision, which the store saves as a new version of a record, or a conflict between two records for a person to settle. */
export type Change = Revision | { type: "conflict"; id: string; other: string; reason: string };

export type Revision =
  | { type: "create"; record: NewRecord; reason: string }
  | {
      type: "update" | "archive" | "supersede";
      id: string;
      set: Partial<RecordState>;
      /** Appended to the record's evidence. */
      evidence?: StoredEvidence[];
      /** The number of the version that this reverts. The evidence added by that version is removed too. */
      undoes?: number;
      reason: string;
    };

export function isRule(kind: Kind): boolean {
  return kind === "decision" || kind === "preference" || kind === "constraint";
}

export function isCurrent(record: Pick<RecordState, "status" | "valid_until">): boolean {
  return record.status === "active" && record.valid_until === null;
}

/** As in "from 2027-03-01 until 2027-03-31". Empty if it has no period. */
export function describePeriod({ starts_at, ends_at }: Period): string {
  return [starts_at && `from ${localDay(starts_at)}`, ends_at && `until ${localDay(ends_at)}`].filter(Boolean).join(" ");
}

/** Why a current record is not served just now, if it is not. */
export function dormancyOf({ starts_at, ends_at, overridden_by }: Period & Pick<MemoryRecord, "overridden_by">): string | null {
  if (starts_at && starts_at > now()) return `starts on ${localDay(starts_at)}`;
  if (ends_at && ends_at < now()) return `ended on ${localDay(ends_at)}`;
  return overridden_by && `gives way to ${overridden_by}`;
}

export function sessionCount(record: { evidence: StoredEvidence[] }): number {
  return new Set(record.evidence.map((item) => item.session_key)).size;
}
