import { type Change, isCurrent, type MemoryRecord } from "../core/record.js";
import { supersede } from "../curate/curate.js";
import { recurate } from "../learn/similar.js";
import { pairedWith } from "../store/records/conflicts.js";
import { applyChanges } from "../store/records/record-changes.js";
import { findRecord, listRecords } from "../store/records/records.js";
import { EVERY_ROW } from "../store/sessions/sessions.js";
import type { Store } from "../store/store.js";

const REOPENED = { status: "active", valid_until: null, superseded_by_record_id: null } as const;

/** Curates records that different laptops wrote independently. Only the server does this, so all machines converge. */
export async function settleArrivals(store: Store, { added, changed }: Record<"added" | "changed", string[]>): Promise<void> {
  const follows = async (id: string): Promise<Change[]> => {
    const record = await findRecord(store, id);
    return record && isCurrent(record) ? recurate(store, record) : [];
  };
  for (const id of [...changed, ...added]) {
    const replaced = await listRecords(store, { supersededBy: id, status: "all" }, EVERY_ROW);
    for (const one of [id, ...replaced.map(({ record_id }) => record_id)])
      await applyChanges(store, await reopenings(store, one));
  }
  for (const id of [...changed, ...added]) {
    const changes = await follows(id);
    // If a new record duplicates one that the team has, merge it into the existing record, which keeps its id.
    const repeat = added.includes(id) ? changes.find((change) => change.type === "archive") : undefined;
    const absorbing = repeat?.type === "archive" ? await follows(repeat.id) : [];
    await applyChanges(store, absorbing.some((change) => change.type === "archive" && change.id === id) ? absorbing : changes);
  }
}

/**
 * The changes that reactivate a superseded record, if its chain of successors leads back to itself (two laptops superseded in
 * opposite directions), or if it was said again later than its successor.
 */
async function reopenings(store: Store, id: string): Promise<Change[]> {
  const record = await findRecord(store, id);
  const line: MemoryRecord[] = [];
  for (let at = record; at?.superseded_by_record_id; ) {
    if (at.superseded_by_record_id === id)
      return [{ type: "update", id, set: REOPENED, reason: "What replaced it was replaced by it." }];
    at = await findRecord(store, at.superseded_by_record_id);
    if (!at || line.some(({ record_id }) => record_id === at?.record_id)) break;
    line.push(at);
  }
  const [successor] = line;
  if (record?.status !== "active" || !successor || !isCurrent(successor) || record.said_at <= successor.said_at) return [];
  const ruled = (await pairedWith(store, id)).some(
    (pair) => pair.settled_at !== null && [pair.record_id, pair.other_id].includes(successor.record_id),
  );
  return ruled
    ? []
    : [{ type: "update", id, set: REOPENED, reason: "It was said again after its reversal." }, supersede(successor, record)];
}
