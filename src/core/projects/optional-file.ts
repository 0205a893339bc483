import { readFileSync } from "node:fs";

/** The content of a git or SSH file, or "" if it cannot be read: the file may be missing, and `.git` is usually a folder. */
export function readOptional(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
