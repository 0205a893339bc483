import { asObject, asText, type JsonObject, objectsIn } from "../../../core/json.js";
import type { Turn } from "../../../core/session.js";
import { idIn, otherFields } from "../fields.js";
import { deskTurns, forCustomer } from "../help-desk.js";
import { htmlText } from "../html.js";
import type { TraceContext } from "../reader.js";
import type { JsonShape } from "../shape.js";

const OWN_SIDE = ["admin", "team", "bot"];

/** Intercom conversations, alone, in a list or in a webhook. */
export const intercom: JsonShape = {
  id: "intercom",
  recognises: (values) =>
    values
      .flatMap(conversationsIn)
      .some((one) => one.conversation_parts || (one.type === "conversation" && openingOf(one).author)),
  *read(values, reader) {
    for (const value of values) {
      for (const conversation of conversationsIn(value)) {
        const opening = { created_at: conversation.created_at, ...openingOf(conversation) };
        const parts = objectsIn(asObject(conversation.conversation_parts).conversation_parts ?? conversation.conversation_parts);
        const { state, custom_attributes } = conversation;
        const tags = objectsIn(asObject(conversation.tags).tags).map(({ name }) => name);
        const customer = customerOf(conversation);
        yield {
          id: idIn(conversation, ["id"]),
          title: asText(conversation.title),
          startedAt: reader.time(conversation.created_at),
          metadata: forCustomer(customer, otherFields({ state, tags, custom_attributes }, new Set())),
          turns: [opening, ...parts].flatMap((part) => partTurns(part, customer, reader)),
        };
      }
    }
  },
};

function conversationsIn(value: unknown): JsonObject[] {
  const { conversations, data } = asObject(value);
  return objectsIn(conversations ?? [asObject(data).item ?? value]);
}

function openingOf(conversation: JsonObject): JsonObject {
  return asObject(conversation.source ?? conversation.conversation_message);
}

function customerOf(conversation: JsonObject): string | undefined {
  const { contacts, customers, user } = conversation;
  const opener = asObject(openingOf(conversation).author);
  const candidates = [OWN_SIDE.includes(asText(opener.type) ?? "") ? [] : opener, asObject(contacts).contacts, customers, user];
  return idIn(objectsIn(candidates.flat()).find(({ id }) => id) ?? {}, ["id"]);
}

function partTurns(part: JsonObject, customer: string | undefined, reader: TraceContext): Turn[] {
  const author = asObject(part.author);
  const [type, id] = [asText(author.type) ?? "user", idIn(author, ["id"])];
  const said = { text: htmlText(asText(part.body) ?? ""), at: reader.time(part.created_at), author: id };
  // Intercom's `lead` is a prospective customer.
  if (!OWN_SIDE.includes(type))
    return deskTurns(
      { ...said, party: id && customer && id !== customer ? "copied" : "customer", role: type === "user" ? type : "contact" },
      reader,
    );
  const isPerson = type === "admin" && !author.from_ai_agent && !author.is_ai_answer && part.delivered_as !== "automated";
  return deskTurns({ ...said, party: isPerson ? "staff" : "bot", role: type, isPrivate: part.part_type === "note" }, reader);
}
