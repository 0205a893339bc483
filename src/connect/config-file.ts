import {
  accessSync,
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmdirSync,
  rmSync,
  statSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { LerimError, messageOf } from "../core/errors.js";

const BACKUP = ".lerim-backup-";
const STALE_LOCK_MS = 10_000;

/** The file's text with its byte-order mark, or null where there is no file. */
export function readConfig(path: string): string | null {
  if (!existsSync(path)) return null;
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
  } catch (cause) {
    const message = `${path} could not be read as UTF-8 text (${messageOf(cause)}), so it was left untouched.`;
    throw new LerimError("config_invalid", `${message} Fix it, then run the command again.`, { cause });
  }
}

/** Replaces the file atomically, following symlinks and keeping its mode; null text deletes it. Returns the backup's path. */
export function writeConfig(path: string, text: string | null, options: { backup: boolean }): string | null {
  try {
    const target = linkTarget(path);
    const exists = existsSync(target);
    // The atomic rename would succeed even on a read-only file, so check the permission first.
    if (exists) accessSync(target, constants.W_OK);
    const backup = exists && options.backup ? backUp(path) : null;
    if (text === null) {
      rmSync(target, { force: true });
      removeEmptySkill(dirname(target));
    } else {
      mkdirSync(dirname(target), { recursive: true });
      writeFileAtomic.sync(target, text, exists ? {} : { mode: 0o600 });
    }
    return backup;
  } catch (cause) {
    const message = `${path} could not be written (${messageOf(cause)}), so it was left untouched.`;
    throw new LerimError("config_invalid", `${message} Make it writable, or make the change that --dry-run shows by hand.`, {
      cause,
    });
  }
}

/** Waits for the client to release `<file>.lock`, which Cline and Claude Code hold while they write. */
export function awaitUnlocked(path: string): void {
  const isHeld = (): boolean => Date.now() - (statSync(`${path}.lock`, { throwIfNoEntry: false })?.mtimeMs ?? 0) < STALE_LOCK_MS;
  for (let waited = 0; existsSync(path) && isHeld() && waited < STALE_LOCK_MS; waited += 50) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
  }
}

/** A cheap text check, without parsing, of whether a file may hold Lerim's entry or hooks. */
export function mayHoldEntry(path: string): boolean {
  try {
    return /\blerim["']?\s*[:=\]]| hook \S+ --agent /.test(readConfig(path) ?? "");
  } catch {
    return true;
  }
}

/** Whether a file is absent or was written by Lerim. An unreadable file counts as someone else's. */
export function mayBeOurs(path: string, isOurs: (text: string) => boolean): boolean {
  try {
    const text = readConfig(path);
    return text === null || isOurs(text);
  } catch {
    return false;
  }
}

/** The backups beside a file, newest first. */
export function backupsOf(path: string): string[] {
  const names = existsSync(dirname(path)) ? readdirSync(dirname(path)) : [];
  return names
    .filter((name) => name.startsWith(basename(path) + BACKUP))
    .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
    .map((name) => join(dirname(path), name));
}

/** Removes the folder of a deleted Lerim skill, since clients warn about an empty skill folder. */
function removeEmptySkill(folder: string): void {
  if (!/[\\/]lerim(?:-learn(?:[\\/]agents)?)?$/.test(folder) || readdirSync(folder).length > 0) return;
  if (lstatSync(folder).isSymbolicLink()) return;
  rmdirSync(folder);
  if (basename(folder) === "agents") removeEmptySkill(dirname(folder));
}

function backUp(path: string): string {
  const stem = path + BACKUP + new Date().toISOString().replace(/\D/g, "").slice(0, 14);
  let backup = stem;
  for (let copy = 2; existsSync(backup); copy++) backup = `${stem}-${copy}`;
  copyFileSync(path, backup, constants.COPYFILE_EXCL);
  return backup;
}

// write-file-atomic follows a symlink only if its target exists, so a dangling one is resolved here.
function linkTarget(path: string): string {
  const dangling = !existsSync(path) && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return dangling ? resolve(dirname(path), readlinkSync(path)) : path;
}
