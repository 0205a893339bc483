import { basename, dirname, extname } from "node:path";
import type { Warning } from "../../core/errors.js";
import { asObject, asText } from "../../core/json.js";
import type { Turn } from "../../core/session.js";
import { blocksOf, textOf } from "../conversation.js";
import { attempt, type FoundFile, fileName, readText } from "../files.js";
import { readJsonLines } from "../json-lines.js";
import { fileRef } from "../source.js";
import type { Chat } from "./chat.js";
import { messageTurns } from "./messages.js";
import { typedPrompt } from "./prompt.js";

export function transcriptChat(file: FoundFile): Chat {
  const { id, path, fingerprint, modifiedAt } = fileRef(basename(file.path, extname(file.path)), file);
  const folders = dirname(path).split(/[\\/]/);
  const parent = folders.at(-1) === "subagents" ? folders.at(-2) : undefined;
  const folderKey = folders[folders.lastIndexOf("agent-transcripts") - 1];
  return { id, store: "transcript", path, stamp: fingerprint, modifiedAt, folderKey, parent, isSubagent: Boolean(parent) };
}

export function transcriptTurns({ path }: Chat, warnings: Warning[]): Turn[] {
  return messageTurns(fileName(path).endsWith(".txt") ? textMessages(readText(path)) : readJsonLines(path, { warnings }));
}

/** The CLI may put a subagent's transcript beside its parent's. They are linked by matching its first prompt to a `Task` call. */
export function linkSubagents(siblings: Chat[], warnings: Warning[]): void {
  const callers = new Map<string | undefined, string>();
  const firstPrompts = new Map<Chat, string | undefined>();
  for (const chat of siblings.filter(({ path }) => fileName(path).endsWith(".jsonl"))) {
    const skip = (line: Buffer, whole: boolean) => whole && firstPrompts.has(chat) && !line.includes('Task"');
    attempt(chat.path, warnings, () => {
      for (const line of readJsonLines(chat.path, { warnings: [], skip })) {
        const { content } = asObject(asObject(line).message);
        if (!firstPrompts.has(chat)) firstPrompts.set(chat, typedPrompt(textOf(content)));
        for (const { name, input } of blocksOf(content)) {
          if (name === "Task") callers.set(asText(asObject(input).prompt)?.trim(), chat.id);
        }
      }
    });
  }
  for (const [chat, prompt] of firstPrompts) {
    const parent = prompt && callers.get(prompt);
    if (parent && parent !== chat.id) Object.assign(chat, { parent, isSubagent: true });
  }
}

/** The oldest form: `user:` and `assistant:` lines open messages, and bracketed labels open what is not prose. */
function textMessages(text: string): unknown[] {
  const messages: { role: string; content: { type: string; text: string; name?: string }[] }[] = [];
  let inQuery = false;
  for (const line of text.split(/\r?\n/)) {
    const message = messages.at(-1);
    const block = message?.content.at(-1);
    const [, label, name] = (message?.role === "assistant" && /^\[(Thinking|Tool call|Tool result)\] ?(.*)/.exec(line)) || [];
    if (!inQuery && /^(?:user|assistant):$/.test(line))
      messages.push({ role: line.slice(0, -1), content: [{ type: "text", text: "" }] });
    else if (label) message?.content.push({ type: label === "Tool call" ? "tool_use" : "thinking", text: "", name });
    else if (block) block.text += `${line}\n`;
    if (message?.role === "user" && line.startsWith("<user_query>")) inQuery = true;
    if (line.endsWith("</user_query>")) inQuery = false;
  }
  return messages.map(({ role, content }) => ({ role, content: content.map((block) => ({ ...block, input: block.text })) }));
}
