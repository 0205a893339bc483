import type { Project } from "../../core/project.js";
import { valuesOf } from "../../core/projects/clues.js";
import { contains } from "../../core/projects/folders.js";
import { type Change, DURABLE_KINDS, isCurrent, type MemoryRecord } from "../../core/record.js";
import { unscoped } from "../../core/scope.js";
import { reconcile } from "../../curate/curate.js";
import { recurate, similarRecords } from "../../learn/similar.js";
import { recordsFrom } from "../../store/forget/removal.js";
import { listMerges, type Merge, type Moved, moveBack, moveProject, moveSession, rowsOf } from "../../store/projects/merges.js";
import { undoChangeSet } from "../../store/records/change-sets.js";
import { applyChanges } from "../../store/records/record-changes.js";
import { findRecord, findRecords, listRecordIds } from "../../store/records/records.js";
import { EVERY_ROW, listSessions } from "../../store/sessions/sessions.js";
import type { Store } from "../../store/store.js";

/**
 * Moves one project into another and curates the result: duplicates are folded, and the later of two contradicting records wins.
 * Call it inside a transaction.
 */
export async function mergeProject(store: Store, from: Project, into: Project, reason: string): Promise<Merge> {
  const arriving = await listRecordIds(store, { scopes: [from.scope_id], kinds: DURABLE_KINDS });
  const merge = await moveProject(store, from, into.scope_id, reason);
  await curateArrivals(store, arriving, merge.merge_id);
  return merge;
}

/** Moves a session that had no project, with its records, into the project now known for it. Call it inside a transaction. */
export async function placeUnscoped(store: Store, key: number, into: string): Promise<void> {
  const from = unscoped().scope_id;
  const learnt = (await findRecords(store, await recordsFrom(store, [key]))).filter(({ scope_id }) => scope_id === from);
  const idsOf = (records: MemoryRecord[]): string[] => records.map(({ record_id }) => record_id);
  await moveSession(store, key, idsOf(learnt), from, into);
  await curateArrivals(store, idsOf(learnt.filter(({ kind }) => kind !== "episode")));
}

/**
 * Undoes a merge. Sessions that ran in the merged project's folders since then move back too, with their records. Call it inside
 * a transaction.
 */
export async function undoMerge(store: Store, merge: Merge): Promise<Moved> {
  await undoChangeSet(store, merge.merge_id);
  const present = await rowsOf(store, merge.scope_id);
  const folders = valuesOf(merge.given, "folder");
  const had = new Set(merge.moved.sessions);
  const sessions = (await listSessions(store, { scopes: [merge.scope_id], quoted: true }, EVERY_ROW))
    .filter(
      ({ key, cwd, captured_at }) =>
        had.has(key) || (cwd && captured_at > merge.merged_at && folders.some((folder) => contains(folder, cwd))),
    )
    .map(({ key }) => key);
  const still = (here: string[], wanted: string[]): string[] => {
    const set = new Set(wanted);
    return here.filter((id) => set.has(id));
  };
  const moved = {
    sessions,
    records: still(present.records, [...merge.moved.records, ...(await recordsFrom(store, sessions))]),
    readings: still(present.readings, merge.moved.readings),
    submissions: still(present.submissions, merge.moved.submissions),
  };
  await moveBack(store, merge, moved);
  return moved;
}

/** The later merge, if any, that moved this merge's result into yet another project. */
export async function mergeOver(store: Store, { merge_id, project }: Merge): Promise<Merge | undefined> {
  return (await listMerges(store)).find(
    (other) => other.merge_id !== merge_id && valuesOf(other.clues, "former").includes(project.scope_id),
  );
}

async function curateArrivals(store: Store, ids: string[], changeSet?: string): Promise<void> {
  for (const id of ids) {
    for (const changesFor of [reconcileWithAuthored, recurate]) {
      const record = await findRecord(store, id);
      if (record && isCurrent(record)) await applyChanges(store, await changesFor(store, record), { changeSet });
    }
  }
}

/**
 * Reconciles a moved record with similar reader records and notes. Curation normally skips those because their author saw the
 * existing records, but no author saw both projects.
 */
async function reconcileWithAuthored(store: Store, record: MemoryRecord): Promise<Change[]> {
  for (const other of await similarRecords(store, record.body, [record.scope_id], record.user_id)) {
    const isWritten = other.origin === "model" || (other.origin === "note" && record.origin === "note");
    const changes = isWritten && isCurrent(other) ? reconcile(other, [{ ...record, origin: "local" }]) : [];
    if (changes.some(({ type }) => type === "archive")) return changes;
  }
  return [];
}
