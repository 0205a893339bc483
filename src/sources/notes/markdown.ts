import type { Note } from "./note.js";

const FRONT_MATTER = /^---[ \t]*\n((?:.*\n){1,60}?)---[ \t]*(?:\n|$)/;
const HEADING = /^(#{1,6})[ \t]+(.*)/;
const BULLET = /^ ?(?:[-*+]|\d{1,3}[.)])[ \t]+/;
const FENCE = /^\s*(?:```|~~~)/;
const LINKED_FILE =
  /\]\((?:\.\/)?([^()/\\]{1,200}\.md)\)|\[\[([^[\]]{1,200})\]\]|(?:^|[\s`])(?:\.\/|memory\/)?([\w.-]{1,200}\.md)\b/gi;

/** A paragraph or a top-level list item, with all that is indented under it. */
export interface Block {
  text: string;
  /** The headings above it, by level from 1. */
  headings: (string | undefined)[];
}

/**
 * Splits a memory file into notes. A file with front matter is one note. Otherwise each block is a note, except index entries,
 * which only point to one of the `siblings` files.
 */
export function notesIn(markdown: string, siblings: string[] = []): Note[] {
  const [matter = "", fields] = FRONT_MATTER.exec(markdown) ?? [];
  const body = markdown.slice(matter.length).trim();
  const field = (name: string): string | undefined =>
    new RegExp(`^[ \\t]*${name}:[ \\t]*(\\S.*)`, "im")
      .exec(fields ?? "")?.[1]
      ?.trim()
      .replace(/^(["'])(.*)\1$|^[|>][-+]?$/, "$2") || undefined;
  const [topic, type, session] = [field("description") ?? field("name"), field("type"), field("originSessionId")];
  if (topic ?? type) return body ? [{ text: body, topic, type: type?.toLowerCase(), sessions: session ? [session] : [] }] : [];
  const names = new Set(siblings.map((name) => name.toLowerCase()));
  return blocksIn(body)
    .filter(({ text }) => !isPointer(text, names))
    .map(({ text, headings }) => ({ text, topic: headings.slice(1).findLast(Boolean) ?? titleOf(headings[0]) }));
}

export function blocksIn(markdown: string): Block[] {
  const blocks: { lines: string[]; headings: Block["headings"] }[] = [];
  let headings: Block["headings"] = [];
  let open: string[] | undefined;
  let [fenced, commented, afterBlank, listing] = [false, false, false, false];
  for (const line of markdown.split("\n")) {
    const heading = fenced ? null : HEADING.exec(line);
    if (commented || (!fenced && line.startsWith("<!--"))) commented = !line.includes("-->");
    else if (heading?.[1]) {
      headings = Array.from({ length: heading[1].length - 1 }, (_, level) => headings[level]).concat(heading[2]?.trim());
      open = undefined;
    } else if (!fenced && !/[\p{L}\p{N}`~]/u.test(line)) afterBlank = true;
    else {
      const isItem = BULLET.test(line);
      // A line that ends in a colon stays in one block with the list after it, since neither makes sense alone.
      listing =
        isItem &&
        open !== undefined &&
        (listing || (open.length === 1 && !BULLET.test(open[0] ?? "") && /:\**$/.test(open[0] ?? "")));
      const continues = fenced || listing || FENCE.test(line) || /^(?: {2}|\t)/.test(line) || (!afterBlank && !isItem);
      if (open && continues) open.push(line.trimEnd());
      else {
        open = [line.trim()];
        blocks.push({ lines: open, headings });
      }
      if (FENCE.test(line)) fenced = !fenced;
      afterBlank = false;
    }
  }
  return blocks.map(({ lines, headings }) => ({ text: lines.join("\n").replace(BULLET, ""), headings }));
}

/** Whether a block is only an index entry. One that starts with a link counts even if the linked file is gone. */
function isPointer(text: string, siblings: Set<string>): boolean {
  if (/^\W{0,3}\[[^\]]{1,300}\]\((?:\.\/)?[^()/\\]{1,200}\.md\)/i.test(text)) return true;
  const named = [...text.matchAll(LINKED_FILE)].map(({ 1: link, 2: wiki, 3: bare }) => link ?? bare ?? `${wiki}.md`);
  if (!named.some((name) => siblings.has(name.toLowerCase()))) return false;
  // A statement that merely cites a file at its end is a note, not an index entry.
  const before = text.slice(0, text.search(LINKED_FILE));
  return !/[.;!] |\((?:see|details)/i.test(before) && before.split(/\s+/).length <= 8;
}

/** A file's title as a topic, unless it is generic, such as "Memory" or "Notes". */
function titleOf(heading: string | undefined): string | undefined {
  return heading && !/\b(?:memory|memories|index|notes)\b/i.test(heading) ? heading : undefined;
}
