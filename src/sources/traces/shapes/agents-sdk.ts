import { asObject, type JsonObject, objectsIn } from "../../../core/json.js";
import { CUSTOMER_KEYS, idIn, otherFields } from "../fields.js";
import { type Call, conversationsOf } from "../messages/calls.js";
import type { TraceContext } from "../reader.js";
import type { JsonShape } from "../shape.js";
import { payloadTurns } from "../submissions/payload.js";

/** What the OpenAI Agents SDK exports: an item for each trace and each span. Traces of one `group_id` are one conversation. */
export const agentsSdk: JsonShape = {
  id: "openai-agents",
  recognises: (values) =>
    values.flatMap(itemsIn).some(({ object, workflow_name }) => object === "trace.span" || (object === "trace" && workflow_name)),
  read(values, reader) {
    const traces = new Map<string | undefined, JsonObject>();
    const calls = new Map<unknown, Call>();
    for (const value of values) {
      for (const item of itemsIn(value)) {
        if (item.object === "trace") traces.set(idIn(item, ["id"]), item);
        else for (const call of callsOf(item, reader)) calls.set(call.id ?? call, call);
      }
    }
    return conversationsOf([...calls.values()].map((call) => ({ ...call, ...ofTrace(traces.get(call.trace) ?? {}) })));
  },
};

function itemsIn(value: unknown): JsonObject[] {
  return objectsIn(asObject(value).data ?? [value]).flatMap((item) => [item, ...objectsIn(item.spans)]);
}

/** A `response` span has messages only if the exporter adds them. The SDK's built-in exporter gives just the response's id. */
function callsOf(span: JsonObject, reader: TraceContext): Call[] {
  const { type, input, _input, output, response, _response } = asObject(span.span_data);
  if (type !== "generation" && type !== "response") return [];
  return [
    {
      type: "model",
      trace: idIn(span, ["trace_id"]),
      id: idIn(span, ["id"]),
      at: reader.time(span.started_at),
      input: payloadTurns(input ?? _input, "user", reader),
      output: payloadTurns(output ?? response ?? _response, "assistant", reader),
    },
  ];
}

function ofTrace({ workflow_name, metadata, ...trace }: JsonObject): Partial<Call> {
  return {
    conversation: idIn(trace, ["group_id"]),
    user: idIn(asObject(metadata), CUSTOMER_KEYS),
    metadata: otherFields({ workflow_name, metadata }, new Set()),
  };
}
