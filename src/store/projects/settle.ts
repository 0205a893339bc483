import { existsSync } from "node:fs";
import type { Located, Project } from "../../core/project.js";
import { type Clue, clues, valuesOf } from "../../core/projects/clues.js";
import { folderKey } from "../../core/projects/folders.js";
import { hasMoved, identify, type Known } from "../../core/projects/identity.js";
import { usualRemote } from "../../core/projects/remote.js";
import { layoutOf } from "../../core/projects/worktree-layout.js";
import type { Store } from "../store.js";
import { addClues, findClues, listClues, removeClues, UNGROUPED, UNINDEXED } from "./clues.js";
import { assignUniqueLabels } from "./names.js";
import { findKnown, listProjects, ownClues, saveProject, withFreeId, withoutClues } from "./projects.js";

/** Finds or creates the stored project for a located folder, and gives it a unique label. */
export async function findOrCreateProject(store: Store, project: Project | Located): Promise<Project> {
  const located = "clues" in project ? project : { ...project, clues: ownClues(project), remotes: [] };
  // Most calls change nothing, so check that first, without taking the write lock.
  const [stored] = "clues" in project ? [] : await listProjects(store, [project.scope_id]);
  if (stored) return stored;
  const known = await findKnown(store, located);
  if (known && !(await wouldUpdate(store, located, known))) return withoutClues(known);
  return store.transaction(async (writing) => {
    const { scope_id } = await noteProject(writing, located, await findKnown(writing, located));
    await assignUniqueLabels(writing, scope_id);
    return (await listProjects(writing, [scope_id]))[0] ?? withoutClues({ ...located, scope_id });
  });
}

/**
 * Updates the `known` project from a located folder, or creates a project. Its label is made unique later, by the next grouping.
 * Call inside a transaction.
 */
export async function noteProject(store: Store, located: Located, known: Known | undefined): Promise<Project> {
  // A session older than the repository that is now in its folder must not update the project with that repository's clues.
  if (known && located.predates && identify({ ...located, predates: false }, [known]).length === 0) return known;
  if (known && valuesOf(known.clues, "pending").length > 0) await indexProject(store, known);
  const { project, isMain } = known ? updated(known, located) : { project: await withFreeId(store, located), isMain: true };
  const { scope_id } = project;
  const changed = !known || differ(known, project);
  if (changed) await saveProject(store, project);
  if (known) await removeClues(store, scope_id, outdated(known, project));
  const isRenamed = !known || known.name !== project.name || (isMain && valuesOf(located.clues, "chosen").length > 0);
  if (isRenamed) await rename(store, scope_id, project.label);
  const added = await addClues(store, scope_id, cluesToKeep(located, isMain));
  if (changed || added.length > 0) await addClues(store, scope_id, [UNGROUPED]);
  return project;
}

/** Creates the clues of a project that has none because it came from an older schema or from an export. */
export async function indexProject(store: Store, project: Project): Promise<void> {
  const layout = existsSync(project.name) ? undefined : layoutOf(project.name);
  const name = (project.name.endsWith(project.label) && layout?.name) || project.label;
  await addClues(store, project.scope_id, [
    ...ownClues(project),
    ...clues("name", [name]),
    ...clues("family", [layout?.family]),
    UNGROUPED,
  ]);
  await removeClues(store, project.scope_id, [UNINDEXED]);
}

/** The known project, updated from a located checkout. `isMain` means that this checkout is the project's main folder. */
function updated(known: Known, located: Located): { project: Project; isMain: boolean } {
  const inPlace = folderKey(known.name) === folderKey(located.name);
  const isBetter = located.basis === "root" ? known.basis !== "root" : layoutOf(known.name) && !layoutOf(located.name);
  const takesOver = !inPlace && ((isBetter && isClone(known, located)) || hasMoved(known, located));
  if (!inPlace && !takesOver) return { project: known, isMain: false };
  const leads = located.basis === "root" || known.basis === "folder" || takesOver;
  const remote = (leads ? located.remote : null) ?? known.remote ?? located.remote;
  const label = takesOver || valuesOf(located.clues, "chosen").length > 0 ? located.label : known.label;
  return {
    project: { ...known, name: takesOver ? located.name : known.name, basis: leads ? located.basis : known.basis, remote, label },
    isMain: true,
  };
}

function isClone(known: Known, located: Located): boolean {
  return located.name !== located.remote && valuesOf(known.clues, "remote").some((remote) => located.remotes.includes(remote));
}

/**
 * The remote clues to drop when a checkout gets a new remote (say, a cloned template): the old remote no longer identifies it.
 */
function outdated(known: Known, { remote }: Project): Clue[] {
  const isRepointed = known.remote && remote && !valuesOf(known.clues, "remote").includes(usualRemote(remote));
  return isRepointed ? known.clues.filter(({ kind }) => kind === "remote") : [];
}

/** A second clone's `mark` clues are not stored, so that it becomes a separate project if it is given another remote. */
function cluesToKeep({ clues: all }: Located, isMain: boolean): Clue[] {
  return isMain ? all : all.filter(({ kind }) => kind !== "mark" && kind !== "chosen");
}

async function rename(store: Store, scope_id: string, name: string): Promise<void> {
  const others = (await listClues(store, [scope_id], ["name", "chosen"])).filter(({ value }) => value !== name);
  await removeClues(store, scope_id, others);
  await addClues(store, scope_id, clues("name", [name]));
}

async function wouldUpdate(store: Store, located: Located, known: Known): Promise<boolean> {
  const { project, isMain } = updated(known, located);
  const wanted = cluesToKeep(located, isMain);
  const held = (await findClues(store, wanted)).filter(({ scope_id }) => scope_id === known.scope_id);
  return differ(known, project) || held.length < wanted.length;
}

function differ(a: Project, b: Project): boolean {
  return JSON.stringify(withoutClues(a)) !== JSON.stringify(withoutClues(b));
}
