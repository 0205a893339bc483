import { existsSync } from "node:fs";
import type { Config } from "../config/config.js";
import type { Located } from "../project.js";
import type { Scope } from "../scope.js";
import { valuesOf } from "./clues.js";
import { canonicalFolder, contains, folderKey } from "./folders.js";
import { creationMarksOf, repositoryAt } from "./git.js";
import { spellingsOf } from "./remote.js";
import { layoutOf, siblingsNamedFor } from "./worktree-layout.js";

/** Whether a folder is excluded from capture, or is a clone, a worktree or the renamed folder of an excluded repository. */
export function isExcluded(cwd: string | null, project: Scope | Located | undefined, config: Config): boolean {
  const folders = [cwd && canonicalFolder(cwd), project?.name];
  return config.excluded.some(
    (path) =>
      folders.some((folder) => folder && contains(path, folder)) ||
      (project && "clues" in project && isSameRepositoryAs(path, project, config)),
  );
}

/** The remotes and marks (see `Birth`) that identify the repository at `path`. Empty unless `path` is a main checkout. */
export function repositoryIdentifiers(path: string, home: string): string[] {
  const repository = repositoryAt(path);
  return repository
    ? [...(repository.remote ? spellingsOf(repository.remote, home) : []), ...creationMarksOf(repository).marks]
    : [];
}

function isSameRepositoryAs(path: string, { name, clues }: Located, config: Config): boolean {
  const key = folderKey(path);
  const signs = [
    ...(config.settings.capture.excluded_repositories[path] ?? []),
    ...repositoryIdentifiers(path, config.userHome),
    `from:${key}`,
  ];
  const [remotes, marks] = [valuesOf(clues, "remote"), valuesOf(clues, "mark")];
  if (remotes.some((remote) => signs.includes(remote))) return true;
  if (remotes.length > 0) return false;
  const isGone = !repositoryAt(path);
  if (marks.some((mark) => signs.includes(mark) && (isGone || mark.startsWith("from:")))) return true;
  if (existsSync(name)) return false;
  // For a deleted folder, a similar name is enough: skipping a session can be undone, but storing it cannot.
  const siblings = valuesOf(clues, "branch").flatMap((branch) => siblingsNamedFor(name, branch));
  return (
    layoutOf(name)?.name === key.split("/").at(-1)?.toLowerCase() || [...siblings, ...valuesOf(clues, "worktree")].includes(key)
  );
}
