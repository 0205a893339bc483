import { readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { basename, join } from "node:path";
import { LerimError, messageOf, type Warning } from "../core/errors.js";
import { tryJson } from "../core/json.js";
import { LIMITS, megabytes } from "../core/limits.js";

export interface FoundFile {
  path: string;
  size: number;
  modified: number;
}

export interface Search {
  /** Receives the name as `fileName` returns it. */
  wanted(name: string): boolean;
  /** Whether to descend into a folder; yes by default. `node_modules` and `.git` are always skipped. */
  enter?(name: string, parent: string): boolean;
  warnings: Warning[];
}

const DEPTH = 10;
const EXTENSION = /(?:\.(?:jsonl?|zst|txt|md|db|vscdb|sqlite3?)){1,2}$/i;
const BULK_FOLDERS = new Set(["node_modules", ".git"]);

/** The wanted files at or under the roots, in name order. Links are followed, and each folder is entered once. */
export function findFiles(roots: string[], { wanted, enter, warnings }: Search): FoundFile[] {
  const files = new Map<string, FoundFile>();
  const entered = new Set<string>();
  const visit = (path: string, depth: number): void => {
    const stats = statOf(path);
    if (stats?.isFile() && wanted(fileName(path))) files.set(path, { path, size: stats.size, modified: stats.mtimeMs });
    if (!stats?.isDirectory() || depth > DEPTH) return;
    const identity = stats.ino ? `${stats.dev}:${stats.ino}:${stats.birthtimeMs}` : path;
    if (entered.has(identity)) return;
    entered.add(identity);
    const entries = attempt(path, warnings, () => readdirSync(path, { withFileTypes: true })) ?? [];
    // `join` normalises the path, which is slow, so call it once per folder and concatenate the names.
    const folder = join(path, "_").slice(0, -1);
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const { name } = entry;
      const descends = !entry.isFile() && !BULK_FOLDERS.has(name) && (enter?.(name, path) ?? true);
      if (descends || (!entry.isDirectory() && wanted(fileName(name)))) visit(folder + name, depth + 1);
    }
  };
  for (const root of roots) visit(root, 0);
  return [...files.values()];
}

/** A file's name with its extension in lower case, however it was saved, and without `suffix`. */
export function fileName(path: string, suffix?: string): string {
  const name = basename(path);
  const lowered = /\..*[A-Z]/s.test(name) ? name.replace(EXTENSION, (extension) => extension.toLowerCase()) : name;
  return suffix ? basename(lowered, suffix) : lowered;
}

export function foldersIn(folder: string, warnings: Warning[]): string[] {
  const names = statOf(folder)?.isDirectory() ? attempt(folder, warnings, () => readdirSync(folder)) : [];
  return (names ?? [])
    .sort()
    .map((name) => join(folder, name))
    .filter((path) => statOf(path)?.isDirectory());
}

/** Like `statSync`, but undefined for a missing path, a broken or looping link, or a permission error. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/**
 * Replaces each root by its subfolders of these names, if it has any, so that a root may be a client's home or its sessions
 * folder.
 */
export function narrowed(roots: string[], ...names: string[]): string[] {
  return roots.flatMap((root) => {
    const folders = names.map((name) => join(root, name)).filter((folder) => statOf(folder)?.isDirectory());
    return folders.length > 0 ? folders : [root];
  });
}

export function latest(parts: { modifiedAt: string }[]): string {
  return (
    parts
      .map(({ modifiedAt }) => modifiedAt)
      .sort()
      .at(-1) ?? ""
  );
}

export function append<Key, Value>(groups: Map<Key, Value[]>, key: Key, value: Value): void {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}

/** Runs `action`. If it throws, adds a warning that names the path and returns undefined. */
export function attempt<T>(path: string, warnings: Warning[], action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    warnings.push({ code: "unreadable", message: `${path} could not be read and was skipped: ${messageOf(error)}`, path });
    return undefined;
  }
}

export function unknownLayout(client: string, path: string, found: string): Warning {
  const message = `${path} is not in a layout of ${client} that Lerim knows (${found}). Update Lerim, or report the version of ${client}.`;
  return { code: "unknown_layout", message, path };
}

export function readText(path: string): string {
  const { size } = statSync(path);
  if (size > LIMITS.documentBytes) {
    const limit = megabytes(LIMITS.documentBytes);
    throw new LerimError("limit_exceeded", `${path} is ${megabytes(size)}, and one document may be ${limit}. Skip this session.`);
  }
  return new TextDecoder().decode(readFileSync(path));
}

/** A file's JSON document. The error does not quote the file, which may hold a secret. */
export function readJson(path: string): unknown {
  const value = tryJson(readText(path));
  if (value !== undefined) return value;
  throw new LerimError(
    "source_unreadable",
    `${path} is not JSON. If the agent is still writing it, run lerim ingest again later.`,
  );
}

/** Reads a JSON file that may be absent. An unreadable one gives a warning and undefined. */
export function optionalJson(path: string, warnings: Warning[]): unknown {
  return statOf(path) ? attempt(path, warnings, () => readJson(path)) : undefined;
}
