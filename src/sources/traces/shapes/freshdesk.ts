import { asObject, asText, type JsonObject, objectsIn } from "../../../core/json.js";
import { firstOf, idIn, otherFields } from "../fields.js";
import { byTicket, deskTurns, forCustomer, inTimeOrder, type Party } from "../help-desk.js";
import { htmlText } from "../html.js";
import type { TraceContext } from "../reader.js";
import type { Conversation, JsonShape } from "../shape.js";

/** Freshdesk and Freshservice tickets, from the API or an account's export, and their conversations listed alone. */
export const freshdesk: JsonShape = {
  id: "freshdesk",
  recognises: (values) =>
    values
      .flatMap(ticketsIn)
      .some((one) => [one, ...notesOf(one)].some(isNote) || (one.requester_id && "description_text" in one)),
  *read(values, reader) {
    const looseNotes: JsonObject[] = [];
    for (const value of values) {
      for (const one of ticketsIn(value)) {
        if (isNote(one)) looseNotes.push(one);
        else if (one.id === undefined && one.requester_id === undefined) for (const note of notesOf(one)) looseNotes.push(note);
        else yield conversationOf(one, reader);
      }
    }
    for (const [id, conversations] of byTicket(looseNotes)) yield conversationOf({ id, conversations }, reader);
  },
};

function isNote(value: JsonObject): boolean {
  return typeof value.incoming === "boolean" && !value.role && ("body_text" in value || ("body" in value && "private" in value));
}

function ticketsIn(value: unknown): JsonObject[] {
  const { tickets, results, ticket, helpdesk_ticket, ...rest } = asObject(value);
  return objectsIn(tickets ?? results ?? [{ ...rest, ...asObject(ticket ?? helpdesk_ticket) }]);
}

function notesOf(ticket: JsonObject): JsonObject[] {
  return objectsIn(ticket.conversations ?? ticket.notes).map((note) => asObject(note.note ?? note));
}

function conversationOf(ticket: JsonObject, reader: TraceContext): Conversation {
  const requester = idIn(ticket, ["requester_id"]) ?? idIn(asObject(ticket.requester), ["id"]);
  const notes = inTimeOrder(notesOf(ticket), ({ created_at }) => created_at).filter(({ deleted }) => !deleted);
  const startedAt = reader.time(ticket.created_at);
  const description = asText(ticket.description_text) ?? htmlText(asText(ticket.description) ?? "");
  const replies = notes.flatMap((note) => {
    const text = asText(note.body_text) ?? htmlText(asText(firstOf(note, ["body", "body_html"])) ?? "");
    const said = { text, at: reader.time(note.created_at), author: idIn(note, ["user_id"]), isPrivate: note.private === true };
    return deskTurns({ ...said, party: partyOf(note, requester) }, reader);
  });
  const { status, priority, type, tags, custom_fields } = ticket;
  return {
    id: idIn(ticket, ["display_id", "id"]),
    title: asText(ticket.subject),
    startedAt,
    metadata: forCustomer(requester, otherFields({ status, priority, type, tags, custom_fields }, new Set())),
    turns: [...deskTurns({ party: "customer", text: description, at: startedAt }, reader), ...replies],
  };
}

function partyOf(note: JsonObject, requester: string | undefined): Party {
  const author = idIn(note, ["user_id"]);
  if (author !== undefined && author === requester) return "customer";
  if (note.incoming !== false) return requester && author ? "copied" : "customer";
  return note.automation_id || note.user_id === null || author === "0" ? "automation" : "staff";
}
