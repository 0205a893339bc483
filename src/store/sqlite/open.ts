import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Kysely } from "kysely";
import { copyDatabase, openSqlite } from "../../runtime/sqlite.js";
import { type Migration, migrate, type SchemaDialect } from "../migrations.js";
import type { Store } from "../store.js";
import type { Tables } from "../tables.js";
import { SQLITE } from "../traits.js";
import { explain, type Run, sqliteDialect, statementRunner } from "./driver.js";
import {
  atOneInstant,
  backUpBeforeMigration,
  compact,
  copyTo,
  createStoreFile,
  faultsOf,
  fileOf,
  journalModeFor,
} from "./files.js";
import { keywordIndex, keywordSchema } from "./keywords.js";
import { type Connection, leaveIdle, takeIdle } from "./pool.js";
import { vectorIndex, vectorSchema } from "./vectors.js";

const BUSY_MILLISECONDS = 30_000;
const ROWS_AT_ONCE = 16;

const SPELLING: SchemaDialect = {
  key: "integer primary key autoincrement",
  keywordIndex: keywordSchema,
  vectorIndex: vectorSchema,
};

export interface SqliteOptions {
  /** How long a write waits for another process. */
  busyMilliseconds?: number;
  /** A backup's connection is closed rather than pooled, and migrating it makes no further backup. */
  isBackup?: boolean;
  /** Skips migration. Only queries that fit the file's older schema will work. */
  unmigrated?: boolean;
  /** Defaults to `MIGRATIONS`. */
  migrations?: Migration[];
}

/** Opens the store in a file, creating and migrating it as needed. */
export async function openSqliteStore(
  path: string,
  { busyMilliseconds = BUSY_MILLISECONDS, isBackup, unmigrated, migrations }: SqliteOptions = {},
): Promise<Store> {
  const connection = takeIdle(path) ?? connect(path, busyMilliseconds);
  const { database, run } = connection;
  try {
    run(`pragma busy_timeout = ${busyMilliseconds}`);
    const mode = journalModeFor(path);
    await setJournalMode(run, mode, Date.now() + busyMilliseconds);
    // `normal` skips some fsyncs, which cannot corrupt the store in WAL mode but can with a rollback journal.
    run(`pragma synchronous = ${mode === "wal" ? "normal" : "full"}`);
    // Fewer, larger checkpoints: each one waits for the disk.
    run("pragma wal_autocheckpoint = 4000");
    run("pragma cache_size = -8000");
    const release = (): void => (isBackup ? closeWhole(connection) : leaveIdle(path, connection));
    const store = storeOn(new Kysely<Tables>({ dialect: sqliteDialect(database, run, path, release) }), run);
    if (!unmigrated) await migrate(store, SPELLING, () => (isBackup ? undefined : backUpBeforeMigration(run, path)), migrations);
    return store;
  } catch (error) {
    database.close();
    throw error;
  }
}

function connect(path: string, busyMilliseconds: number): Connection {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    createStoreFile(path);
    const database = openSqlite(path, { busyMilliseconds });
    return { database, run: statementRunner(database, path) };
  } catch (error) {
    throw explain(error, path);
  }
}

// Changing the journal mode ignores the busy timeout, so processes that race to create the store retry here.
async function setJournalMode(run: Run, mode: string, deadline: number): Promise<void> {
  for (;;) {
    try {
      run(`pragma journal_mode = ${mode}`);
      return;
    } catch (error) {
      const isLocked = /locked/.test(String(error));
      // SQLite can leave WAL mode only when no other process has the file open. Carry on: a later open will switch it.
      if (isLocked && mode !== "wal") return;
      if (!isLocked || Date.now() > deadline) throw error;
      await sleep(20);
    }
  }
}

function storeOn(db: Kysely<Tables>, run: Run): Store {
  const store: Store = {
    db,
    traits: SQLITE,
    keywords: keywordIndex(run),
    vectors: vectorIndex(run),
    async insertMany(table, rows) {
      const columns = Object.keys(rows[0] ?? {});
      const slots = `(${columns.map(() => "?").join(", ")})`;
      const one = `insert into ${table} (${columns.join(", ")}) values ${slots}`;
      const many = one + `, ${slots}`.repeat(ROWS_AT_ONCE - 1);
      // A call into the driver costs more than an insert. Only two sizes are used, so that few statements are prepared.
      for (let at = 0; at < rows.length; ) {
        const some = rows.slice(at, at + (rows.length - at >= ROWS_AT_ONCE ? ROWS_AT_ONCE : 1)) as Record<string, unknown>[];
        const values: unknown[] = [];
        for (const row of some) for (const column of columns) values.push(row[column]);
        run(some.length === 1 ? one : many, values);
        at += some.length;
      }
    },
    reserveKey: async () => {},
    transaction: (work) => (db.isTransaction ? work(store) : db.transaction().execute((inside) => work(storeOn(inside, run)))),
    compact: () => db.connection().execute(() => compact(run)),
    copyTo: (path) => db.connection().execute(async () => copyTo(run, path)),
    replaceWith: (from) => db.connection().execute(() => copyDatabase(from, fileOf(run))),
    snapshot: (read) => db.connection().execute((held) => atOneInstant(run, () => read(storeOn(held, run)))),
    faults: () => db.connection().execute(async () => faultsOf(run)),
    close: () => db.destroy(),
  };
  return store;
}

/** Checkpoints before closing: the driver delays the real close until garbage collection, and a backup is moved before then. */
function closeWhole({ database, run }: Connection): void {
  run("pragma wal_checkpoint(truncate)");
  database.close();
}
