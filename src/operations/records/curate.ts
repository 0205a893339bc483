import * as z from "zod";
import { checkCode } from "../../background/check-code.js";
import { randomId } from "../../core/hash.js";
import { type Change, DURABLE_KINDS, isCurrent } from "../../core/record.js";
import { CURATION_PREFIX } from "../../core/records/effect.js";
import { now } from "../../core/time.js";
import { recurate } from "../../learn/similar.js";
import { selectExactly } from "../../recall/selection.js";
import { saveRun } from "../../store/queue/runs.js";
import { applyChanges } from "../../store/records/record-changes.js";
import { findRecord, listRecordIds } from "../../store/records/records.js";
import { queueHealth } from "../capture/queue.js";
import { flag, scopeInputs } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";
import { describeSelection } from "./records.js";
import { staleRecords } from "./review.js";

export interface CurateEvent {
  action: "merge" | "supersede" | "conflict" | "stale";
  record_id: string;
  other_id: string | null;
  reason: string;
}

export const curate = operation({
  summary: "Merge repeats, supersede what was reversed, flag conflicts, and list stale records.",
  access: "write",
  adminOnly: true,
  input: z.object({ ...scopeInputs, dry_run: flag("Show what would change, and change nothing") }),
  async run({ dry_run, ...input }, context) {
    const started = now();
    const place = await placeOf(context);
    const selection = await selectExactly(place, input);
    const ids = await listRecordIds(place.store, { scopes: selection.scopes, kinds: DURABLE_KINDS });
    const changeSet = randomId(CURATION_PREFIX);
    // Keyed by pair: a dry run writes nothing, so it finds each pair twice, once from each of its records.
    const events = new Map<string, CurateEvent>();
    for (const [done, id] of ids.entries()) {
      context.onProgress?.({ stage: "Curating", done, total: ids.length });
      const within = (await findRecord(place.store, id))?.scope_id;
      await place.store.transaction(async (store) => {
        const record = await findRecord(store, id);
        const changes = record && record.scope_id === within && isCurrent(record) ? await recurate(store, record) : [];
        if (!dry_run) await applyChanges(store, changes, { changeSet });
        for (const event of changes.flatMap(eventOf)) {
          const pair = [event.record_id, event.other_id].sort().join();
          if (!events.has(pair)) events.set(pair, event);
        }
      }, within);
    }
    if (!dry_run) await checkCode(place.store, context.env, { scopes: selection.scopes, force: true });
    for (const { record_id, stale } of await staleRecords(place.store, selection.scopes)) {
      events.set(record_id, { action: "stale", record_id, other_id: null, reason: stale ?? "" });
    }
    const count = (wanted: CurateEvent["action"]): number =>
      [...events.values()].filter(({ action }) => action === wanted).length;
    const curate_metrics = {
      examined: ids.length,
      merged: count("merge"),
      superseded: count("supersede"),
      conflicts: count("conflict"),
      stale: count("stale"),
    };
    if (!dry_run) await saveRun(place.store, "curate", started, curate_metrics);
    const { projects_used: projects } = await describeSelection(place.store, selection);
    const queue_health = await queueHealth(place.store);
    return {
      dry_run,
      projects,
      curate_metrics,
      events: [...events.values()],
      change_set: !dry_run && curate_metrics.merged + curate_metrics.superseded > 0 ? changeSet : null,
      queue_health,
    };
  },
});

function eventOf(change: Change): CurateEvent[] {
  if (change.type === "create" || change.type === "update") return [];
  const { id: record_id, reason } = change;
  if (change.type === "conflict") return [{ action: "conflict", record_id, other_id: change.other, reason }];
  return [
    {
      action: change.type === "archive" ? "merge" : "supersede",
      record_id,
      other_id: change.set.superseded_by_record_id ?? null,
      reason,
    },
  ];
}
