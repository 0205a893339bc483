import * as z from "zod";
import { LerimError } from "../../core/errors.js";
import type { Change, MemoryRecord } from "../../core/record.js";
import { now } from "../../core/time.js";
import { supersede } from "../../curate/curate.js";
import { reinstatements } from "../../learn/similar.js";
import { anchorsOf } from "../../learn/statements.js";
import { selectExactly } from "../../recall/selection.js";
import { waiveGoneNames } from "../../store/records/code-names.js";
import { openConflicts, reopenConflict, settleConflict } from "../../store/records/conflicts.js";
import { endDispute } from "../../store/records/feedback.js";
import { removeGuard } from "../../store/records/guards.js";
import { countRecords, findRecords, listRecords, withoutKey } from "../../store/records/records.js";
import { findScope } from "../../store/scopes.js";
import type { Store } from "../../store/store.js";
import type { Context } from "../framework/contract.js";
import { choice, customerInput, limit, nearby, ownerInput, scopeInputs } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";
import { type Apply, correct, meetNeighbours, previewInputs } from "./correction.js";
import { archival } from "./edit.js";
import { checkGuarded } from "./guards.js";
import { recordId, requireRecord } from "./records.js";

export const reviewList = operation({
  summary: "List what waits for a person: conflicts, rules that an agent called wrong, suggestions and stale records.",
  access: "read",
  scopeSafe: true,
  input: z.object({ ...scopeInputs, ...customerInput, nearby, limit: limit(50, 10_000) }),
  async run(input, context) {
    const place = await placeOf(context);
    const { store } = place;
    const { scopes } = await selectExactly(place, input);
    const open = await openConflicts(store, undefined, scopes);
    const shown = open.slice(0, input.limit);
    const opposed = await findRecords(
      store,
      shown.flatMap(({ record_id, other_id }) => [record_id, other_id]),
    );
    const conflicts = shown.map(({ record_id, other_id, reason }) => {
      const pair = opposed.filter((one) => one.record_id === record_id || one.record_id === other_id);
      return { reason, records: pair.sort((a, b) => a.said_at.localeCompare(b.said_at) || a.key - b.key).map(withoutKey) };
    });
    const stale = await staleRecords(store, scopes);
    const totals = await countQueues(store, scopes, stale);
    // The query walks the records by date until it has its limit, so a limit above the count would have it walk them all.
    const page = { limit: Math.min(input.limit, totals.suggestions), order: "said_at" } as const;
    const suggestions = await listRecords(store, { scopes, status: "suggested" }, page);
    return {
      totals,
      conflicts,
      disputed: (await listRecords(store, { scopes, disputed: true }, { limit: input.limit })).map(withoutKey),
      suggestions: suggestions.map(withoutKey),
      stale: stale.slice(0, input.limit),
    };
  },
});

export const review = operation({
  summary: "Give a verdict on a record: accept it, reject it, prefer it to one that it conflicts with, or keep both.",
  access: "write",
  scopeSafe: true,
  input: z.object({
    verdict: choice(["accept", "reject", "prefer", "both"]).describe("accept, reject, prefer or both"),
    record_id: recordId,
    ...ownerInput,
    other_id: recordId.optional().describe("The other record of the conflict. Needed where there are several"),
    ...previewInputs,
  }),
  async run({ verdict, record_id: id, other_id, ...preview }, context) {
    if (other_id && (verdict === "accept" || verdict === "reject"))
      throw new LerimError("usage", `${verdict} takes one record. To settle a conflict, use prefer or both.`);
    const made = await correct(await context.store(), id, preview, async (store, apply) => {
      const record = await requireRecord(store, id);
      if (verdict === "accept") await accept(store, record, apply);
      else if (verdict === "reject") await reject(store, record, apply, context);
      else await settle(store, record, await requireRecord(store, rivalOf(record, other_id, verdict)), verdict, apply);
    });
    return { ...made, verdict };
  },
});

async function accept(store: Store, record: MemoryRecord, apply: Apply): Promise<void> {
  const { record_id: id, status } = record;
  if (status === "active" && record.reviewed_at && !record.stale && record.disputed === 0) return;
  const scope = await findScope(store, record.scope_id);
  const revived = status === "archived" ? { valid_until: null, superseded_by_record_id: null } : {};
  // Recompute the anchors from today's working tree, so that an accepted record is no longer stale.
  const set = {
    ...revived,
    status: "active",
    reviewed_at: now(),
    anchors: scope ? anchorsOf(record.body, scope) : null,
  } as const;
  await endDispute(store, id);
  await apply([{ type: "update", id, set, reason: "Accepted in review." }]);
  await waiveGoneNames(store, id);
  if (status !== "active") await meetNeighbours(store, id, apply);
}

async function reject(store: Store, record: MemoryRecord, apply: Apply, context: Context): Promise<void> {
  const id = record.record_id;
  const guard = await checkGuarded(store, id, context);
  if (record.status === "archived" && record.reviewed_at && !guard) return;
  await removeGuard(store, id);
  await endDispute(store, id);
  // Restore the records that it replaced, unless it was itself replaced: they would then be served beside its successor.
  const back = record.superseded_by_record_id ? [] : await reinstatements(store, id);
  await apply([
    { type: "archive", id, set: { ...archival(record), reviewed_at: now() }, reason: "Rejected in review." },
    ...back,
  ]);
  for (const change of back) if (change.type === "update") await reopenConflict(store, id, change.id);
}

async function settle(
  store: Store,
  record: MemoryRecord,
  other: MemoryRecord,
  verdict: "prefer" | "both",
  apply: Apply,
): Promise<void> {
  const held = ({ record_id: id }: MemoryRecord, reason: string): Change => ({
    type: "update",
    id,
    set: { reviewed_at: now() },
    reason,
  });
  await apply(
    verdict === "prefer"
      ? [
          held(record, `Preferred to ${other.record_id} in review.`),
          supersede(other, record, `${record.record_id} was preferred in review.`),
        ]
      : [held(record, `Holds beside ${other.record_id}.`), held(other, `Holds beside ${record.record_id}.`)],
  );
  await settleConflict(store, record.record_id, other.record_id);
}

function rivalOf({ record_id: id, conflicts_with: rivals }: MemoryRecord, named: string | undefined, verdict: string): string {
  const rival = named ?? rivals[0];
  if (!rival || !rivals.includes(rival))
    throw new LerimError("wrong_state", `${id} is in no conflict${named ? ` with ${named}` : ""}. See: lerim review list`);
  if (named || rivals.length === 1) return rival;
  throw new LerimError(
    "ambiguous",
    `${id} conflicts with ${rivals.join(" and ")}. Name one: lerim review ${verdict} ${id} ${rival}`,
  );
}

/** The size of each review queue. A caller that already has the stale records passes them, to save a query. */
export async function countQueues(
  store: Store,
  scopes: string[] | undefined,
  stale?: MemoryRecord[],
): Promise<Record<"conflicts" | "disputed" | "suggestions" | "stale", number>> {
  return {
    conflicts: (await openConflicts(store, undefined, scopes)).length,
    disputed: await countRecords(store, { scopes, disputed: true }),
    suggestions: await countRecords(store, { scopes, status: "suggested" }),
    stale: (stale ?? (await staleRecords(store, scopes))).length,
  };
}

export async function staleRecords(store: Store, scopes: string[] | undefined): Promise<MemoryRecord[]> {
  return (await listRecords(store, { scopes, anchored: true }, { limit: 100_000 })).filter(({ stale }) => stale).map(withoutKey);
}
