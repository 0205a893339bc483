// These reach the published types, which must check without Node's own. So they stand apart from the readers'.
import type { Warning } from "../core/errors.js";
import type { Learnt } from "./learn.js";

export interface Progress {
  stage: string;
  done: number;
  total: number;
}

/** What a run would send to the model. */
export interface Estimate {
  sessions: number;
  calls: number;
  input_tokens: number;
}

export interface IngestReport {
  /** The sessions that were queued, or in a dry run would be. */
  queued: { run_id: string; agent: string; cwd: string | null; unscoped: boolean }[];
  extracted: number;
  unchanged: number;
  excluded: number;
  failures: { run_id: string; agent: string; error: string }[];
  warnings: Warning[];
  learnt: Learnt;
  /** Filled in by a dry run. */
  estimate: Estimate;
}
