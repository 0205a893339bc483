import * as z from "zod";
import { randomId } from "../../core/hash.js";
import { type Change, isCurrent, type MemoryRecord } from "../../core/record.js";
import { CORRECTION_PREFIX, changesStanding, type Effect } from "../../core/records/effect.js";
import { now } from "../../core/time.js";
import { recurate } from "../../learn/similar.js";
import { effectsOf } from "../../store/records/change-sets.js";
import { settleConflict } from "../../store/records/conflicts.js";
import { readUnversioned, saveCorrection } from "../../store/records/corrections.js";
import { applyChanges } from "../../store/records/record-changes.js";
import { findRecord, findRecords } from "../../store/records/records.js";
import type { Store } from "../../store/store.js";
import { flag } from "../framework/inputs.js";
import { recordId, requireRecord } from "./records.js";

export const previewInputs = {
  dry_run: flag("Show what else it would change, and change nothing"),
  only_affecting: z
    .array(recordId)
    .max(10_000)
    .optional()
    .describe("Change nothing if it would retire or bring back a record other than these"),
};

export interface Preview {
  dry_run?: boolean;
  only_affecting?: string[];
}

export interface Outcome {
  /** The side effects on other records, and on the corrected record if another replaces or absorbs it. */
  effects: Effect[];
  /** False if nothing was written: in a dry run, or because an effect lies outside `only_affecting`. */
  applied: boolean;
  dry_run: boolean;
}

export interface Correction extends Outcome {
  record: MemoryRecord;
  /** The id to give `undo`. Null if nothing changed. */
  change_set: string | null;
}

export type Apply = (changes: Change[]) => Promise<void>;

const ROLL_BACK = new Error("Held back for the caller to see first.");

/** Runs `work` in a transaction. Rolls it back in a dry run, or if it retires or restores a record outside `only_affecting`. */
export async function unlessUnseen<Result extends Pick<Outcome, "effects">>(
  store: Store,
  { dry_run = false, only_affecting: seen }: Preview,
  work: (store: Store) => Promise<Result>,
): Promise<Result & Outcome> {
  let held: Result | undefined;
  try {
    return await store.transaction(async (writing) => {
      held = await work(writing);
      if (dry_run || held.effects.some((one) => changesStanding(one) && seen?.includes(one.record_id) === false)) throw ROLL_BACK;
      return { ...held, applied: true, dry_run };
    });
  } catch (error) {
    if (error !== ROLL_BACK) throw error;
    return { ...(held as Result), applied: false, dry_run };
  }
}

/**
 * Runs a correction of one record. The changes that `work` passes to `apply` share a change set, and the record's unversioned
 * state (dispute, guard, conflicts, stale mark) is logged before and after, so that `undo` can restore all of it.
 */
export async function correct(
  given: Store,
  id: string,
  preview: Preview,
  work: (store: Store, apply: Apply) => Promise<void>,
): Promise<Correction> {
  const changeSet = randomId(CORRECTION_PREFIX);
  const result = await unlessUnseen(given, preview, async (store) => {
    const rivals = (await findRecord(store, id))?.conflicts_with ?? [];
    const before = await readUnversioned(store, id);
    await work(store, (changes) => applyChanges(store, changes, { changeSet }));
    const made = await effectsOf(store, changeSet);
    if (made.length > 0)
      await saveCorrection(store, changeSet, { record_id: id, before, after: await readUnversioned(store, id) });
    const record = await requireRecord(store, id);
    const flagged = await findRecords(
      store,
      record.conflicts_with.filter((other) => !rivals.includes(other)),
    );
    const effects = [
      ...sideEffects(made, id),
      ...flagged.map(({ record_id, body }): Effect => ({ effect: "flagged", record_id, body })),
    ];
    return { record, effects, change_set: made.length > 0 ? changeSet : null };
  });
  return result.applied ? result : { ...result, change_set: null };
}

/**
 * Curates a record that was just accepted, reworded or moved: merges its repeats, and supersedes or flags what contradicts it.
 * With `saidNow`, it is compared as if it were said now, and not at the date of its quotes.
 */
export async function meetNeighbours(store: Store, id: string, apply: Apply, { saidNow = false } = {}): Promise<void> {
  const record = await requireRecord(store, id);
  if (!isCurrent(record) || record.kind === "episode") return;
  const changes = await recurate(store, saidNow ? { ...record, said_at: now() } : record);
  await apply(changes);
  const replaced = changes.flatMap((change) => (change.type === "supersede" && change.id !== id ? change.id : []));
  // A team's server orders records by their quotes' dates, and would reverse this supersession unless the pair is settled.
  for (const other of await findRecords(store, replaced))
    if (other.said_at > record.said_at) await settleConflict(store, id, other.record_id);
}

/** The effects that start or stop serving a record, except the one that was asked for on record `id` itself. */
export function sideEffects(effects: Effect[], id: string): Effect[] {
  return effects.filter((one) => changesStanding(one) && (one.record_id !== id || one.by));
}
