import { asObject, isObject, type JsonObject } from "../../../core/json.js";
import { CUSTOMER_KEYS, decoded, firstOf, idIn } from "../fields.js";
import { type Call, conversationsOf } from "../messages/calls.js";
import { TIME_KEYS } from "../messages/message-fields.js";
import type { JsonShape } from "../shape.js";
import { payloadTurns } from "../submissions/payload.js";

const REQUEST_KEYS = ["request", "request_body", "requestBody", "input", "prompt", "question", "query"];
const RESPONSE_KEYS = ["response", "response_body", "responseBody", "output", "completion", "answer"];
const NOT_IN_AN_EXCHANGE = [
  "type",
  "tool",
  "tool_name",
  "events",
  "steps",
  "trace",
  "items",
  "turns",
  "conversation",
  "transcript",
];
const THREAD_KEYS = ["session_id", "sessionId", "conversation_id", "thread_id"];

/** A log with a request and its response in each entry, as proxies and gateways write. */
export const callLog: JsonShape = {
  id: "call-log",
  recognises: (values) => values.some(isExchange) && !values.some((value) => asObject(value).role),
  read(values, reader) {
    const calls: Call[] = [];
    for (const value of values) {
      const entry = asObject(value);
      const response = entry.choices ? entry : decoded(firstOf(entry, RESPONSE_KEYS));
      calls.push({
        type: "model",
        conversation: idIn({ ...asObject(entry.metadata), ...entry }, THREAD_KEYS),
        user: idIn({ ...asObject(entry.metadata), ...entry }, CUSTOMER_KEYS),
        at: reader.time(firstOf(entry, [...TIME_KEYS, "startTime"]) ?? firstOf(asObject(response), TIME_KEYS)),
        input: payloadTurns(requestOf(entry), "user", reader),
        output: payloadTurns(response, "assistant", reader),
      });
    }
    return conversationsOf(calls);
  },
};

function requestOf(entry: JsonObject): unknown {
  return entry.messages ?? firstOf(entry, REQUEST_KEYS);
}

function isExchange(value: unknown): boolean {
  if (!isObject(value) || firstOf(value, NOT_IN_AN_EXCHANGE) !== undefined) return false;
  // Beside `messages`, an `output` field may be only a summary, so require `choices` or a `response` object.
  if (value.messages) return Array.isArray(value.choices) || isObject(value.response);
  return requestOf(value) !== undefined && firstOf(value, RESPONSE_KEYS) !== undefined;
}
