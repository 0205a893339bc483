import type { Config } from "../core/config/config.js";
import type { Environment } from "../core/environment.js";

/** What the rest of Lerim must know of a store's engine. No code outside `store/` asks which engine it is. */
export interface Traits {
  /**
   * Worker processes run the jobs, submissions and embedding, under an outside supervisor that stops them and keeps their logs.
   */
  hasWorkers: boolean;
  /**
   * Only processes of this Lerim home write to the store. The home may then keep caches of its data, and logs that a restore must
   * replay, because a forgetting can reach those files and no other machine can make them stale.
   */
  isLocal: boolean;
  /** Set if Lerim cannot back up or restore the store: the advice to give instead. */
  ownTools?: { backup: string; restore: string };
  /** The advice to give when the store is found damaged. */
  whenDamaged: string;
  /** A warning about where forgotten text may remain, out of Lerim's reach. */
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

/** The same from the environment alone, for a hook that has no time to load the configuration. */
export function traitsIn({ vars }: Environment): Traits {
  return traitsOf({ databaseUrl: vars.LERIM_DATABASE_URL?.trim() });
}
