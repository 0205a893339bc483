import type * as z from "zod";
import { type Config, loadConfig } from "../../core/config/config.js";
import { LerimError } from "../../core/errors.js";
import { isPattern } from "../../core/grant.js";
import { asObject } from "../../core/json.js";
import { BUILT_IN_RULES, ownRules } from "../../core/redaction/own-rules.js";
import { withBuiltInRules, withRules } from "../../core/redaction/redact.js";
import type { Progress } from "../../ingest/report.js";
import type { Place } from "../../recall/selection.js";
import { actingFor } from "../../store/acting.js";
import { unappliedRules } from "../../store/forget/redactions.js";
import { openStore } from "../../store/open.js";
import type { Store } from "../../store/store.js";
import { hasBacklog, hasStaleIndexes, takeNotices } from "../../store/upgrade.js";
import type { Caller, Context, InputOf, Operation, ResultOf } from "./contract.js";
import { withoutHostPaths } from "./host-paths.js";
import { permitOperation, visibleCustomers, visibleScopes } from "./permit.js";

export type { Progress };

export function operation<Input extends z.ZodObject, Result>(definition: Operation<Input, Result>): Operation<Input, Result> {
  return definition;
}

/** Runs an operation after checking permission and input. The config is loaded and the store opened afresh for each call. */
export async function perform<Result>(chosen: Operation<z.ZodObject, Result>, input: unknown, given: Caller): Promise<Result> {
  permitOperation(chosen, given);
  const caller = given.grant?.scopes?.some(isPattern)
    ? { ...given, grant: await (await import("./grants.js")).resolvePatterns(given.grant, asObject(input), given.env) }
    : given;
  return withoutHostPaths(caller, chosen.hostPaths, () => {
    const config = loadConfig(caller.env);
    return withRules(ownRules(config), () => performWith(config, chosen, input, caller));
  });
}

async function performWith<Result>(
  config: Config,
  chosen: Operation<z.ZodObject, Result>,
  input: unknown,
  caller: Caller,
): Promise<Result> {
  const checked = checkInput(chosen, input, caller);
  const customers = chosen.spansCustomers ? undefined : visibleCustomers(caller, checked.user_id as string | undefined);
  let opened: Promise<Store> | undefined;
  let upgraded: Promise<void> | undefined;
  const store = async (): Promise<Store> => {
    opened ??= openStore(config);
    upgraded ??= opened.then((whole) => finishUpgrade(whole, config, caller));
    await upgraded;
    const actor = { name: caller.grant?.name, scopes: visibleScopes(caller), customers };
    return caller.grant || customers ? actingFor(actor, await opened) : opened;
  };
  try {
    const result = await chosen.run(checked, { ...caller, config, store });
    const written = chosen.access !== "read" && !checked.dry_run && (await opened?.catch(() => undefined));
    if (written) {
      await (await import("../../background/refresh-triggers.js")).refreshTriggers(written, caller.env);
      await (await import("../../background/indexer.js")).startIndexerIfDue(written, config, caller.env);
    }
    return result;
  } finally {
    // If the store failed to open, the operation has already received that error, so ignore it here.
    await opened?.then(
      (store) => store.close(),
      () => {},
    );
  }
}

/** Runs one operation as part of another, on the same store, with the same checks of permission and input. */
export function call<Chosen extends Operation>(
  chosen: Chosen,
  input: InputOf<Chosen>,
  context: Context,
): Promise<ResultOf<Chosen>> {
  permitOperation(chosen, context);
  return chosen.run(checkInput(chosen, input, context), context) as Promise<ResultOf<Chosen>>;
}

async function finishUpgrade(store: Store, config: Config, { tell }: Caller): Promise<void> {
  if (await hasStaleIndexes(store)) await (await import("../../store/search/stale-indexes.js")).refreshStaleIndexes(store);
  // Only built-in rules are applied to stored data here. A user's new pattern waits for an ingest, where --force can confirm it.
  if ((await unappliedRules(store, [BUILT_IN_RULES])).length > 0) {
    const { redactStored } = await import("../../forget/redact-stored.js");
    await withBuiltInRules(() => redactStored(store, config, [BUILT_IN_RULES]));
  }
  if (await hasBacklog(store)) await (await import("../../learn/upgrade.js")).processBacklog(store, config);
  if (tell) for (const notice of await takeNotices(store)) tell(notice);
}

/** Opens the store and returns the context as the `Place` that the recall functions take. */
export async function placeOf(context: Context): Promise<Place> {
  const { config, env, grant, reader, byAgent } = context;
  return { store: await context.store(), config, env, grant, reader, byAgent };
}

export function checkInput(
  { input: schema }: Operation,
  input: unknown,
  { spell = (name) => name }: Caller,
): Record<string, unknown> {
  // Clients in other languages send null for an argument that they leave out.
  const given = Object.entries(asObject(input)).filter(([, value]) => value !== null);
  const { data, error } = schema.safeParse(Object.fromEntries(given));
  if (data) return data;
  const problems = error.issues.map(({ path, message }) => (path.length > 0 ? `${spell(String(path[0]))}: ${message}` : message));
  throw new LerimError("usage", problems.join("\n"));
}
