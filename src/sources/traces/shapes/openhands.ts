import { asObject, asText, type JsonObject, objectsIn } from "../../../core/json.js";
import type { Turn } from "../../../core/session.js";
import { toolCall, toolFailure } from "../../tool-turns.js";
import { idIn } from "../fields.js";
import { turnsOf } from "../messages/message.js";
import { outputText } from "../messages/parts.js";
import type { TraceContext } from "../reader.js";
import type { JsonShape } from "../shape.js";

const BOOKKEEPING = new Set(["change_agent_state", "null", "system", "recall", "think", "condensation"]);

/** OpenHands event streams: the SDK's, whose events have a `kind`, and the earlier actions and observations. */
export const openHands: JsonShape = {
  id: "openhands",
  recognises: (values) => values.some((value) => isEvent(asObject(value)) || eventsIn(value).some(isEvent)),
  *read(values, reader) {
    const turnsIn = (event: JsonObject) => (event.kind ? sdkTurns(event, reader) : actionTurns(event, reader));
    const loose: Turn[] = [];
    for (const value of values) {
      const events = eventsIn(value);
      if (events.length === 0) loose.push(...turnsIn(asObject(value)));
      else yield { id: idIn(asObject(value), ["conversation_id", "instance_id", "id"]), turns: events.flatMap(turnsIn) };
    }
    yield { turns: loose };
  },
};

function eventsIn(value: unknown): JsonObject[] {
  const { history, events, items, trajectory } = asObject(value);
  return objectsIn(history ?? events ?? items ?? trajectory);
}

function isEvent({ kind, llm_message, source, action, args }: JsonObject): boolean {
  return Boolean(
    (kind === "MessageEvent" && llm_message) || (source && /^(?:message|change_agent_state)$/.test(asText(action) ?? "") && args),
  );
}

function sdkTurns(event: JsonObject, reader: TraceContext): Turn[] {
  const { kind, timestamp } = event;
  const at = reader.time(timestamp);
  const tool = asText(event.tool_name) ?? "tool";
  if (kind === "MessageEvent") {
    const message = asObject(event.llm_message);
    return turnsOf({ ...message, role: event.source === "environment" ? "system" : message.role, timestamp }, reader);
  }
  if (kind === "ActionEvent") {
    const thought = reader.say({ role: "agent", text: outputText(event.thought), at });
    if (tool === "finish")
      return [...thought, ...reader.say({ role: "agent", text: outputText(asObject(event.action).message), at })];
    return [...thought, toolCall(tool, event.action ?? asObject(event.tool_call).arguments, at)];
  }
  const observation = asObject(event.observation);
  const failure = observation.is_error ? observation.content : (event.error ?? event.rejection_reason);
  return failure ? [toolFailure(tool, outputText(failure), at)] : [];
}

function actionTurns(event: JsonObject, reader: TraceContext): Turn[] {
  const at = reader.time(event.timestamp);
  const action = asText(event.action);
  const args = asObject(event.args);
  if (action === "message")
    return reader.say({ role: asText(event.source) ?? "agent", text: outputText(args.content ?? event.message), at });
  if (action === "finish") return reader.say({ role: "agent", text: outputText(args.final_thought), at });
  if (action) return BOOKKEEPING.has(action) ? [] : [toolCall(action, args, at)];
  const failed = event.observation === "error" || event.success === false;
  return failed ? [toolFailure(asText(event.observation) ?? "tool", outputText(event.content), at)] : [];
}
