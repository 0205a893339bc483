// These reach the published types, which must check without Node's own. So they stand apart from the readers'.
import type { Warning } from "../core/errors.js";
import type { Located } from "../core/project.js";
import type { Session } from "../core/session.js";
import type { Learnt } from "../learn/learnt.js";

export interface Progress {
  stage: string;
  done: number;
  total: number;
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
}

/** Is told of a session that a dry run would capture, and of its key if it is stored already. */
export type OnWouldStore = (read: { session: Session; project: Located | undefined }, key: number | null) => Promise<void>;
