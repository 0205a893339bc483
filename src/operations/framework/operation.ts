import type * as z from "zod";
import { type Config, loadConfig } from "../../core/config/config.js";
import type { Environment } from "../../core/environment.js";
import { LerimError } from "../../core/errors.js";
import { type Grant, isPattern } from "../../core/grant.js";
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
import { withoutHostPaths } from "./host-paths.js";
import { permitOperation, visibleCustomers, visibleScopes } from "./permit.js";

export type { Progress };

/** `host` takes a local path or edits a file outside the store, so it is never offered over MCP or HTTP. */
export type Access = "read" | "write" | "host";

/** Who asks, and from where. */
export interface Caller {
  env: Environment;
  /** What the caller's token allows. Absent for the owner. */
  grant?: Grant;
  onProgress?: (progress: Progress) => void;
  /** A person at a terminal, whose word counts as their own. An agent could be behind any other call. */
  atTerminal?: boolean;
  /** A model made the call, as one of its tools. */
  byAgent?: boolean;
  /** The agent that will read the result, where the interface knows it. */
  reader?: string;
  /** Shows that person a notice that has waited for them. */
  tell?: (notice: string) => void;
  /** How this interface spells an argument, for messages. */
  spell?: (argument: string) => string;
}

/** What a running operation has. The store opens on first use, and is kept to the caller's scopes. */
export interface Context extends Caller {
  config: Config;
  store(): Promise<Store>;
}

/** One thing that a user can do, written once for every interface. */
export interface Operation<Input extends z.ZodObject = z.ZodObject, Result = unknown> {
  summary: string;
  access: Access;
  /** It reveals and changes nothing outside the caller's scopes. Without this, a token limited to scopes is refused. */
  scopeSafe?: true;
  /** A token needs admin access for it. */
  adminOnly?: true;
  /** A token with submit access may call it, though it writes: nothing that it adds is shared without evidence or a review. */
  submits?: true;
  /** It works on every customer's rows in the caller's scopes, and itself sees to it that the reply shows none. */
  spansCustomers?: true;
  input: Input;
  run(input: z.output<Input>, context: Context): Promise<Result>;
}

export type InputOf<Chosen extends Operation> = z.input<Chosen["input"]>;
export type ResultOf<Chosen extends Operation> = Awaited<ReturnType<Chosen["run"]>>;

export function operation<Input extends z.ZodObject, Result>(definition: Operation<Input, Result>): Operation<Input, Result> {
  return definition;
}

/** Checks the input and runs the operation on the configuration and store as they are now. */
export async function perform<Result>(chosen: Operation<z.ZodObject, Result>, input: unknown, given: Caller): Promise<Result> {
  permitOperation(chosen, given);
  const caller = given.grant?.scopes?.some(isPattern)
    ? { ...given, grant: await (await import("./grants.js")).resolvePatterns(given.grant, asObject(input), given.env) }
    : given;
  return withoutHostPaths(caller, () => {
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
      await (await import("../../background/index-behind.js")).indexBehind(written, config, caller.env);
    }
    return result;
  } finally {
    // A failure to open has already reached the operation.
    await opened?.then(
      (store) => store.close(),
      () => {},
    );
  }
}

async function finishUpgrade(store: Store, config: Config, { tell }: Caller): Promise<void> {
  if (await hasStaleIndexes(store)) await (await import("../../store/stale-indexes.js")).refreshStaleIndexes(store);
  // A user's own new pattern waits for an ingest, which can ask whether it is meant.
  if ((await unappliedRules(store, [BUILT_IN_RULES])).length > 0) {
    const { redactStored } = await import("../../forget/redact-stored.js");
    await withBuiltInRules(() => redactStored(store, config, [BUILT_IN_RULES]));
  }
  if (await hasBacklog(store)) await (await import("../../learn/upgrade.js")).workOffBacklog(store, config);
  if (tell) for (const notice of await takeNotices(store)) tell(notice);
}

/** The context with its store open, as recall takes it. */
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
