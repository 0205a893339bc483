import { isObject, type JsonObject, tryJson } from "../../core/json.js";
import { excerpt } from "../tool-turns.js";
import { nestsTooDeeply } from "./messages/nesting.js";

const TEXT_CHARACTERS = 2000;
const TOTAL_CHARACTERS = 16_000;
const DEPTH = 6;

// Lerim's own metadata keys. A trace's field of the same name gets the prefix `source_`, so that it cannot pass for one.
const RESERVED = new Set([
  "channel",
  "after_interrupt",
  "instruction_edit",
  "subagent",
  "person",
  "failed",
  "tool",
  "todos",
  "file",
]);
/** Lerim sets these keys only to `true`. With another value, as in `plan: "pro"`, they are the trace's own and keep their names. */
const FLAGS = new Set(["note", "plan", "question"]);
const PLUMBING = /^(?:usage|usage_metadata|response_metadata|additional_kwargs|providerMetadata|logprobs|tools|signature)$/;

/** The fields in which a trace may give its customer's id. */
export const CUSTOMER_KEYS = ["customer_id", "customerId", "requester_id", "end_user_id", "user_id", "userId"];

/** The first of these fields that holds something. */
export function firstOf(object: JsonObject, keys: readonly string[]): unknown {
  return keys.map((key) => object[key]).find((value) => !isEmpty(value));
}

/** The first of these fields that can serve as an id. */
export function idIn(object: JsonObject, keys: readonly string[]): string | undefined {
  const id = keys
    .map((key) => object[key])
    .find((value) => typeof value === "number" || (typeof value === "string" && value.trim()));
  return id === undefined ? undefined : String(id).trim();
}

/** JSON that was stored as a string, once or twice over, decoded. Any other value is returned as it is. */
export function decoded(value: unknown): unknown {
  let inner = value;
  for (let round = 0; round < 2 && typeof inner === "string" && /^\s*["[{]/.test(inner); round++) {
    inner = nestsTooDeeply(inner) ? inner : (tryJson(inner) ?? inner);
  }
  return inner;
}

/** An object's remaining fields, and those under its `metadata`, cut to a size that is worth storing. */
export function otherFields(object: JsonObject, used: ReadonlySet<string>): JsonObject {
  const { metadata, ...own } = object;
  const entries = [
    ...Object.entries(isObject(metadata) ? metadata : { metadata }),
    ...Object.entries(own).filter(([key]) => !used.has(key)),
  ]
    .filter(([key, value]) => !PLUMBING.test(key) && !isEmpty(value))
    .map(([key, value]): [string, unknown] => [passesForOurs(key, value) ? `source_${key}` : key, value]);
  return cutEntries(entries, { left: TOTAL_CHARACTERS }, 1);
}

function passesForOurs(key: string, value: unknown): boolean {
  return RESERVED.has(key) || (FLAGS.has(key) && value === true) || (key === "command" && typeof value !== "string");
}

function cutEntries(entries: [string, unknown][], room: { left: number }, depth: number): JsonObject {
  const kept = entries.flatMap(([key, value]) => (room.left > 0 ? [[cut(key, room, depth), cut(value, room, depth)]] : []));
  return Object.fromEntries(kept);
}

function cut(value: unknown, room: { left: number }, depth: number): unknown {
  room.left -= typeof value === "string" ? Math.min(value.length, TEXT_CHARACTERS) + 4 : 8;
  if (typeof value === "string") return value.length > TEXT_CHARACTERS ? excerpt(value, TEXT_CHARACTERS, 0) : value;
  if (typeof value !== "object" || value === null) return value;
  if (depth >= DEPTH) return "…";
  if (Array.isArray(value)) return value.flatMap((item) => (room.left > 0 ? [cut(item, room, depth + 1)] : []));
  return cutEntries(Object.entries(value), room, depth + 1);
}

function isEmpty(value: unknown): boolean {
  if (typeof value === "object" && value !== null)
    return Array.isArray(value) ? value.length === 0 : Object.keys(value).length === 0;
  return value === undefined || value === null || value === "";
}
