import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../../core/environment.js";
import { LerimError } from "../../core/errors.js";
import { randomId } from "../../core/hash.js";
import { asArray, asObject, asText, isObject, type JsonObject, tryJson } from "../../core/json.js";
import { LEARN_TAG } from "../../core/reading/learn-prompt.js";
import type { ToolCall } from "../../core/tool-call.js";
import { eventOf, type HookCommand, PROTOCOLS, type Protocol } from "./protocols.js";

/** A hook's payload, normalised across clients. */
export interface HookCall {
  agent: string;
  protocol: Protocol;
  command: HookCommand;
  /** The client's name for the event. */
  event: string;
  session: string;
  subagent: string | null;
  /** Identifies one model context: the main session's, or a subagent's. */
  conversation: string;
  tool?: ToolCall;
  cwd: string;
  prompt: string;
  /** The model's context is new or is being compacted, so it no longer holds what Lerim injected earlier. */
  forgotten: boolean;
  /** The reply to this event does not reach the model. */
  mute: boolean;
  /** A notice in the reply would be shown to a person. False while they are starting `/lerim-learn`, which notices suggest. */
  showsMessages: boolean;
  /** When the transcript was last compacted, for a client that has no event for it. */
  compactedAt?: string | undefined;
}

const READING = new RegExp(`^[</$]${LEARN_TAG}\\b`);

const ALIASES: Record<string, string> = {
  "claude-code": "claude",
  "codex-cli": "codex",
  "gemini-cli": "gemini",
  "cursor-agent": "cursor",
};

function protocolFor(name: string): { agent: string; protocol: Protocol } {
  const spelt = name.toLowerCase().replaceAll("_", "-");
  const found = Object.entries(PROTOCOLS).find(([agent]) => agent === spelt || agent === ALIASES[spelt]);
  if (found) return { agent: found[0], protocol: found[1] };
  throw new LerimError("usage", `"${name}" has no hooks. Give --agent one of: ${Object.keys(PROTOCOLS).join(", ")}.`);
}

/** Parses a hook's payload. Undefined if another of Lerim's hooks handles the same event. */
export function readCall(command: HookCommand, name: string, payload: unknown, env: Environment): HookCall | undefined {
  if (!isObject(payload)) throw new LerimError("input_invalid", "The client sent no JSON object on standard input.");
  // Cursor runs Claude Code's hooks as well as its own, with its own payload.
  const borrowed = "cursor_version" in payload && protocolFor(name).agent !== "cursor";
  if (borrowed && cursorHasHooks(env)) return undefined;

  const { agent, protocol } = protocolFor(borrowed ? "cursor" : name);
  const session =
    asText(payload.conversation_id) ??
    asText(payload.session_id ?? payload.sessionId) ??
    (asText(payload.cwd) && randomId("unnamed"));
  if (!session) throw new LerimError("input_invalid", "The client's payload names neither a session nor a folder.");
  const beforeCompaction = payload.hook_event_name === "preCompact";
  // A fork inherits its parent's context, including what Lerim injected.
  const isFork = payload.source === "fork";
  const waitsForPrompt = protocol.briefWithPrompt === true && payload.source !== "compact";
  // Gemini CLI drops a bare slash command from its history, along with any context injected into it.
  const isSlashCommand = /^\/\w+\s*$/.test(asText(payload.prompt) ?? "");
  const startsReading = READING.test(asText(payload.prompt) ?? "");
  // On Windows, Cursor writes a root as /c:/folder.
  const root = asText(asArray(payload.workspace_roots)[0])?.replace(/^\/(?=[a-z]:)/i, "");
  const event = asText(payload.hook_event_name) ?? "";
  const subagent = command === "tool" || command === "subagent-start" ? (asText(payload.agent_id) ?? null) : null;
  const tool = command === "tool" ? toolCallOf(event, payload) : undefined;
  const mutes: Record<HookCommand, boolean> = {
    "session-start": beforeCompaction || waitsForPrompt || isFork,
    prompt: isSlashCommand,
    tool: tool?.pending === true && protocol.contextAfterTool === true,
    "subagent-start": false,
    "session-end": true,
  };
  return {
    agent,
    protocol,
    command,
    event: eventOf(protocol, command, event),
    session,
    // A subagent with no id gets a random one, so that its brief is not recorded as delivered to the parent.
    subagent: subagent ?? (command === "subagent-start" ? randomId("subagent") : null),
    conversation: `${session} ${subagent ?? ""}`,
    tool,
    cwd: asText(payload.cwd) ?? root ?? env.cwd,
    prompt: command !== "prompt" || isSlashCommand || startsReading ? "" : typedPart(asText(payload.prompt) ?? ""),
    forgotten: beforeCompaction || (command === "session-start" && agent !== "cursor" && payload.source !== "resume" && !isFork),
    mute: mutes[command],
    showsMessages:
      !startsReading &&
      command !== "subagent-start" &&
      (protocol.showsMessages ? !isHeadless(env) : payload.shows_messages === true),
    compactedAt: command === "prompt" ? lastCompaction(asText(payload.transcript_path), protocol.compactionMark) : undefined,
  };
}

function toolCallOf(event: string, payload: JsonObject): ToolCall {
  const { tool_name, tool_input, tool_response = payload.tool_output, error = payload.error_message } = payload;
  const response = asObject(tool_response);
  // The other fields of a result repeat the call, or hold a whole file.
  const parts = [
    tool_response,
    error,
    response.stdout,
    response.stderr,
    response.output,
    response.llmContent,
    asObject(response.error).message,
  ];
  return {
    name: asText(tool_name) ?? "",
    input: (typeof tool_input === "string" && tryJson(tool_input)) || tool_input,
    pending: /^(?:pre|before)/i.test(event),
    output: parts.filter(asText).join("\n"),
    failed: /failure$/i.test(event) || Boolean(error || response.error),
  };
}

// Clients also send a background task's report as a prompt, and put other hooks' context in front of one.
function typedPart(prompt: string): string {
  if (prompt.startsWith("<task-notification>")) return "";
  return prompt.startsWith("<hook_context>") ? (prompt.split("</hook_context>")[1] ?? "") : prompt;
}

function isHeadless({ vars }: Environment): boolean {
  return vars.CLAUDE_CODE_ENTRYPOINT?.startsWith("sdk") === true;
}

function cursorHasHooks(env: Environment): boolean {
  const file = join(env.home, ".cursor", "hooks.json");
  return existsSync(file) && /(?:cli\.js|lerim)\S* hook \S+ --agent cursor/.test(readFileSync(file, "utf8"));
}

function lastCompaction(transcript: string | undefined, mark: string | undefined): string | undefined {
  if (!mark || !transcript || !existsSync(transcript)) return undefined;
  const bytes = readFileSync(transcript);
  const at = bytes.lastIndexOf(mark);
  if (at < 0) return undefined;
  const times = bytes.toString("utf8", Math.max(0, at - 200), at).matchAll(/"timestamp":"([^"]+)"/g);
  return [...times].at(-1)?.[1];
}
