import type { Warning } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import type { Manifest, NewSubmission } from "../../sources/traces/submissions/manifest.js";
import type { SubmissionFilter } from "../../store/queue/submissions.js";

export type InboxFilter = Pick<SubmissionFilter, "scopes" | "status" | "ending" | "touched" | "limit" | "offset">;

/** Where submitted traces are kept. A name is a day's folders and a file, as in `2026/03/10/090000-bot-run.jsonl`. */
export interface Inbox {
  /**
   * Saves it for good, and has a worker come for it after so many seconds, where there can be any.
   * If its idempotency key was used before, nothing is saved and the earlier one is given.
   */
  add(submission: NewSubmission, afterSeconds: number): Promise<{ manifest: Manifest; isNew: boolean }>;
  /** Puts back one from an export. Undefined if the fields are no manifest. */
  restore(name: string, fields: JsonObject, payload: string): Promise<Manifest | undefined>;
  find(name: string): Promise<Manifest | undefined>;
  /** By the hash of its idempotency key. */
  findByKey(key: string): Promise<Manifest | undefined>;
  /** Newest first. With `touched`, it may give more than that asks for. */
  list(filter?: InboxFilter, warnings?: Warning[]): Promise<Manifest[]>;
  /** How many have each status. */
  tally(scopes?: string[]): Promise<Record<string, number>>;
  /** A list, with the tally of its scopes. */
  survey(filter: InboxFilter, warnings: Warning[]): Promise<{ rows: Manifest[]; counts: Record<string, number> }>;
  nameOf(manifest: Manifest): string;
  payload(manifest: Manifest): Promise<string>;
  save(manifest: Manifest, payload?: string): Promise<Manifest>;
  remove(manifest: Manifest): Promise<void>;
}
