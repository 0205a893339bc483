import { asObject, asText, type JsonObject, objectsIn } from "../../../core/json.js";
import { parseTime } from "../../../core/time.js";
import { firstOf } from "../fields.js";
import { branchTo } from "../messages/branch.js";
import { turnsOf } from "../messages/message.js";
import type { JsonShape } from "../shape.js";

/** The `conversations.json` of a Claude account's data export. */
export const claudeExport: JsonShape = {
  id: "claude-export",
  recognises: (values) => values.some((value) => objectsIn(asObject(value).chat_messages).some((message) => "sender" in message)),
  *read(values, reader) {
    for (const value of values) {
      const conversation = asObject(value);
      const turns = currentBranch(conversation).flatMap((message) => {
        const files = [...objectsIn(message.attachments), ...objectsIn(message.files)].map((file) => file.file_name);
        const content = firstOf(message, ["content", "text"]) ?? "";
        return turnsOf({ role: message.sender, content, created_at: message.created_at, files }, reader);
      });
      yield {
        id: asText(conversation.uuid),
        title: asText(conversation.name),
        startedAt: reader.time(conversation.created_at),
        turns,
      };
    }
  },
};

function currentBranch(conversation: JsonObject): JsonObject[] {
  const time = (message: JsonObject) => parseTime(message.created_at) ?? "";
  const messages = objectsIn(conversation.chat_messages).sort(
    (a, b) =>
      time(a).localeCompare(time(b)) || Number(time(a) !== "") * (Number(b.sender === "human") - Number(a.sender === "human")),
  );
  const byId = new Map(messages.map((message) => [message.uuid, message]));
  // Older exports do not say which message answers which.
  if (!messages.slice(1).every((message) => message.parent_message_uuid)) return messages;
  return branchTo(byId.get(conversation.current_leaf_message_uuid ?? "") ?? messages.at(-1), (message) =>
    byId.get(message.parent_message_uuid ?? ""),
  );
}
