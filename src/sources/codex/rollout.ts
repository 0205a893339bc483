import type { Warning } from "../../core/errors.js";
import { digest } from "../../core/hash.js";
import { asArray, asObject, asText, isObject, type JsonObject } from "../../core/json.js";
import type { Session, Turn } from "../../core/session.js";
import { parseTime } from "../../core/time.js";
import { addPrompt as addClaudePrompt } from "../claude/prompt.js";
import { blocksOf, Conversation, sessionOf, subagentTurns, textOf } from "../conversation.js";
import { type Bookmarks, followLog } from "../growing-log.js";
import { inside } from "../injected-text.js";
import { type Header, headerOf } from "./header.js";
import { addImportedReply, isImportedTurn } from "./imported.js";
import { isCompressed, isUnneeded, rolloutLines, shrink } from "./lines.js";
import { addPrompt } from "./prompt.js";
import { CodexTools } from "./tools.js";

export function readRollout(path: string, warnings: Warning[], bookmarks?: Bookmarks): Session | null {
  if (isCompressed(path)) return parseRollout(rolloutLines(path, warnings));
  return followLog(path, [Rollout, Conversation, CodexTools], warnings, bookmarks).session();
}

export function parseRollout(lines: Iterable<unknown>): Session | null {
  const rollout = new Rollout();
  for (const line of lines) rollout.add(line);
  return rollout.session();
}

class Rollout {
  private readonly conversation = new Conversation();
  private readonly tools = new CodexTools(this.conversation);
  private header: Header | undefined;
  /** The oldest session whose turns this file repeats. */
  private root: string | undefined;
  private cwd: string | undefined;
  private title: string | undefined;
  /** Once the rollout has prompt events, its user-role items are ignored: they are only duplicates and injected context. */
  private hasPromptEvents = false;
  /** Turns taken from user items since the agent last acted, which an event may yet replace. */
  private provisional: Turn[] = [];
  private lastReply: { text: string; form: string } | undefined;
  private lastPrompt: { text: string; form: string; end: number } | undefined;
  private hasReplyEvents = false;
  private reviewing = false;
  /** Set while reading a turn that was imported from another agent. `at` is its original time. */
  private imported: { at: string | null } | undefined;
  private importedFrom: string | null = null;
  private readonly promptPositions: number[] = [];

  skip(line: Buffer, whole: boolean): boolean {
    return isUnneeded(line, whole);
  }

  shrink(line: Buffer): Buffer {
    return shrink(line);
  }

  add(value: unknown): void {
    const line = asObject(value);
    const header = headerOf(line);
    if (header) {
      if (this.conversation.turns.length === 0) this.root = (!header.sharesHistory && header.forkedFrom) || header.id;
      this.header ??= header;
      this.conversation.headless = this.header.headless ?? false;
      return;
    }
    if (typeof line.ordinal === "number" && line.ordinal < (this.header?.firstOwnOrdinal ?? 0)) return;
    const payload = asObject(line.payload);
    if (payload.type === "task_started")
      this.imported = isImportedTurn(payload.turn_id) ? { at: parseTime(payload.started_at) } : undefined;
    this.importedFrom ??= this.imported?.at ?? null;
    this.conversation.moveTo(this.imported?.at ?? parseTime(line.timestamp));
    if (line.type === "event_msg") this.event(payload);
    else if (line.type === "compacted") this.compacted(asText(payload.message));
    else if (line.type === "turn_context") this.cwd ??= asText(payload.cwd);
    else if (!isObject(line.payload)) this.item(line);
    else if (line.type === "response_item" && !asObject(line.metadata).compaction_output) this.item(payload);
  }

  session(): Session | null {
    const { id = "", cwd = this.cwd, startedAt, git, forkedFrom, subagent } = this.header ?? {};
    const own = this.root ? withForkKeys(this.conversation.turns, this.root) : this.conversation.turns;
    const turns = subagent ? subagentTurns(id, own) : own;
    return sessionOf({
      id,
      cwd: cwd ?? null,
      startedAt: this.importedFrom ?? startedAt ?? null,
      title: this.title,
      git,
      forkedFrom,
      turns,
    });
  }

  private event(event: JsonObject): void {
    const item = event.type === "item_completed" ? asObject(event.item) : {};
    switch (item.type ?? event.type) {
      case "user_message":
      case "UserMessage":
        this.promptEvent(event.kind && event.kind !== "plain" ? "" : textOf(event.message ?? item.content), String(event.type));
        break;
      case "agent_message":
      case "AgentMessage":
        this.reply(textOf(event.message ?? item.content), "event");
        break;
      case "entered_review_mode":
      case "EnteredReviewMode":
        this.reviewing = true;
        break;
      case "exited_review_mode":
      case "ExitedReviewMode":
      case "task_complete":
        this.reviewing = false;
        break;
      case "turn_aborted":
        this.reviewing = false;
        if ((event.reason ?? "interrupted") === "interrupted") this.conversation.interruption();
        break;
      case "context_compacted":
      case "ContextCompaction":
        this.compacted(undefined);
        break;
      case "thread_rolled_back":
        this.rollBack(event.num_turns);
        break;
      case "thread_name_updated":
        this.title = asText(event.thread_name);
        break;
      default:
        this.tools.completed(item);
    }
  }

  private item(item: JsonObject): void {
    const type = asText(item.type) ?? "";
    if (type === "message" && item.role === "user") this.userItem(item);
    else if (type === "message" && item.role === "assistant") this.reply(textOf(item.content), "item");
    else if (type.endsWith("_call")) {
      this.provisional = [];
      this.tools.call(item);
    } else if (type.endsWith("_call_output")) this.tools.output(item);
  }

  private promptEvent(text: string, form: string): void {
    const { turns } = this.conversation;
    const last = this.lastPrompt;
    if (last && last.form !== form && last.text === text && last.end === turns.length) return;
    const replaced = this.provisional.splice(0);
    while (replaced.length > 0 && turns.at(-1) === replaced.pop()) turns.pop();
    while ((this.promptPositions.at(-1) ?? -1) >= turns.length) this.promptPositions.pop();
    this.hasPromptEvents = true;
    this.promptPositions.push(turns.length);
    this.lastReply = undefined;
    if (!this.reviewing) (this.imported ? addClaudePrompt : addPrompt)(this.conversation, text);
    this.lastPrompt = { text, form, end: turns.length };
  }

  private userItem({ content, internal_chat_message_metadata_passthrough: details }: JsonObject): void {
    if (this.hasPromptEvents || this.reviewing) return;
    const kinds = asArray(asObject(details).content_item_kinds);
    const { turns } = this.conversation;
    const start = turns.length;
    for (const [index, block] of blocksOf(content).entries()) {
      const text = asText(block.text) ?? "";
      if (text.startsWith("<environment_context>")) {
        this.cwd ??= inside(text, "cwd") ?? /^Current working directory: (.+)/m.exec(text)?.[1];
      } else if (this.imported) addClaudePrompt(this.conversation, text);
      else if (kinds[index] ? kinds[index] === "user.text" : !isOneElement(text)) addPrompt(this.conversation, text);
    }
    if (turns.length === start) return;
    this.promptPositions.push(start);
    this.provisional.push(...turns.slice(start));
    this.lastReply = undefined;
  }

  /** A reply is written both as an event and as an item, in either order; some rollouts have only one. */
  private reply(text: string, form: string): void {
    this.provisional = [];
    this.hasReplyEvents ||= form === "event";
    const last = this.lastReply;
    // The item can carry a plan or citations that the event leaves out.
    const twin = last && last.form !== form && (text.startsWith(last.text.trim()) || last.text.startsWith(text.trim()));
    if (twin) this.conversation.assistant(inside(text.slice(last.text.trim().length), "proposed_plan"));
    else if (this.imported) addImportedReply(this.conversation, text);
    else this.conversation.assistant(text);
    this.lastReply = twin || !text.trim() ? undefined : { text, form };
  }

  /** Drops the compaction summary, which is also written as an assistant item. It is never shown, so it has no matching event. */
  private compacted(summary: string | undefined): void {
    const { turns } = this.conversation;
    const last = turns.at(-1);
    const unshown = this.hasReplyEvents && this.lastReply?.form === "item";
    if (last?.speaker === "assistant" && (unshown || summary?.trimEnd().endsWith(last.text))) turns.pop();
    this.lastReply = undefined;
    this.conversation.compaction();
  }

  private rollBack(count: unknown): void {
    if (typeof count !== "number" || count < 1) return;
    const [from] = this.promptPositions.splice(-count);
    if (from !== undefined) this.conversation.rewind(from);
  }
}

/** Context that Codex injects is a block of its own, wrapped in one tag. */
function isOneElement(text: string): boolean {
  const tag = /^\s*<([\w -]{1,60}?)(?:>| \w+=)/.exec(text)?.[1];
  return tag !== undefined && text.trimEnd().endsWith(`</${tag}>`);
}

/**
 * Gives each turn a key that is the same in every fork: the root session's id, and how many times the same text came before. A
 * fork's copies have new times and no ids, so neither can serve.
 */
function withForkKeys(turns: Turn[], root: string): Turn[] {
  const counts = new Map<string, number>();
  return turns.map((turn) => {
    const words = digest(turn.speaker, turn.text);
    const count = counts.get(words) ?? 0;
    counts.set(words, count + 1);
    return { ...turn, key: count === 0 ? root : `${root}:${count}` };
  });
}
