import { chmodSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LerimError } from "../../core/errors.js";
import { randomId } from "../../core/hash.js";
import { isOnNetworkDisk } from "../../runtime/network-disk.js";
import { placeNew } from "../../runtime/private-files.js";
import { openSqlite } from "../../runtime/sqlite.js";
import { newBackupPath, STORE_FILE, UNFINISHED } from "../transfer/backups.js";
import { DAMAGED, type Run } from "./driver.js";

const SMALLEST_STORE = 512;

/** Purges deleted text from the three places where it lingers: FTS5 segments, free pages and the write-ahead log. */
export async function compact(run: Run): Promise<void> {
  for (const index of ["records_words", "passages_words"]) run(`insert into ${index} (${index}) values ('optimize')`);
  run("vacuum");
  // Retry by hand: the busy timeout does not make a checkpoint wait for another process's checkpoint.
  for (let attempt = 0; attempt < 20; attempt++) {
    const [outcome] = run("pragma wal_checkpoint(truncate)") as { busy: number }[];
    if (!outcome?.busy) return;
    await sleep(100);
  }
  const remedy = "The next ingest or forget finishes the job; stop other Lerim processes if this repeats.";
  throw new LerimError(
    "store_unavailable",
    `The rows are gone, but a reader keeps the store's log from being emptied. ${remedy}`,
  );
}

export function copyTo(run: Run, path: string): void {
  run("vacuum into ?", [path]);
  chmodSync(path, 0o600);
}

/** WAL mode needs shared memory between all processes, so it is unsafe on a network disk. */
export function journalModeFor(path: string): "wal" | "delete" {
  return isOnNetworkDisk(dirname(path)) ? "delete" : "wal";
}

/**
 * Creates the file under a temporary name, and moves it into place once it has a header. So an empty store file always means
 * damage, and is never mistaken for a new store.
 */
export function createStoreFile(path: string): void {
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (size !== undefined && size < SMALLEST_STORE)
    throw new LerimError("store_unavailable", `The store ${path} cannot be used (it has ${size} bytes). ${DAMAGED}`);
  if (size !== undefined) return;
  const fresh = `${path}.${randomId("new")}`;
  try {
    writeFileSync(fresh, "", { mode: 0o600 });
    const database = openSqlite(fresh);
    // Setting `user_version` makes SQLite write the file's header.
    database.exec(`pragma journal_mode = ${journalModeFor(path)}; pragma user_version = 0`);
    database.close();
    placeNew(fresh, path);
  } finally {
    rmSync(fresh, { force: true });
  }
}

export function backUpBeforeMigration(run: Run, path: string): void {
  const folder = newBackupPath(dirname(path), `${process.pid}-before-migration`);
  mkdirSync(folder + UNFINISHED, { recursive: true, mode: 0o700 });
  try {
    copyTo(run, join(folder + UNFINISHED, STORE_FILE));
    renameSync(folder + UNFINISHED, folder);
  } finally {
    rmSync(folder + UNFINISHED, { recursive: true, force: true });
  }
}

export async function atOneInstant<Result>(run: Run, read: () => Promise<Result>): Promise<Result> {
  run("begin");
  try {
    return await read();
  } finally {
    run("commit");
  }
}

export function faultsOf(run: Run): string[] {
  const rows = run("pragma integrity_check(5)") as { integrity_check: string }[];
  return rows.map((row) => row.integrity_check).filter((finding) => finding !== "ok");
}

export function fileOf(run: Run): string {
  return (run("pragma database_list") as [{ file: string }])[0].file;
}
