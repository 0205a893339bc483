import { asArray, asObject, asText, isObject, type JsonObject } from "../core/json.js";
import type { Session, Speaker, Turn, TurnMetadata } from "../core/session.js";
import { splitLeadingBlocks } from "./injected-text.js";
import { castsAsObserver } from "./observer.js";
import { toolCall, toolFailure } from "./tool-turns.js";

/** The clients' built-in tools, whose error text the client writes. Any other tool could return text that imitates a refusal. */
const CLIENT_TOOL =
  /^(?:(?:multi|notebook)?edit|write|create|view|read|glob|grep|list|bash|shell|powershell|(?:apply_)?patch|str_replace\w*|\w+_(?:to|in)_file|execute_command|\w+_?plan_?mode)$/i;

/** Collects the turns of one transcript. For each entry, a parser calls `moveTo`, then `user`, `assistant`, `call` and so on. */
export class Conversation {
  readonly turns: Turn[] = [];
  /** The latest prompt came through the client's headless mode or its SDK, so it and its replies are marked unvouched. */
  headless = false;
  private observer = false;
  private readonly tools = new Map<unknown, string>();
  private at: string | null = null;
  private key: string | undefined;
  private interrupted = false;

  moveTo(at: string | null, key?: string): void {
    this.at = at;
    this.key = key;
  }

  user(text: string | undefined, metadata?: TurnMetadata): Turn | undefined {
    const { injected, typed, inDoubt } = splitLeadingBlocks(text?.trim() ?? "");
    if (this.turns.length === 0 && castsAsObserver(typed)) this.observer = true;
    this.say("system", injected);
    const marks = inDoubt ? { ...metadata, unvouched: true } : metadata;
    const turn = this.say("user", typed, this.interrupted ? { ...marks, after_interrupt: true } : marks);
    if (turn) this.interrupted = false;
    return turn;
  }

  /** Records that the person refused a tool call: their reason as a user turn, or an interruption if they gave none. */
  refusal(id: unknown, reason: string | undefined, tool = this.tools.get(id)): void {
    const mayBeOutput = tool !== undefined && !isClientTool(tool);
    if (!this.user(reason, { channel: "refusal", ...(mayBeOutput && { unvouched: true }) })) this.interruption();
  }

  assistant(text: string | undefined, metadata?: TurnMetadata): void {
    if (this.say("assistant", text, metadata)) this.interrupted = false;
  }

  /** A plan is the assistant's prose, whether it came through a tool or was replayed in the user role. */
  plan(text: string | undefined): void {
    this.assistant(text, { plan: true });
  }

  /** A question from the agent's question tool, with its options, and then the person's answers. */
  question(question: unknown, ...answers: unknown[]): void {
    const { question: asked, prompt, options, choices } = asObject(question);
    const lines = asArray(options ?? choices).map((option) => `- ${optionText(option)}`);
    this.assistant([asText(asked ?? prompt) ?? "", ...lines].join("\n"), { question: true });
    for (const answer of answers) this.user(asText(answer), { channel: "answer" });
  }

  call(id: unknown, name: unknown, input: unknown): void {
    const tool = asText(name) ?? "tool";
    this.tools.set(id, tool);
    this.add(toolCall(tool, input, this.at));
  }

  hasCall(id: unknown): boolean {
    return this.tools.has(id);
  }

  failure(id: unknown, output: string, name?: unknown): void {
    this.add(toolFailure(asText(name) ?? this.tools.get(id) ?? "tool", output, this.at));
  }

  interruption(): void {
    if (!this.interrupted) this.say("system", "[Interrupted]");
    this.interrupted = true;
  }

  compaction(): void {
    const text = "[Conversation compacted]";
    if (this.turns.at(-1)?.text !== text) this.say("system", text);
  }

  /** Marks the turns from index `from` up to, but not including, `to` as rewound. */
  rewind(from: number, to = this.turns.length): void {
    for (const turn of this.turns.slice(from, to)) turn.rewound = true;
  }

  private say(speaker: Speaker, text: string | undefined, metadata?: TurnMetadata): Turn | undefined {
    const said = text?.trim();
    if (!said) return undefined;
    return this.add({ speaker, actor: speaker, text: said, at: this.at, ...(metadata && { metadata }) });
  }

  private add(turn: Turn): Turn {
    if (this.key) turn.key = this.key;
    // A plain tool call is never evidence for a record, so it needs no `unvouched` mark.
    if (
      (this.observer || this.headless) &&
      turn.speaker !== "system" &&
      (turn.speaker !== "tool" || turn.metadata?.instruction_edit)
    )
      turn.metadata = { ...turn.metadata, unvouched: true, [this.observer ? "observer" : "headless"]: true };
    this.turns.push(turn);
    return turn;
  }
}

export function isClientTool(name: string): boolean {
  return CLIENT_TOOL.test(name);
}

/** The turns that a subagent adds to its parent's session: its assistant text, except any copied from the parent. */
export function subagentTurns(name: string, turns: Turn[], parent: Turn[] = []): Turn[] {
  const inherited = new Set(parent.map(({ text }) => text));
  return turns
    .filter(({ speaker, text }) => speaker === "assistant" && !inherited.has(text))
    .map((turn) => ({ ...turn, actor: "subagent", metadata: { ...turn.metadata, subagent: name } }));
}

/** The session without its empty fields, or null where nobody spoke. */
export function sessionOf({ id, cwd, host, startedAt, title, git, forkedFrom, turns }: Session): Session | null {
  if (!turns.some(({ speaker }) => speaker !== "system")) return null;
  const recorded = Object.entries(git ?? {}).filter(([, value]) => value);
  return {
    id,
    cwd,
    ...(host && { host }),
    startedAt: startedAt ?? turns.find(({ at }) => at)?.at ?? null,
    ...(title && { title }),
    ...(recorded.length > 0 && { git: Object.fromEntries(recorded) }),
    ...(forkedFrom && forkedFrom !== id && { forkedFrom }),
    turns,
  };
}

/** A message's content as blocks; a bare string is one text block. */
export function blocksOf(content: unknown): JsonObject[] {
  const blocks: unknown[] = Array.isArray(content) ? content : [content];
  return blocks.map((block) => (typeof block === "string" ? { type: "text", text: block } : block)).filter(isObject);
}

/** The visible text of each block. Reasoning, images and tool blocks have none. */
export function textsOf(content: unknown): string[] {
  return blocksOf(content)
    .filter(({ type, thought }) => !thought && type !== "reasoning" && type !== "thinking")
    .flatMap(({ text }) => asText(text) ?? []);
}

export function textOf(content: unknown): string {
  return textsOf(content).join("\n");
}

function optionText(option: unknown): string {
  const { label, description } = asObject(option);
  return asText(option) ?? [label, description].filter(asText).join(": ");
}
