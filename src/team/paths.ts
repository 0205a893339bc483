import type { Environment } from "../core/environment.js";
import { canonicalFolder, contains, isLocalFolder } from "../core/projects/folders.js";
import { findRepository } from "../core/projects/git.js";
import type { Scope } from "../core/scope.js";
import type { Store } from "../store/store.js";
import { listWorkingFolders } from "../store/team/team.js";

export type Scrub = (text: string) => string;

/** Rewrites paths in a scope's checkouts as relative ones, and the home folder as `~`. */
export async function pathScrubber(store: Store, scope: Scope, env: Environment): Promise<Scrub> {
  const homes = [env.home, canonicalFolder(env.home)];
  const folders = scope.scope_type === "project" ? [scope.name, ...(await listWorkingFolders(store, scope.scope_id))] : [];
  const checkouts = folders.flatMap((folder) => {
    if (folder !== scope.name && contains(scope.name, folder)) return [];
    return (folder !== scope.name && isLocalFolder(folder) && findRepository(folder, env.home)?.worktree) || folder;
  });
  const checkout = new RegExp(`${anyOf(checkouts)}([\\\\/](?=[\\w.]))?`, "gi");
  const home = new RegExp(anyOf(homes), "gi");
  return (text) => text.replace(checkout, (_, inside?: string) => (inside ? "" : ".")).replace(home, "~");
}

/** A regex source that matches any of these folders as a whole path, with either kind of slash. */
function anyOf(folders: string[]): string {
  const spelt = [...new Set(folders)]
    .filter((folder) => /[\\/][^\\/]/.test(folder))
    .sort((a, b) => b.length - a.length)
    .map((folder) => folder.replace(/[.*+?^${}()|[\]]|[\\/]/g, (sign) => ("\\/".includes(sign) ? "[\\\\/]{1,2}" : `\\${sign}`)));
  return `(?<![\\w.])(?:${spelt.join("|") || "(?!)"})(?![\\w-]|\\.\\w)`;
}
