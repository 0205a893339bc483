import type { Located, Project } from "../project.js";
import { type Clue, clues, valuesOf } from "./clues.js";
import { folderKey, pathBelow } from "./folders.js";
import { creationMarksOf, repositoryAt } from "./git.js";

/** A stored project with some of its clues: its remotes, its marks, and the folders that the lookup matched. */
export interface Known extends Project {
  clues: Clue[];
}

const SOURCE_FOLDER = /^(?:src|lib|tests?|docs?|packages|apps|cmd|internal|scripts|\.worktrees|\.claude)$/;
const DEEPEST = 64;

/** The clues to look up in the store, to find every stored project that `located` could be. */
export function lookupClues(located: Located): Clue[] {
  const above = located.basis === "root" ? [] : foldersAbove(folderKey(located.name));
  return [
    ...located.clues.filter(({ kind }) => kind === "folder" || kind === "remote" || kind === "mark"),
    ...clues("folder", above),
  ];
}

/**
 * The stored projects that `located` matches: the same repository in the same folder, a repository that contains it, a clone, or
 * a repository that has moved. There are several only if the folder has held several repositories and nothing tells which is
 * meant.
 */
export function identify(located: Located, known: Known[]): Known[] {
  const inFolder = known.filter((other) => shares(located, other, "folder"));
  if (located.predates && inFolder.some((other) => !isSameRepository(located, other))) return inFolder;
  const same = inFolder.filter((other) => isSameRepository(located, other));
  const proved =
    same.find((other) => shares(located, other, "mark", "init:")) ?? same.find((other) => sharesRemote(located, other));
  if (proved || same.length > 0) return proved ? [proved] : same;
  const found =
    enclosingProject(located, known) ??
    known.find((other) => shares(located, other, "remote") && !holds(located, located.name, other)) ??
    known.find(
      (other) => !remotesDiffer(located, other) && (shares(located, other, "mark", "from:") || hasMoved(other, located)),
    );
  return found ? [found] : [];
}

/** Whether the repository of `known` was moved to the folder of `located`. If it is still in its old folder, it was copied. */
export function hasMoved(known: Known, located: Located): boolean {
  if (!shares(located, known, "mark", "first:") && !shares(located, known, "mark", "init:")) return false;
  const left = repositoryAt(known.name);
  return !left || !shares({ clues: clues("mark", creationMarksOf(left).marks) }, known, "mark");
}

/**
 * Whether `inner` is just a sub-folder of project `outer` at `folder`. Sub-folders of a plain folder such as `~/code` are
 * separate projects, unless they have a name such as `src`.
 */
export function holds(outer: Known, folder: string, inner: Known): boolean {
  const below = pathBelow(folder, inner.name);
  if (!below || inner.basis === "root" || remotesDiffer(outer, inner)) return false;
  return outer.basis !== "folder" || (inner.basis === "folder" && SOURCE_FOLDER.test(below));
}

export function remotesDiffer(a: Pick<Known, "clues">, b: Pick<Known, "clues">): boolean {
  return has(a, "remote") && has(b, "remote") && !shares(a, b, "remote");
}

/** The ancestors of a folder, nearest first. */
export function foldersAbove(key: string): string[] {
  const parts = key.split("/", DEEPEST);
  return parts.slice(1).flatMap((_, at) => parts.slice(0, parts.length - at - 1).join("/") || []);
}

/** Whether two projects seen in the same folder are the same repository. Without evidence to the contrary, they are. */
function isSameRepository(located: Located, known: Known): boolean {
  // The same `.git` is the same repository, whatever its remote has become.
  if (sharesRemote(located, known) || shares(located, known, "mark", "init:")) return true;
  if (remotesDiffer(located, known)) return false;
  if (!has(located, "mark") || shares(located, known, "mark") || sharesInitTime(located, known)) return true;
  return !has(known, "mark") && !has(known, "remote");
}

/** Compares the times in the `init:` marks without the inodes, which change when a disk is restored or mounted another way. */
function sharesInitTime(located: Located, known: Known): boolean {
  const times = ({ clues: all }: Known): string[] => valuesOf(all, "mark").flatMap((mark) => /^init:\d+/.exec(mark)?.[0] ?? []);
  return times(located).some((time) => times(known).includes(time));
}

function enclosingProject(located: Located, known: Known[]): Known | undefined {
  const holders = known.flatMap((outer) =>
    valuesOf(outer.clues, "folder").flatMap((folder) => (holds(outer, folder, located) ? { outer, folder } : [])),
  );
  return holders.sort((a, b) => b.folder.length - a.folder.length)[0]?.outer;
}

/**
 * Compares every remote of the checkout with the stored project's `origin` only. So a fork cloned in place of its upstream
 * matches it, but two forks of the same upstream do not match.
 */
function sharesRemote(located: Located, known: Known): boolean {
  return valuesOf(known.clues, "remote").some((remote) => located.remotes.includes(remote));
}

function shares(a: Pick<Known, "clues">, b: Pick<Known, "clues">, kind: Clue["kind"], prefix = ""): boolean {
  const theirs = valuesOf(b.clues, kind);
  return valuesOf(a.clues, kind).some((value) => value.startsWith(prefix) && theirs.includes(value));
}

function has({ clues: all }: Pick<Known, "clues">, wanted: Clue["kind"]): boolean {
  return all.some(({ kind }) => kind === wanted);
}
