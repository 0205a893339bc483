import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { canonicalFolder, isLocalFolder } from "../../core/projects/folders.js";
import { findRepository } from "../../core/projects/git.js";
import type { Turn } from "../../core/session.js";

const CALL_ON_A_PATH = /^\S+ ((?:\/|[a-z]:[\\/])[^…]+)$/i;
const NOT_WORK =
  /^\/(?:usr|etc|bin|proc|dev)\/|^(?:[a-z]:)?[\\/](?:(?:home|users)[\\/][^\\/]+|root)[\\/]\.|[\\/]node_modules[\\/]/i;
const SOURCE_FOLDER = /^(.+)[\\/](?:src|lib|tests?|docs?|packages|apps|cmd|internal|scripts)[\\/]/;

/** The names that Cursor gives a folder in its stores: a slug and a hash. */
export function keysOf(folder: string): string[] {
  return [slugOf(folder), createHash("md5").update(folder).digest("hex")];
}

export function slugOf(folder: string): string {
  return (folder.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-");
}

/**
 * Infers a chat's project folder from the files that its tools touched: an ancestor whose slug or hash is `folderKey`, or else
 * the one repository or source tree that contains them all.
 */
export function folderWorkedIn(turns: Turn[], folderKey = ""): string | undefined {
  const calls = turns.filter(
    ({ speaker, metadata }) => speaker === "tool" && !metadata?.failed && !/shell|terminal/i.test(metadata?.tool ?? ""),
  );
  const paths = [...new Set(calls.flatMap(({ text }) => CALL_ON_A_PATH.exec(text)?.[1] ?? []))];
  const named = paths.flatMap(withAncestors).find((folder) => keysOf(folder).includes(slugOf(folderKey)));
  if (named) return named;
  const files = paths.filter((path) => !NOT_WORK.test(path));
  const [root] = files.flatMap((path) => rootOf(path) ?? []).sort((a, b) => a.length - b.length);
  return root && files.every((path) => withAncestors(canonicalFolder(path)).includes(root)) ? root : undefined;
}

function rootOf(file: string): string | undefined {
  const path = canonicalFolder(file);
  const checkout = isLocalFolder(path) ? findRepository(path, homedir())?.worktree : undefined;
  return checkout ?? SOURCE_FOLDER.exec(path)?.[1];
}

/** The path, and each folder above it. */
function withAncestors(path: string): string[] {
  return [...path.matchAll(/(?<=.)(?:[\\/]|$)/g)].map(({ index }) => path.slice(0, index));
}
