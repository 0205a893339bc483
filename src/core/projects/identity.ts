import type { Located, Project } from "../project.js";
import { type Clue, clues, valuesOf } from "./clues.js";
import { folderKey, pathBelow } from "./folders.js";
import { birthOf, repositoryAt } from "./git.js";

/** A stored project, with its remotes, its marks, and those of its folders that were asked for. */
export interface Known extends Project {
  clues: Clue[];
}

const SOURCE_FOLDER = /^(?:src|lib|tests?|docs?|packages|apps|cmd|internal|scripts|\.worktrees|\.claude)$/;
const DEEPEST = 64;

/** The clues by which the store finds every project that a located one could be. */
export function lookupClues(located: Located): Clue[] {
  const above = located.basis === "root" ? [] : foldersAbove(folderKey(located.name));
  return [
    ...located.clues.filter(({ kind }) => kind === "folder" || kind === "remote" || kind === "mark"),
    ...clues("folder", above),
  ];
}

/**
 * The known projects that a located one really is: the same repository in the same folder, a part of one, a clone, or one
 * that has moved. There are several only where several repositories have stood in a folder, and nothing says which is meant.
 */
export function identify(located: Located, known: Known[]): Known[] {
  const inFolder = known.filter((other) => shares(located, other, "folder"));
  if (located.predates && inFolder.some((other) => !isSameRepository(located, other))) return inFolder;
  const same = inFolder.filter((other) => isSameRepository(located, other));
  const proved =
    same.find((other) => shares(located, other, "mark", "init:")) ?? same.find((other) => sharesRemote(located, other));
  if (proved || same.length > 0) return proved ? [proved] : same;
  const found =
    holderOf(located, known) ??
    known.find((other) => shares(located, other, "remote") && !holds(located, located.name, other)) ??
    known.find(
      (other) => !remotesDiffer(located, other) && (shares(located, other, "mark", "from:") || hasMoved(other, located)),
    );
  return found ? [found] : [];
}

/** Whether the repository that `known` was seen as has left its folder for that of `located`. A copy leaves the original behind. */
export function hasMoved(known: Known, located: Located): boolean {
  if (!shares(located, known, "mark", "first:") && !shares(located, known, "mark", "init:")) return false;
  const left = repositoryAt(known.name);
  return !left || !shares({ clues: clues("mark", birthOf(left).marks) }, known, "mark");
}

/** Whether `inner` is only a sub-folder of `outer` at `folder`. A plain folder such as `~/code` holds projects, not parts of one. */
export function holds(outer: Known, folder: string, inner: Known): boolean {
  const below = pathBelow(folder, inner.name);
  if (!below || inner.basis === "root" || remotesDiffer(outer, inner)) return false;
  return outer.basis !== "folder" || (inner.basis === "folder" && SOURCE_FOLDER.test(below));
}

export function remotesDiffer(a: Pick<Known, "clues">, b: Pick<Known, "clues">): boolean {
  return has(a, "remote") && has(b, "remote") && !shares(a, b, "remote");
}

/** Nearest first. */
export function foldersAbove(key: string): string[] {
  const parts = key.split("/", DEEPEST);
  return parts.slice(1).flatMap((_, at) => parts.slice(0, parts.length - at - 1).join("/") || []);
}

/** For two in one folder. Where nothing says otherwise, they are. */
function isSameRepository(located: Located, known: Known): boolean {
  // The same `.git` is the same repository, whatever its remote has become.
  if (sharesRemote(located, known) || shares(located, known, "mark", "init:")) return true;
  if (remotesDiffer(located, known)) return false;
  if (!has(located, "mark") || shares(located, known, "mark") || madeAtOnce(located, known)) return true;
  return !has(known, "mark") && !has(known, "remote");
}

/** Inodes change when a disk is restored or mounted another way, and the time stays. */
function madeAtOnce(located: Located, known: Known): boolean {
  const times = ({ clues: all }: Known): string[] => valuesOf(all, "mark").flatMap((mark) => /^init:\d+/.exec(mark)?.[0] ?? []);
  return times(located).some((time) => times(known).includes(time));
}

function holderOf(located: Located, known: Known[]): Known | undefined {
  const holders = known.flatMap((outer) =>
    valuesOf(outer.clues, "folder").flatMap((folder) => (holds(outer, folder, located) ? { outer, folder } : [])),
  );
  return holders.sort((a, b) => b.folder.length - a.folder.length)[0]?.outer;
}

/** A fork that was cloned in place of its upstream still names it, but two forks that name one upstream are strangers. */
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
