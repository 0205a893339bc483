import { asObject, type JsonObject, objectsIn } from "../../../core/json.js";
import { decoded, firstOf, idIn, otherFields } from "../fields.js";
import { type Call, conversationsOf } from "../messages/calls.js";
import type { TraceContext } from "../reader.js";
import type { JsonShape } from "../shape.js";
import { payloadTurns } from "../submissions/payload.js";

const CALL_TYPES = new Set<unknown>(["GENERATION", "SPAN", "AGENT", "CHAIN"]);

/** Langfuse traces and observations, from the download button, an export or the API. */
export const langfuse: JsonShape = {
  id: "langfuse",
  recognises: (values) => values.flatMap(rowsIn).some((row) => isObservation(row) || isTrace(row)),
  read(values, reader) {
    const calls: Call[] = [];
    for (const value of values) for (const row of rowsIn(value)) calls.push(...callsOf(row, reader));
    return conversationsOf(calls);
  },
};

function rowsIn(value: unknown): JsonObject[] {
  const { data, traces, trace } = asObject(value);
  return objectsIn([data ?? traces ?? [trace, value]].flat()).flatMap((row) => [row, ...objectsIn(row.observations)]);
}

function isObservation(row: JsonObject): boolean {
  return Boolean(firstOf(row, ["traceId", "trace_id"]) && firstOf(row, ["startTime", "start_time"]) && CALL_TYPES.has(row.type));
}

function isTrace(row: JsonObject): boolean {
  return "input" in row && "timestamp" in row && ["htmlPath", "observations", "bookmarked", "release"].some((key) => key in row);
}

function callsOf(row: JsonObject, reader: TraceContext): Call[] {
  const whole = isTrace(row);
  if (!whole && !CALL_TYPES.has(row.type)) return [];
  const trace = idIn(row, whole ? ["id"] : ["traceId", "trace_id"]);
  const { name, tags, environment } = row;
  return [
    {
      type: row.type === "GENERATION" ? "model" : "step",
      trace,
      conversation: idIn(row, ["sessionId", "session_id"]),
      user: idIn(row, ["userId", "user_id"]),
      id: idIn(row, ["id"]),
      parent: whole ? undefined : (idIn(row, ["parentObservationId", "parent_observation_id"]) ?? trace),
      at: reader.time(firstOf(row, ["startTime", "start_time", "timestamp"])),
      input: payloadTurns(row.input, "user", reader),
      output: payloadTurns(row.output, "assistant", reader),
      metadata: whole ? otherFields({ name, tags, environment, metadata: decoded(row.metadata) }, new Set()) : undefined,
    },
  ];
}
