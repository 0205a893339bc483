import type { Conversation } from "../conversation.js";

const OPENING = /^\[external_agent_tool_(?:call: ([^\]\n]{1,200})|result(: error)?)\]/m;
const CLOSING_MARKER = "<EXTERNAL SESSION IMPORTED>";

/** Whether a turn id marks a turn that Codex imported from another agent's chat. Its lines carry the time of the import. */
export function isImportedTurn(id: unknown): boolean {
  return typeof id === "string" && id.startsWith("external-import-");
}

/** An imported reply holds the other agent's tool calls and their results as bracketed notes. */
export function addImportedReply(conversation: Conversation, text: string): void {
  let rest = text.trim() === CLOSING_MARKER ? "" : text;
  for (let note = OPENING.exec(rest); note; note = OPENING.exec(rest)) {
    const [opening, tool, failed] = note;
    const closing = `[/external_agent_tool_${tool ? "call" : "result"}]`;
    // Tool output may contain the closing marker, so a result runs to the last one.
    const found = tool ? rest.indexOf(closing, note.index) : rest.lastIndexOf(closing);
    const end = found > note.index ? found : rest.length;
    const body = rest.slice(note.index + opening.length, end).trim();
    conversation.assistant(rest.slice(0, note.index));
    if (tool) conversation.call(undefined, tool, /^(?:command|file): (.*)/m.exec(body)?.[1] ?? body);
    else if (failed) conversation.failure(undefined, body);
    rest = rest.slice(end + closing.length);
  }
  conversation.assistant(rest);
}
