import { asObject, asText, type JsonObject, tryJson } from "../core/json.js";
import { type Database, openSqlite } from "../runtime/sqlite.js";

let idleHost: Database | undefined;

/**
 * Runs `use` on another program's SQLite database, read-only and in place, including its write-ahead log. The file is attached to
 * an empty connection instead of being opened: the driver keeps a closed connection's file and page cache until its statements
 * are garbage-collected (hundreds of megabytes over a thousand sessions), while DETACH frees both at once.
 */
export function withDatabase<T>(path: string, use: (database: Database) => T): T {
  const host = idleHost ?? openSqlite(":memory:", { readOnly: true });
  idleHost = undefined;
  host.prepare("ATTACH ? AS store").run(path);
  try {
    return use(host);
  } finally {
    host.exec("DETACH store");
    idleHost = host;
  }
}

export function tablesOf(database: Database): Set<string> {
  return names(database, "SELECT name FROM store.sqlite_master WHERE type = 'table'");
}

export function columnsOf(database: Database, table: string): Set<string> {
  return names(database, "SELECT name FROM pragma_table_info(?)", table);
}

export function describeTables(tables: Set<string>): string {
  return `tables: ${[...tables].slice(0, 12).join(", ")}`;
}

/** The rows of a query, one at a time. */
export function rows(database: Database, sql: string, ...parameters: string[]): Iterable<JsonObject> {
  return database.prepare(sql).iterate(...parameters) as Iterable<JsonObject>;
}

/** The JSON object in a column; empty where the column is NULL or holds something else. */
export function objectIn(column: unknown): JsonObject {
  return asObject(typeof column === "string" ? tryJson(column) : column);
}

function names(database: Database, sql: string, ...parameters: string[]): Set<string> {
  return new Set([...rows(database, sql, ...parameters)].flatMap(({ name }) => asText(name) ?? []));
}
