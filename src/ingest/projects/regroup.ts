import type { Config } from "../../core/config/config.js";
import type { Environment } from "../../core/environment.js";
import { locateProject, type Project } from "../../core/project.js";
import { valuesOf } from "../../core/projects/clues.js";
import { isExcluded } from "../../core/projects/exclusion.js";
import { remotesDiffer } from "../../core/projects/identity.js";
import { readMembership } from "../../runtime/membership.js";
import { findClues, removeClues, UNGROUPED, UNINDEXED } from "../../store/projects/clues.js";
import { assignUniqueLabels } from "../../store/projects/names.js";
import { findKnown, listProjects, saveProject } from "../../store/projects/projects.js";
import { indexProject, noteProject } from "../../store/projects/settle.js";
import type { Store } from "../../store/store.js";
import { listTokens } from "../../store/team/tokens.js";
import { findLinks, isNamedAfter, type Link, type Surveyed } from "./links.js";
import { mergeProject } from "./merge.js";

export interface Join {
  from: Surveyed;
  into: Surveyed;
  reason: string;
}

/** Projects that are planned to be merged. `head` is the one that remains. */
interface Group extends Pick<Surveyed, "clues"> {
  head: Surveyed;
  members: Surveyed[];
}

/**
 * Merges the projects that prove to be one repository, and gives the rest distinct names. Unless `always` is set, it runs only
 * when a project has a new clue.
 */
export async function regroup(given: Store, config: Config, env: Environment, always = false): Promise<void> {
  if (!always && (await findClues(given, [UNINDEXED, UNGROUPED], 1)).length === 0) return;
  await given.transaction(async (store) => {
    await indexProjects(store, config, env);
    // Repeat until nothing merges, since one merge may resolve an ambiguous link.
    for (let isDone = false; !isDone; ) {
      const { sure } = await planJoins(store, config, env);
      for (const { from, into, reason } of sure) {
        await mergeProject(store, from, into, reason);
        if (from.remote && !into.remote) await saveProject(store, Object.assign(into, { remote: from.remote }));
      }
      isDone = sure.length === 0;
    }
    await assignUniqueLabels(store);
    for (const { scope_id } of await findClues(store, [UNGROUPED])) await removeClues(store, scope_id, [UNGROUPED]);
  });
}

/** Collects clues from disk for the projects that have none yet: those from an older store format or from an import. */
export async function indexProjects(given: Store, config: Config, env: Environment): Promise<void> {
  const ids = (await findClues(given, [UNINDEXED])).map(({ scope_id }) => scope_id);
  if (ids.length === 0) return;
  await given.transaction(async (store) => {
    const projects = await listProjects(store, ids);
    for (const project of projects) await indexProject(store, project);
    for (const { name, scope_id } of projects) {
      const located = locateProject({ cwd: name }, config, env);
      const known = located?.basis === "root" ? await findKnown(store, located) : undefined;
      if (located && known?.scope_id === scope_id) await noteProject(store, located, known);
    }
  });
}

/** Plans merges without writing anything: `sure` ones can be made automatically, and `unsure` ones need a person's decision. */
export async function planJoins(store: Store, config: Config, env: Environment): Promise<{ sure: Join[]; unsure: Join[] }> {
  const isOpen = await openToOthers(store, env);
  const groups = new Map<Surveyed, Group>();
  const groupOf = (project: Surveyed): Group => {
    const clues = project.clues.filter(({ kind }) => kind === "remote" || kind === "former" || kind === "apart");
    return (
      groups.get(project) ?? { head: project, members: [project], clues: [...clues, { kind: "former", value: project.scope_id }] }
    );
  };
  const rank = (project: Surveyed, other: Surveyed): number[] =>
    [
      isOpen(project),
      isChosen(project),
      project.repository,
      project.basis === "root",
      !project.gone,
      !project.layout,
      !isNamedAfter(project, other),
      project.remote?.endsWith(project.key.slice(project.key.lastIndexOf("/")).toLowerCase()),
    ].map((is) => Number(Boolean(is)));
  const ordered = ({ one, other }: Link): [from: Group, into: Group] => {
    const [a, b] = [groupOf(one), groupOf(other)];
    if (a.head.key.startsWith(`${b.head.key}/`)) return [a, b];
    if (b.head.key.startsWith(`${a.head.key}/`)) return [b, a];
    const [first, second] = [rank(a.head, b.head), rank(b.head, a.head)];
    const lead =
      first.map((mark, at) => mark - (second[at] ?? 0)).find(Boolean) ??
      (a.head.sessions - b.head.sessions || b.head.key.length - a.head.key.length);
    return lead > 0 ? [b, a] : [a, b];
  };
  const isBarred = (link: Link, from: Group, into: Group): boolean =>
    from.head === into.head ||
    (remotesDiffer(from, into) && !link.renamed) ||
    keptApart(from, into) ||
    keptApart(into, from) ||
    isExcluded(null, from.head, config) !== isExcluded(null, into.head, config);

  const reasons = new Map<Surveyed, string>();
  const doubts: Link[] = [];
  for (const link of await findLinks(store)) {
    const [from, into] = ordered(link);
    if (isBarred(link, from, into)) continue;
    // Records sent to a team cannot be recalled, so only a certain link merges into a shared project without asking.
    if (
      link.strength === "guess" ||
      isOpen(from.head) ||
      isChosen(from.head) ||
      (isOpen(into.head) && link.strength !== "certain")
    ) {
      doubts.push(link);
      continue;
    }
    reasons.set(from.head, link.reason);
    into.members.push(...from.members);
    into.clues.push(...from.clues);
    for (const member of [into.head, ...from.members]) groups.set(member, into);
  }
  const unsure = new Map<string, Join>();
  for (const link of doubts) {
    const [from, into] = ordered(link);
    const pair = [from.head.scope_id, into.head.scope_id].sort().join();
    if (!isBarred(link, from, into) && !unsure.has(pair))
      unsure.set(pair, { from: from.head, into: into.head, reason: link.reason });
  }
  return {
    sure: [...reasons].map(([from, reason]) => ({ from, into: groupOf(from).head, reason })),
    unsure: [...unsure.values()],
  };
}

/** Whether a project is shared with a team, or named by a token. */
export async function openToOthers(store: Store, env: Environment): Promise<(project: Project) => boolean> {
  const shared = readMembership(env)?.shares.map(({ scope_id }) => `project:${scope_id}`) ?? [];
  const named = new Set([...shared, ...(await listTokens(store)).flatMap(({ scopes }) => scopes ?? [])]);
  return ({ scope_id, name, remote }) => [scope_id, name, remote].some((one) => named.has(`project:${one}`));
}

function keptApart(one: Group, other: Group): boolean {
  return valuesOf(one.clues, "apart").some((id) => valuesOf(other.clues, "former").includes(id));
}

function isChosen({ clues }: Surveyed): boolean {
  return valuesOf(clues, "chosen").length > 0;
}
