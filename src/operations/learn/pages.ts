import * as z from "zod";
import { LerimError } from "../../core/errors.js";
import { asObject, tryJson } from "../../core/json.js";
import { describeScope, type Scope } from "../../core/scope.js";
import { nextPage, submitPage } from "../../learn/reading/by-agent.js";
import { type Place, type ScopeRequest, selectForRecall } from "../../recall/selection.js";
import { scopesWithCustomers } from "../../store/customers.js";
import { findPage } from "../../store/readings.js";
import { findScope } from "../../store/scopes.js";
import type { Context } from "../framework/contract.js";
import { count, scopeInputs } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";
import { isLimited } from "../framework/permit.js";

const PAGE_BYTES = 23_000;
/** Claude Code shows 30,000 characters of a command's output. */
const REPLY_BYTES = 29_000;

export const learnNext = operation({
  summary: "Give a reader the next page of a scope's unread history, with its instructions.",
  access: "write",
  scopeSafe: true,
  spansCustomers: true,
  input: z.object({
    ...scopeInputs,
    max_chars: count(2000).max(1_000_000).default(PAGE_BYTES).describe("The most that the page's text may hold"),
    max_bytes: count(8000)
      .optional()
      .describe(`The most that the whole reply may hold, as JSON. Default: ${REPLY_BYTES}, unless max_chars is raised`),
  }),
  async run({ max_chars, max_bytes, ...request }, context) {
    const place = await placeOf(context);
    const scope = await soleScope(place, request);
    await permitReading(scope.scope_id, context);
    const limit = max_bytes ?? (max_chars > PAGE_BYTES ? undefined : REPLY_BYTES);
    return { ...(await nextPage(place.store, scope, max_chars, context.config, limit)), scope_label: scope.label };
  },
});

export const learnSubmit = operation({
  summary: "Check a reader's changes for a page, make those that pass, and count the page as read.",
  access: "write",
  scopeSafe: true,
  spansCustomers: true,
  input: z.object({
    page: z.string().trim().min(1).max(120).describe("The page's id"),
    // Some clients hand a nested argument over as JSON text.
    changes: z
      .preprocess(
        (given) => (typeof given === "string" ? changesIn(tryJson(given)) : given),
        z.array(z.unknown(), "must be a list. For no changes, send []"),
      )
      .describe("The changes, as the page's instructions describe them"),
  }),
  async run({ page, changes }, context) {
    await permitReading((await findPage(await context.store(), page))?.scope_id, context);
    const { learnt: _learnt, ...outcome } = await submitPage(await context.store(), page, changes, context.config);
    return outcome;
  },
});

/**
 * Refuses a limited token in a scope with customers: a page mixes their conversations, and that token may see only one at a time.
 */
async function permitReading(scope: string | undefined, context: Context): Promise<void> {
  if (scope && isLimited(context) && (await scopesWithCustomers(await context.store(), [scope])).length > 0)
    throw new LerimError("forbidden", "This scope holds customers' conversations, so reading it needs a token for all scopes.");
}

/** The list of changes in a reader's reply, which is `{changes: [...]}` or the bare list. */
export function changesIn(reply: unknown): unknown {
  return Array.isArray(reply) ? reply : asObject(reply).changes;
}

export async function soleScope(place: Place, request: ScopeRequest): Promise<Scope> {
  const { focus } = await selectForRecall(place, request);
  if (focus && focus.scope_type !== "project" && !(await findScope(place.store, focus.scope_id)))
    throw new LerimError("not_found", `There is no scope ${describeScope(focus)}. See: lerim scope list`);
  if (focus) return focus;
  throw new LerimError("usage", "A reading covers one scope. Run this in a project, or give --project NAME or --in TYPE:NAME.");
}
