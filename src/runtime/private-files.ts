import { constants, copyFileSync, linkSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { digest } from "../core/hash.js";
import { writeAtomically } from "./atomic-write.js";

/** Replaces a file in Lerim's home atomically. Only its owner can read it or the folders made for it. */
export function writePrivate(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeAtomically(path, content, { mode: 0o600 });
}

/** Hard-links a finished file to `path`, or returns false if `path` exists. Without hard links it copies, which is not atomic. */
export function placeNew(finished: string, path: string): boolean {
  try {
    try {
      linkSync(finished, path);
    } catch {
      // exFAT and many network shares have no hard links. If the link failed for another reason, the copy fails too.
      copyFileSync(finished, path, constants.COPYFILE_EXCL);
    }
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  }
}

/** A file name for an untrusted id: the id itself where that is safe on every system. */
export function fileNameFor(id: string): string {
  return /^\w[\w-]{0,119}$/.test(id) ? id : `${id.slice(0, 60).replace(/[^\w-]+/g, "-")}-${digest(id)}`;
}
