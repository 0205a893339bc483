import { BARE_USERS } from "../../../core/config/bundled-profiles.js";
import { asObject, asText, isObject, type JsonObject, objectsIn } from "../../../core/json.js";
import type { Speaker, Turn, TurnMetadata } from "../../../core/session.js";
import { blockRemover } from "../../injected-text.js";
import { toolCall } from "../../tool-turns.js";
import { firstOf, otherFields } from "../fields.js";
import type { Speech, TraceContext } from "../reader.js";
import { roleName, speakerOf } from "../roles.js";
import { CALL_KEYS, CONTENT_KEYS, EVENT_KEYS, roleOf, TIME_KEYS, unwrapped } from "./message-fields.js";
import { callPart, hasFailed, isToolItem, outputText, type Part, partsOf, TOOL_KEYS } from "./parts.js";

const NOT_METADATA = [
  "role",
  "parts",
  "content",
  "reasoning",
  "reasoning_content",
  "thinking_blocks",
  "toolInvocations",
  ...CALL_KEYS,
];
// Agents without native tool calls, and some harnesses, put their own text in the user's role.
const TOOL_OUTPUT =
  /^\s*(?:<(?:tool_response|tool_result|function_results|returncode)>|EXECUTION RESULT of \[|(?:OBSERVATION|Observation):\n)/;
const withoutInjections = blockRemover("environment_context", "environment_details", "user_instructions");
const REASONING = /^(?:reasoning|thinking|thought)$/;

/** One message of any chat API or event log: its prose as one turn, then a turn for each tool call and result. */
export function turnsOf(value: unknown, reader: TraceContext): Turn[] {
  const message = unwrapped(value);
  const { key: roleKey = "", name: role = "assistant" } = roleOf(message, reader) ?? {};
  if (REASONING.test(roleName(role)) || REASONING.test(asText(message.type) ?? "")) return [];

  const timeKey = TIME_KEYS.find((key) => message[key]) ?? "";
  const at = reader.time(message[timeKey] ?? firstOf(asObject(message.metadata), TIME_KEYS));
  const contentKey = CONTENT_KEYS.find((key) => firstOf(message, [key]) !== undefined) ?? "";
  const metadata = otherFields(message, new Set([...NOT_METADATA, roleKey, timeKey, contentKey]));
  const known = speakerOf(reader.roleMap.get(roleName(role)) ?? roleName(role));

  if (isToolItem(message) && !(known && contentKey)) {
    const details = otherFields(message, new Set([...NOT_METADATA, ...TOOL_KEYS, "type", timeKey]));
    const turns = partsOf(message).flatMap((part) => toolTurns(part, at, reader));
    return turns.map((turn) => ({ ...turn, metadata: { ...details, ...turn.metadata } }));
  }
  const parts = [...partsOf(message[contentKey]), ...callsOf(message)];
  const prose = parts.flatMap((part) => (part.type === "text" && part.text.trim() ? [part.text] : [])).join("\n\n");
  const hasOnlyFields = parts.length === 0 && !contentKey && !("content" in message || "parts" in message);
  const isData = parts.length === 0 && (known === "tool" || isObject(message[contentKey]));
  const text = hasOnlyFields ? eventText(metadata) : isData ? outputText(message[contentKey]) : prose;

  const speech: Speech = { role, text, at, metadata };
  if (known === "tool") speech.metadata = { ...metadata, ...toolFields(message) };
  if (!known && EVENT_KEYS.includes(roleKey)) speech.speaker = eventSpeaker(role, text);
  if (roleName(role) === "user")
    Object.assign(speech, TOOL_OUTPUT.test(text) ? { role: "tool" } : { text: withoutInjections(text) });
  if (speech.role === role) Object.assign(speech, actingRole(message, known, speech, reader));
  return [...reader.say(speech), ...parts.flatMap((part) => toolTurns(part, at, reader))];
}

/** If `role` only gives the side of the chat, a field such as `actor_role` may give the person's real role. */
function actingRole(message: JsonObject, side: Speaker | undefined, speech: Speech, reader: TraceContext): Partial<Speech> {
  const role = asText(firstOf({ ...asObject(message.metadata), ...message }, ["actor_role", "author_role", "actor"])) ?? "";
  const name = roleName(role);
  if (name === roleName(speech.role) || speakerOf(reader.roleMap.get(name) ?? name) !== "user") return {};
  if (side === "assistant") return { role, speaker: side, metadata: { ...speech.metadata, person: true } };
  return BARE_USERS.includes(roleName(speech.role)) ? { role } : {};
}

function toolFields(message: JsonObject): TurnMetadata {
  const tool = asText(firstOf(message, ["name", "tool_name", "tool"]));
  return { ...(tool && { tool }), ...(hasFailed(message) && { failed: true }) };
}

/** The speaker of an event that names none: `tool` for outside data, `system` for short lifecycle events, else `assistant`. */
function eventSpeaker(type: string, text: string): Speaker {
  if (/error|log|alert|result|output|retriev|fetch|search|lookup|webhook|email/i.test(type)) return "tool";
  return /start|end|finish|stop|init|heartbeat|telemetry|usage/i.test(type) && !/\S+ \S+ \S+ \S+ \S/.test(text.slice(0, 400))
    ? "system"
    : "assistant";
}

function toolTurns(part: Part, at: string | null, reader: TraceContext): Turn[] {
  if (part.type === "call") return [toolCall(part.name, part.input, at)];
  if (part.type === "text") return [];
  const metadata = { ...(part.name && { tool: part.name }), ...(part.failed && { failed: true }) };
  return reader.say({ role: "tool", text: part.text, at, metadata });
}

function callsOf(message: JsonObject): Part[] {
  const calls = firstOf(message, CALL_KEYS) ?? firstOf(asObject(message.additional_kwargs), CALL_KEYS);
  return objectsIn([calls].flat()).map(callPart);
}

/** An event with fields but no prose, such as a decision, read as a line for each field. */
function eventText(fields: JsonObject): string {
  return Object.entries(fields)
    .filter(([key]) => !/(?:^|_)id$|Id$/.test(key))
    .map(([key, value]) => `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`)
    .join("\n");
}
