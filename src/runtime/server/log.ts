import { appendFileSync, existsSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Environment, lerimHome } from "../../core/environment.js";
import { isObject, type JsonObject, tryJson } from "../../core/json.js";
import { now } from "../../core/time.js";

export const LOG_LEVELS = ["info", "warning", "error"] as const;
const ROTATE_BYTES = 1024 * 1024;

/** Holds routes and counts, never a query or a transcript's words, so that `forget` has nothing to remove here. */
export interface LogEntry {
  ts: string;
  level: (typeof LOG_LEVELS)[number];
  module: string;
  message: string;
  extra: JsonObject;
}

export type Log = (level: LogEntry["level"], module: string, message: string, extra?: JsonObject) => void;

/** A `supervised` process also logs to stderr, since its home folder may be temporary, as in a container. */
export function serverLog(env: Environment, supervised: boolean): Log {
  return (level, module, message, extra = {}) => {
    const path = logPath(env);
    const line = `${JSON.stringify({ ts: now(), level, module, message, extra })}\n`;
    if (supervised) process.stderr.write(line);
    try {
      if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > ROTATE_BYTES) renameSync(path, `${path}.1`);
      appendFileSync(path, line, { mode: 0o600 });
    } catch {
      // A full disk must not fail the request that was being logged.
    }
  };
}

/** Oldest first. */
export function readLog(env: Environment): LogEntry[] {
  const files = [`${logPath(env)}.1`, logPath(env)].filter(existsSync);
  return files.flatMap((file) => readFileSync(file, "utf8").split("\n").map(tryJson).filter(isObject)) as unknown as LogEntry[];
}

function logPath(env: Environment): string {
  return join(lerimHome(env), "server.log");
}
