import { existsSync } from "node:fs";
import { valuesOf } from "../../core/projects/clues.js";
import { folderKey } from "../../core/projects/folders.js";
import { knowsBranch, linkedWorktrees, type Repository, repositoryAt } from "../../core/projects/git.js";
import { foldersAbove, holds, type Known, remotesDiffer } from "../../core/projects/identity.js";
import { type Layout, layoutOf, siblingsNamedFor } from "../../core/projects/worktree-layout.js";
import { append } from "../../sources/files.js";
import { byScope, haveCommitInCommon, listClues, sharingCommits } from "../../store/projects/clues.js";
import { listProjects } from "../../store/projects/projects.js";
import { tallySessions } from "../../store/sessions/sessions.js";
import type { Store } from "../../store/store.js";

export interface Surveyed extends Known {
  key: string;
  sessions: number;
  /** Its folder is not there, and was never seen to be a repository of its own. */
  gone: boolean;
  layout?: Layout;
  repository?: Repository;
}

/** A reason to think that two projects are one repository. */
export interface Link {
  one: Surveyed;
  other: Surveyed;
  reason: string;
  /** `certain` comes from git itself. `sound` is inferred, and merged unless a project is shared. A `guess` is only suggested. */
  strength: "certain" | "sound" | "guess";
  /** The link holds even if the two projects have different remotes. */
  renamed?: boolean;
}

type Index = (value: string | undefined) => Surveyed[];

/** A branch named with a ticket number (not a year) and at least two words. Simpler names recur in unrelated repositories. */
const TICKET_BRANCH = /(?:^|\/)(?:[a-z]+-)?(?!20\d\d-)\d{3,}-[a-z]+-[a-z]/i;
/** Any branch name except those that most repositories have. */
const OWN_BRANCH = /^(?!(?:main|master|trunk|dev|develop|development|staging|production|release|test|HEAD)$)/;
const HOME = /^(?:[a-z]:|\/mnt\/[a-z])?\/(?:home|users)\/([^/]+)/i;
/** If more projects than this share a name, the name is too common to link them. */
const MOST_NAMESAKES = 12;

/** Every reason to join two projects, strongest first. */
export async function findLinks(store: Store): Promise<Link[]> {
  const held = byScope(
    await listClues(store, undefined, ["folder", "remote", "mark", "worktree", "family", "branch", "former", "apart", "chosen"]),
  );
  const counts = new Map<string, number>();
  for (const { scope_id, count } of await tallySessions(store, {})) counts.set(scope_id, (counts.get(scope_id) ?? 0) + count);
  const projects = (await listProjects(store)).map((project) =>
    survey({ ...project, clues: held.get(project.scope_id) ?? [] }, counts.get(project.scope_id) ?? 0),
  );
  const inFolder = indexBy(projects, ({ clues }) => valuesOf(clues, "folder"));
  const called = indexBy(projects, namesOf);
  const links = [
    ...sameValue(projects, ({ clues }) => valuesOf(clues, "remote"), "They have one remote.", "certain"),
    ...sameValue(projects, ({ key }) => [key], "They are one folder, spelt in two ways.", "sound").filter(speltApart),
    ...projects.flatMap((project) => [...asPart(project, inFolder), ...asListed(project, inFolder)]),
    ...sameValue(
      projects,
      ({ clues }) => valuesOf(clues, "family"),
      "A worktree tool kept them in one repository's folder.",
      "sound",
    ).filter(eitherGone),
    ...projects.flatMap((project) =>
      project.gone ? [...asSibling(project, inFolder), ...byLayout(project, inFolder, called)] : [],
    ),
    ...(await byCommits(store, projects)),
    ...(await asMirrors(store, projects)),
    ...sameValue(projects, belowHome, "They have one path in one person's home, on two systems.", "sound").filter(onTwoSystems),
    ...sameValue(projects, ticketsOf, "They have one name, and a branch for the same ticket.", "sound").filter(eitherGone),
    ...projects.flatMap((project) => (project.gone ? asNamesake(project, called) : [])),
  ];
  return links.filter(({ one, other }) => one !== other);
}

function survey(project: Known, sessions: number): Surveyed {
  const gone = valuesOf(project.clues, "mark").length === 0 && project.name !== project.remote && !existsSync(project.name);
  const layout = gone ? layoutOf(project.name) : undefined;
  return { ...project, key: folderKey(project.name), sessions, gone, layout, repository: repositoryAt(project.name) };
}

function asPart(one: Surveyed, inFolder: Index): Link[] {
  for (const folder of foldersAbove(one.key)) {
    const [other, second] = inFolder(folder).filter((outer) => holds(outer, folder, one));
    if (other) return [{ one, other, reason: "One is a folder of the other.", strength: second ? "guess" : "certain" }];
  }
  return [];
}

function asListed(other: Surveyed, inFolder: Index): Link[] {
  const onDisk = other.repository ? linkedWorktrees(other.repository).map(folderKey) : [];
  const reason = "Git listed one as a worktree of the other.";
  return [...onDisk, ...valuesOf(other.clues, "worktree")]
    .flatMap((folder) => {
      const [one, second] = inFolder(folder);
      // A path such as /tmp/review may be reused for different repositories, so the listing alone is not enough.
      const isOwn =
        one &&
        (onDisk.includes(folder) ||
          (other.gone && (one.repository || one.remote)) ||
          isNamedAfter(one, other) ||
          isNamedAfter(other, one) ||
          shareBranch(one, other));
      return one ? ({ one, other, reason, strength: isOwn && !second ? "sound" : "guess" } as const) : [];
    })
    .filter(eitherGone);
}

function asSibling(one: Surveyed, inFolder: Index): Link[] {
  return valuesOf(one.clues, "branch").flatMap((branch) =>
    siblingsNamedFor(one.name, branch).flatMap((folder) =>
      inFolder(folder).map((other, _, all): Link => {
        const hasBranch =
          valuesOf(other.clues, "branch").includes(branch) || (other.repository && knowsBranch(other.repository, branch));
        const reason = "One stood beside the other, and is named after it and a branch.";
        return { one, other, reason, strength: hasBranch && all.length === 1 ? "sound" : "guess" };
      }),
    ),
  );
}

function byLayout(one: Surveyed, inFolder: Index, called: Index): Link[] {
  if (!one.layout) return [];
  const reason = "One lay where a worktree tool keeps the worktrees of a repository with the other's name.";
  const beside = inFolder(one.layout.main);
  const namesakes = (beside.length > 0 ? beside : called(one.layout.name)).filter(
    (other) => other !== one && inOneHome(one, other),
  );
  const mains = namesakes.filter(({ layout }) => !layout);
  const remotes = new Set([one, ...namesakes].flatMap(({ clues }) => valuesOf(clues, "remote").at(-1) ?? []));
  const [main, second] = mains;
  if (!second && remotes.size < 2) {
    // With no known main checkout, `fix` in `worktrees/fix/login` may be part of a branch name, so it needs confirming.
    const other =
      main ?? namesakes.find((sibling) => sibling.remote?.endsWith(`/${one.layout?.name}`) || inToolFolder(one, sibling));
    if (!other) return [];
    // A matching name alone may belong to another repository that Lerim has not seen, so also require a location or a branch.
    const isSound = (beside.length > 0 || shareBranch(one, other, OWN_BRANCH)) && !(other === main && main.basis === "folder");
    return [{ one, other, reason, strength: isSound ? "sound" : "guess" }];
  }
  const branches = valuesOf(one.clues, "branch").filter((branch) => /[/-]/.test(branch));
  const having = mains.filter(({ repository }) => repository && branches.some((branch) => knowsBranch(repository, branch)));
  return (having.length === 1 ? having : mains.slice(0, MOST_NAMESAKES)).map((other) => ({
    one,
    other,
    reason,
    strength: having.length === 1 ? "sound" : "guess",
  }));
}

async function byCommits(store: Store, projects: Surveyed[]): Promise<Link[]> {
  const byId = new Map(projects.map((project) => [project.scope_id, project]));
  const reason = "A commit that was made in one is in the other's history.";
  const pairs = await sharingCommits(store);
  const flows = new Set(pairs.map(({ maker, other }) => `${maker} ${other}`));
  return pairs
    .flatMap(({ maker, other: id }): Link[] => {
      const [one, other] = [byId.get(maker), byId.get(id)];
      if (!one || !other) return [];
      // A template's commits are in every repository copied from it, so a shared commit also needs a matching name.
      const isNamesake = namesOf(one).some((name) => namesOf(other).includes(name));
      const isWorktree = one.gone && (one.layout !== undefined || isNamedAfter(one, other));
      // Commits flow only one way into a copy. If they flow both ways, it is a mirror or a renamed repository.
      const isMutual = flows.has(`${id} ${maker}`);
      const isSound = isMutual || ((isNamesake || isWorktree) && !remotesDiffer(one, other));
      return [{ one, other, reason, strength: isSound ? "sound" : "guess", renamed: isMutual || isNamesake }];
    })
    .filter(eitherGone);
}

/** Links projects whose remotes have the same `owner/name` on different hosts and that share a commit: a mirror or a move. */
async function asMirrors(store: Store, projects: Surveyed[]): Promise<Link[]> {
  const paths = ({ clues }: Surveyed): string[] =>
    valuesOf(clues, "remote").flatMap((remote) => /\/([^/]+\/[^/]+)$/.exec(remote)?.[1] ?? []);
  const reason = "They have one owner and name on two hosts, and commits in common.";
  const links: Link[] = [];
  for (const link of sameValue(projects, paths, reason, "sound")) {
    const { one, other } = link;
    if (remotesDiffer(one, other) && (await haveCommitInCommon(store, one.scope_id, other.scope_id)))
      links.push({ ...link, strength: eitherGone(link) ? "sound" : "guess", renamed: true });
  }
  return links;
}

function asNamesake(one: Surveyed, called: Index): Link[] {
  const namesakes = one.layout ? [] : called(nameOf(one.key));
  const others =
    namesakes.length > MOST_NAMESAKES ? [] : namesakes.filter((other) => other.key === one.key || !remotesDiffer(one, other));
  const [other] = others.toSorted((a, b) => Number(a.gone) - Number(b.gone) || b.sessions - a.sessions);
  return other ? [{ one, other, reason: "They have one name.", strength: "guess", renamed: other.key === one.key }] : [];
}

function sameValue(
  projects: Surveyed[],
  values: (project: Surveyed) => string[],
  reason: string,
  strength: Link["strength"],
): Link[] {
  const having = indexBy(projects, values);
  return [...new Set(projects.flatMap(values))].flatMap((value) => {
    const all = having(value);
    const anchor = all.find(({ remote }) => remote) ?? all[0];
    if (!anchor) return [];
    const isMixed = all.some((one) => remotesDiffer(one, anchor));
    return all.map((one): Link => ({ one, other: anchor, reason, strength: isMixed ? "guess" : strength }));
  });
}

function speltApart(link: Link): boolean {
  return link.one.name !== link.other.name && [link.one, link.other].some(({ clues }) => valuesOf(clues, "mark").length === 0);
}

function belowHome({ key }: Surveyed): string[] {
  const [home, user] = HOME.exec(key) ?? [];
  return home ? [`${user}${key.slice(home.length)}`] : [];
}

function onTwoSystems(link: Link): boolean {
  return eitherGone(link) && link.one.key !== link.other.key;
}

function ticketsOf({ key, clues }: Surveyed): string[] {
  return valuesOf(clues, "branch").flatMap((branch) => (TICKET_BRANCH.test(branch) ? `${nameOf(key)} ${branch}` : []));
}

function namesOf({ key, layout, remote }: Surveyed): string[] {
  return [layout?.name ?? nameOf(key), ...(remote ? [nameOf(remote)] : [])];
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1).toLowerCase();
}

export function isNamedAfter(one: Surveyed, other: Surveyed): boolean {
  return (
    one.layout?.name === nameOf(other.key) || (one.key.startsWith(other.key) && /^[-_.+@/]/.test(one.key.slice(other.key.length)))
  );
}

function shareBranch(one: Surveyed, other: Surveyed, informative = /[/-]/): boolean {
  const has = (branch: string): boolean =>
    valuesOf(other.clues, "branch").includes(branch) || Boolean(other.repository && knowsBranch(other.repository, branch));
  return valuesOf(one.clues, "branch").some((branch) => informative.test(branch) && has(branch));
}

/** In a tool's own folder, such as `~/.cursor/worktrees`, the next folder is always a repository's name. */
function inToolFolder(...projects: Surveyed[]): boolean {
  return projects.every(({ key }) => /\/(?:\.[\w-]+[/-]|copilot-|vibe-kanban\/)worktrees\//.test(key));
}

function inOneHome(a: Surveyed, b: Surveyed): boolean {
  const [one, other] = [HOME.exec(a.key)?.[1], HOME.exec(b.key)?.[1]];
  return !one || !other || one === other;
}

function eitherGone({ one, other }: Link): boolean {
  return one.gone || other.gone;
}

function indexBy(projects: Surveyed[], values: (project: Surveyed) => string[]): Index {
  const index = new Map<string | undefined, Surveyed[]>();
  for (const project of projects) for (const value of new Set(values(project))) append(index, value, project);
  return (value) => index.get(value) ?? [];
}
