import { asObject, type JsonObject, objectsIn } from "../../../core/json.js";
import { CUSTOMER_KEYS, idIn, otherFields } from "../fields.js";
import { type Call, conversationsOf } from "../messages/calls.js";
import type { JsonShape } from "../shape.js";
import { payloadTurns } from "../submissions/payload.js";

/** LangSmith runs: flat, nested, or as a `post` and a `patch` that share an id. */
export const langSmith: JsonShape = {
  id: "langsmith",
  recognises: (values) => values.flatMap(runsIn).some((run) => "run_type" in run && ("inputs" in run || "outputs" in run)),
  read(values, reader) {
    const calls = new Map<unknown, Call>();
    for (const value of values) {
      for (const run of runsIn(value)) {
        const id = idIn(run, ["id", "run_id"]);
        const known = calls.get(id);
        if (!known && run.run_type !== "llm" && run.run_type !== "chain") continue;
        // A run's own `session_id` names its LangSmith project, not a conversation.
        const thread = asObject(asObject(run.extra).metadata ?? run.metadata);
        const call: Call = known ?? {
          type: run.run_type === "llm" ? "model" : "step",
          trace: idIn(run, ["trace_id", "id", "run_id"]),
          conversation: idIn(thread, ["thread_id", "session_id", "conversation_id"]),
          user: idIn(thread, CUSTOMER_KEYS),
          id,
          parent: idIn(run, ["parent_run_id"]),
          at: reader.time(run.start_time),
          input: [],
          output: [],
          metadata: run.parent_run_id ? undefined : otherFields({ name: run.name, tags: run.tags }, new Set()),
        };
        if (run.inputs) call.input = payloadTurns(run.inputs, "user", reader);
        if (run.outputs) call.output = payloadTurns(run.outputs, "assistant", reader);
        calls.set(id ?? call, call);
      }
    }
    return conversationsOf([...calls.values()]);
  },
};

function runsIn(value: unknown): JsonObject[] {
  const run = asObject(value);
  const trace_id = run.trace_id ?? (run.run_type ? run.id : undefined);
  const inner = [run.runs, run.post, run.patch, run.child_runs].flatMap(objectsIn);
  return [run, ...inner.flatMap((child) => runsIn({ trace_id, ...child }))];
}
