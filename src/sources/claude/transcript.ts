import { asObject, asText, isObject, type JsonObject, objectsIn } from "../../core/json.js";
import type { Session, Turn } from "../../core/session.js";
import { parseTime } from "../../core/time.js";
import { blocksOf, Conversation, sessionOf, subagentTurns, textOf, textsOf } from "../conversation.js";
import { GitTrail } from "../git-trail.js";
import { after, before } from "../injected-text.js";
import { addPrompt, isRefusal, refusalReason } from "./prompt.js";
import { InputQueue } from "./queue.js";
import { Rewinds } from "./rewinds.js";
import { isUnneeded } from "./unneeded.js";

const OWN_BOOKKEEPING =
  /^(?:queue-operation|file-history-snapshot|permission-mode|last-prompt|ai-title|custom-title|atis-latch)$/;

export function isClaudeLine(value: unknown): boolean {
  const { type, message, attachment, uuid, sessionId, parentUuid, isSidechain, leafUuid, timestamp } = asObject(value);
  if (typeof type !== "string") return false;
  if (OWN_BOOKKEEPING.test(type) || (type === "summary" && leafUuid) || (type === "attachment" && isObject(attachment)))
    return true;
  if (parentUuid !== undefined && isSidechain !== undefined) return true;
  return (type === "user" || type === "assistant") && isObject(message) && Boolean(uuid ?? sessionId ?? timestamp);
}

/** One Claude Code file, read a line at a time. */
export class ClaudeTranscript {
  /** The session id on the last message, since a resumed session's file can start with lines from the previous session. */
  id: string | undefined;
  private readonly main = new Conversation();
  private readonly sidechains = new Map<string, Conversation>();
  private readonly adopted: Turn[][] = [];
  private readonly queue = new InputQueue();
  private readonly rewinds = new Rewinds();
  private readonly trail = new GitTrail();
  private readonly questions = new Map<unknown, JsonObject[]>();
  private readonly seen = new Set<string>();
  private readonly facts: Record<string, string | undefined> = {};
  private known = false;
  private lines = 0;

  skip(line: Buffer, whole: boolean): boolean {
    return isUnneeded(line, whole, this.questions.size > 0 || this.trail.awaitsOutput);
  }

  /** The file has lines, and none is Claude Code's. */
  get foreign(): boolean {
    return this.lines > 0 && !this.known;
  }

  add(value: unknown): void {
    const line = asObject(value);
    this.lines += 1;
    this.known ||= isClaudeLine(line);
    if (line.type === "user" || line.type === "assistant" || line.type === "system" || line.type === "attachment")
      this.entry(line);
    else if (line.type === "queue-operation") {
      this.main.moveTo(parseTime(line.timestamp));
      addPrompt(this.main, this.queue.apply(line) ?? "", { channel: "queued" });
    } else if (line.type === "custom-title") this.facts.customTitle = asText(line.customTitle);
    else if (line.type === "ai-title") this.facts.aiTitle = asText(line.aiTitle);
    else if (line.type === "pr-link") this.trail.pullRequest(asText(line.prUrl));
    else if (line.type === "worktree-state") {
      const { originalCwd, worktreePath } = asObject(line.worktreeSession);
      this.trail.checkouts([asText(originalCwd), asText(worktreePath)]);
    } else if (line.type === "summary" && this.rewinds.has(line.leafUuid)) this.facts.summary = asText(line.summary);
  }

  adopt(turns: Turn[]): void {
    // A subagent that forks its parent's context repeats the parent's lines.
    const own = turns.filter(({ key }) => !this.rewinds.has(key));
    const { unvouched, headless, observer } = this.main.turns.findLast(({ speaker }) => speaker === "assistant")?.metadata ?? {};
    this.adopted.push(
      unvouched ? own.map((turn) => ({ ...turn, metadata: { ...turn.metadata, unvouched, headless, observer } })) : own,
    );
  }

  turns(): Turn[] {
    for (const [from, to] of this.rewinds.abandoned()) this.main.rewind(from, to);
    const inline = [...this.sidechains].filter(([name]) => this.facts.warmup !== name);
    return [this.main.turns, ...inline.map(([name, { turns }]) => subagentTurns(name, turns)), ...this.adopted].flat();
  }

  session(id: string): Session | null {
    const { cwd, branch, lastBranch, customTitle, aiTitle, summary, forkedFrom, firstId } = this.facts;
    const git = { branch, ...(lastBranch !== branch && { lastBranch }), ...this.trail.found(cwd) };
    const title = customTitle ?? aiTitle ?? summary;
    const origin = forkedFrom ?? (firstId === this.id ? undefined : firstId);
    return sessionOf({ id, cwd: cwd ?? null, startedAt: null, title, git, forkedFrom: origin, turns: this.turns() });
  }

  private entry(line: JsonObject): void {
    const at = parseTime(line.timestamp);
    const uuid = asText(line.uuid);
    const { content, model } = asObject(line.message);
    if (uuid && at) {
      if (this.seen.has(uuid + at)) return;
      this.seen.add(uuid + at);
    }
    if (line.type === "user" || line.type === "assistant") this.note(line);
    const conversation = this.conversationOf(line);
    const start = conversation.turns.length;
    if (line.type === "user" && !line.isSidechain && isFromPerson(line)) this.prompted(line);
    conversation.headless = this.main.headless;
    conversation.moveTo(at, uuid);

    if (line.type === "assistant") {
      if (model !== "<synthetic>" && !line.isApiErrorMessage)
        for (const block of blocksOf(content)) this.reply(conversation, block);
    } else if (line.isSidechain) {
      if (content === "Warmup") this.facts.warmup = asText(line.agentId);
    } else if (line.type === "user") this.userLine(line, content);
    else if (line.type === "attachment") this.attachment(asObject(line.attachment));
    else if (line.subtype === "compact_boundary") conversation.compaction();

    if (line.isSidechain || !uuid) return;
    const spoke = this.main.turns.slice(start).some(({ speaker, metadata }) => speaker === "user" && !metadata?.channel);
    this.rewinds.add(uuid, line.parentUuid, start, spoke && !line.toolUseResult);
  }

  private prompted(line: JsonObject): void {
    if (!blocksOf(asObject(line.message).content).some(({ type }) => type === "tool_result"))
      this.main.headless = isHeadless(line);
  }

  private note(line: JsonObject): void {
    this.id = asText(line.sessionId) ?? this.id;
    this.facts.firstId ??= this.id;
    this.facts.cwd ??= asText(line.cwd);
    this.facts.shellFolder = asText(line.cwd);
    // Outside a repository the client writes HEAD.
    if (line.gitBranch !== "HEAD" && !line.isSidechain) this.facts.lastBranch = asText(line.gitBranch) ?? this.facts.lastBranch;
    if (line.gitBranch !== "HEAD") this.facts.branch ??= asText(line.gitBranch);
    const origin = asText(asObject(line.forkedFrom).sessionId ?? line.requestSessionId);
    if (origin && origin !== this.id) this.facts.forkedFrom = origin;
  }

  private conversationOf({ isSidechain, agentId }: JsonObject): Conversation {
    if (!isSidechain) return this.main;
    const name = asText(agentId) ?? "sidechain";
    const conversation = this.sidechains.get(name) ?? new Conversation();
    this.sidechains.set(name, conversation);
    return conversation;
  }

  private reply(conversation: Conversation, { type, text, id, name, input }: JsonObject): void {
    const { plan, questions } = asObject(input);
    if (type === "text") conversation.assistant(text === "(no content)" ? undefined : asText(text));
    else if (type !== "tool_use" && type !== "server_tool_use") return;
    else if (name === "ExitPlanMode" && asText(plan)) conversation.plan(asText(plan));
    else if (conversation !== this.main) return;
    else if (name === "AskUserQuestion") this.questions.set(id, objectsIn(questions));
    else {
      conversation.call(id, name, input);
      this.trail.call(id, asText(asObject(input).command), this.facts.shellFolder, this.facts.cwd);
    }
  }

  private userLine(line: JsonObject, content: unknown): void {
    const results = blocksOf(content).filter(({ type }) => type === "tool_result");
    for (const result of results) this.result(result, asObject(line.toolUseResult));
    if (results.length === 0) this.queue.prompted(textOf(content));
    if (line.isCompactSummary) this.main.compaction();
    else if (isFromPerson(line)) for (const text of textsOf(content)) addPrompt(this.main, text);
  }

  private attachment(attachment: JsonObject): void {
    if (attachment.type !== "queued_command") return;
    const text = textOf(attachment.prompt);
    const typed = (attachment.commandMode ?? "prompt") === "prompt" && isFromPerson(attachment);
    if (this.queue.isNew(text)) {
      if (typed) addPrompt(this.main, text, { channel: "queued" });
    } else if (!typed && this.main.turns.at(-1)?.text === text.trim()) this.main.turns.pop();
  }

  private result({ tool_use_id: id, content, is_error: failed }: JsonObject, details: JsonObject): void {
    const text = textOf(content);
    this.trail.result(id, text);
    const asked = this.questions.get(id);
    this.questions.delete(id);
    for (const question of asked ?? []) {
      const name = asText(question.question) ?? "";
      const answer = failed ? undefined : (asObject(details.answers)[name] ?? quotedAnswer(text, name));
      const notes = asObject(asObject(details.annotations)[name]).notes;
      this.main.question(question, Array.isArray(answer) ? answer.filter(asText).join(", ") : answer, notes !== answer && notes);
    }
    if (!failed) return;
    // A call that was refused never ran, so it has no details.
    if (isRefusal(text) && Object.keys(details).length === 0) this.main.refusal(id, refusalReason(text));
    else if (text.startsWith("[Request interrupted by user")) this.main.interruption();
    else this.main.failure(id, text);
  }
}

function isFromPerson({ isMeta, isVisibleInTranscriptOnly, promptSource, origin, sourceToolUseID }: JsonObject): boolean {
  const author = asObject(origin).kind ?? "human";
  return !isMeta && !isVisibleInTranscriptOnly && !sourceToolUseID && promptSource !== "system" && author === "human";
}

/** Whether a program sent the prompt. Anthropic's editor and desktop apps also use the SDK, but there a person types. */
function isHeadless({ entrypoint, promptSource, turnOrigin, origin }: JsonObject): boolean {
  const entry = asText(entrypoint) ?? "";
  if (asObject(origin).kind === "human" || promptSource === "typed" || promptSource === "queued") return false;
  if (/^(?:sdk|mcp)|action/.test(entry)) return true;
  return (promptSource === "sdk" || turnOrigin === "sdk") && !/vscode|jetbrains|desktop|local-agent|remote/.test(entry);
}

/** Parses an answer out of the result's text, for lines that have no structured `answers`. */
function quotedAnswer(result: string, question: string): string | undefined {
  const rest = after(result, `"${question}"="`);
  return rest && before(before(before(rest, '". You can now continue'), '", "'), '" user notes:');
}
