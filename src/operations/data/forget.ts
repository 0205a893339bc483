import * as z from "zod";
import { LerimError } from "../../core/errors.js";
import { describeScope, type Scope, scopeOf } from "../../core/scope.js";
import { markCustomer } from "../../forget/customers.js";
import { finishForgetting } from "../../forget/forget.js";
import { markRecord, markScopes, markSession } from "../../forget/marks.js";
import { type Mark, placesOutOfReach, runForgetting } from "../../forget/request.js";
import { inboxOf } from "../../ingest/inbox/open.js";
import { selectExactly } from "../../recall/selection.js";
import { type ErasureTarget, listErasures } from "../../store/forget/erasure-log.js";
import { liftTombstones } from "../../store/forget/tombstones.js";
import { listScopes } from "../../store/scopes.js";
import { clearPassedOver } from "../../store/sessions/connections.js";
import { findSession } from "../capture/sessions.js";
import type { Context } from "../framework/contract.js";
import { confirmation, count, flag, limit, userId } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";
import { isLimited, permitLevel } from "../framework/permit.js";
import { checkGuarded } from "../records/guards.js";
import { requireRecord } from "../records/records.js";
import { teamForgetting } from "../team/team-upkeep.js";

export interface Forgotten {
  dry_run: boolean;
  /** A description of what was to be forgotten, such as "record rec_…". */
  target: string;
  /** Its entry in the log of erasures. A dry run has none. */
  erasure_id: string | null;
  /** The number of rows deleted, by table. */
  deleted: Record<string, number>;
  record_ids: string[];
  /** Records that were kept, but lost some words or evidence. */
  changed_record_ids: string[];
  /** Turns of remaining sessions that held the text. */
  turns_erased: number;
  /**
   * This and `backups_cleaned` are always 0 for a token that is limited to scopes, which may not know about the server's files.
   */
  files_cleaned: number;
  backups_cleaned: number;
  /** Where the text may still be. */
  notes: string[];
}

export const forget = operation({
  summary: "Remove a record, a session, a customer, a project or a scope from every place, and keep it from coming back.",
  access: "write",
  scopeSafe: true,
  hostPaths: { notes: "text" },
  spansCustomers: true,
  input: z.object({
    record: z.string().min(1).optional().describe("A record's id; its words go from the stored conversations too"),
    session: z.string().min(1).optional().describe("A session's id"),
    user_id: userId
      .optional()
      .describe("A customer: all their conversations and memory. General rules that staff gave there stay"),
    project: z.string().min(1).optional().describe("A project's name or path"),
    scope: z.string().min(1).optional().describe("A scope, as TYPE:NAME; with --session or --user-id, where to look"),
    agent: z.string().optional().describe("With --session, whose session it is"),
    ...confirmation,
  }),
  async run({ record, session, agent, user_id, ...asked }, context): Promise<Forgotten> {
    const place = await placeOf(context);
    const narrowed = Boolean(asked.project || asked.scope);
    const named = [record, session, user_id].filter(Boolean).length;
    if (named > 1 || (record ? narrowed : (named === 0 && !narrowed) || (agent && !session)))
      throw new LerimError("usage", "Say what to forget, with one of --record, --session, --user-id, --project and --in.");
    if (named === 0) permitLevel(context, "admin");
    if (!asked.dry_run) await finishForgetting(place.store, context.config);
    if (record) {
      if (!asked.dry_run) await checkGuarded(place.store, record, context);
      const mark: Mark = async (store, others) => markRecord(store, await requireRecord(store, record), others);
      return carryOut({ kind: "record", name: `record ${record}` }, mark, asked, context);
    }
    const { focus, scopes } = await selectExactly(place, asked);
    if (user_id) {
      const target = { kind: "customer", name: `customer ${user_id}`, user_id } as const;
      return carryOut(target, (store) => markCustomer(store, user_id, scopes), asked, context);
    }
    if (session) {
      const found = await findSession(place.store, session, scopes, agent);
      return carryOut(
        { kind: "session", name: `session ${found.session_id}` },
        (store) => markSession(store, found),
        asked,
        context,
      );
    }
    if (!focus) throw new LerimError("usage", "To forget everything, run: lerim memory reset --all");
    const isFocus = ({ scope_id }: Scope): boolean => scope_id === focus.scope_id;
    if (!(await listScopes(place.store)).some(isFocus) && !(await knownScopes(context)).some(isFocus))
      throw new LerimError(
        "not_found",
        `Lerim holds nothing of ${describeScope(focus)}. ${focus.scope_type === "user" ? "To erase a customer, give --user-id." : "See: lerim scope list"}`,
      );
    return carryOut(
      { kind: "scope", name: describeScope(focus) },
      (store) => markScopes(store, [focus.scope_id]),
      asked,
      context,
    );
  },
});

export const memoryReset = operation({
  summary: "Forget all that was captured and learnt, in one project or everywhere. Settings and connections stay.",
  access: "write",
  adminOnly: true,
  input: z.object({
    project: z.string().min(1).optional().describe("A project's name or path"),
    all: flag("Every scope"),
    relearn: flag("Let the next ingest read it all again, along with anything forgotten there before"),
    ...confirmation,
  }),
  async run(asked, context) {
    if (asked.all === Boolean(asked.project)) throw new LerimError("usage", "Give exactly one of --project and --all.");
    const place = await placeOf(context);
    const { focus, scopes } = await selectExactly(place, { project: asked.project });
    const ids = scopes ?? (await knownScopes(context)).map(({ scope_id }) => scope_id);
    const result = await carryOut(
      { kind: "scope", name: focus ? describeScope(focus) : "everything" },
      (store) => markScopes(store, ids),
      asked,
      context,
    );
    if (asked.relearn && !asked.dry_run) {
      await liftTombstones(place.store, scopes);
      await clearPassedOver(place.store);
    }
    const kept = ["config", "projects", "profiles", "connections"];
    return { ...result, scope: focus ? "project" : "all", project: focus?.label ?? null, kept };
  },
});

export const erasureList = operation({
  summary:
    "List what has been forgotten: when, who asked and how many rows, with no text. A limited token sees its own requests.",
  access: "read",
  scopeSafe: true,
  input: z.object({
    user_id: userId.optional().describe("Only the erasures of this customer"),
    limit: limit(50, 10_000),
    offset: count(0).default(0).describe("How many to pass over"),
  }),
  async run({ user_id, ...page }, context) {
    const askedBy = isLimited(context) ? context.grant?.name : undefined;
    const rows = await listErasures(await context.store(), { userId: user_id, askedBy }, page);
    return { count: rows.length, rows };
  },
});

async function carryOut(
  { kind, name: target, user_id }: { kind: ErasureTarget; name: string; user_id?: string },
  mark: Mark,
  { yes, dry_run }: { yes: boolean; dry_run: boolean },
  context: Context,
): Promise<Forgotten> {
  if (!yes && !dry_run)
    throw new LerimError("usage", "Forgetting cannot be undone, so nothing was removed. To go ahead, add --yes.");
  const store = await context.store();
  const team = teamForgetting(context, dry_run);
  // Erasing a customer sends the team no notice: customer data is never shared, and staff's rules are kept on both sides.
  const request = { target: kind, userId: user_id, mark, alsoMark: kind === "customer" ? undefined : team.mark, dryRun: dry_run };
  const { swept, ...begun } = await runForgetting(store, context.config, request);
  const { spared = [] } = begun.marks;
  const done = { dry_run, target, erasure_id: begun.erasure_id, ...begun.purged } as const;
  if (isLimited(context)) {
    const notes = swept.notes.length > 0 ? ["A backup may still hold the text. Tell the server's owner."] : [];
    return { ...done, files_cleaned: 0, backups_cleaned: 0, notes };
  }
  const notes = [
    ...spared.map(({ record_id, scope_label }) => `${record_id} in ${scope_label} says the same on its own evidence, and stays.`),
    ...swept.notes,
    ...placesOutOfReach(store, context.config),
    ...(await team.finish()),
  ];
  return { ...done, files_cleaned: swept.files, backups_cleaned: swept.backups, notes };
}

/** The stored scopes and those that submissions name. A scope whose only submission failed early is not in the store. */
async function knownScopes({ store, config }: Context): Promise<Scope[]> {
  const submitted = (await inboxOf(await store(), config.dataDir).list()).map(({ scope_type, scope }) =>
    scopeOf(scope_type, scope),
  );
  return [...new Map([...submitted, ...(await listScopes(await store()))].map((scope) => [scope.scope_id, scope])).values()];
}
