import { closeSync, existsSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { canonicalFolder, folderKey, isLocalFolder } from "./folders.js";
import { readOptional } from "./optional-file.js";
import { remoteKey } from "./remote.js";

/** Git's files are read directly: a client may start Lerim with no PATH, and a hook has no time for a child process. */
export interface Repository {
  /** The main checkout, also when asked from a linked worktree. */
  root: string;
  /** The checkout that holds the folder asked about. */
  worktree: string;
  /** The `.git` folder that all its worktrees share. */
  common: string;
  /** The `origin` remote, or else the first. */
  remote?: string;
  remotes: string[];
  /** The folder that it was cloned from, if its remote is a local path. */
  source?: string;
  branch?: string;
}

/** Facts about a repository's creation. They identify it when it has no remote, and survive a rename of its folder. */
export interface CreationMarks {
  /** When `git init` or `git clone` ran. */
  at?: string;
  /**
   * `init:` with the mtime and inode of `.git/description`, `first:` with the first commit, and `from:` with the clone's source.
   */
  marks: string[];
}

const FIRST_LOG_BYTES = 512;

/** The repository that holds a folder, which need not exist any more. A repository of dotfiles in `home` does not count. */
export function findRepository(folder: string, home: string): Repository | undefined {
  for (let worktree = folder; worktree !== home && worktree !== dirname(worktree); worktree = dirname(worktree)) {
    if (existsSync(join(worktree, ".git"))) return describe(worktree);
  }
  return undefined;
}

/** The repository whose main checkout is this very folder. */
export function repositoryAt(folder: string): Repository | undefined {
  const repository = isLocalFolder(folder) && existsSync(join(folder, ".git")) ? describe(folder) : undefined;
  return repository?.root === folder ? repository : undefined;
}

export function creationMarksOf({ common, source }: Repository): CreationMarks {
  // Git writes this file once, from its template, and never again.
  const description = join(common, "description");
  const made = existsSync(description) ? statSync(description, { bigint: true }) : undefined;
  const first = /^0+ ([0-9a-f]+) .*\tcommit \(initial\)/.exec(headOf(join(common, "logs", "HEAD")))?.[1];
  const marks = [made && `init:${made.mtimeNs}:${made.ino}`, first && `first:${first}`, source && `from:${folderKey(source)}`];
  return { at: made?.mtime.toISOString(), marks: marks.flatMap((mark) => mark || []) };
}

/** Whether the repository has the branch, tracks it, or once checked it out or merged it. */
export function knowsBranch({ common }: Repository, branch: string): boolean {
  const refs = [`refs/heads/${branch}`, `refs/remotes/origin/${branch}`];
  if (!branch.includes("..") && refs.some((ref) => readOptional(join(common, ref)))) return true;
  const [packed, log] = [readOptional(join(common, "packed-refs")), readOptional(join(common, "logs", "HEAD"))];
  return (
    refs.some((ref) => packed.includes(` ${ref}\n`)) ||
    [`\tmerge ${branch}:`, ` to ${branch}\n`].some((line) => log.includes(line))
  );
}

/** The folders of its linked worktrees. One that was deleted by hand stays listed until git prunes it. */
export function linkedWorktrees({ common }: Repository): string[] {
  const list = join(common, "worktrees");
  return (existsSync(list) ? readdirSync(list) : []).flatMap((name) => {
    const link = readOptional(join(list, name, "gitdir")).trim();
    return link ? canonicalFolder(dirname(resolve(list, name, link))) : [];
  });
}

function describe(worktree: string): Repository {
  const link = /^gitdir: *(.+)$/m.exec(readOptional(join(worktree, ".git")))?.[1]?.trim();
  const own = resolve(worktree, link ?? ".git");
  const common = resolve(own, readOptional(join(own, "commondir")).trim());
  const main = basename(common).startsWith(".") ? dirname(common) : common;
  const urls = urlsIn(readOptional(join(common, "config")));
  const path = urls[0]?.replace(/^file:\/\//, "");
  return {
    root: common === own ? worktree : canonicalFolder(main),
    worktree,
    common,
    remote: urls[0] && remoteKey(urls[0]),
    remotes: urls.flatMap((url) => remoteKey(url) ?? []),
    source: path && isAbsolute(path) ? canonicalFolder(path).replace(/[\\/]\.git$/, "") : undefined,
    branch: /^ref: refs\/heads\/(.+)$/m.exec(readOptional(join(own, "HEAD")))?.[1]?.trim(),
  };
}

/** The remote URLs in a git config file, `origin` first. */
function urlsIn(config: string): string[] {
  const isOrigin = (section: string): number => Number(section.startsWith('remote "origin"'));
  return config
    .split(/^[ \t]*\[/m)
    .filter((section) => section.startsWith("remote "))
    .sort((a, b) => isOrigin(b) - isOrigin(a))
    .flatMap((section) => /^[ \t]*url[ \t]*=[ \t]*"?([^"\r\n]+)/m.exec(section)?.[1] ?? []);
}

// Reads only the start of the file: a reflog grows to megabytes, and a hook reads it on every prompt.
function headOf(path: string): string {
  try {
    const [file, bytes] = [openSync(path, "r"), Buffer.alloc(FIRST_LOG_BYTES)];
    try {
      return bytes.toString("utf8", 0, readSync(file, bytes));
    } finally {
      closeSync(file);
    }
  } catch {
    return "";
  }
}
