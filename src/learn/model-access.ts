import type { Config } from "../core/config/config.js";
import type { Environment } from "../core/environment.js";
import { LerimError } from "../core/errors.js";
import { isExcluded } from "../core/projects/exclusion.js";
import { contains } from "../core/projects/folders.js";
import { type Scope, unscoped } from "../core/scope.js";
import { type ChatModel, chatModel, estimateTokens, type Question } from "../models/chat.js";
import { addSpend, spendSince } from "../store/queue/spend.js";
import type { Store } from "../store/store.js";

/** The model that the person chose to read their history, if any. */
export function readerModel(config: Config, env: Environment): ChatModel | undefined {
  return config.settings.extract.use_model ? chatModel(config, env) : undefined;
}

/**
 * Whether a model may be sent a scope's history. No model sees an excluded project. A remote model sees only the projects that
 * the user added, and the scopes that they imported into.
 */
export function maySee(model: Pick<ChatModel, "remote">, scope: Scope | undefined, cwd: string | null, config: Config): boolean {
  const isProject = scope?.scope_type === "project";
  if (!scope || isExcluded(cwd, isProject ? scope : undefined, config)) return false;
  if (!model.remote) return true;
  return isProject ? config.projects.some(({ path }) => contains(path, scope.name)) : scope.scope_id !== unscoped().scope_id;
}

/** Asks the model and records the tokens used. Throws if the request would exceed the daily token cap. */
export async function askWithinCap<Answer>(
  store: Store,
  model: ChatModel,
  question: Question<Answer>,
  config: Config,
): Promise<Answer> {
  const { input_tokens, output_tokens } = await spendSince(store);
  const cap = config.settings.extract.daily_tokens;
  if (input_tokens + output_tokens + estimateTokens(question.system + question.prompt) > cap) {
    throw new LerimError(
      "model_unavailable",
      `The daily cap of ${cap} tokens is reached. It resets at midnight UTC; or raise [extract] daily_tokens.`,
    );
  }
  return model.ask({ ...question, onUsage: (usage) => addSpend(store, model.name, { calls: 1, ...usage }) });
}
