import { asObject, asText, type JsonObject, objectsIn } from "../../../core/json.js";
import type { Turn } from "../../../core/session.js";
import { idIn } from "../fields.js";
import { deskTurns, forCustomer, inTimeOrder, type Party } from "../help-desk.js";
import type { TraceContext } from "../reader.js";
import { roleName } from "../roles.js";
import type { JsonShape } from "../shape.js";

/** A bot is listed as an agent too. Its id is a hash, where a person's is their e-mail address. */
const BOT_ID = /^[\da-f]{32}$/;

/** LiveChat's archives and chats, from version 3 of its API or from version 2. Each thread of a chat is a session. */
export const liveChat: JsonShape = {
  id: "livechat",
  recognises: (values) =>
    values
      .flatMap(chatsIn)
      .some((chat) => (chat.users || chat.visitor) && threadsOf(chat).some((one) => eventsOf(one).some(hasAuthor))),
  *read(values, reader) {
    for (const value of values) {
      for (const chat of chatsIn(value)) {
        const users = objectsIn(chat.users);
        const customer = idIn(users.find(({ type }) => type === "customer") ?? asObject(chat.visitor), ["id"]);
        for (const thread of threadsOf(chat)) {
          const events = inTimeOrder(eventsOf(thread), timeOf);
          yield {
            id: idIn(thread, ["id"]),
            metadata: forCustomer(customer),
            turns: events.flatMap((event) => eventTurns(event, users, reader)),
          };
        }
      }
    }
  },
};

function chatsIn(value: unknown): JsonObject[] {
  return objectsIn(asObject(value).chats ?? [value]).map((one) => asObject(one.chat ?? one));
}

function threadsOf(chat: JsonObject): JsonObject[] {
  return objectsIn(chat.threads ?? [chat.thread ?? chat]);
}

function eventsOf(thread: JsonObject): JsonObject[] {
  return objectsIn(thread.events ?? thread.messages);
}

function hasAuthor(event: JsonObject): boolean {
  return !event.role && Boolean(event.author_id ?? event.user_type);
}

function timeOf(event: JsonObject): unknown {
  return event.created_at ?? event.timestamp;
}

function eventTurns(event: JsonObject, users: JsonObject[], reader: TraceContext): Turn[] {
  const author = idIn(event, ["author_id", "agent_id"]);
  const type = event.user_type ?? users.find(({ id }) => id === author)?.type;
  const isOurs = type === "agent" || type === "supervisor";
  const ours: Party = BOT_ID.test(author ?? "") || event.welcome_message ? "bot" : "staff";
  const party =
    roleName(asText(event.type) ?? "message") !== "message" ? "automation" : isOurs ? ours : type ? "customer" : "unknown";
  const isPrivate = (event.visibility ?? event.recipients) === "agents" || type === "supervisor";
  return deskTurns({ party, author, isPrivate, text: asText(event.text) ?? "", at: reader.time(timeOf(event)) }, reader);
}
