import { basename, dirname, join } from "node:path";
import type { Warning } from "../../core/errors.js";
import { narrowed } from "../files.js";
import { blocksIn } from "../notes/markdown.js";
import { markdownIn, type Note, type NoteFile, type NoteGroup, readNoteText } from "../notes/note.js";

const FIRST_FOLDER = /^applies_to:[ \t]*cwd=`?(?:\\\\\?\\)?((?:\/|[a-z]:[\\/]).*?)(?:[;`]|, | and | plus | \(|$)/im;
const BOOKKEEPING = /^(?:scope|applies_to):|^Related skills?:/i;
const PREFERENCES = /^User preferences$/i;
const CITATION = /[ \t]?\[(?:Task \d{1,3}|ad-hoc note)\]/g;

/** `MEMORY.md` has a block for each group of tasks, which names its folder. `memory_summary.md` is loaded in every project. */
export function codexNotes(roots: string[], warnings: Warning[]): NoteFile[] {
  const homes = new Set(narrowed(roots, "sessions").map((folder) => dirname(folder)));
  return [...homes]
    .flatMap((home) => markdownIn(join(home, "memories"), warnings))
    .flatMap((file) => {
      const groupsIn = { "memory.md": taskGroups, "memory_summary.md": preferences }[basename(file.path).toLowerCase()];
      return groupsIn ? { ...file, read: () => groupsIn(readNoteText(file)) } : [];
    });
}

function taskGroups(markdown: string): NoteGroup[] {
  const byFolder = new Map<string, Note[]>();
  for (const group of markdown.split(/^(?=# )/m)) {
    const cwd = FIRST_FOLDER.exec(group)?.[1]?.trim();
    if (!cwd) continue;
    const sessions = [...group.matchAll(/\bthread_id=([\w-]{1,80})/g)].flatMap(([, id]) => id ?? []);
    const notes = byFolder.get(cwd) ?? [];
    byFolder.set(cwd, notes);
    for (const { text, headings } of blocksIn(group)) {
      const [title, section, detail] = headings;
      if (detail || /^Task \d/i.test(section ?? "") || BOOKKEEPING.test(text)) continue;
      const type = PREFERENCES.test(section ?? "") ? "preference" : "knowledge";
      notes.push({ text: text.replace(CITATION, ""), topic: title?.replace(/^Task Group:\s*/i, ""), type, sessions });
    }
  }
  return [...byFolder].map(([cwd, notes]) => ({ part: cwd, place: { cwd }, notes }));
}

/**
 * Only the preferences are taken. The rest of the summary describes the person and all their projects, and must not reach each
 * one.
 */
function preferences(markdown: string): NoteGroup[] {
  const listed = blocksIn(markdown).filter(({ headings }) => PREFERENCES.test(headings[1] ?? ""));
  return [{ place: "everywhere", notes: listed.map(({ text }) => ({ text: text.replace(CITATION, "") })) }];
}
