import * as z from "zod";
import type { Config } from "../../core/config/config.js";
import { profileOrDefault } from "../../core/config/find-profile.js";
import { DEFAULT_PROFILE, type Profile } from "../../core/config/profile.js";
import { facesCustomers } from "../../core/customer.js";
import { LerimError } from "../../core/errors.js";
import { randomId } from "../../core/hash.js";
import { LIMITS } from "../../core/limits.js";
import type { Project } from "../../core/project.js";
import { DURABLE_KINDS, type MemoryRecord, type NewRecord } from "../../core/record.js";
import { appliesJson } from "../../core/records/applies.js";
import { givesCredential } from "../../core/redaction/credential.js";
import { cleanText } from "../../core/redaction/sanitise.js";
import type { Scope } from "../../core/scope.js";
import { oneLine, shorten } from "../../core/text.js";
import { now } from "../../core/time.js";
import { isSamePeriod } from "../../curate/periods.js";
import { caseDetailsOf } from "../../learn/customers/case-details.js";
import { confirmPendingQuotes } from "../../learn/pending-quotes.js";
import { needsApproval, recordsToCompare } from "../../learn/similar.js";
import { anchorsOf } from "../../learn/statements.js";
import { type Place, type ScopeRequest, selectForRecall } from "../../recall/selection.js";
import { findOrCreateProject } from "../../store/projects/settle.js";
import { moveGuard } from "../../store/records/guards.js";
import { savePendingQuote } from "../../store/records/pending-quotes.js";
import { applyChanges } from "../../store/records/record-changes.js";
import { listRecords } from "../../store/records/records.js";
import { findScope, keptProfile, saveScope } from "../../store/scopes.js";
import { partitionOf } from "../../store/search/partitions.js";
import { sessionOfPassage } from "../../store/sessions/passages.js";
import { readSession } from "../../store/sessions/sessions.js";
import type { Store } from "../../store/store.js";
import { withAbsoluteDates } from "../../text/time/dates.js";
import { keywords } from "../../text/words.js";
import { choice, scopeInputs, userId } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";
import { appliesAsked, appliesInputs, fromRoot } from "./applies-inputs.js";
import { type Correction, correct, meetNeighbours } from "./correction.js";
import { checkGuarded } from "./guards.js";
import { periodAsked, periodInputs } from "./period-inputs.js";
import { requireRecord } from "./records.js";

const SESSIONS_SEARCHED = 5;
const REPLACED_SHOWN = 20;

type Remembered = Pick<Correction, "record" | "effects" | "change_set">;

export function wording(most: number): z.ZodString {
  return z
    .string()
    .overwrite((text) => oneLine(cleanText(text)))
    .min(1, "is empty")
    .max(most, `is longer than ${most} characters. Shorten it`);
}

export const remember = operation({
  summary: "Add a record. Without a terminal it is only suggested, until a person accepts it or its quote is found.",
  access: "write",
  scopeSafe: true,
  hostPaths: { message: "text" },
  submits: true,
  input: z.object({
    body: wording(LIMITS.bodyCharacters).describe("One sentence that makes sense alone, close to the words that were said"),
    quote: z
      .string()
      .max(LIMITS.quoteCharacters)
      .overwrite(cleanText)
      .optional()
      .describe("The user's exact words; for a fact, yours will do"),
    kind: choice(DURABLE_KINDS).default("preference").describe("What sort of record it is"),
    title: wording(LIMITS.titleCharacters).optional().describe("Default: the start of the body"),
    ...scopeInputs,
    user_id: userId.optional().describe("Keep it for this customer alone"),
    ...appliesInputs,
    ...periodInputs,
  }),
  async run({ kind, quote, title, user_id = null, always, files, commands, errors, by_topic, ...input }, context) {
    const applies = appliesAsked({ always, files: fromRoot(files, context.env), commands, errors, by_topic }, null);
    const place = await placeOf(context);
    const { config, atTerminal = false } = context;
    // Active at once if a person adds it, or a program adds it for one customer. Never from a model, which a customer can steer.
    const isVouched = atTerminal || (user_id !== null && !context.byAgent);
    const body = withAbsoluteDates(input.body, now());
    const period = periodAsked(input, body);
    if (!atTerminal && givesCredential(body))
      throw new LerimError(
        "usage",
        "That gives a credential, so it was not remembered. Say where the credential is kept instead.",
      );
    const { record, effects, change_set } = await place.store.transaction(async (store): Promise<Remembered> => {
      const scope = await targetScope({ ...place, store }, input);
      const profile = profileOrDefault((await keptProfile(store, scope.scope_id)) ?? DEFAULT_PROFILE, config);
      const isPolicy = user_id === null && scope.scope_type !== "user" && facesCustomers(profile);
      if (isPolicy && !atTerminal) refuseCaseDetails(body, profile);
      const twin = (await recordsToCompare(store, body, [scope.scope_id], user_id)).find(
        (one) => one.body === body && one.status !== "archived" && !one.valid_until && isSamePeriod(one, period),
      );
      if (twin?.status === "active" && applies && atTerminal) {
        const id = twin.record_id;
        return correct(store, id, {}, async (writing, apply) => {
          const guard = await checkGuarded(writing, id, context);
          // Keep the guard's existing files and commands: repeating a rule with new conditions must not lift a refusal.
          if (guard) await moveGuard(writing, guard, guard, { ...guard, ...JSON.parse(applies) });
          const set = { applies, reviewed_at: now() };
          await apply([{ type: "update", id, set, reason: "Said again by hand, with when it applies." }]);
        });
      }
      const asStored = async (id: string): Promise<Remembered> => ({
        record: await requireRecord(store, id),
        effects: [],
        change_set: null,
      });
      if (twin && (twin.status === "active" || !isVouched)) return asStored(twin.record_id);
      const added: NewRecord = {
        ...{
          record_id: randomId("rec"),
          scope_id: scope.scope_id,
          kind,
          title: title ?? shorten(body, LIMITS.titleCharacters),
          body,
        },
        ...(isVouched ? { status: "active", origin: "manual" } : { status: "suggested", origin: quote ? "agent" : "manual" }),
        ...{ valid_from: now(), source_name: null, source_profile: DEFAULT_PROFILE, evidence: [] },
        user_id,
        whose: atTerminal && (isPolicy || user_id) ? "staff" : user_id ? "customer" : undefined,
        details: {
          ...period,
          decision: kind === "decision" ? body : null,
          anchors: anchorsOf(body, scope),
          applies: applies ?? (atTerminal ? appliesJson({ always: true }) : null),
          reviewed_at: atTerminal ? now() : null,
        },
      };
      if (isVouched)
        return correct(store, added.record_id, {}, async (writing, apply) => {
          await apply([{ type: "create", record: added, reason: "Added by hand." }]);
          await meetNeighbours(writing, added.record_id, apply);
        });
      await applyChanges(store, [{ type: "create", record: added, reason: "Proposed without a terminal." }]);
      if (quote && !(await needsApproval(store, scope.scope_id, config))) await awaitQuote(store, added, quote, config);
      return asStored(added.record_id);
    });
    const waiting = quote
      ? "It turns active once the quote is found in a captured turn that says as much."
      : "Accept it with: lerim review";
    const message = record.status === "active" ? "Remembered." : `Suggested. ${waiting}`;
    const gone = await listRecords(place.store, { supersededBy: record.record_id, status: "all" }, { limit: REPLACED_SHOWN });
    const replaced = gone.filter(({ status }) => status === "active").map(({ record_id, body }) => ({ record_id, body }));
    return { record_id: record.record_id, status: record.status, message, record, replaced, effects, change_set };
  },
});

/** The single scope that a request or a record names. A new project or scope is saved first. */
export async function targetScope(place: Place, request: ScopeRequest | MemoryRecord): Promise<Scope> {
  const focus =
    "record_id" in request ? await findScope(place.store, request.scope_id) : (await selectForRecall(place, request)).focus;
  if (!focus)
    throw new LerimError(
      "usage",
      "A record belongs to one scope. Run this in a project, or give --project NAME or --in user:me.",
    );
  if ("record_id" in request) return focus;
  if (focus.scope_type === "project") return findOrCreateProject(place.store, focus as Project);
  await saveScope(place.store, focus);
  return focus;
}

function refuseCaseDetails(body: string, profile: Profile): void {
  // There is no conversation here, so pass the text itself as a tool result: any id in it then counts as a case detail.
  const turns = [{ speaker: "tool", actor: "tool", text: body, at: null, turn: 1, state: "live", fingerprint: "" } as const];
  const detail = caseDetailsOf({ turns, user_id: null }, profile)(body);
  if (detail)
    throw new LerimError("usage", `"${detail}" belongs to one customer's case, and this would be shared. Give their user_id.`);
}

/** The quote is usually from the turn in progress, which the next ingest captures; but it may be stored already. */
async function awaitQuote(
  store: Store,
  { record_id, scope_id, user_id }: NewRecord,
  quote: string,
  config: Config,
): Promise<void> {
  await savePendingQuote(store, { record_id, scope_id, quote });
  const matches = await store.keywords.match("passages", {
    terms: keywords(quote),
    scopes: [partitionOf({ scope_id, user_id })],
    limit: 20,
  });
  for (const key of [...new Set(matches.map(({ id }) => sessionOfPassage(id)))].slice(0, SESSIONS_SEARCHED)) {
    const session = await readSession(store, key);
    if (session) await confirmPendingQuotes(store, session, config);
  }
}
