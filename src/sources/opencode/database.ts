import type { Warning } from "../../core/errors.js";
import { asText, type JsonObject, tryJson } from "../../core/json.js";
import { parseTime } from "../../core/time.js";
import type { Database } from "../../runtime/sqlite.js";
import { columnsOf, describeTables, objectIn, rows, tablesOf, withDatabase } from "../database.js";
import { type FoundFile, unknownLayout } from "../files.js";
import { fromVersion2, type Message } from "./messages.js";
import { describe, type StoredSession } from "./stored-session.js";

const SESSION_COLUMNS = [
  "id",
  "project_id",
  "parent_id",
  "directory",
  "title",
  "revert",
  "permission",
  "time_created",
  "time_updated",
];

/** The sessions of a database, newer tables first. An upgraded database has a session in both. */
export function listDatabase(client: string, file: FoundFile, warnings: Warning[]): StoredSession[] {
  return withDatabase(file.path, (database) => {
    const tables = tablesOf(database);
    const has = (...names: string[]) => names.every((name) => tables.has(name));
    const version2 = has("session_v2", "session_message");
    const version1 = has("session", "message", "part");
    const hasLaterVersion = [...tables].some((name) => /^session_v\d+$/.test(name) && name !== "session_v2");
    if (hasLaterVersion || (tables.size > 0 && !version1 && !version2))
      warnings.push(unknownLayout(client, file.path, describeTables(tables)));
    const roots = has("project") ? repositoryRoots(database) : new Map<unknown, string>();
    const list = (table: string, layout: StoredSession["layout"], activity: string): StoredSession[] => {
      const present = columnsOf(database, table);
      const columns = SESSION_COLUMNS.filter((name) => present.has(name)).join();
      return [...rows(database, `SELECT ${columns}, ${activity} FROM ${table} s`)]
        .filter(({ messages }) => messages !== 0)
        .map((row) => ({ ...stored(row, file), layout, root: roots.get(row.project_id) }));
    };
    const older = version1 ? list("session", "version-1", activityOf(database, "message", "part")) : [];
    const listed = new Set(older.map(({ id }) => id));
    // Late 1.x has the new message table, under the old session table.
    const table = version2 ? "session_v2" : has("session", "session_message") ? "session" : undefined;
    const newer = table ? list(table, "version-2", activityOf(database, "session_message")) : [];
    return [...newer.filter(({ id }) => version2 || !listed.has(id)), ...older];
  });
}

export function* databaseMessages(database: Database, { id, layout }: StoredSession): Generator<Message> {
  if (layout === "version-2") {
    const sql = "SELECT id, type, time_created, CAST(data AS TEXT) data FROM session_message WHERE session_id = ? ORDER BY seq";
    for (const row of rows(database, sql, id)) yield fromVersion2({ ...infoOf(row), type: row.type });
    return;
  }
  const parts = database.prepare("SELECT CAST(data AS TEXT) data FROM part WHERE message_id = ? ORDER BY id");
  const sql = "SELECT id, time_created, CAST(data AS TEXT) data FROM message WHERE session_id = ? ORDER BY time_created, id";
  for (const row of rows(database, sql, id)) {
    yield { info: infoOf(row), parts: (parts.all(String(row.id)) as JsonObject[]).map(({ data }) => objectIn(data)) };
  }
}

function infoOf({ id, time_created, data }: JsonObject): JsonObject {
  return { time: { created: time_created }, ...objectIn(data), id };
}

/**
 * SQL columns that detect activity in a session, whose own `time_updated` misses some changes. To stay fast, the counts use
 * indexes and only the newest 16 rows, where a running turn writes, are read.
 */
function activityOf(database: Database, messages: string, parts = messages): string {
  const own = "WHERE session_id = s.id";
  const columns = columnsOf(database, parts);
  const count = `(SELECT count(*) FROM ${messages} ${own}) messages`;
  if (!columns.has("session_id") || !columns.has("time_updated")) return count;
  return `${count}, (SELECT count(*) FROM ${parts} ${own}) parts, (SELECT max(time_updated) FROM ${parts}
    WHERE rowid IN (SELECT rowid FROM ${parts} ${own} ORDER BY rowid DESC LIMIT 16)) written`;
}

function stored(row: JsonObject, file: FoundFile): Omit<StoredSession, "layout"> {
  const { id, parent_id, directory, title, time_created, time_updated, revert, permission, messages, parts, written } = row;
  const times = [time_created, time_updated, written].flatMap((time) => parseTime(time) ?? []).sort();
  return {
    id: String(id),
    path: file.path,
    stamp: [time_updated, messages, parts, written, revert].join(),
    modifiedAt: times.at(-1) ?? new Date(file.modified).toISOString(),
    ...describe({
      parentID: parent_id,
      directory,
      title,
      time: { created: time_created },
      revert: objectIn(revert),
      permission: tryJson(asText(permission) ?? ""),
    }),
  };
}

function repositoryRoots(database: Database): Map<unknown, string> {
  const columns = columnsOf(database, "project");
  if (!columns.has("worktree") || !columns.has("vcs")) return new Map();
  const projects = [...rows(database, "SELECT id, worktree FROM project WHERE vcs = 'git' AND worktree != '/'")];
  return new Map(projects.map(({ id, worktree }) => [id, asText(worktree) ?? ""]));
}
