import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { type JsonObject, objectsIn, tryJson } from "../core/json.js";

/** Reads a JSON Lines file. A line that a full disk cut short is skipped. */
export function readEvents(path: string): JsonObject[] {
  return existsSync(path) ? objectsIn(readFileSync(path, "utf8").split("\n").filter(Boolean).map(tryJson)) : [];
}

/** Writes a newline first, in case the previous write was cut short. */
export function appendEvent(path: string, event: JsonObject): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  appendFileSync(path, `\n${JSON.stringify(event)}\n`, { mode: 0o600 });
}

/** Adds the events that a log lacks. */
export function mergeEvents(path: string, events: JsonObject[]): void {
  const known = new Set(readEvents(path).map((event) => JSON.stringify(event)));
  for (const event of events) if (!known.has(JSON.stringify(event))) appendEvent(path, event);
}
