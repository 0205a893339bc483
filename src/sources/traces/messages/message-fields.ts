import { asArray, asObject, asText, isObject, type JsonObject } from "../../../core/json.js";
import { firstOf } from "../fields.js";
import type { TraceContext } from "../reader.js";
import { roleName, speakerOf } from "../roles.js";
import { isToolItem } from "./parts.js";

// Where the many chat formats keep a message's time, role and text. Each list is in order of precedence.
export const TIME_KEYS = [
  "timestamp",
  "time",
  "created_at",
  "createdAt",
  "started_at",
  "date",
  "ts",
  "create_time",
  "created",
  "at",
  "datetime",
  "sent_at",
];
export const EVENT_KEYS = ["source", "type", "kind", "event", "event_type"];
const ROLE_KEYS = [
  "role",
  "speaker",
  "from",
  "sender",
  "author",
  "sender_type",
  "author_type",
  "actor_role",
  "actor",
  ...EVENT_KEYS,
];
const PROSE_KEYS = ["content", "text", "message", "summary", "observation", "body", "value", "utterance", "msg"];
export const CONTENT_KEYS = ["parts", ...PROSE_KEYS];
const KNOWN_KEYS = new Set([...ROLE_KEYS, ...CONTENT_KEYS, ...TIME_KEYS]);
export const CALL_KEYS = ["tool_calls", "toolCalls", "function_call"];

/** Whether a value is a tool item, or has both a role and content. */
export function isMessage(value: unknown): boolean {
  const message = unwrapped(value);
  return isToolItem(message) || (roleOf(message) !== undefined && hasContent(message));
}

export function hasContent(value: unknown): boolean {
  const message = unwrapped(value);
  return firstOf(message, [...CONTENT_KEYS, ...CALL_KEYS]) !== undefined;
}

/** Whether a message's role is one that Lerim knows. */
export function hasKnownRole(value: unknown): boolean {
  return speakerOf(roleName(roleOf(unwrapped(value))?.name ?? "")) !== undefined;
}

/** The message inside the envelopes that frameworks put round it. */
export function unwrapped(value: unknown): JsonObject {
  if (typeof value === "string") return { content: value };
  if (Array.isArray(value))
    return value.length === 2 && typeof value[0] === "string" && value[0].length <= 40 && typeof value[1] === "string"
      ? { role: value[0], content: value[1] }
      : {};
  const outer = withPlainKeys(asObject(value));
  const langChainClass = asText(asArray(outer.id).at(-1))?.replace(/Message(?:Chunk)?$/, "");
  if (langChainClass && isObject(outer.kwargs)) return { role: langChainClass, ...outer.kwargs };
  const key = ["message", "data", "payload"].find(
    (name) => firstOf(asObject(outer[name]), [...CONTENT_KEYS, ...CALL_KEYS]) !== undefined,
  );
  if (!key || (key !== "message" && firstOf(outer, PROSE_KEYS) !== undefined)) return outer;
  const { [key]: inner, ...envelope } = outer;
  const fields = Object.fromEntries(Object.entries(asObject(inner)).filter(([, field]) => field !== null));
  // A role inside `data` or `payload` may come from a tool or a customer, so the envelope's known role overrides it.
  const carrier = key !== "message" && roleOf(envelope)?.name;
  return { ...envelope, ...fields, ...(carrier && speakerOf(roleName(carrier)) && { role: carrier }) };
}

/** `role` decides where there is one. Otherwise a field that names a known role wins over one like `type: "message"`. */
export function roleOf(message: JsonObject, reader?: TraceContext): { key: string; name: string } | undefined {
  const candidates = ROLE_KEYS.flatMap((key) => {
    const field = message[key];
    const name = asText(isObject(field) ? firstOf(field, ["role", "type", "name"]) : field);
    return name ? [{ key, name }] : [];
  });
  const known = ({ key, name }: { key: string; name: string }) =>
    key === "role" || reader?.roleMap.has(roleName(name)) || speakerOf(roleName(name));
  return candidates.find(known) ?? candidates[0];
}

/** Spreadsheets and .NET serialisers capitalise the keys. */
function withPlainKeys(message: JsonObject): JsonObject {
  const isCapitalised = (key: string) => /^[A-Z]/.test(key) && KNOWN_KEYS.has(key.toLowerCase());
  if (!Object.keys(message).some(isCapitalised)) return message;
  return Object.fromEntries(Object.entries(message).map(([key, field]) => [isCapitalised(key) ? key.toLowerCase() : key, field]));
}
