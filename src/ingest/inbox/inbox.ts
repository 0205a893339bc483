import type { Warning } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import type { Manifest, NewSubmission } from "../../sources/traces/submissions/manifest.js";
import type { SubmissionFilter } from "../../store/queue/submissions.js";

export type InboxFilter = Pick<SubmissionFilter, "scopes" | "customers" | "status" | "ending" | "touched" | "limit" | "offset">;

/** Where submitted traces are kept. A name is a day's folders and a file, as in `2026/03/10/090000-bot-run.jsonl`. */
export interface Inbox {
  /**
   * Saves a submission and, in a shared database, queues a worker task that is due after `afterSeconds`. If the idempotency key
   * was used before, saves nothing and returns the earlier submission.
   */
  add(submission: NewSubmission, afterSeconds: number): Promise<{ manifest: Manifest; isNew: boolean }>;
  /** Restores a submission from an export. Undefined if `fields` is not a valid manifest. */
  restore(name: string, fields: JsonObject, payload: string): Promise<Manifest | undefined>;
  find(name: string): Promise<Manifest | undefined>;
  /** By the hash of its idempotency key. */
  findByKey(key: string): Promise<Manifest | undefined>;
  /** Newest first. The `touched` filter is approximate: it may let extra submissions through. */
  list(filter?: InboxFilter, warnings?: Warning[]): Promise<Manifest[]>;
  /** The number of submissions in each status. */
  tally(scopes?: string[]): Promise<Record<string, number>>;
  /** `list` and `tally` in one call. */
  survey(filter: InboxFilter, warnings: Warning[]): Promise<{ rows: Manifest[]; counts: Record<string, number> }>;
  nameOf(manifest: Manifest): string;
  payload(manifest: Manifest): Promise<string>;
  save(manifest: Manifest, payload?: string): Promise<Manifest>;
  remove(manifest: Manifest): Promise<void>;
}
