import { asObject, asText, isObject, type JsonObject, objectsIn } from "../../../core/json.js";
import { firstOf, idIn, otherFields } from "../fields.js";
import { byTicket, deskTurns, forCustomer, inTimeOrder, type Party } from "../help-desk.js";
import { htmlText, withoutEntities } from "../html.js";
import type { TraceContext } from "../reader.js";
import type { Conversation, JsonShape } from "../shape.js";

const AUTOMATION = "-1";

/** Zendesk tickets, from an export or the API, with their comments or audits. */
export const zendesk: JsonShape = {
  id: "zendesk",
  recognises: (values) =>
    values
      .flatMap(ticketsIn)
      .some((ticket) => commentsOf(ticket).some((comment) => "author_id" in comment && "public" in comment)),
  *read(values, reader) {
    const looseComments: JsonObject[] = [];
    for (const value of values) {
      if (isComment(value)) looseComments.push(value);
      else for (const ticket of ticketsIn(value)) yield conversationOf(ticket, reader);
    }
    for (const [id, comments] of byTicket(looseComments)) yield conversationOf({ id, comments }, reader);
  },
};

function isComment(value: unknown): value is JsonObject {
  return isObject(value) && "author_id" in value && "body" in value;
}

function ticketsIn(value: unknown): JsonObject[] {
  if (isComment(value)) return [{ comments: [value] }];
  const { tickets, ticket, ...rest } = asObject(value);
  return tickets ? objectsIn(tickets).map((one) => ({ users: rest.users, ...one })) : [{ ...rest, ...asObject(ticket) }];
}

function commentsOf(ticket: JsonObject): JsonObject[] {
  const audited = objectsIn(ticket.audits).flatMap(({ created_at, events }) =>
    objectsIn(events).flatMap((event) => (/Comment$/.test(asText(event.type) ?? "") ? [{ created_at, ...event }] : [])),
  );
  const comments: JsonObject[] = [...objectsIn(ticket.comments), ...audited];
  if (comments.length > 0 || !ticket.requester_id) return inTimeOrder(comments, ({ created_at }) => created_at);
  return [{ author_id: ticket.requester_id, public: true, body: ticket.description, created_at: ticket.created_at }];
}

function authorOf(comment: JsonObject): string | undefined {
  return idIn(comment, ["author_id"]);
}

function conversationOf(ticket: JsonObject, reader: TraceContext): Conversation {
  const comments = commentsOf(ticket);
  const people = objectsIn([ticket.requester, ticket.submitter, ticket.assignee, ticket.users, ticket.collaborator].flat());
  const roles = new Map(people.map((person) => [idIn(person, ["id"]), asText(person.role)]));
  const named = idIn(ticket, ["requester_id"]) ?? idIn(asObject(ticket.requester), ["id"]);
  const requester =
    named ??
    comments
      .filter((comment) => comment.public)
      .map(authorOf)
      .find((author) => (roles.get(author) ?? "end-user") === "end-user");
  const copied = new Set([ticket.collaborator_ids, ticket.email_cc_ids].flat().map((id) => idIn({ id }, ["id"])));
  // A private comment implies staff, unless it came by e-mail: Zendesk also makes an outsider's e-mail private.
  const notes = comments.filter((comment) => comment.public === false && asObject(comment.via).channel !== "email");
  const staff = new Set([idIn(ticket, ["assignee_id"]), ...notes.map(authorOf)]);
  const partyOf = (author = ""): Party => {
    const role = roles.get(author);
    if (author === AUTOMATION) return "automation";
    if (author === requester) return "customer";
    if (role) return role === "end-user" ? "copied" : "staff";
    return staff.has(author) ? "staff" : copied.has(author) ? "copied" : "unknown";
  };

  const turns = comments.flatMap((comment) => {
    const author = authorOf(comment);
    const [party, known] = [partyOf(author), roles.get(author)];
    const text = asText(comment.body) ?? withoutEntities(asText(comment.plain_body) ?? "");
    const said = { text: text || htmlText(asText(comment.html_body) ?? ""), at: reader.time(comment.created_at) };
    const role = party === "customer" && known !== "end-user" ? "requester" : known;
    return deskTurns({ ...said, party, role, author, isPrivate: comment.public === false }, reader);
  });
  const { status, priority, tags, url, custom_fields } = ticket;
  return {
    id: idIn(ticket, ["id"]) ?? idIn(objectsIn(ticket.audits)[0] ?? {}, ["ticket_id"]),
    title: asText(firstOf(ticket, ["subject", "raw_subject"])),
    startedAt: reader.time(ticket.created_at),
    metadata: forCustomer(
      named ?? (roles.get(requester) === "end-user" ? requester : undefined),
      otherFields({ status, priority, tags, url, custom_fields }, new Set()),
    ),
    turns,
  };
}
