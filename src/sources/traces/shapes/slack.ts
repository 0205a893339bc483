import { asObject, asText, type JsonObject, objectsIn } from "../../../core/json.js";
import type { Turn } from "../../../core/session.js";
import { firstOf } from "../fields.js";
import { withoutEntities } from "../html.js";
import type { TraceContext } from "../reader.js";
import { roleName } from "../roles.js";
import type { JsonShape } from "../shape.js";

const SPOKEN_SUBTYPES = new Set([undefined, "bot_message", "thread_broadcast", "file_share", "me_message"]);

/** A day of a Slack export, or a reply of its history API. Each thread is a session, and so is the rest of the channel. */
export const slack: JsonShape = {
  id: "slack",
  recognises: (values) =>
    values.flatMap(messagesIn).some(({ type, ts, role }) => type === "message" && !role && /^\d+\.\d+$/.test(asText(ts) ?? "")),
  read(values, reader) {
    const threads = new Map<unknown, { id: string; turns: Turn[] }>();
    for (const message of [...values].flatMap(messagesIn).sort((a, b) => Number(asText(a.ts)) - Number(asText(b.ts)))) {
      if (!SPOKEN_SUBTYPES.has(asText(message.subtype))) continue;
      // A thread that runs over midnight is in two files, so each part is named after its own first message.
      const thread = threads.get(message.thread_ts) ?? { id: `slack-${asText(message.ts)}`, turns: [] };
      threads.set(message.thread_ts, thread);
      thread.turns.push(...messageTurns(message, reader));
    }
    return threads.values();
  },
};

function messagesIn(value: unknown): JsonObject[] {
  return objectsIn(asObject(value).messages ?? [value]);
}

function messageTurns(message: JsonObject, reader: TraceContext): Turn[] {
  const name = asText(firstOf({ ...message, ...asObject(message.user_profile) }, ["real_name", "username", "user", "bot_id"]));
  const mapped = [name, asText(message.user)].find((known) => known && reader.roleMap.has(roleName(known)));
  const isBot = message.subtype === "bot_message" || Boolean(message.bot_id);
  const markup =
    asText(message.text) ??
    objectsIn(message.attachments)
      .map((attachment) => asText(firstOf(attachment, ["text", "fallback"])))
      .join("\n");
  const text = withoutEntities(markup.replace(/<([^<>|]+)\|([^<>]+)>/g, "$2 ($1)").replace(/<([@#!h][^<>]+)>/g, "$1"));
  const role = mapped ?? (isBot ? "bot" : "member");
  return reader.say({
    role,
    speaker: isBot ? "assistant" : "user",
    text,
    at: reader.time(message.ts),
    metadata: name ? { name } : {},
  });
}
