import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import type { Config } from "../core/config/config.js";
import type { Environment } from "../core/environment.js";
import { LerimError } from "../core/errors.js";
import { asText } from "../core/json.js";
import type { Billing, Client } from "./chat/client.js";
import type { Endpoint } from "./chat/http.js";
import { type Provider, providerOf, WITH_ADDRESS } from "./chat/providers.js";
import type { Question } from "./chat/question.js";

export { estimateTokens, type Question, type Usage } from "./chat/question.js";

/**
 * A chat model with no tools. It throws `model_reply_invalid` if other input might succeed, and otherwise `model_unavailable`.
 */
export interface ChatModel {
  /** `provider/model`. */
  name: string;
  /**
   * Whether prompts leave this machine, judging by the address and model name. If false, `ask` refuses a model that proves
   * remote.
   */
  remote: boolean;
  /** The same model, with `remote` as its server reports it. It sends only the model's name, and never throws. */
  confirmed(): Promise<ChatModel>;
  billing(): Promise<Billing>;
  ask<Answer>(question: Question<Answer>): Promise<Answer>;
}

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;
// Ollama forwards models with this tag to ollama.com, whichever provider name is configured for it.
const CLOUD_TAG = /:(?:.*-)?cloud$/i;

/** The configured chat model, if any. An API key in the environment never selects a model by itself. */
export function chatModel(config: Config, env: Environment): ChatModel | undefined {
  const { roles, extract } = config.settings;
  const id = roles.agent.provider?.trim().toLowerCase();
  if (!id) return undefined;
  const provider = providerOf(id);
  const model = roles.agent.model?.trim() || undefined;
  const limits = { effort: extract.effort, seconds: extract.timeout_seconds };
  if (provider.protocol === "claude-code" || provider.protocol === "codex") {
    return clientModel({ id: provider.protocol, model, useKey: roles.agent.use_key, env, ...limits });
  }

  const url = addressOf(id, provider, config);
  const chosen = model ?? provider.model;
  if (!chosen) throw incomplete(id, "a model", config);
  const key = (provider.key && (env.vars[provider.key] || savedKeys(config)[provider.key])?.trim()) || undefined;
  const keyHint = `Set ${provider.key ?? "the key"} in the environment or in ${join(config.dataDir, ".env")}.`;
  const remote = !LOOPBACK.test(url.hostname) || CLOUD_TAG.test(chosen);
  const outputTokens = extract.output_tokens;
  return servedModel(id, { provider, url: url.href, model: chosen, key, keyHint, remote, outputTokens, ...limits });
}

function clientModel(client: Client): ChatModel {
  const model: ChatModel = {
    name: client.model ? `${client.id}/${client.model}` : client.id,
    remote: true,
    confirmed: async () => model,
    billing: async () => (await import("./chat/client.js")).clientBilling(client),
    ask: async (question) => (await import("./chat/client.js")).askClient(client, question),
  };
  return model;
}

function servedModel(id: string, endpoint: Endpoint): ChatModel {
  const { provider, remote, key, keyHint, url } = endpoint;
  const isOllama = provider.protocol === "ollama";
  const noKey = remote && provider.url && provider.key && !key ? `There is no key for ${id}. ${keyHint}` : undefined;
  const model: ChatModel = {
    name: `${id}/${endpoint.model}`,
    remote,
    async confirmed() {
      const forwards = isOllama && !remote && (await (await import("./chat/ollama.js")).isForwarded(endpoint));
      return forwards ? servedModel(id, { ...endpoint, remote: true }) : model;
    },
    async billing() {
      const { host, hostname } = new URL(url);
      if (key) return { payer: `The account of ${provider.key} pays, at ${host}.` };
      if (!remote) return { payer: "Nobody is billed, unless the server on this machine forwards to a paid service." };
      if (LOOPBACK.test(hostname))
        return { payer: "It runs in Ollama's cloud, and the account that Ollama is signed in to pays." };
      return { payer: noKey ?? `Whoever runs ${host} pays: it is sent no key.` };
    },
    async ask(question) {
      if (noKey) throw new LerimError("model_unavailable", noKey);
      if (isOllama) return (await import("./chat/ollama.js")).askOllama(endpoint, question);
      return (await import("./chat/endpoint.js")).askEndpoint(endpoint, question);
    },
  };
  return model;
}

function addressOf(id: string, provider: Provider, config: Config): URL {
  const { roles, providers } = config.settings;
  const address = roles.agent.api_base || asText(providers[id]) || provider.url || "";
  if (!/^https?:\/\//.test(address) || !URL.canParse(address))
    throw incomplete(id, "an http or https address in api_base", config);
  const url = new URL(address);
  if (url.pathname === "/") url.pathname = "/v1";
  return url;
}

function incomplete(id: string, missing: string, { file }: Config): LerimError {
  return new LerimError(
    "config_invalid",
    `The provider ${id} needs ${missing} under [roles.agent] in ${file}. Providers with a known address: ${WITH_ADDRESS.join(", ")}.`,
  );
}

// Reads only Lerim's own .env: the keys in a project's .env were never meant for Lerim.
function savedKeys({ dataDir }: Config): Record<string, string | undefined> {
  const path = join(dataDir, ".env");
  return existsSync(path) ? (parseEnv(new TextDecoder().decode(readFileSync(path))) as Record<string, string>) : {};
}
