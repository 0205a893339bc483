import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

export const STORE_FILE = "lerim.db";
/** The suffix of a backup folder that is still being written. */
export const UNFINISHED = ".unfinished";

export function backupsFolder(dataDir: string): string {
  return join(dataDir, "backups");
}

/** A backup is a folder laid out like the data folder, and named by its time. */
export function newBackupPath(dataDir: string, occasion?: string): string {
  const time = new Date().toISOString().replace(/[:.]/g, "-");
  return join(backupsFolder(dataDir), occasion ? `${time}-${occasion}` : time);
}

/** The folders in the backups' folder, oldest first, whether or not they were finished. */
export function listBackups(dataDir: string): string[] {
  const folder = backupsFolder(dataDir);
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => join(folder, name))
    .sort();
}
