import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, posix, win32 } from "node:path";

const WINDOWS_PATH = /^(?:[a-z]:[\\/]|\\\\)/i;

/** One spelling for a folder that a session recorded, on whichever system. Links are followed as far as the path exists. */
export function canonicalFolder(path: string): string {
  const plain = path.replace(/^(?:\\\\\?\\|\/)(?=[a-z]:[\\/])/i, "");
  if (!WINDOWS_PATH.test(plain)) {
    const normal = posix.normalize(plain).replace(/(?<=.)\/$/, "");
    return isLocalFolder(normal) ? followLinks(normal) : normal;
  }
  const normal = win32.normalize(plain).replace(/(?<=[^:])\\$/, "");
  return (isLocalFolder(normal) ? followLinks(normal) : normal).replace(/^[a-z]:/, (drive) => drive.toUpperCase());
}

/** Whether a path has the form of a local path on this OS. Windows shares are left out: even a `stat` sends credentials. */
export function isLocalFolder(path: string): boolean {
  return process.platform === "win32" ? /^[a-z]:[\\/]/i.test(path) : path.startsWith("/");
}

/**
 * The key by which canonical paths are compared. Windows ignores case, also on drives mounted in WSL, and macOS varies the
 * Unicode normalisation of accents.
 */
export function folderKey(path: string): string {
  const ignoresCase = WINDOWS_PATH.test(path) || /^\/mnt\/[a-z](?:\/|$)/.test(path);
  return (ignoresCase ? path.toLowerCase().replaceAll("\\", "/") : path).normalize("NFC").replace(/\/$/, "");
}

/** The path of `child` relative to `parent`: empty if they are the same folder, undefined if `child` is not inside `parent`. */
export function pathBelow(parent: string, child: string): string | undefined {
  const [above, below] = [folderKey(parent), folderKey(child)];
  if (above === below) return "";
  return below.startsWith(`${above}/`) ? below.slice(above.length + 1) : undefined;
}

export function contains(parent: string, child: string): boolean {
  return pathBelow(parent, child) !== undefined;
}

function followLinks(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  const parent = dirname(path);
  return parent === path ? path : join(followLinks(parent), basename(path));
}
