import { asArray, asObject, asText, isObject, type JsonObject, objectsIn } from "../../../core/json.js";
import { parseTime } from "../../../core/time.js";
import { CUSTOMER_KEYS, firstOf, idIn, otherFields } from "../fields.js";
import { byCustomer, forCustomer, isByCustomer, soleCustomer } from "../help-desk.js";
import { isProse } from "../messages/calls.js";
import { turnsOf } from "../messages/message.js";
import { hasContent, hasKnownRole, isMessage, TIME_KEYS } from "../messages/message-fields.js";
import type { TraceContext } from "../reader.js";
import type { Conversation, JsonShape } from "../shape.js";

const LIST_KEYS = ["events", "messages", "trace", "steps", "items"];
const OTHER_LIST_KEYS = [
  "conversations",
  "conversation",
  "turns",
  "history",
  "chat_history",
  "transcript",
  "contents",
  "dialogue",
  "traj",
];
const THREAD_KEYS = ["session_id", "sessionId", "conversation_id", "conversationId", "thread_id", "threadId"];
/** These split conversations only on user and assistant messages, since a tool call may refer to any ticket. */
const TICKET_KEYS = ["ticket_id", "ticketId", "ticket_number", "chat_id", "chatId", "case_id", "caseId"];
const ID_KEYS = ["session_id", "sessionId", "id", "run_id", "runId", ...THREAD_KEYS, "convo_id", "uuid", ...TICKET_KEYS];
const SEARCH_DEPTH = 5;

/**
 * Lists of messages, bare or in a wrapper, one conversation or many. This covers the chat formats of OpenAI, Anthropic,
 * Gemini, Vercel AI, LangChain and ShareGPT, and an agent's own event log.
 */
export const messages: JsonShape = {
  id: "messages",
  recognises: () => true,
  read: (values, reader) => conversationsIn(values, reader, 0),
};

/** Whether a value is, or directly wraps, a message with a known role and string content. */
export function holdsPlainMessages(value: unknown): boolean {
  const candidates = [asObject(value), ...LIST_KEYS.flatMap((key) => objectsIn(asObject(value)[key]))];
  return candidates.some((item) => isSpeech(item) && asText(firstOf(item, ["content", "text", "message"])));
}

/** The conversation fields (id, title, customer and so on) of a wrapper object. `listKey` is the field that held the messages. */
function wrapperFields(wrapper: JsonObject, listKey: string, reader: TraceContext): Omit<Conversation, "turns"> {
  const fields = { ...asObject(wrapper.metadata), ...wrapper };
  const lists = Object.keys(wrapper).filter((key) => asArray(wrapper[key]).some(isSpeech));
  const used = new Set([listKey, ...lists, "role", "system", "cwd", "title", "session_id", "sessionId"]);
  return {
    id: idIn(wrapper, ID_KEYS) ?? idIn(fields, ID_KEYS),
    cwd: asText(firstOf(fields, ["cwd", "repo_path"])),
    title: asText(firstOf(fields, ["title", "subject"])),
    startedAt: reader.time(firstOf(fields, ["started_at", "startedAt", "start_time", ...TIME_KEYS])),
    metadata: forCustomer(idIn(fields, CUSTOMER_KEYS), otherFields(wrapper, used)),
  };
}

function* conversationsIn(values: Iterable<unknown>, reader: TraceContext, depth: number): Generator<Conversation> {
  const threads = new Map<string | undefined, Conversation>();
  const spoken = new Set<Conversation>();
  let current: Conversation | undefined;
  let isNamed = false;
  for (const value of values) {
    const event = asObject(value);
    if (isObject(value) && Object.keys(value).length === 0) continue;
    const wrapped = [...wrappedIn(value, reader, depth)];
    if (wrapped.length > 0) {
      yield* wrapped;
    } else if (isHeader(event, current)) {
      const header = wrapperFields(event, "", reader);
      current = Object.assign(current && !(header.id && current.id) ? current : { turns: [] }, header);
      threads.set(current.id, current);
      isNamed = header.id !== undefined && header.id !== idIn(event, TICKET_KEYS);
    } else {
      const thread = idIn(event, THREAD_KEYS);
      isNamed ||= thread !== undefined;
      const turns = turnsOf(value, reader);
      const id = thread ?? (isNamed || !turns.some(isProse) ? undefined : idIn(event, TICKET_KEYS));
      if (!current || (id && id !== current.id))
        current = threads.get(id) ?? (current && !current.id ? Object.assign(current, { id }) : { id, turns: [] });
      threads.set(current.id, current);
      for (const turn of turns) current.turns.push(turn);
      if (depth === 0 ? hasContent(value) || isMessage(value) : isSpeech(value)) spoken.add(current);
    }
  }
  for (const conversation of spoken) yield* withCustomers(conversation, reader);
}

function* wrappedIn(value: unknown, reader: TraceContext, depth: number): Generator<Conversation> {
  if (depth >= SEARCH_DEPTH || isSpeech(value)) return;
  if (Array.isArray(value)) yield* conversationsIn(value, reader, depth + 1);
  if (!isObject(value)) return;

  const listKey = listKeyOf(value);
  if (listKey) {
    const [items, outer] = [inTimeOrder(value, asArray(value[listKey])), wrapperFields(value, listKey, reader)];
    const threads = new Set(
      items.filter(isSpeech).flatMap((item) => idIn(asObject(item), [...THREAD_KEYS, ...TICKET_KEYS]) ?? []),
    );
    if (!outer.id && threads.size > 1) yield* conversationsIn(items, reader, depth + 1);
    else yield* withCustomers({ ...outer, turns: items.flatMap((item) => turnsOf(item, reader)) }, reader);
  } else if (!isMessage(value)) {
    const found = Object.entries(value).flatMap(([key, field]) =>
      [...wrappedIn(field, reader, depth + 1)].map((inner) => ({ key, inner })),
    );
    for (const { key, inner } of found) {
      // If the envelope holds exactly one conversation, its fields belong to that conversation.
      const outer = found.length === 1 ? wrapperFields(value, key, reader) : {};
      yield {
        ...inner,
        id: inner.id ?? outer.id,
        startedAt: inner.startedAt ?? outer.startedAt,
        metadata: { ...outer.metadata, ...inner.metadata },
      };
    }
  }
}

/** Sets the customer from the wrapper's `user_id`, or else from the ids on customer messages, splitting if there are several. */
function withCustomers(conversation: Conversation, reader: TraceContext): Conversation[] {
  const { metadata = {}, turns } = conversation;
  const named = idIn(metadata, ["user_id"]);
  if (named) return [{ ...conversation, metadata: forCustomer(named, metadata) }];
  const authors = turns.map((turn) => ({ turn, id: idIn(turn.metadata ?? {}, CUSTOMER_KEYS) }));
  const customers = new Set(authors.flatMap(({ turn, id }) => (isByCustomer(turn, reader) ? id : [])));
  return byCustomer(authors, ({ id }) => (customers.has(id) ? id : undefined)).map((part) => ({
    ...conversation,
    turns: part.map(({ turn }) => turn),
    metadata: forCustomer(soleCustomer(part), metadata),
  }));
}

function listKeyOf(wrapper: JsonObject): string | undefined {
  const holds = (test: (item: unknown) => boolean) => (key: string) => asArray(wrapper[key]).some(test);
  const isLeaf = (item: unknown) =>
    hasContent(item) && (!isObject(item) || !LIST_KEYS.some((key) => asArray(item[key]).some(isMessage)));
  return (
    [...LIST_KEYS, ...OTHER_LIST_KEYS].find(holds(isSpeech)) ??
    (isMessage(wrapper) ? undefined : Object.keys(wrapper).find(holds(isSpeech))) ??
    LIST_KEYS.find(holds(isLeaf)) ??
    OTHER_LIST_KEYS.find(holds((item) => isMessage(item) && isLeaf(item)))
  );
}

function isSpeech(value: unknown): boolean {
  if (!isMessage(value) || !hasKnownRole(value)) return false;
  // A wrapper can look like a message too, by a `source` and a `summary`.
  const fields = asObject(value);
  const wraps = (keys: string[], test: (item: unknown) => boolean) => keys.some((key) => objectsIn(fields[key]).some(test));
  return (
    !wraps([...LIST_KEYS, ...OTHER_LIST_KEYS], hasKnownRole) && !(!fields.content && !fields.role && wraps(LIST_KEYS, hasContent))
  );
}

function isHeader(event: JsonObject, current: Conversation | undefined): boolean {
  if (/^(?:meta|metadata|session|session_meta|header)$/i.test(asText(event.role ?? event.type) ?? "")) return true;
  return !current && !hasContent(event) && !event.role && !event.type && idIn(event, ID_KEYS) !== undefined;
}

/** OpenAI's list endpoints return the newest item first unless asked otherwise. */
function inTimeOrder(wrapper: JsonObject, items: unknown[]): unknown[] {
  if (wrapper.object !== "list") return items;
  const [first, last] = [asObject(items[0]), asObject(items.at(-1))];
  const newestFirst =
    first.created_at === last.created_at
      ? first.role === "assistant" && last.role === "user"
      : (parseTime(first.created_at) ?? "") > (parseTime(last.created_at) ?? "");
  return newestFirst ? items.toReversed() : items;
}
