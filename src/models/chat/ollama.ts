import { asObject, asText, type JsonObject, tryJson } from "../../core/json.js";
import { type Endpoint, fault, notJson, Refusal, send, unfinished } from "./http.js";
import { jsonSchemaOf, jsonText, systemWithSchema } from "./json-reply.js";
import { estimateTokens, type Question } from "./question.js";

/** Ollama reloads the model whenever `num_ctx` changes, so `num_ctx` is rounded up to a multiple of this. */
const CONTEXT_STEP = 16_384;
/** The context reserved for a reply with little or no reasoning. It is kept small because context takes memory. */
const SHORT_REPLY_TOKENS = 8000;
const LOOKUP_SECONDS = 10;

interface ModelFacts {
  /** Where Ollama forwards its requests. */
  remoteHost: string | undefined;
  architecture: string | undefined;
  contextLength: number;
}

/** Whether Ollama forwards this model to a remote host. False if the lookup fails: `askOllama` checks again before it sends. */
export async function isForwarded(endpoint: Endpoint): Promise<boolean> {
  const facts = await describe({ ...endpoint, seconds: LOOKUP_SECONDS }).catch(() => undefined);
  return facts?.remoteHost !== undefined;
}

/** Asks over Ollama's own API: its `/v1` cannot set the context length, and silently cuts a prompt to fit the default one. */
export async function askOllama<Answer>(endpoint: Endpoint, question: Question<Answer>): Promise<Answer> {
  const facts = await describe(endpoint);
  if (!facts) return (await import("./endpoint.js")).askEndpoint(endpoint, question);
  if (facts.remoteHost && !endpoint.remote) {
    const remedy = "Choose a local model, or this one by its :cloud name, which then sees only the projects that you add.";
    throw fault(
      "model_unavailable",
      endpoint,
      `forwards ${endpoint.model} to ${facts.remoteHost}, so nothing was sent. ${remedy}`,
    );
  }

  const { model, effort, outputTokens } = endpoint;
  const system = systemWithSchema(question);
  const estimate = estimateTokens(system + question.prompt);
  // Code and ids take up to 1.5 times the estimated tokens.
  const needed = 1.5 * estimate + (effort === "low" ? Math.min(SHORT_REPLY_TOKENS, outputTokens) : outputTokens);
  const num_ctx = Math.min(Math.ceil(needed / CONTEXT_STEP) * CONTEXT_STEP, facts.contextLength);
  const reply = await call(endpoint, "chat", {
    model,
    messages: [
      { role: "system", content: system },
      { role: "user", content: question.prompt },
    ],
    format: jsonSchemaOf(question),
    // Only gpt-oss takes an effort level, and its thinking cannot be turned off.
    think: facts.architecture === "gptoss" ? effort : effort === "low" ? false : undefined,
    options: { num_ctx, num_predict: outputTokens },
    stream: false,
    truncate: false,
    shift: false,
  });
  const input_tokens = Number(reply.prompt_eval_count) || estimate;
  await question.onUsage?.({ input_tokens, output_tokens: Number(reply.eval_count) || 0 });
  // An Ollama version that ignores `truncate: false` cuts the prompt to fit, which shows as a completely full context.
  if (reply.done_reason === "length" || (!facts.remoteHost && input_tokens >= num_ctx)) throw unfinished(endpoint);
  const text = jsonText(asText(asObject(reply.message).content) ?? "");
  const checked = question.schema.safeParse(tryJson(text));
  if (checked.success) return checked.data;
  throw notJson(endpoint, text);
}

/** Looks the model up with `/api/show`. Undefined if the address serves only OpenAI's protocol, as a proxy for Ollama may. */
async function describe(endpoint: Endpoint): Promise<ModelFacts | undefined> {
  const shown = await call(endpoint, "show", { model: endpoint.model }).catch((error: unknown): JsonObject => {
    if (!(error instanceof Refusal && [400, 404, 405].includes(error.status))) throw error;
    if (!/^model .* not found/.test(error.reason)) return {};
    throw fault("model_unavailable", endpoint, `does not have ${endpoint.model}. Run: ollama pull ${endpoint.model}`);
  });
  if (!shown.details && !shown.model_info && !shown.remote_host) return undefined;
  const info = asObject(shown.model_info);
  const architecture = asText(info["general.architecture"]);
  const contextLength = Number(info[`${architecture}.context_length`]) || Number.POSITIVE_INFINITY;
  return { remoteHost: asText(shown.remote_host), architecture, contextLength };
}

async function call(endpoint: Endpoint, route: string, body: JsonObject): Promise<JsonObject> {
  const url = `${endpoint.url.replace(/(?:\/v1)?\/?$/, "")}/api/${route}`;
  const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  return asObject(tryJson(await send(endpoint, url, init)));
}
