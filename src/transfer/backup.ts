import { cpSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Config } from "../core/config/config.js";
import type { Environment } from "../core/environment.js";
import { LerimError } from "../core/errors.js";
import { forgetInBackup } from "../forget/forget.js";
import { submissionsFolder } from "../sources/traces/submissions/manifest.js";
import { latestTombstone } from "../store/forget/tombstones.js";
import { openBackup, storePath } from "../store/open.js";
import { clearLocks, withLock } from "../store/queue/locks.js";
import { listGuards } from "../store/records/guards.js";
import { countRecords } from "../store/records/records.js";
import { tallySessions } from "../store/sessions/sessions.js";
import type { Store } from "../store/store.js";
import { renewFeeds } from "../store/team/feeds.js";
import { newBackupPath, STORE_FILE, UNFINISHED } from "../store/transfer/backups.js";
import { backUpSafeguards, keepPresentTokens, restoreSafeguards } from "./safeguards.js";

export interface Backup {
  path: string;
  sessions: number;
  records: number;
}

export interface Restored extends Backup {
  /** Where the replaced store was put. */
  previous: string;
  /** The store had tombstones, which were applied to the restored data, so it may hold less than the backup did. */
  forgetting_holds: boolean;
  /** The backup's guards differ from those of the replaced store, and are now the ones in force. */
  guards_changed: boolean;
}

/** Copies the store, the submissions and the config into a new folder, which appears whole or not at all. */
export function backUp(store: Store, config: Config, env: Environment, path: string): Promise<Backup> {
  return withLock(store, "backups", () => copyInto(store, config, env, path));
}

/** Replaces the store with a backup. Anything forgotten and any token revoked since the backup stays that way. */
export async function restoreFrom(
  open: () => Promise<Store>,
  config: Config,
  env: Environment,
  source: string,
): Promise<Restored> {
  const { dataDir } = config;
  const restoring = async (store: Store | undefined): Promise<Restored> => {
    const staged = newBackupPath(dataDir, "restoring") + UNFINISHED;
    const previous = newBackupPath(dataDir, store ? "before-restore" : "damaged");
    try {
      mkdirSync(staged, { recursive: true, mode: 0o700 });
      copyFiles(source, staged, [STORE_FILE, `${STORE_FILE}-wal`]);
      copySubmissions(source, staged);
      await inspect(staged, source);
      const forgetting_holds = store !== undefined && (await latestTombstone(store)) > 0;
      if (forgetting_holds) await forgetInBackup(store, staged);
      restoreSafeguards(source, env);
      const restored = await openBackup(staged);
      const guards = await renewFeeds(restored)
        .then(() => keepPresentTokens(restored, store, env))
        .then(() => listGuards(restored))
        .finally(() => restored.close());
      const guards_changed = !isDeepStrictEqual(guards, store ? await listGuards(store) : []);
      const counts = await inspect(staged, source);
      if (store) {
        await copyInto(store, config, env, previous);
        await store.replaceWith(join(staged, STORE_FILE));
      } else {
        moveAside(storePath(config), previous);
        renameSync(join(staged, STORE_FILE), storePath(config));
      }
      copySubmissions(staged, dataDir);
      copyFiles(source, dirname(config.file), ["config.toml"]);
      return { ...counts, path: source, previous, forgetting_holds, guards_changed };
    } finally {
      rmSync(staged, { recursive: true, force: true });
    }
  };
  const store = await openIfIntact(open);
  return store
    ? withLock(store, "ingest", () => withLock(store, "team", () => withLock(store, "backups", () => restoring(store))))
    : restoring(undefined);
}

/** Checks a backup's integrity, clears the locks copied into it, and counts its sessions and records. Throws if it is damaged. */
export async function inspect(folder: string, name = folder): Promise<Backup> {
  const backup = await openBackup(folder).catch((cause) => {
    throw cause instanceof LerimError ? new LerimError(cause.code, cause.message.replace(folder, name), { cause }) : cause;
  });
  try {
    const [fault] = await backup.faults();
    if (fault) throw new LerimError("input_invalid", `The backup ${name} is damaged (${fault}). Choose another.`);
    await clearLocks(backup);
    const sessions = (await tallySessions(backup, {})).reduce((sum, { count }) => sum + count, 0);
    return { path: name, sessions, records: await countRecords(backup, { status: "all", everyone: true }) };
  } finally {
    await backup.close();
  }
}

async function copyInto(store: Store, config: Config, env: Environment, path: string): Promise<Backup> {
  const unfinished = path + UNFINISHED;
  rmSync(unfinished, { recursive: true, force: true });
  try {
    mkdirSync(unfinished, { recursive: true, mode: 0o700 });
    await store.copyTo(join(unfinished, STORE_FILE));
    copySubmissions(config.dataDir, unfinished);
    backUpSafeguards(env, unfinished);
    if (existsSync(config.file)) cpSync(config.file, join(unfinished, "config.toml"), { dereference: true });
    const backup = await inspect(unfinished, path);
    renameSync(unfinished, path);
    return backup;
  } finally {
    rmSync(unfinished, { recursive: true, force: true });
  }
}

/** Opens the store; undefined if it is damaged or from a newer Lerim. Throws if it is only busy or read-only. */
async function openIfIntact(open: () => Promise<Store>): Promise<Store | undefined> {
  try {
    const store = await open();
    return (await store.faults()).length === 0 ? store : undefined;
  } catch (error) {
    if (error instanceof LerimError && /is damaged|newer Lerim/.test(error.message)) return undefined;
    throw error;
  }
}

function moveAside(path: string, folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const suffix of ["-shm", "-wal", ""])
    if (existsSync(path + suffix)) renameSync(path + suffix, join(folder, STORE_FILE + suffix));
}

/** No file is overwritten. */
function copyFiles(from: string, to: string, names: string[]): void {
  for (const name of names) if (existsSync(join(from, name))) cpSync(join(from, name), join(to, name), { force: false });
}

// A name that ends in `.<digits>` is a temporary file of a write in progress, and may vanish before it is copied.
function copySubmissions(from: string, to: string): void {
  const options = { recursive: true, force: false, filter: (path: string) => !/\.\d+$/.test(path) };
  if (!existsSync(submissionsFolder(from))) return;
  mkdirSync(submissionsFolder(to), { recursive: true, mode: 0o700 });
  cpSync(submissionsFolder(from), submissionsFolder(to), options);
}
