import {
  type CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  type Driver,
  type QueryResult,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from "kysely";
import { LerimError, messageOf } from "../../core/errors.js";
import type { Database } from "../../runtime/sqlite.js";

const CACHED_STATEMENTS = 200;
export const DAMAGED = "It is damaged, and was left as it is. Run lerim restore, or move it aside and ingest again.";

/** SQLite's result codes for faults that lie with the file or the machine, and what to do about each. */
const REMEDIES: Record<number, string> = {
  5: "Another process is holding it. Try again in a moment.",
  8: "Make it and its folder writable.",
  10: "Free some disk space if there is none; otherwise check the disk that holds it.",
  11: DAMAGED,
  13: "Free some disk space, then try again.",
  14: "Check that it is a file, and that it and its folder can be read and written.",
  26: DAMAGED,
};

/**
 * This process's open write transaction on each file. Other connections await it here, because SQLite's busy wait would block the
 * very thread that has to commit it.
 */
const writers = new Map<string, { database: Database; ended: Promise<void> }>();

const MESSAGES: [RegExp, number][] = [
  [/^database is locked/, 5],
  [/^attempt to write a readonly/, 8],
  [/^disk I\/O error/, 10],
  [/^database disk image is malformed/, 11],
  [/^database or disk is full|^ENOSPC/, 13],
];

export type Run = (sql: string, parameters?: readonly unknown[]) => unknown[];

/** Runs statements, keeping the prepared ones in an LRU cache. */
export function statementRunner(database: Database, path: string): Run {
  const prepared = new Map<string, Statement>();
  return (sql, parameters = []) => {
    try {
      const statement = prepared.get(sql) ?? prepare(database, sql);
      // A map keeps the order of insertion, so its first key is the one used longest ago.
      prepared.delete(sql);
      prepared.set(sql, statement);
      if (prepared.size > CACHED_STATEMENTS) prepared.delete(prepared.keys().next().value ?? "");
      return statement(parameters);
    } catch (error) {
      throw explain(error, path);
    }
  };
}

type Statement = (parameters: readonly unknown[]) => unknown[];

/** Reads rows as arrays and builds the objects here, which is twice as fast as letting the driver build them. */
function prepare(database: Database, sql: string): Statement {
  // SQLite plans a statement again on every run if its LIMIT is a bare parameter. `+ 0` prevents that.
  const statement = database.prepare(sql.replaceAll(" limit ?", " limit (? + 0)"));
  statement.setReturnArrays(true);
  let names: string[] = [];
  let blank: Record<string, unknown> = {};
  return (parameters) => {
    const rows = statement.all(...parameters) as unknown[][];
    // Read the column names on first use, and again if a migration has added columns to a `select *`.
    if (rows[0] && rows[0].length !== names.length) {
      names = statement.columns().map(({ name }) => name);
      blank = Object.fromEntries(names.map((name) => [name, null]));
    }
    return rows.map((values) => {
      const row = { ...blank };
      for (let at = 0; at < names.length; at++) row[names[at] as string] = values[at];
      return row;
    });
  };
}

export function explain(cause: unknown, path: string): unknown {
  const { errcode, syscall } = cause as { errcode?: number; syscall?: string };
  // The driver gives some of its errors a message and no code.
  const named = MESSAGES.find(([pattern]) => pattern.test(messageOf(cause)))?.[1];
  const remedy = cause instanceof LerimError ? undefined : REMEDIES[named ?? (syscall ? 14 : (errcode ?? 0) & 0xff)];
  return remedy
    ? new LerimError("store_unavailable", `The store ${path} cannot be used (${messageOf(cause)}). ${remedy}`, { cause })
    : cause;
}

/** Kysely's own SQLite driver begins deferred transactions, which fail instead of waiting when two processes write. */
export function sqliteDialect(database: Database, run: Run, path: string, close: () => void): Dialect {
  const inTurn = async <Result>(write: () => Result): Promise<Result> => {
    while ((writers.get(path)?.database ?? database) !== database) await writers.get(path)?.ended;
    return write();
  };
  let endTurn = (): void => {};
  const begin = (): void => {
    run("begin immediate");
    const { promise, resolve } = deferred();
    writers.set(path, { database, ended: promise });
    endTurn = resolve;
  };
  const connection: DatabaseConnection = {
    executeQuery: async <Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> => ({
      rows: (/^(?:insert|update|delete)/.test(sql) ? await inTurn(() => run(sql, parameters)) : run(sql, parameters)) as Row[],
    }),
    streamQuery: () => {
      throw new Error("Lerim pages through rows instead of streaming them.");
    },
  };
  let queue: Promise<void> = Promise.resolve();
  let release = (): void => {};
  const driver: Driver = {
    init: async () => {},
    async acquireConnection() {
      const { promise, resolve } = deferred();
      const before = queue;
      queue = promise;
      await before;
      release = resolve;
      return connection;
    },
    async releaseConnection() {
      if (writers.get(path)?.database === database) writers.delete(path);
      endTurn();
      release();
    },
    beginTransaction: () => inTurn(begin),
    commitTransaction: async () => void run("commit"),
    // After a full disk, SQLite has already rolled back.
    rollbackTransaction: async () => void (database.isTransaction && run("rollback")),
    destroy: async () => close(),
  };
  return {
    createDriver: () => driver,
    createAdapter: () => new SqliteAdapter(),
    createIntrospector: (db) => new SqliteIntrospector(db),
    createQueryCompiler: () => new SqliteQueryCompiler(),
  };
}

function deferred(): { promise: Promise<void>; resolve: () => void } {
  let resolve = (): void => {};
  const promise = new Promise<void>((done) => {
    resolve = done;
  });
  return { promise, resolve };
}
