import type { Warning } from "../../core/errors.js";
import { LIMITS, megabytes } from "../../core/limits.js";
import { cleanText } from "../../core/redaction/sanitise.js";
import { type FoundFile, findFiles, readText } from "../files.js";

/** One thing that an agent wrote down for itself. */
export interface Note {
  text: string;
  /** The heading above it, or the description in its file's front matter. */
  topic?: string;
  /** What the agent filed it as, such as Claude Code's `feedback` or `project`. */
  type?: string;
  /** The conversations that it came from, where the file says. */
  sessions?: string[];
}

/** The notes of one file that belong to one place. */
export interface NoteGroup {
  /** Distinguishes this group from the file's others, in a file that can have several. */
  part?: string;
  /**
   * The project's folder; `everywhere` if the agent loads the notes in every project; or a predicate that recognises the folder.
   */
  place: { cwd: string } | "everywhere" | { isFolder(path: string): boolean };
  notes: Note[];
}

/** A memory file, found without reading it. */
export interface NoteFile extends FoundFile {
  read(warnings: Warning[]): NoteGroup[];
}

/** The Markdown files directly in a memory folder. Subfolders hold drafts, logs or a team's notes, and are skipped. */
export function markdownIn(folder: string, warnings: Warning[]): FoundFile[] {
  return findFiles([folder], { wanted: (name) => name.endsWith(".md") && !name.startsWith("."), enter: () => false, warnings });
}

/** A file is redacted before it is split, since a key or a private passage can span several notes. */
export function readNoteText({ path, size }: FoundFile): string {
  if (size > LIMITS.notesBytes)
    throw new Error(`it is ${megabytes(size)}, and a memory file may be ${megabytes(LIMITS.notesBytes)}`);
  return cleanText(readText(path).replace(/\r\n?/g, "\n").replaceAll("\u00a0", " "));
}
