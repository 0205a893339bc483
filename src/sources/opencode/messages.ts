import { asArray, asObject, asText, type JsonObject, objectsIn } from "../../core/json.js";
import type { Turn } from "../../core/session.js";
import { parseTime } from "../../core/time.js";
import { Conversation, textOf } from "../conversation.js";
import { after, blockRemover, isBareCommand } from "../injected-text.js";
import type { StoredSession } from "./stored-session.js";

/** A message of any generation, in the shape that `opencode export` gives it. */
export interface Message {
  info: JsonObject;
  parts: JsonObject[];
}

const withoutInjections = blockRemover("environment_details", "skill_content", "skill-instruction", "command-instruction");
// The built-in /init and /review commands are stored expanded, with no mark.
const COMMAND_TEMPLATE =
  /^(?:Please analyze this codebase and create an AGENTS\.md|Create or update `AGENTS\.md` for this repository|You are a code reviewer\. Your job is to review code changes)/;

/** The turns carry no key: a fork gives its copies new ids, but keeps their times. */
export function turnsOf(
  messages: Iterable<Message>,
  { revertedFrom, headless = false }: Pick<StoredSession, "revertedFrom" | "headless">,
): Turn[] {
  const conversation = new Conversation();
  conversation.headless = headless;
  let reverted: number | undefined;
  for (const { info, parts } of messages) {
    if (revertedFrom && info.id === revertedFrom) reverted = conversation.turns.length;
    conversation.moveTo(parseTime(asObject(info.time ?? asObject(info.metadata).time).created));
    if (info.role === "compaction" || info.summary === true || parts.some(({ type }) => type === "compaction")) {
      conversation.compaction();
    } else if (info.role === "user") {
      for (const { type, text, synthetic, ignored } of parts) {
        if (type === "text" && !synthetic && !ignored) conversation.user(typedPrompt(asText(text) ?? ""));
      }
    } else if (info.role === "assistant") {
      for (const part of parts) addPart(conversation, part);
      const { name, type } = asObject(info.error);
      if (name === "MessageAbortedError" || type === "aborted") conversation.interruption();
    }
  }
  if (reverted !== undefined) conversation.rewind(reverted);
  return conversation.turns;
}

/** Converts an OpenCode 2 message, which has `type` in place of `role` and holds its content inline. */
export function fromVersion2(data: JsonObject): Message {
  const parts = data.type === "user" ? [{ type: "text", text: data.text }] : objectsIn(data.content);
  return { info: { ...data, role: data.type }, parts };
}

function typedPrompt(stored: string): string | undefined {
  // `opencode run` puts its argument in quotes and escapes the quotes inside.
  const inner = /^".*"$/s.test(stored.trim()) ? stored.trim().slice(1, -1) : undefined;
  const text = withoutInjections(inner !== undefined && !/(?<!\\)"/.test(inner) ? inner.replaceAll('\\"', '"') : stored);
  return COMMAND_TEMPLATE.test(text) || isBareCommand(text) ? undefined : text;
}

function addPart(conversation: Conversation, part: JsonObject): void {
  const { toolName, args } = asObject(part.toolInvocation);
  if (part.type === "text" && !part.synthetic) conversation.assistant(asText(part.text));
  else if (part.type === "tool") addTool(conversation, part.tool ?? part.name, asObject(part.state));
  else if (part.type === "tool-invocation") conversation.call(undefined, toolName, args);
}

function addTool(conversation: Conversation, name: unknown, state: JsonObject): void {
  // A call's input is not whole until it runs.
  if (state.status === "pending" || state.status === "streaming") return;
  const { answers, exit } = asObject(state.metadata ?? state.structured);
  if (name === "question") {
    for (const [index, question] of objectsIn(asObject(state.input).questions).entries()) {
      conversation.question(question, asArray(asArray(answers)[index]).filter(asText).join(", "));
    }
    return;
  }
  conversation.call(undefined, name, state.input);
  const error = asText(state.error) ?? asText(asObject(state.error).message) ?? "";
  if (/^(?:Error: )?The user rejected permission/.test(error)) {
    conversation.refusal(undefined, after(error, "with the following feedback:"));
  } else if (state.status === "error" || (typeof exit === "number" && exit !== 0)) {
    conversation.failure(undefined, error || textOf(state.output ?? state.content));
  }
}
