import type { Selectable } from "kysely";
import type { Located, Project } from "../../core/project.js";
import { type Clue, clues, valuesOf } from "../../core/projects/clues.js";
import { folderKey } from "../../core/projects/folders.js";
import { identify, type Known, lookupClues } from "../../core/projects/identity.js";
import { usualRemote } from "../../core/projects/remote.js";
import { scopeOf } from "../../core/scope.js";
import { confined } from "../acting.js";
import { batches, type Store } from "../store.js";
import type { Tables } from "../tables.js";
import { byScope, findClues, listClues, presentId, UNINDEXED } from "./clues.js";

/** All projects, or those with these ids. */
export async function listProjects(store: Store, ids?: string[]): Promise<Project[]> {
  const all = confined(store, "scope_id", store.db.selectFrom("scopes")).selectAll().where("scope_type", "=", "project");
  const found: Selectable<Tables["scopes"]>[][] = [];
  for (const query of ids ? batches(ids).map((batch) => all.where("scope_id", "in", batch)) : [all])
    found.push(await query.orderBy("label").execute());
  return found.flat().map((row) => ({ ...row, basis: row.basis ?? "folder" }));
}

/** The stored project that matches a located folder. If several repositories have used that folder, the one in use at `at`. */
export async function findKnown(store: Store, located: Located, at?: string | null): Promise<Known | undefined> {
  const matched = await findClues(store, [...lookupClues(located), UNINDEXED]);
  const ids = [...new Set(matched.map(({ scope_id }) => scope_id))];
  const seen = byScope([...matched, ...(await listClues(store, ids, ["remote", "mark"]))]);
  const candidates = (await listProjects(store, ids)).map((project) => ({
    ...project,
    clues: [...ownClues(project), ...(seen.get(project.scope_id) ?? [])],
  }));
  const found = identify(located, candidates);
  if (found.length < 2 && !located.predates) return found[0];
  const inUse = await inUseAt(store, found, at, located.predates);
  return inUse ?? identify({ ...located, predates: false }, candidates)[0];
}

/** The stored project that matches a located folder or, if there is none, the project that would be stored for it. */
export async function resolveProject(store: Store, located: Located): Promise<{ project: Project; isStored: boolean }> {
  const known = (await findKnown(store, located)) ?? (await findBySiblingWorktrees(store, located));
  if (!known) return { project: await withFreeId(store, located), isStored: false };
  return { project: withoutClues(known), isStored: true };
}

/** For a worktree that is not on this machine: the project that has other worktrees beside it, if exactly one does. */
async function findBySiblingWorktrees(store: Store, { basis, clues: own }: Located): Promise<Project | undefined> {
  const family = basis === "root" ? [] : own.filter(({ kind }) => kind === "family");
  const [only, second] = await findClues(store, family, 2);
  return only && !second ? (await listProjects(store, [only.scope_id]))[0] : undefined;
}

/** Gives a project an unused id: the hash of its folder or, if another repository has that id, a hash that adds its identity. */
export async function withFreeId(store: Store, located: Located): Promise<Located> {
  const identity = located.remote ?? valuesOf(located.clues, "mark")[0] ?? "";
  for (let [id, tries] = [located.scope_id, 0]; ; id = scopeOf("project", `${located.name} ${identity} ${tries++}`).scope_id) {
    const holder = store.db
      .selectFrom("scopes")
      .select("scope_id")
      .where("scope_id", "=", await presentId(store, id));
    if (!(await holder.executeTakeFirst())) return { ...located, scope_id: id };
  }
}

/** The folder and remote clues that follow from a project's row in `scopes`. */
export function ownClues({ name, remote }: Project): Clue[] {
  return [...clues("folder", [folderKey(name)]), ...clues("remote", [remote && usualRemote(remote)])];
}

export function withoutClues({ scope_id, scope_type, name, label, remote, basis }: Project): Project {
  return { scope_id, scope_type, name, label, remote, basis };
}

export async function saveProject({ db }: Store, project: Project): Promise<void> {
  const row = withoutClues(project);
  await db
    .insertInto("scopes")
    .values(row)
    .onConflict((same) => same.column("scope_id").doUpdateSet(row))
    .execute();
}

/**
 * The project with the latest session that started by `at`. Failing that, and unless `onlyBefore`, the project with the earliest
 * session.
 */
async function inUseAt(
  { db }: Store,
  projects: Known[],
  at: string | null | undefined,
  onlyBefore = false,
): Promise<Known | undefined> {
  if (projects.length === 0) return undefined;
  const ids = projects.map(({ scope_id }) => scope_id);
  const sessions = db
    .selectFrom("sessions")
    .select("scope_id")
    .where("scope_id", "in", ids)
    .where("started_at", "is not", null)
    .limit(1);
  const before = await (at ? sessions.where("started_at", "<=", at) : sessions).orderBy("started_at", "desc").executeTakeFirst();
  const nearest = before ?? (onlyBefore ? undefined : await sessions.orderBy("started_at").executeTakeFirst());
  return projects.find(({ scope_id }) => scope_id === nearest?.scope_id);
}
