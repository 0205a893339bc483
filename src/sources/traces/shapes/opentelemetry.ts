import { asObject, asText, isObject, type JsonObject, objectsIn } from "../../../core/json.js";
import { decoded, idIn } from "../fields.js";
import { type Call, conversationsOf } from "../messages/calls.js";
import { attribute, type Span, spansIn } from "../opentelemetry/spans.js";
import type { TraceContext } from "../reader.js";
import type { JsonShape } from "../shape.js";
import { payloadTurns } from "../submissions/payload.js";

// The GenAI conventions, new and old, then OpenInference, Google ADK and Vercel AI.
const MODEL_INPUT = [
  "gen_ai.input.messages",
  "gen_ai.prompt",
  "llm.input_messages",
  "gcp.vertex.agent.llm_request",
  "ai.prompt.messages",
];
const MODEL_OUTPUT = [
  "gen_ai.output.messages",
  "gen_ai.completion",
  "llm.output_messages",
  "gcp.vertex.agent.llm_response",
  "ai.response.text",
  "gen_ai.output",
];
const STEP_INPUT = ["input.value", "traceloop.entity.input", "langfuse.observation.input", "mlflow.spanInputs", "ai.prompt"];
const STEP_OUTPUT = ["output.value", "traceloop.entity.output", "langfuse.observation.output", "mlflow.spanOutputs"];
const KIND = [
  "openinference.span.kind",
  "gen_ai.operation.name",
  "traceloop.span.kind",
  "langfuse.observation.type",
  "mlflow.spanType",
];
const CONVERSATION = [
  "gen_ai.conversation.id",
  "session.id",
  "langfuse.session.id",
  "gcp.vertex.agent.session_id",
  "traceloop.association.properties.session_id",
  "ai.telemetry.metadata.sessionId",
];
const USER = [
  "user.id",
  "enduser.id",
  "session.user_id",
  "langfuse.user.id",
  "traceloop.association.properties.user_id",
  "ai.telemetry.metadata.userId",
];

/** Spans that record calls to a model. */
export const openTelemetry: JsonShape = {
  id: "opentelemetry",
  recognises: (values) => !values.some((value) => asObject(value).role) && spansIn(values).some(({ id, start }) => id && start),
  read(values, reader) {
    const calls: Call[] = [];
    for (const value of values) for (const span of spansIn(value)) calls.push(...callsOf(span, reader));
    return conversationsOf(calls);
  },
};

export function callsOf({ trace, id, parent, start, attributes, events }: Span, reader: TraceContext): Call[] {
  const fields: JsonObject = Object.assign({}, ...events.map((event) => event.fields), attributes);
  const first = (names: string[]) =>
    names.map((name) => attribute(fields, name)).find((value) => value !== undefined && value !== "{}");
  const kind = asText(first(KIND)) ?? "";
  if (/tool|retriev|embed|rerank|guardrail|evaluat/i.test(kind)) return [];

  const told = events.flatMap(({ name, fields }) => {
    const role = /^gen_ai\.(\w+)\.message$/.exec(name)?.[1];
    return role ? [{ ...eventMessage(fields), role }] : [];
  });
  const choices = events.flatMap(({ name, fields }) =>
    name === "gen_ai.choice" ? [{ ...eventMessage(fields), role: "assistant" }] : [],
  );
  const input = first(MODEL_INPUT) ?? (told.length > 0 ? told : undefined);
  const output = first(MODEL_OUTPUT) ?? (choices.length > 0 ? choices : undefined);
  const isModel = /llm|chat|generation/i.test(kind) || (!/agent|chain|workflow/i.test(kind) && (input ?? output) !== undefined);
  return [
    {
      type: isModel ? "model" : "step",
      trace,
      conversation: idIn({ id: first(CONVERSATION) }, ["id"]),
      user: idIn({ id: first(USER) }, ["id"]),
      id,
      parent,
      at: reader.time(start),
      input: payloadTurns(chatMessages(input, "user") ?? first(STEP_INPUT), "user", reader),
      output: payloadTurns(chatMessages(output, "assistant") ?? first(STEP_OUTPUT), "assistant", reader),
    },
  ];
}

function eventMessage(fields: JsonObject): JsonObject {
  const body = decoded(fields["gen_ai.event.content"]);
  const { content, message, tool_calls } = isObject(body) ? body : fields;
  const inner = decoded(message ?? content);
  return isObject(inner) && message ? inner : { content: Array.isArray(inner) ? inner : (message ?? content ?? ""), tool_calls };
}

/** Flattens messages that were rebuilt from dotted attributes, removing wrapper levels such as `message` and `tool_call`. */
function chatMessages(value: unknown, defaultRole: string): unknown {
  if (!Array.isArray(value)) return value;
  return objectsIn(value).map((item) => {
    const message = asObject(item.message ?? attribute(item, "message") ?? item);
    const parts = objectsIn(message.contents).map((part) => attribute(part, "message_content") ?? part);
    const blocks = decoded(message.content);
    const content = parts.length > 0 ? parts : objectsIn(blocks).some(({ type }) => type) ? blocks : (message.content ?? "");
    const calls = objectsIn(message.tool_calls).map((call) => attribute(call, "tool_call") ?? call);
    return { role: message.role ?? defaultRole, parts: message.parts, content, tool_calls: calls };
  });
}
