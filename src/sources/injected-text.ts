import { withoutPrivate } from "../core/redaction/private.js";
import { type TagBlock, tagBlocks } from "../text/paste/tags.js";

/** The tags of injected blocks that may appear in a user message from any client. */

const EVERYWHERE = ["system-reminder", "system_reminder", "hook_context", "lerim-context", "lerim_context"];
/** Tags that wrap a command's output, which may itself contain opening and closing tags. */
const OUTPUT = /std(?:out|err)$/;
/** A block between marker lines that are not tags: `[Recalled notes]` to `[End of notes]`, or `<<<NOTES` to `NOTES>>>`. */
const MARKED_BLOCK =
  /^(?:\[[^\]\n]{1,80}\]|<<<(?!<).{0,80})\r?\n[\s\S]*\n(?:\[(?:\/|end\b)[^\]\n]{0,80}\]|.{0,80}>>>)(?=\r?\n|$)/i;
const COMPOUND = /\w[-_:]\w|[a-z][A-Z]/;
/** The start of a block: a tag, a `[marker]`, `<!--` or `<<<`. Group 1 captures the name of a lower-case tag only. */
const OPENING =
  /^(?:<(\p{Ll}[\p{L}\d_:.-]{0,60})(?:\s[^<>]{0,400})?(?<!\/)>|<\p{L}[^<>]{0,400}(?<!\/)>|\[\p{L}[^\]\n]{0,80}\]|<!--.{0,80}|<<<(?!<).{0,80})/u;
/** Markers that a person, or the client on their behalf, puts at the top of a prompt. They do not open an injected block. */
const TYPED_MARKS = /^(?:<private>|\[(?:private|image|pasted|attach|request interrupted|important|rule|note\]))/i;

/**
 * Returns a function that removes the blocks with these tags, or those in `EVERYWHERE`. A block's content may contain its own
 * closing tag, so the block runs to the last closing tag before the next opening one. An unclosed tag at the start of a line is a
 * truncated injection, and the rest of the text is removed; elsewhere it is only a mention, and is kept.
 */
export function blockRemover(...tags: string[]): (text: string) => string {
  const openings = new RegExp(`<(${[...EVERYWHERE, ...tags].join("|")})(?=[\\s>/])`, "g");
  return (text) => {
    const found = [...text.matchAll(openings)].filter(({ index }) => text[index - 1] !== "`");
    const ends = found.length > 0 ? blockEnds(text, found) : new Map<number, number>();
    let kept = "";
    let position = forgedEnd(text, found, ends);
    for (const { index, 0: opening } of found) {
      if (index < position) continue;
      const end = text.startsWith("/>", index + opening.length) ? index + opening.length + 2 : ends.get(index);
      if (end !== undefined) {
        kept += text.slice(position, index);
        position = end;
      } else if (index === position || text[index - 1] === "\n") return (kept + text.slice(position, index)).trim();
    }
    return (kept + text.slice(position)).trim();
  };
}

/**
 * If the text starts with a block and the prompt follows a later block of the same tag, the end of that later block; else 0. Text
 * between the two is not the person's: the first block's content forged a closing and an opening tag.
 */
function forgedEnd(text: string, openings: RegExpExecArray[], ends: Map<number, number>): number {
  const [first] = openings;
  if (first?.index !== text.search(/\S/)) return 0;
  const last = openings.findLast(({ 1: tag, index }) => tag === first[1] && ends.has(index));
  const end = ends.get(last?.index ?? -1) ?? 0;
  return /^\s*[^\s<]/.test(text.slice(end)) ? end : 0;
}

/**
 * Maps each opening tag's offset to its block's end: the last of the consecutive closing tags that follow it or, for an output
 * tag, the last closing tag in the text.
 */
function blockEnds(text: string, openings: RegExpExecArray[]): Map<number, number> {
  const tokens = [...openings, ...text.matchAll(/<\/([\w-]{1,80})>/g)].sort((a, b) => b.index - a.index);
  const ends = new Map<number, number>();
  const next = new Map<string | undefined, { end: number; isClosing: boolean }>();
  for (const { 0: token, 1: tag, index } of tokens) {
    const following = next.get(tag);
    if (token.startsWith("</"))
      next.set(tag, {
        end: following && (following.isClosing || OUTPUT.test(tag ?? "")) ? following.end : index + token.length,
        isClosing: true,
      });
    else if (following) {
      ends.set(index, following.end);
      next.set(tag, { end: following.end, isClosing: false });
    }
  }
  return ends;
}

/**
 * Splits the blocks that plugins put in front of a prompt from what the person typed. A tagged block counts as injected if it
 * ends its line or has a compound name, which is rare in markup that a person is asking about. Injected text may close and reopen
 * its own tag, so a block runs to the tag's last closing. `inDoubt` is set when the boundary is unclear: that rule would leave
 * nothing typed, or a block is never closed.
 */
export function splitLeadingBlocks(text: string): { injected: string; typed: string; inDoubt: boolean } {
  let end = MARKED_BLOCK.exec(text)?.[0].length ?? 0;
  let inDoubt = false;
  const blocks = /^[<[]/.test(text) ? tagBlocks(text).filter((block) => block.start >= end) : [];
  const lastEnds = new Map(blocks.map(({ name, start, length }) => [name.toLowerCase(), start + length]));
  for (const { name, inner, start, length } of blocks) {
    if (start < end) continue;
    if (name === "private" || text.slice(end, start).trim() !== "") break;
    const [first, last] = [start + length, lastEnds.get(name.toLowerCase()) ?? 0];
    if (!COMPOUND.test(name) && ![first, last].some((at) => /^[ \t]*\r?\n/.test(text.slice(at, at + 20)))) {
      inDoubt ||= last > first && /\S\s+\S/.test(inner);
      break;
    }
    const isEnclosed = last === text.length && blocks.some((one, at) => one.start >= first && hasTextBefore(text, blocks, at));
    inDoubt ||= isEnclosed;
    end = isEnclosed ? first : last;
    if (isEnclosed) break;
  }
  // A `<private>` passage may open inside the block and close after it, so remove it before splitting.
  if (end > 0 && withoutPrivate(text) !== text) return splitLeadingBlocks(withoutPrivate(text));
  const typed = text.slice(end);
  return { injected: text.slice(0, end), typed, inDoubt: inDoubt || opensUnclosed(typed.trimStart()) };
}

function hasTextBefore(text: string, blocks: TagBlock[], at: number): boolean {
  const previous = blocks[at - 1];
  return previous !== undefined && text.slice(previous.start + previous.length, blocks[at]?.start).trim() !== "";
}

function opensUnclosed(text: string): boolean {
  const [opening, name = ""] = OPENING.exec(text) ?? [];
  if (!opening || TYPED_MARKS.test(opening) || tagBlocks(text)[0]?.start === 0) return false;
  return COMPOUND.test(name) || /^[ \t]*\r?\n/.test(text.slice(opening.length, opening.length + 20));
}

/** The text between a tag's first opening and its last closing. */
export function inside(text: string, tag: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  const end = text.lastIndexOf(`</${tag}>`);
  return start >= 0 && end > start ? text.slice(start + tag.length + 2, end).trim() : undefined;
}

export function after(text: string, marker: string): string | undefined {
  const index = text.indexOf(marker);
  return index < 0 ? undefined : text.slice(index + marker.length);
}

export function before(text: string, marker: string): string {
  const index = text.indexOf(marker);
  return index < 0 ? text : text.slice(0, index);
}

/** Whether the text is a slash command with no arguments. */
export function isBareCommand(text: string): boolean {
  return /^\/[\w:.-]+$/.test(text.trim());
}
