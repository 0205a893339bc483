import type { Config } from "../core/config/config.js";

/** What the rest of Lerim must know of a store's engine. No code outside `store/` asks which engine it is. */
export interface Traits {
  /** Workers do its jobs, submissions and embedding, and a supervisor stops its processes and collects their logs. */
  hasWorkers: boolean;
  /**
   * Only this home's processes write to it. So the home may keep copies and caches of what it holds, and logs that a restore must
   * heed: a forgetting can sweep them, and no other machine can outdate them.
   */
  isLocal: boolean;
  /** Where Lerim cannot back it up or restore it, what to do instead. */
  ownTools?: { backup: string; restore: string };
  /** What to do once it is found damaged. */
  whenDamaged: string;
  /** Where forgotten text may linger, out of Lerim's reach. */
  lingers?: string;
}

export const SQLITE: Traits = {
  hasWorkers: false,
  isLocal: true,
  whenDamaged: "Save what can be read with lerim export, then run: lerim restore",
};

export const POSTGRES: Traits = {
  hasWorkers: true,
  isLocal: false,
  ownTools: {
    backup: "The store is a PostgreSQL database, not a file. Back it up with pg_dump, or write out its memory with: lerim export",
    restore:
      "The store is a PostgreSQL database, not a file. Restore a dump with pg_restore, or add an export with: lerim import FILE",
  },
  whenDamaged: "Do as that says, then run lerim doctor again.",
  lingers: "PostgreSQL keeps deleted text in its files and its log until it reuses them, and in its backups.",
};

export function traitsOf({ databaseUrl }: Pick<Config, "databaseUrl">): Traits {
  return databaseUrl ? POSTGRES : SQLITE;
}
