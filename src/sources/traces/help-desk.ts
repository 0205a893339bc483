import { BARE_USERS, CUSTOMERS } from "../../core/config/bundled-profiles.js";
import type { JsonObject } from "../../core/json.js";
import type { Turn } from "../../core/session.js";
import { parseTime } from "../../core/time.js";
import { append } from "../files.js";
import { idIn } from "./fields.js";
import type { Reader } from "./reader.js";
import { roleName } from "./roles.js";

/** Who wrote on a ticket. `copied` is a customer other than its own, and `unknown` is somebody whom the export does not identify. */
export type Party = "customer" | "copied" | "staff" | "bot" | "automation" | "unknown";

export interface DeskMessage {
  party: Party;
  text: string;
  at: string | null;
  /** The help desk's own word for the party. */
  role?: string;
  /** An id or a name, by which the role map can say who this is. */
  author?: string;
  isPrivate?: boolean;
}

/** Only those who are shown to be staff have the say, and only the ticket's own customer speaks for that customer. */
export function deskTurns({ party, role, author = "", isPrivate, ...said }: DeskMessage, reader: Reader): Turn[] {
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

/** A session's metadata, naming the customer whom it is with. */
export function forCustomer(id: string | undefined, metadata: JsonObject = {}): JsonObject {
  return id ? { ...metadata, user_id: id } : metadata;
}

/** The id that all of a conversation's customer turns came with, if there is one. Staff's turns carry their own. */
export function soleCustomer(authors: { turn: Turn; id: string | undefined }[]): string | undefined {
  const own = authors.filter(({ turn }) => [...CUSTOMERS, ...BARE_USERS].includes(turn.actor) && !turn.metadata?.unvouched);
  const ids = new Set(own.flatMap(({ id }) => id ?? []));
  return ids.size === 1 ? [...ids][0] : undefined;
}

/** Whether a turn's own id names its customer. Under another profile, users with different ids are colleagues in one chat. */
export function isByCustomer({ actor }: Turn, reader: Reader): boolean {
  return CUSTOMERS.includes(actor) || (reader.facesCustomers && BARE_USERS.includes(actor));
}

/** The items under one ticket id, parted by customer. An item that names none goes with the one before it. */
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
  // The sort is stable, so messages of one minute have to be put the right way round first.
  if ((timed[0]?.at ?? "") > (timed.at(-1)?.at ?? "")) timed.reverse();
  return timed.sort((a, b) => a.at.localeCompare(b.at)).map(({ item }) => item);
}

/** Messages that were listed apart from their tickets, by their `ticket_id`. */
export function byTicket(messages: JsonObject[]): Map<string | undefined, JsonObject[]> {
  const tickets = new Map<string | undefined, JsonObject[]>();
  for (const message of messages) append(tickets, idIn(message, ["ticket_id"]), message);
  return tickets;
}
