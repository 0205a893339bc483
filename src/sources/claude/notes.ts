import { basename, join, parse } from "node:path";
import type { Warning } from "../../core/errors.js";
import { asObject, asText } from "../../core/json.js";
import { attempt, findFiles, foldersIn, narrowed } from "../files.js";
import { readJsonLines } from "../json-lines.js";
import { notesIn } from "../notes/markdown.js";
import { markdownIn, type NoteFile, type NoteGroup, readNoteText } from "../notes/note.js";

const LINES_SEARCHED = 50;
const TRANSCRIPTS_SEARCHED = 20;

/** Auto memory: `memory/MEMORY.md` and its topic files, in the folder of each project's transcripts. */
export function claudeNotes(roots: string[], warnings: Warning[]): NoteFile[] {
  const projects = narrowed(roots, "projects").flatMap((root) => [root, ...foldersIn(root, warnings)]);
  return projects.flatMap((project) => {
    const files = markdownIn(join(project, "memory"), warnings);
    let place: NoteGroup["place"] | undefined;
    return files.map((file) => ({
      ...file,
      read(): NoteGroup[] {
        place ??= placeOf(project);
        const siblings = files.filter((other) => other !== file).map(({ path }) => basename(path));
        return [{ place, notes: notesIn(readNoteText(file), siblings) }];
      },
    }));
  });
}

/**
 * The project that a transcripts folder belongs to. The folder's name is the project's path with a dash for every character but
 * letters and digits. That cannot be reversed, so candidate paths come from the transcripts and the disk.
 */
function placeOf(project: string): NoteGroup["place"] {
  const isFolder = (path: string): boolean => slugOf(path) === basename(project);
  const transcripts = findFiles([project], { wanted: (name) => name.endsWith(".jsonl"), enter: () => false, warnings: [] });
  const folders = transcripts
    .sort((a, b) => b.modified - a.modified)
    .slice(0, TRANSCRIPTS_SEARCHED)
    .flatMap(({ path }) => attempt(path, [], () => firstFolderIn(path)) ?? []);
  const [only, another] = foldersNamed(basename(project));
  const cwd = folders.find(isFolder) ?? (another ? undefined : only) ?? folders[0];
  return cwd ? { cwd } : { isFolder };
}

function firstFolderIn(transcript: string): string | undefined {
  let read = 0;
  for (const line of readJsonLines(transcript, { warnings: [] })) {
    const cwd = asText(asObject(line).cwd);
    if (cwd || ++read === LINES_SEARCHED) return cwd;
  }
  return undefined;
}

/** Searches the disk for folders with this slug, for a project whose transcripts have been deleted. */
function foldersNamed(slug: string, folder = /^[A-Za-z]--/.test(slug) ? `${slug[0]}:\\` : parse(process.cwd()).root): string[] {
  return foldersIn(folder, []).flatMap((inner) =>
    slugOf(inner) === slug ? inner : slug.startsWith(`${slugOf(inner)}-`) ? foldersNamed(slug, inner) : [],
  );
}

function slugOf(path: string): string {
  return path.replace(/[^A-Za-z\d]/g, "-");
}
