import { BARE_USERS, CUSTOMERS } from "../../core/config/bundled-profiles.js";
import type { JsonObject } from "../../core/json.js";
import type { Turn } from "../../core/session.js";
import { parseTime } from "../../core/time.js";
import { append } from "../files.js";
import { idIn } from "./fields.js";
import type { TraceContext } from "./reader.js";
import { roleName } from "./roles.js";

/**
 * Who wrote a message on a ticket. `copied` is a customer other than the requester; `unknown` is not identified by the export.
 */
export type Party = "customer" | "copied" | "staff" | "bot" | "automation" | "unknown";

export interface DeskMessage {
  party: Party;
  text: string;
  at: string | null;
  /** The help desk's own word for the party. */
  role?: string;
  /** The author's id or name, which is looked up in the role map. */
  author?: string;
  isPrivate?: boolean;
}

/**
 * The turn for a help-desk message. Only confirmed staff can set a rule, and only the requester speaks for the ticket's customer:
 * other authors are unvouched.
 */
export function deskTurns({ party, role, author = "", isPrivate, ...said }: DeskMessage, reader: TraceContext): Turn[] {
  const [name, metadata] = [roleName(author), { ...(isPrivate && { private: true }) }];
  if (reader.roleMap.has(name)) return reader.say({ ...said, role: name, metadata });
  if (party === "automation") return reader.say({ ...said, role: "system" });
  if (party === "customer") return reader.say({ ...said, role: role ?? "customer", metadata });
  if (party === "bot") return reader.say({ ...said, role: role ?? "bot", speaker: "assistant", metadata });
  if (party === "staff")
    return reader.say({ ...said, role: role ?? "agent", speaker: "assistant", metadata: { person: true, ...metadata } });
  if (party === "unknown" && name && said.text.trim())
    reader.warn(
      "unknown_role",
      `Nothing shows that "${name}" is staff, so they set no rule. If they are, pass --role-map ${name}=supervisor`,
    );
  return reader.say({ ...said, role: role ?? "contact", metadata: { ...metadata, unvouched: true } });
}

/** Adds the customer's id to a session's metadata. */
export function forCustomer(id: string | undefined, metadata: JsonObject = {}): JsonObject {
  return id ? { ...metadata, user_id: id } : metadata;
}

/** The author id on a conversation's customer turns, if there is exactly one. Ids on staff turns are ignored. */
export function soleCustomer(authors: { turn: Turn; id: string | undefined }[]): string | undefined {
  const own = authors.filter(({ turn }) => [...CUSTOMERS, ...BARE_USERS].includes(turn.actor) && !turn.metadata?.unvouched);
  const ids = new Set(own.flatMap(({ id }) => id ?? []));
  return ids.size === 1 ? [...ids][0] : undefined;
}

/** Whether a customer wrote the turn. A plain `user` counts only under a customer-facing profile; otherwise it is a colleague. */
export function isByCustomer({ actor }: Turn, reader: TraceContext): boolean {
  return CUSTOMERS.includes(actor) || (reader.facesCustomers && BARE_USERS.includes(actor));
}

/** Splits one ticket's items by customer. An item that names no customer goes with the item before it. */
export function byCustomer<Item>(items: Item[], customerOf: (item: Item) => string | undefined): Item[][] {
  const [ids, parts] = [items.map(customerOf), new Map<string | undefined, Item[]>()];
  let customer = ids.find(Boolean);
  for (const [at, item] of items.entries()) {
    customer = ids[at] ?? customer;
    append(parts, customer, item);
  }
  return [...parts.values()];
}

/** Exports often put the newest first. The order stays as it is unless every item has a time. */
export function inTimeOrder<Item>(items: Item[], timeOf: (item: Item) => unknown): Item[] {
  const timed = items.map((item) => ({ item, at: parseTime(timeOf(item)) ?? "" }));
  if (!timed.every(({ at }) => at)) return items;
  // The sort is stable, so reverse a newest-first list beforehand to keep messages with equal times in order.
  if ((timed[0]?.at ?? "") > (timed.at(-1)?.at ?? "")) timed.reverse();
  return timed.sort((a, b) => a.at.localeCompare(b.at)).map(({ item }) => item);
}

/** Groups messages that were exported separately from their tickets by `ticket_id`. */
export function byTicket(messages: JsonObject[]): Map<string | undefined, JsonObject[]> {
  const tickets = new Map<string | undefined, JsonObject[]>();
  for (const message of messages) append(tickets, idIn(message, ["ticket_id"]), message);
  return tickets;
}
