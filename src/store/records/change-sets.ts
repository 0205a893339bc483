import { isCurrent, type RecordState, type Revision } from "../../core/record.js";
import { changesStanding, type Effect, type EffectKind } from "../../core/records/effect.js";
import { now } from "../../core/time.js";
import { unrestrictedStore } from "../acting.js";
import { EVERY_ROW } from "../sessions/sessions.js";
import { batches, type Store } from "../store.js";
import { applyChanges, type Cause } from "./record-changes.js";
import { countRecords, findRecords } from "./records.js";
import { listVersions, standingVersions, stateOf, type Version } from "./versions.js";

export interface UndoneSet {
  /** The records that are again as they were before the set. */
  restored: string[];
  /** The records that a person has reviewed since the set. They are left unchanged. */
  kept: string[];
}

/** All versions of one record, latest first. */
export type History = Version[];

/** The history of each record that a change set touched, in the order in which the set first touched them. */
export async function historiesOf(store: Store, changeSet: string): Promise<Map<string, History>> {
  const touched = (await listVersions(store, { changeSet }, EVERY_ROW)).reverse();
  const histories = new Map(touched.map(({ record_id }): [string, History] => [record_id, []]));
  for (const ids of batches([...histories.keys()]))
    for (const version of await listVersions(store, { ids }, EVERY_ROW)) histories.get(version.record_id)?.push(version);
  for (const history of histories.values()) history.sort((a, b) => b.version_no - a.version_no);
  return histories;
}

export function versionBefore({ version_no }: Version, history: History): Version | undefined {
  return history.find((one) => one.version_no === version_no - 1);
}

/** The fields that a version changed, with the values that they had before it. */
export function changedBy(version: Version, history: History): Partial<RecordState> {
  const before = versionBefore(version, history);
  const after = stateOf(version);
  const fields = Object.entries(before ? stateOf(before) : {});
  return Object.fromEntries(fields.filter(([key, value]) => after[key as keyof RecordState] !== value));
}

/** Takes back every version of a change set, latest first. A record that the set created is archived. */
export function undoChangeSet(given: Store, changeSet: string, cause: Cause = {}): Promise<UndoneSet> {
  return given.transaction(async (store) => {
    const undone: UndoneSet = { restored: [], kept: [] };
    for (const [id, history] of await historiesOf(store, changeSet)) {
      const standing = standingVersions(history);
      const own = standing.filter(({ change_set }) => change_set === changeSet);
      if (!own[0]) continue;
      const reviewedSince = standing.slice(0, standing.indexOf(own[0])).some((one) => "reviewed_at" in changedBy(one, history));
      if (reviewedSince) undone.kept.push(id);
      else {
        for (const version of own) await applyChanges(store, [await undoing(store, version, history)], cause);
        undone.restored.push(id);
      }
    }
    return undone;
  });
}

/** The change that undoes one version. It resets only the fields that the version changed, so later changes are kept. */
export async function undoing(store: Store, version: Version, history: History): Promise<Exclude<Revision, { type: "create" }>> {
  const taken = { id: version.record_id, undoes: version.version_no, reason: `Undid version ${version.version_no}.` };
  if (!versionBefore(version, history)) return { type: "archive", ...taken, set: { status: "archived", valid_until: now() } };
  const set = changedBy(version, history);
  const { superseded_by_record_id: successor, valid_until: _until, status: _status, ...wording } = set;
  // If the record's former successor has been forgotten since, restore the wording but do not supersede the record again.
  const isForgotten = successor && (await countRecords(unrestrictedStore(store), { ids: [successor], status: "all" })) === 0;
  return { type: "update", ...taken, set: isForgotten ? wording : set };
}

/** What a change set did to each record, found by comparing the record's state before and after the set. */
export async function effectsOf(store: Store, changeSet: string): Promise<Effect[]> {
  const spans = [...(await historiesOf(store, changeSet)).values()].map((history) => {
    const own = history.filter(({ change_set }) => change_set === changeSet);
    return { before: versionBefore(own.at(-1) as Version, history), after: own[0] as Version };
  });
  const successors = await findRecords(
    store,
    spans.flatMap(({ after }) => after.superseded_by_record_id ?? []),
  );
  const own = spans.map(({ before, after }): Effect => {
    const { record_id, body } = after;
    const effect = effectBetween(before, after);
    const by = successors.find((one) => one.record_id === after.superseded_by_record_id);
    return {
      ...{ effect, record_id, body },
      ...(before && before.body !== body && { was: before.body }),
      ...(by && (effect === "replaced" || effect === "merged") && { by: { record_id: by.record_id, body: by.body } }),
    };
  });
  const passive = await overrideEffects(store, spans);
  const isTold = ({ record_id }: Effect): boolean => own.some((one) => one.record_id === record_id && changesStanding(one));
  return [...own, ...passive.filter((one) => one.effect === "overridden" || !isTold(one))];
}

/**
 * What to tell the user about records that a dated record now overrides, or no longer does. They get no version of their own, so
 * this compares the dated record's `overrides` field before and after.
 */
async function overrideEffects(store: Store, spans: { before: Version | undefined; after: Version }[]): Promise<Effect[]> {
  const overriddenBy = (version: Version | undefined): string[] =>
    (version && isCurrent(version) && version.overrides?.split(" ")) || [];
  const effects: Effect[] = [];
  for (const { before, after } of spans) {
    const [was, is] = [overriddenBy(before), overriddenBy(after)];
    const isRedated = before?.starts_at !== after.starts_at || before.ends_at !== after.ends_at;
    const changed = [...was, ...is].filter((id) => isRedated || was.includes(id) !== is.includes(id));
    for (const { record_id, body } of (await findRecords(store, changed)).filter(isCurrent)) {
      const by = { record_id: after.record_id, body: after.body };
      effects.push(
        is.includes(record_id) ? { effect: "overridden", record_id, body, by } : { effect: "released", record_id, body },
      );
    }
  }
  return effects;
}

function effectBetween(before: Version | undefined, after: Version): EffectKind {
  const successor = after.superseded_by_record_id;
  if (successor && successor !== before?.superseded_by_record_id) return after.status === "archived" ? "merged" : "replaced";
  if (after.status === "suggested" && (before?.status !== "suggested" || (before.superseded_by_record_id && !successor)))
    return "suggested";
  if (!before) return after.status === "archived" ? "retired" : "added";
  if (isCurrent(after) && !isCurrent(before)) return before.status === "suggested" ? "accepted" : "restored";
  if (!isCurrent(after) && (isCurrent(before) || before.status !== after.status)) return "retired";
  return before.body === after.body ? "confirmed" : "reworded";
}
