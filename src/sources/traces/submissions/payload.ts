import { asText, isObject } from "../../../core/json.js";
import type { Turn } from "../../../core/session.js";
import { decoded, firstOf } from "../fields.js";
import { turnsOf } from "../messages/message.js";
import { hasKnownRole, isMessage } from "../messages/message-fields.js";
import { isToolItem } from "../messages/parts.js";
import type { TraceContext } from "../reader.js";

type Side = "user" | "assistant";

const KEYS: Record<Side, string[]> = {
  user: [
    "messages",
    "contents",
    "new_message",
    "input",
    "prompt",
    "prompts",
    "question",
    "query",
    "user_input",
    "user_message",
    "message",
    "text",
    "task",
    "body",
    "args",
    "kwargs",
  ],
  assistant: [
    "messages",
    "choices",
    "generations",
    "candidates",
    "message",
    "output",
    "answer",
    "final_output",
    "result",
    "response",
    "completion",
    "content",
    "text",
    "body",
  ],
};
const DEPTH = 8;
// Python tracers fall back on printing an object that they cannot serialise.
const PRINTED_OBJECT = /^(?:None$|role='|messages=\[|\{'\w{1,40}': |<[\w.]{1,200} object at )/;

/** The messages in a call's input or output. Bare text is attributed to `side`. */
export function payloadTurns(payload: unknown, side: Side, reader: TraceContext, depth = 0): Turn[] {
  const value = decoded(payload);
  if (typeof value === "string") return PRINTED_OBJECT.test(value) ? [] : reader.say({ role: side, text: value });
  if (depth > DEPTH) return [];
  if (isMessage(value) && hasKnownRole(value)) return turnsOf(value, reader);
  if (Array.isArray(value)) {
    const isContent = value.some(
      (item) => isObject(item) && !item.role && (item.type === "text" || "tool.name" in item || "toolName" in item),
    );
    return isContent
      ? turnsOf({ role: side, content: value }, reader)
      : value.flatMap((item) => payloadTurns(item, side, reader, depth + 1));
  }
  if (!isObject(value)) return [];
  if (isToolItem(value) || value.type === "reasoning") return turnsOf(value, reader);
  // Some tracers put a tool's name where its role should be.
  if (asText(value.role)) return turnsOf({ ...value, role: "tool", name: value.role }, reader);
  const inner = firstOf(value, KEYS[side]);
  if (inner !== undefined) return payloadTurns(inner, side, reader, depth + 1);
  const isStructuredAnswer = side === "assistant" && depth === 0 && Object.keys(value).length > 0 && !value.error;
  return isStructuredAnswer ? reader.say({ role: side, text: JSON.stringify(value) }) : [];
}
