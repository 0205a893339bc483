import type { Config } from "./config/config.js";
import type { Environment } from "./environment.js";
import { type Clue, clues, cluesInTranscript } from "./projects/clues.js";
import { canonicalFolder, contains, folderKey, isLocalFolder } from "./projects/folders.js";
import { creationMarksOf, findRepository, type Repository } from "./projects/git.js";
import { remoteKey, spellingsOf, usualRemote } from "./projects/remote.js";
import { checkoutAround, layoutOf } from "./projects/worktree-layout.js";
import { type Scope, scopeOf } from "./scope.js";
import type { Session } from "./session.js";

/**
 * How a project's folder was determined: `root` from git or from `project add`; `repository` if the session ran somewhere inside
 * a repository that is not on this machine; `folder` from the working folder alone.
 */
export type Basis = "root" | "repository" | "folder";

export interface Project extends Scope {
  remote: string | null;
  basis: Basis;
}

/** A project as inferred from one working folder, before it is matched with the stored projects. */
export interface Located extends Project {
  clues: Clue[];
  /**
   * Every remote of the checkout. Only `origin` identifies it, but any of them can match it to a stored project in that folder.
   */
  remotes: string[];
  /** The session ended before the repository that is in its folder now was made. */
  predates?: boolean;
}

export interface SessionLocation extends Pick<Session, "cwd" | "host" | "git"> {
  /** When the session's transcript was last written. */
  until?: string;
}

const HOME_OR_ROOT = /^(?:[a-z]:|\/mnt\/[a-z])?(?:\/(?:home|users)(?:\/[^/]+)?|\/root)?$/i;

/** Infers the project from a working folder, without the store. The home folder and the file system's root are not projects. */
export function locateProject(place: SessionLocation, config: Config, env: Environment): Located | undefined {
  if (!place.cwd) return undefined;
  const [folder, home] = [canonicalFolder(place.cwd), canonicalFolder(env.home)];
  const repository = !place.host && isLocalFolder(folder) ? findRepository(folder, home) : undefined;
  const inMainCheckout = repository ? repository.root + folder.slice(repository.worktree.length) : folder;
  const registered = config.projects
    .filter(({ path }) => contains(path, folder) || contains(path, inMainCheckout))
    .sort((a, b) => b.path.length - a.path.length)[0];
  if (registered && !place.host) {
    const named = { label: registered.name, more: clues("chosen", [registered.name]) };
    const isRoot = registered.path === repository?.root || registered.path === repository?.worktree;
    return isRoot ? onDisk(registered.path, repository, place, home, named) : located(registered.path, "root", [], named);
  }
  if (repository) return onDisk(repository.root, repository, place, home);

  const isProject = (path: string): boolean => path !== home && !HOME_OR_ROOT.test(folderKey(path));
  const root = [place.git?.root && canonicalFolder(place.git.root), checkoutAround(folder)].find(
    (path) => path && isProject(path),
  );
  if (root) return recorded(root, "root", place, home);
  if (!isProject(folder)) return undefined;
  return recorded(folder, place.git?.remote || place.git?.branch ? "repository" : "folder", place, home);
}

/** The project that a git remote such as `github.com/acme/shop` names, for a store that has no checkout of it. */
export function projectAtRemote(text: string): Located | undefined {
  const remote = remoteKey(/^[\w-]+(?:\.[\w-]+)+\/[^/]/.test(text) ? `https://${text}` : text);
  return remote ? located(remote, "root", [usualRemote(remote)], { remote }) : undefined;
}

/** A project of which nothing is known but its name. */
export function projectAtFolder(path: string): Located {
  return located(path, "folder", []);
}

interface Details {
  remote?: string;
  label?: string;
  more?: Clue[];
}

function onDisk(
  path: string,
  repository: Repository,
  place: SessionLocation,
  home: string,
  { label, more = [] }: Details = {},
): Located {
  const birth = creationMarksOf(repository);
  const remotes = repository.remotes.flatMap((remote) => spellingsOf(remote, home));
  const predates = Boolean(place.until && birth.at && place.until < birth.at);
  if (predates && remotes.length > 0) {
    const then = recorded(path, "repository", place, home);
    if (then.remote && !then.remotes.some((remote) => remotes.includes(remote))) return then;
  }
  const { remote, worktree } = repository;
  const seen = [
    ...more,
    ...clues("mark", birth.marks),
    ...clues("family", [worktree === repository.root ? undefined : layoutOf(worktree)?.family]),
    ...cluesInTranscript(place.git),
  ];
  return Object.assign(located(path, "root", remote ? spellingsOf(remote, home) : [], { remote, label, more: seen }), {
    remotes,
    predates,
  });
}

function recorded(path: string, basis: Basis, { git, host }: SessionLocation, home: string): Located {
  const [remote, earlier] = [git?.remote, git?.movedFrom].map((url) => url && remoteKey(url));
  const remotes = [earlier, remote].flatMap((key) => (key ? spellingsOf(key, home) : []));
  return located(path, basis, remotes, {
    remote,
    label: layoutOf(path)?.name,
    more: [...clues("mark", [host && `host:${host}`]), ...clues("family", [layoutOf(path)?.family]), ...cluesInTranscript(git)],
  });
}

function located(path: string, basis: Basis, remotes: string[], { remote, label, more = [] }: Details = {}): Located {
  const all = [...clues("folder", [folderKey(path)]), ...clues("remote", remotes), ...more];
  return Object.assign(scopeOf("project", path, label), { basis, remote: remote || null, remotes, clues: all });
}
