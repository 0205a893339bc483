import * as z from "zod";
import { loadConfig } from "../../core/config/config.js";
import { readerModel } from "../../learn/model-access.js";
import type { Billing } from "../../models/chat/client.js";
import { WITH_ADDRESS } from "../../models/chat/providers.js";
import { chatModel } from "../../models/chat.js";
import { editConfig, type Setting } from "../../runtime/config-edit.js";
import { type Spend, spendSince } from "../../store/queue/spend.js";
import type { Context } from "../framework/contract.js";
import { operation } from "../framework/operation.js";

export interface ExtractorStatus {
  /** `local`, or the model's name. */
  name: string;
  remote: boolean;
  daily_tokens: number;
  spent_today: Spend;
}

export interface ExtractorChoice extends ExtractorStatus {
  /** A description of who pays for the model's calls. Null for the local extractor. */
  payer: string | null;
}

const NO_CHOICE = { provider: undefined, model: undefined, api_base: undefined };

export const modelsUse = operation({
  summary: "Choose what extracts records: a model's provider, or local for the local extractor.",
  access: "host",
  input: z.object({
    provider: z
      .string()
      .trim()
      .toLowerCase()
      .min(1)
      .describe(`local, ${WITH_ADDRESS.join(", ")}, or any name with an address; docs/models.md lists them all`),
    model: z.string().optional().describe("The model's name. Default: the provider's cheap one"),
    api_base: z.string().optional().describe("The address of an OpenAI-compatible server"),
  }),
  async run(asked, context): Promise<ExtractorChoice> {
    const { config, env } = context;
    // A choice that cannot work is refused before it is saved.
    const weighed = await checkProvider(asked, context);
    const agent = weighed ? Object.entries({ ...NO_CHOICE, ...asked, use_key: weighed.useKey }) : [];
    editConfig(config, [
      ["extract", "use_model", weighed ? undefined : false],
      ...agent.map(([key, value]): Setting => ["roles.agent", key, value]),
    ]);
    const status = await extractorStatus({ ...context, config: loadConfig(env) });
    return { ...status, remote: weighed?.remote ?? false, payer: weighed?.payer ?? null };
  },
});

/** Checks a choice of provider, and returns whether it is remote and who would pay. Undefined for the local extractor. */
export async function checkProvider(
  agent: { provider: string; model?: string; api_base?: string },
  { config, env }: Context,
): Promise<(Billing & { remote: boolean }) | undefined> {
  if (agent.provider === "local") return undefined;
  const model = await chatModel({ ...config, settings: { ...config.settings, roles: { agent } } }, env)?.confirmed();
  return model && { remote: model.remote, ...(await model.billing()) };
}

export async function extractorStatus({ config, env, store }: Context): Promise<ExtractorStatus> {
  const model = readerModel(config, env);
  const { daily_tokens } = config.settings.extract;
  return {
    name: model?.name ?? "local",
    remote: model?.remote ?? false,
    daily_tokens,
    spent_today: await spendSince(await store()),
  };
}
