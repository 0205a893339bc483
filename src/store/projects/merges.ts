import { sql } from "kysely";
import { randomId } from "../../core/hash.js";
import type { Project } from "../../core/project.js";
import { type Clue, clues } from "../../core/projects/clues.js";
import { now } from "../../core/time.js";
import { copyTombstones } from "../forget/tombstones.js";
import { reindexRecords } from "../records/record-changes.js";
import { reindexPassages } from "../sessions/passages.js";
import { batches, type Store } from "../store.js";
import { feedRecord } from "../team/feeds.js";
import { addClues, listClues, removeClues, UNGROUPED } from "./clues.js";
import { saveProject, withoutClues } from "./projects.js";

export const MERGE_PREFIX = "merge";

/** The rows that a merge moves, by their keys. */
export interface Moved {
  sessions: number[];
  records: string[];
  readings: string[];
  submissions: string[];
}

export interface Merge {
  /** Also the id of the change set that merged the two projects' duplicate records. */
  merge_id: string;
  /** The project that `project` was merged into. */
  scope_id: string;
  merged_at: string;
  reason: string;
  project: Project;
  moved: Moved;
  /** `clues` are all of the merged project's clues. `given` are the clues that the merge added to the target. */
  clues: Clue[];
  given: Clue[];
  /** The key and original id of each session that was renamed because the target had a session with the same id. */
  renamed: [number, string][];
}

/** Latest first. */
export async function listMerges({ db }: Store): Promise<Merge[]> {
  const rows = await db.selectFrom("project_merges").selectAll().orderBy("key", "desc").execute();
  return rows.map(({ key: _key, details, ...row }) => ({ ...row, ...JSON.parse(details) }));
}

/** Moves all of a project's rows into another project, and logs what an undo needs. Call inside a transaction. */
export async function moveProject(store: Store, project: Project, into: string, reason: string): Promise<Merge> {
  const { db } = store;
  const from = project.scope_id;
  const moved = await rowsOf(store, from);
  const renamed = await namesakeSessions(store, from, into);
  for (const [key, id] of renamed) await setSessionId(store, key, `${id}-${from.slice(-6)}`);
  await moveRows(store, moved, from, into);
  // The feed also lists records that have moved out of the project, whose old versions still name it as their scope.
  const fed = await db.selectFrom("feed_entries").select("record_id").where("scope_id", "=", from).execute();
  await repointVersions(
    store,
    fed.flatMap(({ record_id }) => record_id ?? []),
    from,
    into,
  );
  for (const table of ["reading_pages", "injections", "project_merges"] as const)
    await db.updateTable(table).set({ scope_id: into }).where("scope_id", "=", from).execute();
  const own = (await listClues(store, [from])).map(({ kind, value }): Clue => ({ kind, value }));
  const carried = own.filter(({ kind }) => kind !== "name" && kind !== "chosen" && kind !== "pending");
  const given = await addClues(store, into, [...carried, ...clues("former", [from])]);
  for (const table of ["project_clues", "feed_entries", "feeds", "team_progress", "team_records", "scopes"] as const)
    await db.deleteFrom(table).where("scope_id", "=", from).execute();

  const row = { merge_id: randomId(MERGE_PREFIX), scope_id: into, merged_at: now(), reason };
  const details = { project: withoutClues(project), moved, clues: own, given, renamed };
  await db
    .insertInto("project_merges")
    .values({ ...row, details: JSON.stringify(details) })
    .execute();
  return { ...row, ...details };
}

/**
 * Undoes a merge: recreates the merged project with the rows in `moved`, and marks the two so that automatic grouping never joins
 * them again. Call inside a transaction.
 */
export async function moveBack(store: Store, merge: Merge, moved: Moved): Promise<void> {
  const { db } = store;
  const [from, back] = [merge.scope_id, merge.project.scope_id];
  await saveProject(store, merge.project);
  await removeClues(store, from, merge.given);
  await addClues(store, back, [...merge.clues, ...clues("apart", [from]), UNGROUPED]);
  await moveRows(store, moved, from, back);
  for (const [key, id] of merge.renamed) await setSessionId(store, key, id);
  for (const id of moved.records) await feedRecord(store, from, id);
  await dropWaitingPages(store, from);
  await db.deleteFrom("project_merges").where("merge_id", "=", merge.merge_id).execute();
  const earlier = new Set(merge.clues.flatMap(({ kind, value }) => (kind === "former" ? value : [])));
  for (const { merge_id, project } of await listMerges(store))
    if (earlier.has(project.scope_id))
      await db.updateTable("project_merges").set({ scope_id: back }).where("merge_id", "=", merge_id).execute();
}

/** Inside a transaction, moves one session to another scope, with these records. */
export async function moveSession(store: Store, key: number, records: string[], from: string, into: string): Promise<void> {
  await moveRows(store, { sessions: [key], records, readings: [], submissions: [] }, from, into);
  for (const id of records) await feedRecord(store, from, id);
  await dropWaitingPages(store, from);
}

export async function rowsOf({ db }: Store, scope: string): Promise<Moved> {
  const [sessions, records, readings, submissions] = [
    await db.selectFrom("sessions").select("key").where("scope_id", "=", scope).execute(),
    await db.selectFrom("records").select("record_id").where("scope_id", "=", scope).execute(),
    await db.selectFrom("readings").select("reading_id").where("scope_id", "=", scope).execute(),
    await db.selectFrom("submissions").select("name").where("scope_id", "=", scope).execute(),
  ];
  return {
    sessions: sessions.map(({ key }) => key),
    records: records.map(({ record_id }) => record_id),
    readings: readings.map(({ reading_id }) => reading_id),
    submissions: submissions.map(({ name }) => name),
  };
}

async function moveRows(store: Store, moved: Moved, from: string, into: string): Promise<void> {
  const { db } = store;
  const set = { scope_id: into };
  for (const batch of batches(moved.sessions)) {
    const sessions = await db
      .updateTable("sessions")
      .set(set)
      .where("key", "in", batch)
      .returning(["key", "session_id"])
      .execute();
    for (const { key } of sessions) await reindexPassages(store, key);
    const ids = sessions.map(({ session_id }) => session_id);
    await db.updateTable("injections").set(set).where("session_id", "in", ids).where("scope_id", "=", from).execute();
  }
  for (const batch of batches(moved.records)) {
    await reindexRecords(
      store,
      await db.updateTable("records").set(set).where("record_id", "in", batch).returningAll().execute(),
    );
    await db.updateTable("proposals").set(set).where("record_id", "in", batch).execute();
  }
  await repointVersions(store, moved.records, from, into);
  for (const batch of batches(moved.readings))
    for (const table of ["readings", "reading_pages"] as const)
      await db.updateTable(table).set(set).where("reading_id", "in", batch).execute();
  for (const batch of batches(moved.submissions))
    await db.updateTable("submissions").set(set).where("name", "in", batch).execute();
  await copyTombstones(store, from, into);
}

/** Deletes the scope's unsubmitted pages, which may cover sessions that have moved. They are rebuilt when next requested. */
async function dropWaitingPages({ db }: Store, scope: string): Promise<void> {
  await db.deleteFrom("reading_pages").where("scope_id", "=", scope).where("reading_id", "is", null).execute();
}

/** Rewrites the scope id in these records' versions. Otherwise an undo would put a record back in its old scope. */
async function repointVersions({ db }: Store, records: string[], from: string, into: string): Promise<void> {
  const state = sql<string>`replace(state, ${`"scope_id":"${from}"`}, ${`"scope_id":"${into}"`})`;
  for (const batch of batches(records)) await db.updateTable("versions").set({ state }).where("record_id", "in", batch).execute();
}

/** The key and id of each session in `from` whose agent and id also occur in `into`, where they must be unique. */
async function namesakeSessions({ db }: Store, from: string, into: string): Promise<[number, string][]> {
  const rows = await db
    .selectFrom("sessions as own")
    .innerJoin("sessions as other", (join) =>
      join.onRef("other.session_id", "=", "own.session_id").onRef("other.agent", "=", "own.agent"),
    )
    .select(["own.key", "own.session_id"])
    .where("own.scope_id", "=", from)
    .where("other.scope_id", "=", into)
    .execute();
  return rows.map(({ key, session_id }) => [key, session_id]);
}

async function setSessionId({ db }: Store, key: number, session_id: string): Promise<void> {
  await db.updateTable("sessions").set({ session_id }).where("key", "=", key).execute();
  await db.updateTable("evidence").set({ session_id }).where("session_key", "=", key).execute();
  await db.updateTable("records").set({ source_session_id: session_id }).where("session_key", "=", key).execute();
}
