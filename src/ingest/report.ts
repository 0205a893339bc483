// These types are part of the published API, which must compile without @types/node, so they are kept in a file of their own.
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

/** Called for a session that a dry run would capture. `key` is null unless the session is stored already. */
export type OnWouldStore = (read: { session: Session; project: Located | undefined }, key: number | null) => Promise<void>;
