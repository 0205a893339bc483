import { proseOf } from "../../text/instruction-text.js";
import { SECTION, withSplice } from "./edits.js";
import type { Splice } from "./replacement.js";

/** If the added words occur several times, this many characters on each side are compared to find the one that was written. */
const CONTEXT = 200;

/** A change as it was made to the text `before`. */
export interface Applied extends Splice {
  before: string;
}

/** Reverses one change in the file's current text. Undefined if the words that the change wrote are no longer there. */
export function withoutChange(text: string, change: Applied): string | undefined {
  const after = withSplice(change.before, change);
  if (text === after) return change.before;
  if (change.removed === "") return withoutLine(text, /^- (.*)/m.exec(change.added)?.[1] ?? "");
  const found = placesOf(change.added, text);
  // If the words now occur fewer times than just after the change, ours may be the deleted one, so leave the others alone.
  if (found.length < placesOf(change.added, after).length) return undefined;
  const end = change.start + change.added.length;
  const likeness = ({ start, removed }: Splice): number =>
    commonLength((at) => text[start - 1 - at] === after[change.start - 1 - at]) +
    commonLength((at) => text[start + removed.length + at] === after[end + at]);
  const [place] = found.sort((a, b) => likeness(b) - likeness(a));
  return place && withSplice(text, { ...place, added: change.removed.replace(/\r\n?|\n/g, /\r\n?|\n/.exec(text)?.[0] ?? "\n") });
}

/** Removes the list item that is exactly this line, and Lerim's heading too if its section is then empty. */
export function withoutLine(text: string, line: string): string | undefined {
  const prose = proseOf(text);
  const section = SECTION.exec(prose);
  const items = [...prose.matchAll(new RegExp(`^[ \\t]*[-*+] +${patternOf(line)}[ \\t]*(?:\\r\\n?|\\n|$)`, "gm"))].filter(
    // `proseOf` blanks out comments. Skip an item that differs from the real text, or a person's comment would be deleted.
    ({ 0: item, index }) => text.startsWith(item, index),
  );
  const item = items.find(({ index }) => index > (section?.index ?? 0)) ?? items[0];
  if (!item) return undefined;
  const [head, tail] = [text.slice(0, item.index), text.slice(item.index + item[0].length)];
  const isAlone = section && head.slice(section.index).trim() === section[0].trim() && /^\s*$|^\s*##? /.test(tail);
  if (!isAlone) return head + tail;
  const above = head.slice(0, section.index + Number(section[0].startsWith("\ufeff")));
  return tail.trim() === "" ? above.replace(/(\r\n|\n|\r)\1$/, "$1") : above + tail.replace(/^[\r\n]+/, "");
}

/** Each occurrence of these words outside code blocks and comments, whatever whitespace now separates them. */
function placesOf(words: string, text: string): Splice[] {
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])${patternOf(words)}(?![\\p{L}\\p{N}])`, "gu");
  return [...proseOf(text).matchAll(pattern)]
    .filter(({ 0: found, index }) => text.startsWith(found, index))
    .map(({ 0: removed, index: start }) => ({ start, removed, added: "" }));
}

function patternOf(words: string): string {
  return words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
}

function commonLength(isSameAt: (offset: number) => boolean): number {
  let length = 0;
  while (length < CONTEXT && isSameAt(length)) length += 1;
  return length;
}
