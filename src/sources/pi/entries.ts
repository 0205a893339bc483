import type { Warning } from "../../core/errors.js";
import { asObject, asText, type JsonObject } from "../../core/json.js";
import type { Session } from "../../core/session.js";
import { parseTime } from "../../core/time.js";
import { blocksOf, Conversation, sessionOf, textOf } from "../conversation.js";
import { fileName } from "../files.js";
import { type Bookmarks, followLog } from "../growing-log.js";
import { after, blockRemover } from "../injected-text.js";

interface Node {
  parent: unknown;
  from: number;
  to: number;
}

/** Extracts what the person wrote from a user-role message. */
export type PromptReader = (text: string, message: JsonObject) => string;

const withoutInjections = blockRemover("file(?= name=)");

export function isPiHeader(value: unknown): boolean {
  const { type, id, cwd, version, timestamp } = asObject(value);
  return type === "session" && typeof id === "string" && Boolean(cwd ?? (version && timestamp));
}

/** A session in pi's format, which OpenClaw shares. */
export function parseEntries(entries: Iterable<unknown>, readPrompt?: PromptReader): Session | null {
  const tree = new EntryTree();
  for (const entry of entries) tree.add(entry, readPrompt);
  return tree.session();
}

export function readEntries(path: string, warnings: Warning[], bookmarks?: Bookmarks): Session | null {
  return followLog(path, [EntryTree, Conversation], warnings, bookmarks).session();
}

class EntryTree {
  private readonly conversation = new Conversation();
  private readonly nodes = new Map<unknown, Node>();
  private header: Omit<Session, "turns"> | undefined;
  private title: string | undefined;

  add(value: unknown, readPrompt: PromptReader = typedPrompt): void {
    const { conversation } = this;
    const entry = asObject(value);
    const from = conversation.turns.length;
    // Turns have no key: forks keep the times, whereas opening an old file gives its entries new ids.
    conversation.moveTo(parseTime(entry.timestamp) ?? parseTime(asObject(entry.message).timestamp));
    if (entry.type === "session") this.header ??= headerOf(entry);
    else if (entry.type === "message") addMessage(conversation, asObject(entry.message), readPrompt);
    else if (entry.type === "compaction") conversation.compaction();
    else if (entry.type === "session_info") this.title = asText(entry.name);
    if (entry.id && entry.parentId !== undefined)
      this.nodes.set(entry.id, { parent: entry.parentId, from, to: conversation.turns.length });
  }

  session(): Session | null {
    for (const { from, to } of abandoned(this.nodes)) this.conversation.rewind(from, to);
    const header = this.header ?? headerOf({});
    return sessionOf({ ...header, title: this.title ?? header.title, turns: this.conversation.turns });
  }
}

function headerOf({ id, cwd, timestamp, title, parentSession, branchedFrom }: JsonObject): Omit<Session, "turns"> {
  const parent = asText(parentSession ?? branchedFrom);
  return {
    id: asText(id) ?? "",
    cwd: asText(cwd) ?? null,
    startedAt: parseTime(timestamp),
    title: asText(title),
    forkedFrom: parent && idInName(parent),
  };
}

export function idInName(path: string): string {
  return fileName(path.replaceAll("\\", "/"), ".jsonl").replace(/^\d{4}-\d\d-\d\dT[\d-]+Z_/, "");
}

/** The prompt as it was typed: `/skill:name words` is stored with the skill's whole text in place of the command. */
export function typedPrompt(text: string): string {
  const skill = /^<skill name="([^"]+)"/.exec(text)?.[1];
  if (!skill) return withoutInjections(text);
  const words = withoutInjections(after(text, "\n</skill>") ?? after(text, "</skill>") ?? "");
  return words && `/skill:${skill} ${words}`;
}

function addMessage(conversation: Conversation, message: JsonObject, readPrompt: PromptReader): void {
  const { role, content } = message;
  if (role === "user") conversation.user(readPrompt(textOf(content), message));
  else if (role === "toolResult" && message.isError) conversation.failure(message.toolCallId, textOf(content), message.toolName);
  else if (role === "assistant") {
    for (const block of blocksOf(content)) {
      if (block.type === "text") conversation.assistant(asText(block.text));
      else if (block.type === "toolCall") conversation.call(block.id, block.name, block.arguments);
    }
    if (message.stopReason === "aborted") conversation.interruption();
  }
}

/**
 * The entries on branches off the path to the last entry. Entries that a damaged line disconnected from the tree are not
 * included.
 */
function abandoned(nodes: Map<unknown, Node>): Node[] {
  const live = new Set<unknown>();
  for (let id = [...nodes.keys()].at(-1); id !== undefined && !live.has(id); id = nodes.get(id)?.parent) live.add(id);
  const left = new Map<unknown, Node>();
  for (const [id, node] of nodes) {
    const leavesPath = live.has(node.parent) && nodes.has(node.parent);
    const isOtherRoot = node.parent === null && live.has(null);
    if (!live.has(id) && (leavesPath || isOtherRoot || left.has(node.parent))) left.set(id, node);
  }
  return [...left.values()];
}
