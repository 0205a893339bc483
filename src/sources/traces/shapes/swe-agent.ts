import { asObject, asText, type JsonObject, objectsIn } from "../../../core/json.js";
import type { Turn } from "../../../core/session.js";
import { idIn } from "../fields.js";
import { turnsOf } from "../messages/message.js";
import { outputText } from "../messages/parts.js";
import type { TraceContext } from "../reader.js";
import type { JsonShape } from "../shape.js";

/** Trajectories of SWE-agent and mini-SWE-agent, which return a command's output in the user's role. */
export const sweAgent: JsonShape = {
  id: "swe-agent",
  recognises: (values) => values.some((value) => isTrajectory(asObject(value)) || isCommandOutput(asObject(value))),
  *read(values, reader) {
    const loose: JsonObject[] = [];
    for (const value of values) {
      const run = asObject(value);
      if (run.role) loose.push(run);
      else yield { id: idIn(run, ["instance_id"]), turns: runTurns(objectsIn(run.history ?? run.messages), reader) };
    }
    yield { turns: runTurns(loose, reader) };
  },
};

function isTrajectory({ trajectory, history, trajectory_format }: JsonObject): boolean {
  return (
    (Array.isArray(trajectory) && Array.isArray(history)) || Boolean(asText(trajectory_format)?.startsWith("mini-swe-agent"))
  );
}

function isCommandOutput({ role, content }: JsonObject): boolean {
  return role === "user" && outputText(content).startsWith("<returncode>");
}

function runTurns(history: JsonObject[], reader: TraceContext): Turn[] {
  const messages = history.filter((message) => !message.is_demo && message.role !== "exit");
  const firstReply = messages.findIndex(({ role }) => role === "assistant");
  return messages.flatMap(({ role, content, tool_calls, timestamp }, index) => {
    const isOutput = role === "user" && firstReply >= 0 && index > firstReply;
    return turnsOf({ role: isOutput ? "tool" : role, content: content ?? "", tool_calls, timestamp }, reader);
  });
}
