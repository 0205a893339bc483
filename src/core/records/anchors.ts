import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

/** What a record cites in a working tree, as found when the record was written. */
export interface Anchors {
  /** The project's main checkout, then the worktree of the session if that is another. */
  folders: string[];
  files: { path: string; symbols: string[] }[];
}

const FILE = /(?<![\w./\\@-])(?:\.\/)?((?:[\w.@-]{1,60}\/){0,10}[\w@-][\w.@-]{0,60}\.[a-z]\w{0,7})(?![\w/])/gi;
const SYMBOL = /`([A-Za-z_$][\w$]{2,60})(?:\(\))?`|\b([A-Za-z][a-z0-9]{1,30}[A-Z]\w{1,60}|[A-Za-z]{1,30}_\w{1,60})\b/g;
const LARGEST_FILE = 1024 * 1024;
const MOST_FILES = 5;

/**
 * The files that a text names, each with the named symbols that it contains. A missing file counts only if the session worked on
 * it: otherwise it may be an example, or a file that must never be created.
 */
export function findAnchors(
  text: string,
  folders: string[],
  workedOn: (path: string) => boolean = () => false,
): Anchors | undefined {
  const paths = filesNamed(text);
  if (paths.length === 0 || !existsSync(folders[0] ?? "")) return undefined;
  const symbols = symbolsNamed(text);
  const files = paths.slice(0, MOST_FILES).flatMap((path) => {
    const copies = copiesOf(path, folders);
    if (copies.length === 0) return workedOn(path) ? [{ path, symbols: [] }] : [];
    return [{ path, symbols: symbols.length > 0 ? symbolsFoundIn(symbols, copies) : [] }];
  });
  return files.length > 0 ? { folders, files } : undefined;
}

export function filesNamed(text: string): string[] {
  const paths = new Set([...text.matchAll(FILE)].flatMap((match) => match[1] ?? []));
  return [...paths].filter((path) => !path.split("/").includes(".."));
}

export function symbolsNamed(text: string): string[] {
  // Blank out file names, but keep a symbol such as `auth.Init`, which only looks like one.
  const prose = text.replace(FILE, (name) => (/\.\w*[A-Z]\w*$/.test(name) && !name.includes("/") ? name : " "));
  return [...new Set([...prose.matchAll(SYMBOL)].flatMap((match) => match[1] ?? match[2] ?? []))];
}

/** Why a record is stale: a cited file or symbol has gone. Null if none has, or if the project is not on this machine. */
export function staleReason({ folders, files }: Anchors): string | null {
  if (!existsSync(folders[0] ?? "")) return null;
  for (const { path, symbols } of files) {
    const copies = copiesOf(path, folders);
    if (copies.length === 0) return `${path} no longer exists`;
    const present = symbols.length > 0 ? symbolsFoundIn(symbols, copies) : [];
    const lost = symbols.find((symbol) => !present.includes(symbol));
    if (lost) return `${lost} is no longer in ${path}`;
  }
  return null;
}

function copiesOf(path: string, folders: string[]): string[] {
  return folders.map((folder) => join(folder, path)).filter((file) => existsSync(file));
}

function symbolsFoundIn(symbols: string[], files: string[]): string[] {
  const names = new Set(files.flatMap((file) => contentOf(file).match(/[\w$]+/g) ?? []));
  return symbols.filter((symbol) => names.has(symbol));
}

// A file that cannot be read must not stop a record from being served.
function contentOf(file: string): string {
  try {
    const stats = statSync(file);
    return stats.isFile() && stats.size <= LARGEST_FILE ? readFileSync(file, "utf8") : "";
  } catch {
    return "";
  }
}
