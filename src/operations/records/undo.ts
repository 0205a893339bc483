import * as z from "zod";
import { LerimError } from "../../core/errors.js";
import { randomId } from "../../core/hash.js";
import { DURABLE_KINDS, isCurrent, type MemoryRecord } from "../../core/record.js";
import { CORRECTION_PREFIX, CURATION_PREFIX } from "../../core/records/effect.js";
import { now } from "../../core/time.js";
import { undoReading } from "../../learn/reading/undo.js";
import { reinstatements } from "../../learn/similar.js";
import { unrestrictedStore } from "../../store/acting.js";
import { MERGE_PREFIX } from "../../store/projects/merges.js";
import { listReadings } from "../../store/readings.js";
import {
  changedBy,
  effectsOf,
  type History,
  historiesOf,
  type UndoneSet,
  undoChangeSet,
  undoing,
  versionBefore,
} from "../../store/records/change-sets.js";
import { settleConflict } from "../../store/records/conflicts.js";
import { findCorrection, restoreUnversioned } from "../../store/records/corrections.js";
import { moveGuard, removeGuard } from "../../store/records/guards.js";
import { applyChanges, type Cause } from "../../store/records/record-changes.js";
import { countVersions, listVersions, standingVersions, type Version } from "../../store/records/versions.js";
import { EVERY_ROW } from "../../store/sessions/sessions.js";
import type { Store } from "../../store/store.js";
import { isFromTeam } from "../../team/receive.js";
import type { Context } from "../framework/contract.js";
import { ownerInput } from "../framework/inputs.js";
import { operation } from "../framework/operation.js";
import { type Outcome, previewInputs, sideEffects, unlessUnseen } from "./correction.js";
import { checkGuarded, MADE_A_GUARD, requirePerson } from "./guards.js";
import { recordId, requireRecord } from "./records.js";

const CHANGE_SET = new RegExp(`^(?:read|set|${CORRECTION_PREFIX}|${CURATION_PREFIX})_`);
/** A correction cannot be undone once a later version has changed one of these fields, or a field that the correction changed. */
const STANDING_FIELDS = ["status", "valid_until", "superseded_by_record_id", "reviewed_at", "scope_id", "body"];

export interface Undone extends Outcome {
  undone: Pick<Version, "version_id" | "version_no" | "change_kind" | "change_reason">;
  record: MemoryRecord;
  /** Present if a whole change set was undone. */
  change_set?: UndoneSet & { id: string };
}

/** A version to take back, by itself or with the rest of its change set. */
interface Target {
  version: Version;
  changeSet?: string | null;
}

export const undo = operation({
  summary:
    "Take back the last change, or the last to a record, with all that followed from it. Each further undo goes one step back.",
  access: "write",
  scopeSafe: true,
  input: z.object({
    ...ownerInput,
    record_id: recordId
      .optional()
      .describe("The id of a record, a version, a reading or a change set. Default: what changed last"),
    ...previewInputs,
  }),
  async run({ record_id: named, ...preview }, context): Promise<Undone> {
    return unlessUnseen(await context.store(), preview, async (store) => {
      const { version, changeSet } = await targetOf(store, named);
      const cause = { changeSet: randomId("undo") };
      const change_set = changeSet ? { id: changeSet, ...(await undoSet(store, changeSet, cause, context)) } : undefined;
      if (!changeSet) await undoVersion(store, version, cause, context);
      const { record_id, version_id, version_no, change_kind, change_reason } = version;
      const effects = sideEffects(await effectsOf(store, cause.changeSet), record_id);
      const undone = { version_id, version_no, change_kind, change_reason };
      return { undone, record: await requireRecord(store, record_id), effects, change_set };
    });
  },
});

async function targetOf(store: Store, named: string | undefined): Promise<Target> {
  if (named && CHANGE_SET.test(named)) return { version: await leadingVersion(store, named), changeSet: named };
  const isVersion = named?.startsWith("ver_");
  const [latest] = isVersion
    ? await listVersions(store, { versionId: named }, { limit: 1 })
    : named
      ? [await requireRecord(store, named)]
      : ownLastChanges(standingVersions(await listVersions(store, { kinds: DURABLE_KINDS }, { limit: 1000 })));
  if (!latest)
    throw new LerimError(
      "not_found",
      `There is ${named ? `no version ${named}` : "nothing to undo"}. See: lerim query versions list`,
    );
  const id = latest.record_id;
  const history = await historyOf(store, id);
  const [version] = standingVersions(history);
  if (!version)
    throw new LerimError("wrong_state", `Every change to ${id} has been undone. To bring it back: lerim review accept ${id}`);
  if (isVersion && version.version_id !== named)
    throw new LerimError("wrong_state", `${id} has changed since ${named}. Undo its later changes first: lerim undo ${id}`);
  const { change_set } = version;
  if (!named && change_set) return { version: await leadingVersion(store, change_set), changeSet: change_set };
  // If the named record was superseded by a correction, undo only that version, so that both records are served.
  return { version, changeSet: isCorrection(change_set) && !newSuccessor(version, history) ? change_set : null };
}

/** The version that `undo` reports for the change set that it takes back: the corrected record's, or else the set's latest. */
async function leadingVersion(store: Store, changeSet: string): Promise<Version> {
  const versions = await listVersions(store, { changeSet }, isCorrection(changeSet) ? EVERY_ROW : { limit: 1 });
  const { record_id } = (await findCorrection(store, changeSet)) ?? {};
  const version = versions.findLast((one) => one.record_id === record_id) ?? versions[0];
  if (version) return version;
  throw new LerimError("not_found", `No change belongs to ${changeSet}. See: lerim query versions list`);
}

async function undoSet(store: Store, changeSet: string, cause: Cause, context: Context): Promise<UndoneSet> {
  const byKind = async (): Promise<UndoneSet> => {
    if (isCorrection(changeSet)) return undoWhole(store, changeSet, cause, context);
    if (changeSet.startsWith(`${CURATION_PREFIX}_`)) return undoCuration(store, changeSet, cause, context);
    const isReading = (await listReadings(store, { id: changeSet }, 1)).length > 0;
    return isReading ? undoReading(store, changeSet) : undoChangeSet(store, changeSet, cause);
  };
  const { restored, kept } = await byKind();
  if (restored.length + kept.length === 0) throw new LerimError("wrong_state", `${changeSet} has been undone already.`);
  return { restored, kept };
}

/** Each pair that the run merged or superseded is also marked as settled, or the next run would do the same again. */
async function undoCuration(store: Store, changeSet: string, cause: Cause, context: Context): Promise<UndoneSet> {
  for (const [id, history] of await historiesOf(store, changeSet))
    for (const version of standingVersions(history)) {
      const successor = version.change_set === changeSet && newSuccessor(version, history);
      if (successor) await settleConflict(store, id, successor);
    }
  return undoWhole(store, changeSet, cause, context);
}

/** Takes back every version of the set. If a later change of one of its records is in the way, it throws and takes back none. */
async function undoWhole(store: Store, changeSet: string, cause: Cause, context: Context): Promise<UndoneSet> {
  if ((await countVersions(store, { changeSet })) < (await countVersions(unrestrictedStore(store), { changeSet })))
    throw new LerimError("forbidden", "That change also reached a scope that this token does not cover, so it cannot go back.");
  for (const [id, history] of await historiesOf(store, changeSet)) {
    const standing = standingVersions(history);
    const own = standing.filter(({ change_set }) => change_set === changeSet);
    if (!own[0]) continue;
    for (const version of own) checkVisible(version, history);
    const fields = new Set([...STANDING_FIELDS, ...own.flatMap((version) => Object.keys(changedBy(version, history)))]);
    const later = standing.slice(0, standing.indexOf(own[0]));
    if (later.some((version) => Object.keys(changedBy(version, history)).some((field) => fields.has(field))))
      throw new LerimError("wrong_state", `${id} has changed since, so nothing was undone. Undo that first: lerim undo ${id}`);
  }
  const log = await findCorrection(store, changeSet);
  if (log && (log.before.guard || (await checkGuarded(store, log.record_id, context)))) requirePerson(context);
  const undone = await undoChangeSet(store, changeSet, cause);
  if (log && undone.restored.length > 0) await restoreUnversioned(store, log);
  for (const id of undone.restored) await reinstateIfWithdrawn(store, id, cause);
  return undone;
}

/** Undoes one version without the rest of its change set, and marks the record as reviewed so that no extractor redoes it. */
async function undoVersion(store: Store, version: Version, cause: Cause, context: Context): Promise<void> {
  const id = version.record_id;
  const history = await historyOf(store, id);
  checkVisible(version, history);
  const guard = await checkGuarded(store, id, context);
  const [from, to] = [version, versionBefore(version, history)].map((one) => JSON.parse(one?.applies ?? "{}"));
  if (version.change_reason === MADE_A_GUARD) await removeGuard(store, id);
  else if (guard) await moveGuard(store, guard, from, to);
  const change = await undoing(store, version, history);
  await applyChanges(store, [{ ...change, set: { ...change.set, reviewed_at: now() } }], cause);
  await reinstateIfWithdrawn(store, id, cause);
  // Mark the pair as settled, or the next curation would supersede the record again.
  const successor = newSuccessor(version, history);
  if (successor) await settleConflict(store, id, successor);
}

/** A record that an undo has just withdrawn no longer replaces any, so those supersessions are undone with it. */
async function reinstateIfWithdrawn(store: Store, id: string, cause: Cause): Promise<void> {
  const history = await historyOf(store, id);
  const [after, before] = [history[0], history.find(({ change_set }) => change_set !== cause.changeSet)];
  if (!before || !after || !isCurrent(before) || after.status === "active" || after.superseded_by_record_id) return;
  for (const change of await reinstatements(store, id)) {
    if (change.type !== "update") continue;
    const own = await historyOf(store, change.id);
    const supersession = standingVersions(own).find((version) => newSuccessor(version, own) === id);
    await applyChanges(store, [{ ...change, undoes: supersession?.version_no }], cause);
  }
}

function checkVisible(version: Version, history: History): void {
  if (version.version_no === 1 || versionBefore(version, history)) return;
  const fault = `${version.record_id} was moved here from a scope that this token does not cover, so it cannot go back.`;
  throw new LerimError("forbidden", fault);
}

async function historyOf(store: Store, id: string): Promise<History> {
  return (await listVersions(store, { ids: [id] }, EVERY_ROW)).sort((a, b) => b.version_no - a.version_no);
}

/** The id that this version wrote to `superseded_by_record_id`, or null if it set none. */
function newSuccessor(version: Version, history: History): string | null {
  return "superseded_by_record_id" in changedBy(version, history) ? version.superseded_by_record_id : null;
}

function isCorrection(changeSet: string | null): boolean {
  return changeSet?.startsWith(`${CORRECTION_PREFIX}_`) ?? false;
}

/**
 * The candidates for an undo without an id: each record's latest version, unless a teammate or a project merge made it.
 * An undo is synced to the team, so taking back a teammate's change needs the record's id.
 */
function ownLastChanges(versions: Version[]): Version[] {
  return versions.filter(
    (one) =>
      !isFromTeam(one) &&
      !one.change_set?.startsWith(MERGE_PREFIX) &&
      one === versions.find(({ record_id }) => record_id === one.record_id),
  );
}
