import * as z from "zod";
import { LerimError } from "../../core/errors.js";
import { HOW_TO_LEARN } from "../../core/reading/unread.js";
import { cleanText } from "../../core/redaction/sanitise.js";
import { now } from "../../core/time.js";
import { maySee, readerModel } from "../../learn/model-access.js";
import type { ModelRun } from "../../learn/reading/by-model.js";
import { addToEstimate, type Estimate } from "../../learn/reading/pages/estimate.js";
import { type Readings, readUnread, unreadFor, type Wanted } from "../../learn/reading/unread.js";
import { currentProject, selectForRecall } from "../../recall/selection.js";
import { type Spend, spendSince } from "../../store/queue/spend.js";
import { listUnread } from "../../store/readings.js";
import { readSession } from "../../store/sessions/sessions.js";
import type { Context } from "../framework/contract.js";
import { flag, scopeInputs } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";

export const learn = operation({
  summary: "Have the configured model read the unread history of this project, or outside one, of all that it may see.",
  access: "host",
  input: z.object({ ...scopeInputs, dry_run: flag("Say what it would take, and send nothing") }),
  async run({ dry_run, ...request }, context) {
    const run = await requireModel(context);
    const place = await placeOf(context);
    const [{ focus }, here] = [await selectForRecall(place, request), await currentProject(place)];
    if (focus && !maySee(focus.scope_id === here?.scope_id ? { remote: false } : run.model, focus, null, context.config))
      throw new LerimError(
        "forbidden",
        `${run.model.name} may not see ${focus.label}. Run this in that project, or add it: lerim project add`,
      );
    const wanted = { scopes: focus && [focus.scope_id], here: here?.scope_id };
    const estimate = roundedUp(await estimateReading(run, wanted, { sessions: 0, calls: 0, input_tokens: 0 }));
    const { result, model_usage } = await withModelUsage(context, () => readUnread(run, dry_run ? { keys: [] } : wanted));
    const { reading_ids, pages, pages_left, learnt, failure } = result;
    return {
      ...{ dry_run, model: run.model.name, estimate, reading_ids, pages, pages_left, model_usage },
      ...{ records_created: learnt.created, records_suggested: learnt.suggested, records_updated: learnt.updated },
      ...{ records_archived: learnt.archived, records_rejected: learnt.rejected },
      failure: failure ? { type: failure.code, message: cleanText(failure.message) } : null,
    };
  },
});

/** The configured model, ready to read. Undefined if there is none. */
export async function modelRun({ config, env, store, onProgress }: Context): Promise<ModelRun | undefined> {
  const model = await readerModel(config, env)?.confirmed();
  const onPage = async (done: number, total: number): Promise<void> => onProgress?.({ stage: "Reading pages", done, total });
  return model && { store: await store(), config, model, onPage };
}

export async function requireModel(context: Context): Promise<ModelRun> {
  const run = await modelRun(context);
  if (run) return run;
  throw new LerimError("usage", `No model is configured. Either ${HOW_TO_LEARN}, or choose one: lerim models use PROVIDER`);
}

/** Has the configured model read the unread sessions that match `wanted`. Undefined if there is no model or nothing is unread. */
export async function readIfModel(context: Context, wanted: Wanted): Promise<Readings | undefined> {
  const isWaiting = readerModel(context.config, context.env) && (await listUnread(await context.store(), wanted)).length > 0;
  const run = isWaiting ? await modelRun(context) : undefined;
  return run && readUnread(run, wanted);
}

export async function estimateReading(
  run: ModelRun,
  wanted: Wanted,
  sum: Estimate,
  withModelUsage = new Set<number>(),
): Promise<Estimate> {
  for (const { key } of [...(await unreadFor(run, wanted)).values()].flat()) {
    const session = withModelUsage.has(key) ? undefined : await readSession(run.store, key);
    if (session) addToEstimate(sum, session, run.config);
  }
  return sum;
}

export function roundedUp({ sessions, calls, input_tokens }: Estimate): Estimate {
  return { sessions, calls: Math.ceil(calls), input_tokens: Math.ceil(input_tokens) };
}

/** Runs `work`, and returns its result with the model usage that the store recorded while it ran. */
export async function withModelUsage<Result>(
  { store }: Context,
  work: () => Promise<Result>,
): Promise<{ result: Result; model_usage: Spend }> {
  const day = now().slice(0, 10);
  const before = await spendSince(await store(), day);
  const result = await work();
  const model_usage = await spendSince(await store(), day);
  for (const key of Object.keys(model_usage) as (keyof Spend)[]) model_usage[key] -= before[key];
  return { result, model_usage };
}
