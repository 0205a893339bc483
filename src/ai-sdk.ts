// Memory for the Vercel AI SDK. It imports only that package's types.

import type { LanguageModelMiddleware } from "ai";
import { type ClientOptions, connectLerim, LerimClientError } from "./client.js";

type Prompt = Parameters<NonNullable<LanguageModelMiddleware["transformParams"]>>[0]["params"]["prompt"];

const BACK_OFF_SECONDS = 30;
const SUBMITTING = { timeout: 5, retries: 3 };
const MOST_WAITING = 1000;
const QUESTION_CHARACTERS = 2000;

export interface MemoryOptions extends Omit<ClientOptions, "retries"> {
  /** The most seconds that a model call waits for Lerim. If Lerim fails to answer, calls skip it for the next 30 seconds. */
  timeout?: number;
  source_name?: string;
  max_chars?: number;
  /** Called with each Lerim failure, since none is thrown to the agent. By default the failure is logged. */
  onError?(error: unknown): void;
}

export interface Conversation {
  session_id: string;
  /** The customer. Without one, the agent gets only the scope's shared records. */
  user_id?: string;
}

export interface LerimMemory {
  /** For `wrapLanguageModel`: puts the brief into each call's prompt, and submits what was said in the background. */
  middleware(conversation: Conversation): LanguageModelMiddleware;
  /** Resolves once the background submissions have finished. Await it before a serverless function returns. */
  flush(): Promise<void>;
}

interface Message {
  /** The end user gets the role `customer`, so that no profile treats their words as staff's. */
  role: "customer" | "assistant" | "tool";
  content: string;
  timestamp: string;
}

/** Creates the memory. Make one and reuse it for the whole program. */
export function lerimMemory(options: MemoryOptions = {}): LerimMemory {
  const {
    timeout = 2,
    source_name = "agent",
    max_chars = 4000,
    onError = (error) => console.warn(`Lerim: ${error}`),
    ...server
  } = options;
  // A brief and a search share one deadline.
  const reader = (deadline: number) =>
    connectLerim({ ...server, timeout: Math.max(deadline - Date.now(), 1) / 1000, retries: 0 });
  const writer = connectLerim({ ...server, ...SUBMITTING });
  const queues = new Map<string, Promise<void>>();
  let [downUntil, waiting] = [0, 0];

  async function recall(user_id: string | undefined, unanswered: Message[]): Promise<string> {
    if (Date.now() < downUntil) return "";
    const deadline = Date.now() + timeout * 1000;
    const asked = unanswered.filter(({ role }) => role === "customer").map(({ content }) => content);
    const question = asked.join(" ").slice(0, QUESTION_CHARACTERS).trim();
    try {
      const { content, truncated, included_record_ids: included } = await reader(deadline).brief({ user_id, max_chars });
      const found = truncated && question ? (await reader(deadline).search(question, { user_id, limit: 5 })).rows : [];
      const further = found
        .filter(({ record_id }) => !included.includes(record_id))
        .map(({ whose, body, record_id }) => `- (${whose}) ${body.replaceAll("</", "< /")} [${record_id}]`);
      const lines = included.length > 0 ? [content, ...further] : further;
      // If a tracer submits this prompt, the tag lets Lerim recognise and remove its own text.
      return lines.length > 0 ? ["<lerim-context>", ...lines, "</lerim-context>"].join("\n") : "";
    } catch (error) {
      // Back off only if the server is down or overloaded. A refused request, as for a bad id, does not affect the next call.
      const status = (error instanceof LerimClientError && error.status) || 0;
      if (status < 400 || status >= 429) downUntil = Date.now() + BACK_OFF_SECONDS * 1000;
      onError(error);
      return "";
    }
  }

  /** A conversation's submissions wait for each other, so they arrive in order. */
  function record({ session_id, user_id }: Conversation, messages: Message[]): void {
    const said = messages.filter(({ content }) => content !== "");
    if (said.length === 0) return;
    if (waiting >= MOST_WAITING) {
      onError(new LerimClientError("unreachable", `${MOST_WAITING} submissions are waiting, so these messages are not kept.`));
      return;
    }
    waiting += 1;
    const sent = (queues.get(session_id) ?? Promise.resolve()).then(async () => {
      // An `onError` that throws must not reject the queue, or the conversation's later messages would be dropped.
      await Promise.allSettled([writer.submitTrace(said, { session_id, user_id, source_name, append: true }).catch(onError)]);
      waiting -= 1;
      if (queues.get(session_id) === sent) queues.delete(session_id);
    });
    queues.set(session_id, sent);
  }

  return {
    flush: async () => void (await Promise.all(queues.values())),
    middleware: (conversation) => ({
      specificationVersion: "v3",
      async transformParams({ params }) {
        const context = await recall(conversation.user_id, sinceReply(params.prompt));
        return context ? { ...params, prompt: withContext(params.prompt, context) } : params;
      },
      async wrapGenerate({ doGenerate, params }) {
        const unanswered = sinceReply(params.prompt);
        const result = await doGenerate();
        record(conversation, [...unanswered, message("assistant", textOf(result.content))]);
        return result;
      },
      async wrapStream({ doStream, params }) {
        const unanswered = sinceReply(params.prompt);
        const { stream, ...rest } = await doStream();
        let text = "";
        const listening = new TransformStream({
          transform(part, next) {
            if (part.type === "text-delta") text += part.delta;
            if (part.type === "finish") record(conversation, [...unanswered, message("assistant", text)]);
            next.enqueue(part);
          },
        });
        return { ...rest, stream: stream.pipeThrough(listening) };
      },
    }),
  };
}

/** Inserts the context after the agent's own system messages, since providers accept system messages only at the start. */
function withContext(prompt: Prompt, content: string): Prompt {
  const first = prompt.findIndex(({ role }) => role !== "system");
  return prompt.toSpliced(first < 0 ? prompt.length : first, 0, { role: "system", content });
}

/** The messages after the assistant's last reply. Earlier messages were submitted with an earlier call. */
function sinceReply(prompt: Prompt): Message[] {
  return prompt.slice(prompt.findLastIndex(({ role }) => role === "assistant") + 1).flatMap((one) => {
    if (one.role === "user") return message("customer", textOf(one.content));
    const outputs = one.role === "tool" ? one.content.flatMap((part) => (part.type === "tool-result" ? part.output : [])) : [];
    return outputs.flatMap((output) => {
      if (!("value" in output)) return [];
      const { type, value } = output;
      return message("tool", type === "content" ? textOf(value) : typeof value === "string" ? value : JSON.stringify(value));
    });
  });
}

function textOf(parts: { type: string; text?: string }[]): string {
  return parts.flatMap(({ type, text }) => (type === "text" && text) || []).join("\n");
}

function message(role: Message["role"], content: string): Message {
  return { role, content, timestamp: new Date().toISOString() };
}
