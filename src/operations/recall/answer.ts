import * as z from "zod";
import { LerimError } from "../../core/errors.js";
import { cleanText } from "../../core/redaction/sanitise.js";
import { plural } from "../../core/text.js";
import { askWithinCap, maySee } from "../../learn/model-access.js";
import { type ChatModel, chatModel } from "../../models/chat.js";
import { type Composed, checkReply, questionFor, quoteSources, type Source, sourcesOf, UNKNOWN } from "../../recall/answer.js";
import { listScopes } from "../../store/scopes.js";
import type { Context } from "../framework/contract.js";
import { customerInput, flag, queryText, scopeInputs } from "../framework/inputs.js";
import { call, operation } from "../framework/operation.js";
import { search } from "./search.js";

interface Answer extends Composed {
  /**
   * `model`: a model wrote the answer, and its citations were checked. `quotes`: the best sources, quoted verbatim. `unknown`: no
   * source answers the question.
   */
  mode: "model" | "quotes" | "unknown";
  warning?: string;
}

const NO_EVIDENCE: Answer = { mode: "unknown", answer: UNKNOWN, citations: [] };

export const answer = operation({
  summary: "Answer a question from records and past conversations, with citations.",
  access: "read",
  scopeSafe: true,
  hostPaths: { scope: "text", warning: "text", citations: { scope: "text" }, debug: { sources: { scope: "text" } } },
  input: z.object({
    question: queryText.regex(/\S/, "is empty. Ask something").describe("A question, in plain words"),
    ...scopeInputs,
    ...customerInput,
    verbose: flag("Also give every source that was found"),
  }),
  async run({ question, scope, project, verbose }, context) {
    const model = await chatModel(context.config, context.env)?.confirmed();
    const found = await call(search, { query: question, scope, project }, context);
    const sources = sourcesOf(found.rows, found.excerpts);
    const composed =
      sources.length === 0 ? NO_EVIDENCE : await compose(await model?.confirmed(), cleanText(question), sources, context);
    return {
      ...composed,
      model: composed.mode === "model" ? (model?.name ?? null) : null,
      projects_used: found.projects_used,
      scope: found.scope,
      ...(verbose && { debug: { search: found.mode, sources } }),
    };
  },
});

async function compose(model: ChatModel | undefined, question: string, sources: Source[], context: Context): Promise<Answer> {
  const quotes = (warning?: string): Answer => ({ mode: "quotes", ...quoteSources(sources), warning });
  if (!model) return quotes();
  const store = await context.store();
  const open = (await listScopes(store)).filter((scope) => maySee(model, scope, null, context.config));
  const shown = sources.filter((source) => open.some(({ scope_id }) => scope_id === source.scope_id));
  if (shown.length === 0) return quotes(`${model.name} may not see this project. To let it: lerim project add`);
  try {
    const reply = await askWithinCap(store, model, questionFor(question, shown), context.config);
    const { rejected, ...checked } = checkReply(reply, question, shown);
    const warning = rejected > 0 ? `${plural(rejected, "statement")} of ${model.name} failed the citation check.` : undefined;
    if (checked.citations.length > 0) return { mode: "model", ...checked, warning };
    return rejected > 0 || shown.length < sources.length ? quotes(warning) : NO_EVIDENCE;
  } catch (error) {
    if (error instanceof LerimError && error.code.startsWith("model_")) return quotes(cleanText(error.message));
    throw error;
  }
}
