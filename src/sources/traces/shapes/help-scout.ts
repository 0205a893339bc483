import { asObject, asText, type JsonObject, objectsIn } from "../../../core/json.js";
import { idIn, otherFields } from "../fields.js";
import { deskTurns, forCustomer, inTimeOrder, type Party } from "../help-desk.js";
import { htmlText } from "../html.js";
import { roleName } from "../roles.js";
import type { JsonShape } from "../shape.js";

const UNSENT = ["draft", "review", "hidden"];

/** Help Scout conversations with their threads embedded, alone, in a page or in a webhook, and a page of threads. */
export const helpScout: JsonShape = {
  id: "help-scout",
  recognises: (values) =>
    values.flatMap(conversationsIn).some((one) => threadsOf(one).some(({ createdBy }) => asObject(createdBy).type)),
  *read(values, reader) {
    for (const value of values) {
      for (const conversation of conversationsIn(value)) {
        const threads = inTimeOrder(threadsOf(conversation), ({ createdAt }) => createdAt);
        const customer = idIn(asObject(conversation.primaryCustomer ?? conversation.customer ?? threads[0]?.customer), ["id"]);
        const turns = threads
          .filter(({ state }) => !UNSENT.includes(roleName(asText(state) ?? "")))
          .flatMap((thread) => {
            const said = { text: htmlText(asText(thread.body) ?? ""), at: reader.time(thread.createdAt) };
            const author = idIn(asObject(thread.createdBy), ["id"]);
            return deskTurns({ ...said, author, party: partyOf(thread, customer), isPrivate: thread.type === "note" }, reader);
          });
        const { number, status, tags } = conversation;
        yield {
          id: idIn(conversation, ["id"]),
          title: asText(conversation.subject),
          startedAt: reader.time(conversation.createdAt),
          metadata: forCustomer(customer, otherFields({ number, status, tags }, new Set())),
          turns,
        };
      }
    }
  },
};

function conversationsIn(value: unknown): JsonObject[] {
  const { _embedded, item } = asObject(value);
  return objectsIn(asObject(_embedded).conversations ?? [item ?? value]);
}

function threadsOf(conversation: JsonObject): JsonObject[] {
  return objectsIn(asObject(conversation._embedded).threads ?? conversation.threads);
}

/** Help Scout calls its staff users. One of them may type in what a customer said, as a thread of the type `customer` or `phone`. */
function partyOf({ type, createdBy, source }: JsonObject, customer: string | undefined): Party {
  const author = asObject(createdBy);
  if (type === "lineitem" || asObject(source).type === "workflows") return "automation";
  if (author.type === "customer") return customer && idIn(author, ["id"]) !== customer ? "copied" : "customer";
  if (type === "customer" || type === "phone") return "customer";
  return author.type === "user" ? "staff" : "bot";
}
