import { asObject, asText, type JsonObject, objectsIn, tryJson } from "../../core/json.js";
import type { Turn } from "../../core/session.js";
import { parseTime } from "../../core/time.js";
import { blocksOf, Conversation, isClientTool, textOf, textsOf } from "../conversation.js";
import { after, before, blockRemover, inside, isBareCommand } from "../injected-text.js";

const withoutInjections = blockRemover("environment_details", "file_content", "explicit_instructions", "mode_notice", "thinking");
const CLIENT_WORDS = /^\[(?:SYSTEM|ERROR|TASK RESUMPTION|NOTE)\]/;
const TAGGED_TOOL =
  /<(read_file|write_to_file|replace_in_file|execute_command|search_files|list_files|list_code_definition_names|browser_action|use_mcp_tool|web_fetch|ask_followup_question|attempt_completion|plan_mode_respond)>/;

/** The turns of a `messages.json` of the current store. */
export function messageTurns(messages: unknown): Turn[] {
  const conversation = new Conversation();
  const questions = new Map<unknown, unknown>();
  for (const { id, role, content, ts, metadata } of objectsIn(messages)) {
    conversation.moveTo(parseTime(ts), asText(id));
    const { kind, displayRole = role } = asObject(metadata);
    if (kind === "compaction_summary") conversation.compaction();
    if (kind === "compaction_summary" || displayRole !== role) continue;
    for (const block of blocksOf(content)) {
      const { type, name, input, tool_use_id: call } = block;
      if (type === "text" && role === "user") conversation.user(typedPrompt(textOf(block)));
      else if (type === "text" && role === "assistant") conversation.assistant(textOf(block));
      else if (type === "tool_use" && /^ask_(?:followup_)?question$/.test(asText(name) ?? "")) questions.set(block.id, input);
      else if (type === "tool_use") conversation.call(block.id, name, { command: asObject(input).commands, ...asObject(input) });
      else if (type !== "tool_result") continue;
      else if (questions.has(call)) conversation.question(questions.get(call), !block.is_error && textOf(block.content));
      else if (block.is_error) conversation.failure(call, textOf(block.content));
    }
  }
  return conversation.turns;
}

/** Whether a document is a task of the VS Code extension: a list of messages with a `<task>` tag and the extension's own text. */
export function isTask(document: unknown): boolean {
  const [first, ...rest] = objectsIn(document);
  const texts = first?.role === "user" ? textsOf(first.content) : [];
  const isTheExtensions = (text: string): boolean => /<environment_details>|^\[\w+\b[^\n]*\] Result:/.test(text);
  return (
    texts.some((text) => text.trimStart().startsWith("<task>")) &&
    [...texts, ...rest.slice(0, 4).flatMap(({ content }) => textsOf(content))].some(isTheExtensions)
  );
}

/** The turns of an extension task's `api_conversation_history.json`, where tools are tags in the text. */
export function taskTurns(messages: unknown): Turn[] {
  const conversation = new Conversation();
  let asked = false;
  for (const { role, content, ts } of objectsIn(messages)) {
    conversation.moveTo(parseTime(ts));
    if (role === "assistant") {
      asked = blocksOf(content)
        .map((block) => addReply(conversation, block))
        .includes(true);
      continue;
    }
    // A file or page that the agent read may contain these tags too, so each is accepted only where the extension would put it.
    const [heading = "", ...rest] = blocksOf(content).flatMap((block) => textsOf(block.content ?? block));
    const tool = /^\[(\w{1,60})\b/.exec(heading)?.[1];
    const isReply = /^\[(?:TASK RESUMPTION|attempt_completion|plan_mode_respond)/.test(heading);
    for (const text of [heading, ...rest].map(withoutInjections)) {
      const body = /^\[[^\n]*\] Result:\n/.test(text) ? (after(text, "\n") ?? "") : text;
      if (conversation.turns.length === 0) conversation.user(inside(body, "task"));
      else if (asked) conversation.user(inside(body, "answer"), { channel: "answer" });
      else if (body.startsWith("The user denied this operation")) conversation.refusal(undefined, inside(body, "feedback"), tool);
      else if (isReply || body.startsWith("The user provided the following feedback")) {
        const mayBeOutput = !isReply && tool !== undefined && !isClientTool(tool);
        conversation.user(
          inside(body, "feedback") ?? inside(body, "user_message"),
          mayBeOutput ? { unvouched: true } : undefined,
        );
      }
    }
  }
  return conversation.turns;
}

function typedPrompt(stored: string): string | undefined {
  const wrapped = /^<user_(?:input|command)\b[^>]*>(.*)<\/user_(?:input|command)>$/s.exec(stored.trim())?.[1];
  const text = withoutInjections(wrapped ?? stored);
  return CLIENT_WORDS.test(text) || isBareCommand(text) ? undefined : text;
}

/** Adds one assistant block. True if it asks the person a question. */
function addReply(conversation: Conversation, block: JsonObject): boolean {
  const text = withoutInjections(textOf(block));
  const name = asText(block.name) ?? TAGGED_TOOL.exec(text)?.[1];
  conversation.assistant(name ? before(text, `<${name}>`) : text);
  if (!name) return false;
  const field = (key: string) => asText(asObject(block.input)[key]) ?? inside(text, key);
  if (name === "ask_followup_question")
    conversation.question({ question: field("question"), options: tryJson(field("options") ?? "") });
  else if (name === "attempt_completion" || name === "plan_mode_respond")
    conversation.assistant(field("result") ?? field("response"));
  else conversation.call(block.id, name, { command: field("command"), path: field("path"), content: field("content") });
  return name === "ask_followup_question";
}
