import { existsSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { readConfig, writeConfig } from "../../connect/config-file.js";
import { LerimError } from "../../core/errors.js";
import { LIMITS, megabytes } from "../../core/limits.js";

const USUAL_FILES = ["SKILL.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"];
const INSTRUCTION_FILE = /\.(?:mdc?|markdown)$|[\\/]\.\w*rules$/i;

export function isSkill(path: string): boolean {
  return basename(path) === "SKILL.md";
}

export function readInstructions(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new LerimError("not_found", `${path} is not a file. Create it, even empty, then try again.`);
  if (stats.size > LIMITS.instructionBytes)
    throw new LerimError(
      "limit_exceeded",
      `${path} is larger than ${megabytes(LIMITS.instructionBytes)}. Register a smaller file.`,
    );
  const text = readConfig(path) ?? "";
  if (text.includes("\0"))
    throw new LerimError("input_invalid", `${path} is not UTF-8 text, so it was left untouched. Save it as UTF-8.`);
  return text;
}

export function writeInstructions(path: string, text: string): void {
  // An atomic write renames a new file into place, which would break hard links, so a linked file is written in place.
  if (statSync(path).nlink > 1) writeFileSync(path, text);
  else writeConfig(path, text, { backup: false });
}

/** The instruction file that a path names, or that a folder holds. */
export function fileMeant(path: string): string {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const file = isFolder ? USUAL_FILES.map((name) => join(path, name)).find(existsSync) : path;
  if (!file) throw new LerimError("not_found", `${path} holds none of ${USUAL_FILES.join(", ")}. Give the file itself.`);
  if (INSTRUCTION_FILE.test(file)) return file;
  throw new LerimError("usage", `${file} is no instruction file. Give a Markdown file, a rules file or a skill's folder.`);
}
