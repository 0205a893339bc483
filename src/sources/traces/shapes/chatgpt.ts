import { asArray, asObject, asText, isObject, type JsonObject } from "../../../core/json.js";
import type { Turn } from "../../../core/session.js";
import { parseTime } from "../../../core/time.js";
import { toolCall } from "../../tool-turns.js";
import { idIn } from "../fields.js";
import { branchTo } from "../messages/branch.js";
import type { TraceContext } from "../reader.js";
import type { JsonShape } from "../shape.js";

/** ChatGPT's `conversations.json`. Each conversation is a tree of edits, of which the current branch is read. */
export const chatGpt: JsonShape = {
  id: "chatgpt",
  recognises: (values) =>
    values.some((value) => Object.values(asObject(asObject(value).mapping)).some((node) => "message" in asObject(node))),
  *read(values, reader) {
    for (const value of values) {
      const conversation = asObject(value);
      const nodes = new Map<unknown, JsonObject>(
        Object.entries(asObject(conversation.mapping)).map(([id, node]) => [id, asObject(node)]),
      );
      const leaf = nodes.get(conversation.current_node) ?? newest([...nodes.values()]);
      yield {
        id: idIn(conversation, ["conversation_id", "id"]),
        title: asText(conversation.title),
        startedAt: reader.time(conversation.create_time),
        turns: branchTo(leaf, (node) => nodes.get(node.parent)).flatMap((node) => messageTurns(asObject(node.message), reader)),
      };
    }
  },
};

function newest(nodes: JsonObject[]): JsonObject | undefined {
  const time = (node: JsonObject) => parseTime(asObject(node.message).create_time) ?? "";
  return nodes
    .filter(({ children }) => asArray(children).length === 0)
    .sort((a, b) => time(a).localeCompare(time(b)))
    .at(-1);
}

function messageTurns(message: JsonObject, reader: TraceContext): Turn[] {
  const content = asObject(message.content);
  if (asObject(message.metadata).is_visually_hidden_from_conversation || message.channel === "analysis") return [];
  const role = asText(asObject(message.author).role) ?? "assistant";
  const at = reader.time(message.create_time);
  // A spoken message is an object that holds its transcription.
  const parts = [...asArray(content.parts), content.text, content.result].map((part) =>
    asText(isObject(part) ? part.text : part),
  );
  const text = parts.filter(Boolean).join("\n\n");
  const recipient = asText(message.recipient) ?? "all";
  return role === "assistant" && recipient !== "all" ? [toolCall(recipient, text, at)] : reader.say({ role, text, at });
}
