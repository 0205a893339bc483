import { readFileSync, statSync } from "node:fs";
import type { Profile } from "../../core/config/profile.js";
import { facesCustomers, ownUserId, perCustomerSessionId } from "../../core/customer.js";
import { LerimError, messageOf, type Warning } from "../../core/errors.js";
import { digest } from "../../core/hash.js";
import { asObject, isObject } from "../../core/json.js";
import { redact } from "../../core/redaction/redact.js";
import type { Session } from "../../core/session.js";
import { printable, shorten, storable } from "../../core/text.js";
import { append } from "../files.js";
import { SOURCES } from "../index.js";
import { fileChunks } from "../json-lines.js";
import { asUtf8, bytesOf, layoutOf, lineValues, type TraceBytes } from "./layout.js";
import { History } from "./messages/replay.js";
import { createReader, type TraceContext } from "./reader.js";
import { type RoleMap, roleMapOf } from "./roles.js";
import type { Conversation, JsonShape } from "./shape.js";
import { agentsSdk } from "./shapes/agents-sdk.js";
import { JSON_SHAPES, TEXT_SHAPES } from "./shapes/index.js";
import { holdsPlainMessages, messages } from "./shapes/messages.js";
import { type ColumnMap, columnMapOf } from "./table/columns.js";
import { tableConversations } from "./table/conversations.js";
import { tableIn } from "./table/table.js";

const SAMPLE_VALUES = 20;
const LISTED_KEYS = 20;

export interface TraceOptions {
  roleMap?: RoleMap;
  columns?: ColumnMap;
  facesCustomers?: boolean;
  /** What error messages call the trace. */
  name?: string;
  /** The id for the nth session if it has none of its own. The default is a hash of its content. */
  fallbackId?: (index: number) => string;
}

export interface Trace {
  /** The id of the shape, or of the native source, that read it. */
  shape: string;
  /** At least one. They are not yet redacted. */
  sessions: Session[];
  warnings: Warning[];
}

interface Found {
  shape: string;
  conversations: Conversation[];
}

/** The profile's role and column mappings, overridden by those in `typed`. */
export function optionsOf(profile: Profile, typed: { role_map?: string; columns?: string } = {}): TraceOptions {
  const [roleMap, columns] = [roleMapOf(profile, typed.role_map), columnMapOf(profile, typed.columns)];
  return { roleMap, columns, facesCustomers: facesCustomers(profile) };
}

/** The sessions in a file of any known shape. Throws if there are none. */
export function readTraceFile(path: string, options: TraceOptions = {}): Trace {
  try {
    const { size } = statSync(path);
    return readTrace(
      asUtf8({ name: options.name ?? path, size, chunks: () => fileChunks(path), whole: () => readFileSync(path) }),
      options,
    );
  } catch (error) {
    if (!isObject(error) || !error.syscall) throw error;
    if (error.code === "ENOENT") throw new LerimError("not_found", `There is no file at ${path}. Check the path.`);
    const remedy =
      error.code === "EISDIR" ? "For a folder, run: lerim project add FOLDER --type custom" : "Check its permissions.";
    throw new LerimError("source_unreadable", `${path} cannot be read (${messageOf(error)}). ${remedy}`, { cause: error });
  }
}

export function readTraceText(text: string, options: TraceOptions = {}): Trace {
  return readTrace(bytesOf(text, options.name ?? "The trace"), options);
}

/** An id made from a conversation's content, so it is the same whatever file or format the conversation came in. */
export function contentId({ turns }: Pick<Session, "turns">): string {
  const content = turns.map(({ speaker, actor, text, at }) => digest(speaker, actor, redact(storable(text)), at ?? ""));
  return `trace_${digest(content.join("")).slice(0, 12)}`;
}

function readTrace(bytes: TraceBytes, { roleMap = new Map(), columns, facesCustomers, fallbackId }: TraceOptions): Trace {
  const warnings: Warning[] = [];
  const reader = createReader(roleMap, warnings, facesCustomers);
  const layout = layoutOf(bytes);
  const values = (sink: Warning[]) => (layout.type === "document" ? layout.values : lineValues(bytes, sink));
  const skipped: Warning[] = [];
  const sample = layout.type === "text" ? [] : firstValues(values(skipped));
  const { shape, conversations } =
    layout.type === "text"
      ? fromText(layout.text, bytes.name, columns, reader)
      : fromJson(sample, () => values(warnings), reader);

  const sessions = sessionsOf(conversations, fallbackId);
  if (sessions.length === 0 && shape === "table") {
    const causes = warnings.slice(0, 3).map(({ message }) => ` ${message}`);
    throw new LerimError(
      "not_found",
      `No row of ${bytes.name} has any text.${causes.join("")} Export the messages with their tickets.`,
    );
  }
  if (sessions.length === 0 && shape === agentsSdk.id) {
    const remedy = "Turn on trace_include_sensitive_data. With the Responses API, use Lerim's adapter: see docs/clients.md";
    throw new LerimError("not_found", `The spans in ${bytes.name} hold no messages. ${remedy}`);
  }
  if (sessions.length === 0) throw nothingFound(bytes.name, sample, skipped);
  return { shape, sessions, warnings };
}

function fromText(text: string, name: string, columns: ColumnMap | undefined, reader: TraceContext): Found {
  const table = tableIn(text, name, columns);
  if (table) return { shape: "table", conversations: tableConversations(table, reader) };
  const lines = text
    .trim()
    .split(/\r\n?|\n/)
    .map(printable);
  for (const shape of TEXT_SHAPES) {
    const conversations = shape.read(lines, reader);
    if (conversations.length > 0) return { shape: shape.id, conversations };
  }
  return { shape: "plain-text", conversations: [{ turns: reader.say({ role: "user", text: lines.join("\n") }) }] };
}

function fromJson(sample: unknown[], values: () => Iterable<unknown>, reader: TraceContext): Found {
  const array = sample.length === 1 && Array.isArray(sample[0]) ? sample[0] : undefined;
  const items = array ? firstValues(array) : sample;
  const readAs = (shape: JsonShape): Found => ({ shape: shape.id, conversations: [...shape.read(array ?? values(), reader)] });
  const found = fromNative(sample, values) ?? readAs(JSON_SHAPES.find(({ recognises }) => recognises(items)) ?? messages);
  // A custom log may resemble a known format by a header or a few keys. If that format finds no turns, read it as plain messages.
  const isMistaken =
    found.shape !== messages.id && found.conversations.every(({ turns }) => turns.length === 0) && items.some(holdsPlainMessages);
  return isMistaken ? readAs(messages) : found;
}

function fromNative(sample: unknown[], values: () => Iterable<unknown>): Found | undefined {
  const source = sample.every(isBareEnvelope) ? undefined : SOURCES.find(({ transcript }) => transcript?.recognises(sample));
  const session = source?.transcript?.parse(values());
  return source && { shape: source.id, conversations: session ? [session] : [] };
}

/** Whether a line is in Python Lerim 0.3's trace format, which resembles Claude Code's but may name any role. */
function isBareEnvelope(value: unknown): boolean {
  const { type, message, uuid, sessionId, parentUuid } = asObject(value);
  return Boolean(type && asObject(message).role) && (uuid ?? sessionId ?? parentUuid) === undefined;
}

function firstValues(values: Iterable<unknown>): unknown[] {
  const first: unknown[] = [];
  for (const value of values) if (first.push(value) >= SAMPLE_VALUES) break;
  return first;
}

/** Merges conversations with the same id and customer into one session, since a file may hold several snapshots of it. */
function sessionsOf(conversations: Conversation[], fallbackId: TraceOptions["fallbackId"]): Session[] {
  const snapshots = new Map<string, Conversation[]>();
  const firstCustomers = new Map<string, string | undefined>();
  for (const [index, conversation] of conversations.filter(({ turns }) => turns.length > 0).entries()) {
    const [id, customer] = [conversation.id || (fallbackId?.(index) ?? contentId(conversation)), ownUserId(conversation)];
    firstCustomers.set(id, firstCustomers.get(id) ?? customer);
    append(snapshots, customer && customer !== firstCustomers.get(id) ? perCustomerSessionId(id, customer) : id, conversation);
  }
  return [...snapshots].map(([id, copies]) => {
    const history = new History();
    for (const { turns } of copies) history.replay(turns);
    const { cwd = null, startedAt, metadata: first, ...rest } = copies[0] ?? {};
    const metadata = (copies.find(ownUserId)?.metadata ?? first) || {};
    const start = startedAt ?? history.turns.find(({ at }) => at)?.at ?? null;
    return { ...rest, id, cwd, startedAt: start, ...(Object.keys(metadata).length > 0 && { metadata }), turns: history.turns };
  });
}

function nothingFound(name: string, sample: unknown[], warnings: Warning[]): LerimError {
  const keys = new Set(firstValues(sample.flat()).flatMap((value) => Object.keys(asObject(value)).slice(0, LISTED_KEYS)));
  const listed = [...keys].slice(0, LISTED_KEYS).map((key) => shorten(redact(key), 40));
  const seen = [...warnings.slice(0, 3).map(({ message }) => message), `Keys seen: ${listed.join(", ") || "none"}.`].join(" ");
  const remedy = 'Give a list of messages, such as [{"role": "user", "content": "..."}].';
  return new LerimError("not_found", `No message was found in ${name}. ${seen} ${remedy}`);
}
