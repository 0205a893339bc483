import type { Span } from "../passages.js";

export interface TagBlock extends Span {
  name: string;
  /** The text between the opening and closing tags. */
  inner: string;
}

/** `<name>`, `[name]`, `<!-- name:start -->` and a plain comment. A group named `close…` marks the closing form. */
const TAG = new RegExp(
  [
    String.raw`<!-- ?(?:begin|start|(?<closeFirst>end|/))[ :_-]{0,2}(?<first>[\w -]{1,60}?) ?-->`,
    String.raw`<!-- ?(?<last>[\w -]{1,60}?)[ :_-]{1,2}(?:begin|start|(?<closeLast>end)) ?-->`,
    "<!--|(?<closeComment>-->)",
    String.raw`<(?<closeAngle>/)?(?<angle>\p{L}[\p{L}\d_:.-]{0,60})(?:\s[^<>]{0,400})?>`,
    String.raw`\[(?<closeSquare>/)?(?<square>\p{L}[\p{L}\d_ -]{0,60})\](?!\()`,
  ].join("|"),
  "giu",
);

/**
 * The outermost blocks between an opening and a closing tag. A block ends at the last closing tag before the same tag opens
 * again, so that content which contains the closing tag cannot end its block early.
 */
export function tagBlocks(text: string): TagBlock[] {
  if (!text.includes("<") && !text.includes("[/")) return [];
  const blocks: TagBlock[] = [];
  const latest = new Map<string, { block: TagBlock; from: number; depth: number }>();
  for (const { 0: tag, groups = {}, index } of text.matchAll(TAG)) {
    const name = groups.angle ?? groups.square ?? groups.first ?? groups.last ?? "!--";
    const closes = groups.closeAngle ?? groups.closeSquare ?? groups.closeFirst ?? groups.closeLast ?? groups.closeComment;
    if (tag.endsWith("/>") || (text[index - 1] === "`" && text[index + tag.length] === "`")) continue;
    const open = latest.get(name.toLowerCase());
    if (closes) {
      if (!open || (tag === "-->" && open.depth === 0)) continue;
      open.depth = Math.max(0, open.depth - 1);
      open.block.length = index + tag.length - open.block.start;
      open.block.inner = text.slice(open.from, index);
    } else if (open && open.depth > 0) open.depth += 1;
    else {
      const block = { name, start: index, length: 0, inner: "" };
      blocks.push(block);
      latest.set(name.toLowerCase(), { block, from: index + tag.length, depth: 1 });
    }
  }
  let end = 0;
  return blocks.filter(({ start, length }) => {
    if (length === 0 || start < end) return false;
    end = start + length;
    return true;
  });
}
