import { asObject, asText, isObject, type JsonObject, objectsIn } from "../../core/json.js";
import type { Session } from "../../core/session.js";
import { parseTime } from "../../core/time.js";
import { Conversation, sessionOf, subagentTurns, textsOf } from "../conversation.js";
import { addMessage, isSnapshot } from "./message.js";
import { hashedFolder } from "./project.js";

const ACKNOWLEDGEMENT = /^Got it\. Thanks for the (?:additional )?context!$/;

export function isGeminiHeader(value: unknown): boolean {
  const { sessionId, projectHash, startTime, messages } = asObject(value);
  if (typeof sessionId !== "string") return false;
  return projectHash !== undefined || (startTime !== undefined && objectsIn(messages).some(({ type }) => type === "gemini"));
}

/** Parses a chat from a JSON document, from JSONL lines, or from a document followed by lines. */
export function parseChat(values: Iterable<unknown>): Session | null {
  const log = new ChatLog();
  for (const value of values) log.add(asObject(value));

  const conversation = new Conversation();
  for (const { message, rewound } of log.messages.values()) {
    const start = conversation.turns.length;
    conversation.moveTo(parseTime(message.timestamp), asText(message.id));
    addMessage(conversation, message);
    if (rewound) conversation.rewind(start);
  }
  const { sessionId, startTime, summary, kind, projectHash } = log.header;
  const id = asText(sessionId) ?? "";
  const turns = kind === "subagent" ? subagentTurns(id, conversation.turns) : conversation.turns;
  const messages = [...log.messages.values()].map(({ message }) => message);
  const cwd = hashedFolder(projectHash, messages) ?? null;
  return sessionOf({ id, cwd, startedAt: parseTime(startTime), title: asText(summary), turns });
}

/** Replays the log, ignoring removals: compression, interruption and resuming all remove prompts that the person really wrote. */
class ChatLog {
  readonly messages = new Map<unknown, { message: JsonObject; rewound?: boolean }>();
  header: JsonObject = {};
  private readonly texts = new Set<string>();
  /** True after a compression summary, which is followed by copies of the retained messages under new ids. */
  private copying = false;

  add(value: JsonObject): void {
    if (value.$rewindTo !== undefined) this.rewind(value.$rewindTo);
    else if (value.$patch !== undefined) this.copying = false;
    else if (typeof value.type === "string") this.put(value, false);
    else {
      const { messages, ...fields } = isObject(value.$set) ? value.$set : value;
      this.header = { ...this.header, ...fields, startTime: this.header.startTime ?? fields.startTime };
      const replacesList = isObject(value.$set) || this.messages.size > 0;
      for (const message of objectsIn(messages)) this.put(message, replacesList);
      if (messages) this.copying = false;
    }
  }

  private put(message: JsonObject, replacesList: boolean): void {
    const known = this.messages.get(message.id);
    if (known) {
      if (!replacesList) known.message = message;
      return;
    }
    const [first = ""] = textsOf(message.content);
    const text = `${asText(message.type)}:${first}`;
    const isCopy = ACKNOWLEDGEMENT.test(first) || (first ? this.texts.has(text) : !message.toolCalls && message.content !== "");
    if ((this.copying || replacesList) && isCopy) return;
    this.copying = isSnapshot(message);
    this.texts.add(text);
    this.messages.set(message.id ?? this.messages.size, { message });
  }

  private rewind(id: unknown): void {
    let reached = false;
    for (const [key, entry] of this.messages) {
      reached ||= key === id;
      if (reached) entry.rewound = true;
    }
  }
}
