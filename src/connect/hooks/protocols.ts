import type { JsonObject } from "../../core/json.js";

/** `session-end` also runs at the end of every turn, since people keep a client open for days. */
export const HOOK_COMMANDS = ["session-start", "prompt", "tool", "subagent-start", "session-end"] as const;
export type HookCommand = (typeof HOOK_COMMANDS)[number];

/** What a client sends to a hook, and expects back. */
export interface Protocol {
  /** The client's events that Lerim listens to. */
  events: Record<string, HookCommand>;
  /** By event, the tools for which the client is to start the hook. */
  matchers?: Record<string, string>;
  /** What to print for an event, given the text to inject or none. */
  reply(event: string, context: string | undefined): JsonObject | undefined;
  /** What to print to stop a tool call. */
  refuse(reason: string): JsonObject;
  /** Context returned before a tool call does not reach the model, so it is sent with the event after the call. */
  contextAfterTool?: boolean;
  /** The client shows a reply's `systemMessage` to the person, not to the model. A plugin sends `shows_messages` instead. */
  showsMessages?: boolean;
  /**
   * Inject the brief with the first prompt, not at session start. Gemini CLI would merge start context into the user's message.
   */
  briefWithPrompt?: boolean;
  /** The client does not store the brief with the conversation, and asks whenever it needs it. */
  briefNotKept?: boolean;
  /** For a client that limits injected context in bytes, and cuts the middle out of anything longer. */
  maxBytes?: number;
  /** For a client with no reliable event for compaction: the text that compaction leaves in the transcript. */
  compactionMark?: string;
}

const SHARED_EVENTS: Protocol["events"] = {
  SessionStart: "session-start",
  UserPromptSubmit: "prompt",
  PreToolUse: "tool",
  PostToolUse: "tool",
  SubagentStart: "subagent-start",
  Stop: "session-end",
};

const claude: Protocol = {
  events: { ...SHARED_EVENTS, PostToolUseFailure: "tool", SessionEnd: "session-end" },
  matchers: { PreToolUse: "Bash|Read|Edit|Write|NotebookEdit", PostToolUse: "Bash" },
  reply: (hookEventName, additionalContext) =>
    additionalContext ? { hookSpecificOutput: { hookEventName, additionalContext } } : undefined,
  refuse: (permissionDecisionReason) => ({
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason },
  }),
  showsMessages: true,
};

const plugin: Protocol = { events: {}, reply: claude.reply, refuse: claude.refuse, contextAfterTool: true };

export const PROTOCOLS: Record<string, Protocol> = {
  claude,
  codex: {
    ...claude,
    events: SHARED_EVENTS,
    matchers: { PreToolUse: "Bash|apply_patch", PostToolUse: "Bash" },
    maxBytes: 9500,
  },
  gemini: {
    events: {
      BeforeAgent: "prompt",
      BeforeTool: "tool",
      AfterTool: "tool",
      AfterAgent: "session-end",
      SessionEnd: "session-end",
    },
    matchers: { BeforeTool: "run_shell_command|write_file|replace", AfterTool: "run_shell_command|read_file|write_file|replace" },
    reply: claude.reply,
    refuse: (reason) => ({ decision: "deny", reason }),
    contextAfterTool: true,
    showsMessages: true,
    briefWithPrompt: true,
    compactionMark: '"text":"Got it. Thanks for the additional context!"',
  },
  cursor: {
    // `preToolUse` is not hooked: its reply decides a permission, and an empty reply is not known to allow the call.
    events: {
      sessionStart: "session-start",
      preCompact: "session-start",
      beforeSubmitPrompt: "prompt",
      postToolUse: "tool",
      stop: "session-end",
    },
    reply: (event, context) => ({
      ...(event === "beforeSubmitPrompt" && { continue: true }),
      ...(context && { additional_context: context }),
    }),
    refuse: (agent_message) => ({ permission: "deny", agent_message }),
    contextAfterTool: true,
  },
  opencode: { ...plugin, briefNotKept: true },
  pi: { ...plugin, briefWithPrompt: true },
};

/** The event name for a reply: `sent` if that event maps to the command, else the client's first event that does. */
export function eventOf({ events }: Protocol, command: HookCommand, sent: string): string {
  const known = { ...events, ...SHARED_EVENTS };
  if (known[sent] === command) return sent;
  return Object.keys(known).find((event) => known[event] === command) ?? sent;
}
