import type { Project } from "../../core/project.js";
import { clues, valuesOf } from "../../core/projects/clues.js";
import type { Store } from "../store.js";
import { byScope, findClues, listClues } from "./clues.js";
import { listProjects, saveProject } from "./projects.js";

/**
 * Gives projects unique labels: all projects, or only `around` and those with the same name. Projects that share a name all get a
 * suffix (remote owner or parent folder), so the bare name selects none of them. A name that a person chose is kept as it is.
 */
export async function assignUniqueLabels(store: Store, around?: string): Promise<void> {
  const namesakes = around ? await findClues(store, await listClues(store, [around], ["name"])) : undefined;
  const ids = namesakes?.map(({ scope_id }) => scope_id);
  const held = byScope(await listClues(store, ids, ["name", "chosen"]));
  const projects = (await listProjects(store, ids)).map((project) => {
    const own = held.get(project.scope_id) ?? [];
    return { project, name: valuesOf(own, "name")[0] ?? project.label, isChosen: valuesOf(own, "chosen").length > 0 };
  });
  const [all, chosen] = [
    tally(projects.map(({ name }) => name)),
    tally(projects.flatMap((one) => (one.isChosen ? one.name : []))),
  ];
  const offers = projects.map(({ project, name, isChosen }) => {
    const keeps = all.get(name) === 1 || (isChosen && chosen.get(name) === 1);
    return { project, name, keeps, labels: keeps ? [name] : qualifiersOf(project).map((word) => `${name}-${word}`) };
  });
  const offered = tally(offers.flatMap(({ labels }) => labels));
  for (const { project, name, keeps, labels } of offers) {
    const own = labels.find((label) => offered.get(label) === 1);
    const isTaken = !own || (around !== undefined && (await findClues(store, clues("name", [own]), 1)).length > 0);
    const label = keeps ? name : isTaken ? `${name}-${project.scope_id.slice(-8)}` : own;
    if (label !== project.label) await saveProject(store, { ...project, label });
  }
}

/** The projects with this name, ignoring any suffix that `assignUniqueLabels` added. */
export async function projectsCalled(store: Store, name: string): Promise<Project[]> {
  const ids = (await findClues(store, clues("name", [name]))).map(({ scope_id }) => scope_id);
  return listProjects(store, ids);
}

/** Candidate suffixes for a project's label: its remote's owner, then its parent folders, nearest first. */
function qualifiersOf({ name, remote }: Project): string[] {
  const words = [remote?.split("/").at(-2), ...name.split(/[\\/]/).slice(0, -1).reverse()];
  return [...new Set(words.flatMap((word) => word?.replace(/^\.|:$/g, "") || []))];
}

function tally(names: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}
