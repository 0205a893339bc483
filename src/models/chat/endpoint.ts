import { randomUUID } from "node:crypto";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import {
  APICallError,
  extractJsonMiddleware,
  generateText,
  type LanguageModel,
  type LanguageModelUsage,
  NoObjectGeneratedError,
  NoOutputGeneratedError,
  Output,
  wrapLanguageModel,
} from "ai";
import { VERSION } from "../../core/version.js";
import { quoted } from "./failure.js";
import { type Endpoint, fault, notJson, Refusal, send, unfinished } from "./http.js";
import { isStrict, jsonSchemaOf, jsonText, systemWithSchema } from "./json-reply.js";
import { estimateTokens, type Question } from "./question.js";

/** The optional parts of a request, each with a pattern for the error of a server that rejects it. */
const OPTIONS = {
  schema: /response_format|json_schema/i,
  effort: /effort|reasoning|thinking/i,
  outputLimit: /max_(?:\w+_)?tokens|(?:output|completion) tokens|in the completion/i,
};
type Option = keyof typeof OPTIONS;

/** By address and model, the options that the server rejected. Later requests omit them. */
const refusedBy = new Map<string, Option[]>();

// The SDK prints its warnings on stdout, which belongs to --json and MCP.
globalThis.AI_SDK_LOG_WARNINGS = false;

/** Asks over OpenAI's or Anthropic's protocol. */
export async function askEndpoint<Answer>(endpoint: Endpoint, question: Question<Answer>): Promise<Answer> {
  const target = `${endpoint.url} ${endpoint.model}`;
  const without = [...(refusedBy.get(target) ?? [])];
  for (;;) {
    try {
      const answer = await generate(endpoint, question, without);
      refusedBy.set(target, without);
      return answer;
    } catch (error) {
      const reason = error instanceof Refusal && [200, 400, 422].includes(error.status) ? error.reason : "";
      const option = (Object.keys(OPTIONS) as Option[]).find((each) => !without.includes(each) && OPTIONS[each].test(reason));
      if (!option) throw error;
      without.push(option);
    }
  }
}

async function generate<Answer>(endpoint: Endpoint, question: Question<Answer>, without: Option[]): Promise<Answer> {
  const { prompt, schema, onUsage } = question;
  const system = systemWithSchema(question);
  const effort = without.includes("effort") ? undefined : endpoint.effort;
  const settle = async (usage?: LanguageModelUsage, finishReason?: string): Promise<void> => {
    await onUsage?.({
      input_tokens: usage?.inputTokens || estimateTokens(system + prompt),
      output_tokens: usage?.outputTokens ?? 0,
    });
    checkNotTruncated(endpoint, usage?.inputTokens ?? 0, system.length + prompt.length);
    if (finishReason === "length") throw unfinished(endpoint);
  };
  try {
    const result = await generateText({
      model: modelOf(endpoint, !without.includes("schema")),
      system,
      prompt,
      output: Output.object({ schema }),
      maxOutputTokens: without.includes("outputLimit") ? undefined : endpoint.outputTokens,
      maxRetries: 0,
      providerOptions:
        endpoint.provider.protocol === "anthropic"
          ? { anthropic: { effort } }
          : { lerim: { reasoningEffort: effort, strictJsonSchema: isStrict(jsonSchemaOf(question)) } },
    });
    await settle(result.usage, result.finishReason);
    return result.output;
  } catch (error) {
    if (NoObjectGeneratedError.isInstance(error)) {
      await settle(error.usage, error.finishReason);
      throw notJson(endpoint, error.text ?? "");
    }
    if (NoOutputGeneratedError.isInstance(error)) throw fault("model_reply_invalid", endpoint, "stopped before it had finished.");
    if (!APICallError.isInstance(error)) throw error;
    const said = quoted(error.responseBody ?? error.message, endpoint.key);
    throw fault("model_unavailable", endpoint, `did not answer as a model's server does (${said}). Correct its address.`);
  }
}

/**
 * Throws if the server seems to have truncated the prompt, as some do silently, losing the instructions first. Tokens never
 * average eight characters, so fewer tokens than that mean truncation. A count under 1,024 is ignored: no context is that small.
 */
function checkNotTruncated(endpoint: Endpoint, tokensRead: number, characters: number): void {
  if (endpoint.provider.model || tokensRead < 1024 || tokensRead * 8 > characters) return;
  const remedy = "Raise its context length, or lower [extract] request_chars.";
  throw fault("model_unavailable", endpoint, `read only ${tokensRead} tokens of ${characters} characters. ${remedy}`);
}

function modelOf(endpoint: Endpoint, supportsStructuredOutputs: boolean): LanguageModel {
  const { provider, url: baseURL, model, key: apiKey } = endpoint;
  const headers = { "user-agent": `lerim/${VERSION}`, ...(provider.sessionHeader && { [provider.sessionHeader]: randomUUID() }) };
  const fetch: typeof globalThis.fetch = async (url, init) =>
    new Response(await send(endpoint, String(url), { ...init, headers: { ...(init?.headers as object), ...headers } }));
  const create =
    provider.protocol === "anthropic"
      ? createAnthropic({ baseURL, apiKey: apiKey ?? "", fetch })
      : createOpenAICompatible({
          name: "lerim",
          baseURL,
          apiKey,
          fetch,
          supportsStructuredOutputs,
          transformRequestBody: forOpenAi(baseURL),
        });
  return wrapLanguageModel({ model: create(model), middleware: extractJsonMiddleware({ transform: jsonText }) });
}

// OpenAI's newer models require `max_completion_tokens`, whereas most compatible servers know only `max_tokens`.
function forOpenAi(url: string): (body: Record<string, unknown>) => Record<string, unknown> {
  return (body) =>
    new URL(url).hostname === "api.openai.com"
      ? { ...body, max_tokens: undefined, max_completion_tokens: body.max_tokens }
      : body;
}
