import { statSync } from "node:fs";
import type { Database } from "../../runtime/sqlite.js";
import type { Run } from "./driver.js";

const IDLE_MILLISECONDS = 10_000;

export interface Connection {
  database: Database;
  run: Run;
}

// A pool of one connection, kept with its prepared statements for the next call. The driver frees a closed connection's
// descriptors and pages only at garbage collection, so a server that opened one for each call would pile them up.
let idle: { connection: Connection; path: string; identity: string; timer: NodeJS.Timeout } | undefined;

/** The connection that the last call used, unless the file has been replaced or rewritten since. */
export function takeIdle(path: string): Connection | undefined {
  if (idle?.path !== path || idle.identity !== identityOf(path)) return void closeIdle();
  const { connection, timer } = idle;
  clearTimeout(timer);
  idle = undefined;
  return connection;
}

export function leaveIdle(path: string, connection: Connection): void {
  closeIdle();
  idle = { connection, path, identity: identityOf(path), timer: setTimeout(closeIdle, IDLE_MILLISECONDS).unref() };
}

function closeIdle(): void {
  if (!idle) return;
  clearTimeout(idle.timer);
  idle.connection.database.exec("pragma shrink_memory");
  idle.connection.database.close();
  idle = undefined;
}

function identityOf(path: string): string {
  const file = statSync(path, { throwIfNoEntry: false });
  return `${file?.ino} ${file?.size} ${file?.ctimeMs}`;
}
