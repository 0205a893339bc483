import { type Stance, stanceOf } from "./stance.js";

/** A sentence of an instruction file such as AGENTS.md, with its offset in the text. */
export interface Instruction {
  text: string;
  start: number;
  stance: Stance;
  /**
   * Context that may limit where it applies: path globs, and the headings (except the title), lead-ins and list items above it.
   */
  under: string[];
}

const FRONT_MATTER = /^\ufeff?---[ \t]*[\r\n][\s\S]*?[\r\n]---[ \t]*(?=[\r\n]|$)/;
const FENCE = /^\s*(?:```|~~~)/;
const LINE_MARK = /^\s*(?:> ?)*(?:[-*+] +(?:\[.\] )?|\d{1,3}[.)] +)?/;
const SENTENCE = /\S[\s\S]*?(?:[.!?](?=\s+[^\sa-z])|[。！？]|(?=\s*$))/g;
const HEADING = /^\s*(#{1,6})\s+(.*)|^\s*\*\*([^*]+)\*\*:?\s*$/;
/** The front matter key that limits a rules file to some paths. */
const PATHS_KEY = /^(?:globs|paths|applyTo):[ \t]*(?:[\r\n]+[ \t]*-[ \t]*)?(.*\w.*)/m;
const LONGEST_PARAGRAPH = 4000;

export function frontMatterOf(text: string): string {
  return FRONT_MATTER.exec(text)?.[0] ?? "";
}

/** The text with its front matter, comments and code blocks replaced by spaces, so that offsets stay valid. */
export function proseOf(text: string): string {
  const blank = (part: string): string => part.replace(/[^\r\n]/g, " ");
  let fenced = false;
  return text
    .replace(FRONT_MATTER, blank)
    .replace(/[^\r\n]+/g, (line) => {
      if (FENCE.test(line)) fenced = !fenced;
      return fenced || FENCE.test(line) ? blank(line) : line;
    })
    .replace(/<!--[\s\S]*?(?:-->|$)/g, blank);
}

/** The sentences of the prose, including those wrapped over several lines. Headings and table rows are skipped. */
export function instructionsIn(text: string): Instruction[] {
  const prose = proseOf(text);
  const paths = PATHS_KEY.exec(frontMatterOf(text))?.slice(1) ?? [];
  return paragraphsIn(prose)
    .filter(({ start, end }) => end - start <= LONGEST_PARAGRAPH)
    .flatMap(({ start, end, under }) =>
      [...prose.slice(start, end).matchAll(SENTENCE)].map(({ 0: sentence, index }) => ({
        text: sentence,
        start: start + index,
        stance: stanceOf(sentence.replace(/\s+/g, " ")),
        under: [...paths, ...under],
      })),
    );
}

interface Paragraph {
  start: number;
  end: number;
  under: string[];
}

/**
 * Each line has a nesting depth: its level for a heading, 7 for a bold line, 8 for a lead-in, and 9 plus its indent for an item.
 */
function paragraphsIn(prose: string): Paragraph[] {
  const lines = [...prose.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)].map(({ 1: line = "", index }, at, all) => {
    const [, hashes, title, bold] = HEADING.exec(line) ?? [];
    const underline = /^[^\s#>*+-]/.test(line) ? /^(?:=+|--+)\s*$/.exec(all[at + 1]?.[1] ?? "")?.[0] : undefined;
    const level = hashes?.length ?? (bold ? 7 : underline ? (underline.startsWith("=") ? 1 : 2) : 0);
    return { line, index, level, title: title ?? bold ?? line, isBold: bold !== undefined };
  });
  const headings = lines.filter(({ level }) => level > 0);
  const fileTitle = headings.findLast(({ level }) => level === 1) === headings[0] ? headings[0] : undefined;
  const paragraphs: Paragraph[] = [];
  let above: { depth: number; text: string }[] = [];
  let open: Paragraph | undefined;
  for (const one of lines) {
    const { line, index, level } = one;
    const mark = LINE_MARK.exec(line)?.[0] ?? "";
    const indent = /^\s*/.exec(line)?.[0].length ?? 0;
    const depth = level || (mark.trim() === "" && indent === 0 ? 8 : 9 + indent);
    const isProse = !/^\s*(?:#|\||[-=]+\s*$|$)/.test(line) && (level === 0 || one.isBold);
    if (isProse && open && mark.trim() === "" && /^[\p{Ll}`(]/u.test(line.slice(mark.length))) {
      open.end = index + line.length;
      if (/:\W*$/.test(line.slice(-8)))
        above.push({ depth: Math.max(8, above.at(-1)?.depth ?? 0), text: prose.slice(open.start, open.end) });
      continue;
    }
    if (isProse || level > 0) above = above.filter((outer) => outer.depth < depth);
    open = isProse ? { start: index + mark.length, end: index + line.length, under: above.map(({ text }) => text) } : undefined;
    if (open) paragraphs.push(open);
    if (level > 0 ? one !== fileTitle : isProse && (depth > 8 || /:\W*$/.test(line.slice(-8))))
      above.push({ depth, text: one.title });
  }
  return paragraphs;
}
