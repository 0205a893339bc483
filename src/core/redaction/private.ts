export const PRIVATE = "[private]";

// The brackets may have been escaped for JSON or HTML on the way.
const TAG = /(?:<|&lt;|\\u003c)(\\{0,7}\/)?private( [^<>\n]{0,100}?)?(?:>|&gt;|\\u003e)/gi;

/**
 * Replaces the text between `<private>` tags. With no closing tag, the rest of the text is hidden; with no opening tag, its
 * start. A placeholder such as `<private key>`, with bare words and no closing tag after it, is not treated as a tag.
 */
export function withoutPrivate(text: string): string {
  if (!/private/i.test(text)) return text;
  let [kept, from, depth] = ["", 0, 0];
  const tags = [...text.matchAll(TAG)];
  const lastClosing = tags.findLast(({ 1: closes }) => closes)?.index ?? -1;
  let opened = 0;
  const surplus = tags.filter(({ 1: closes }) => closes).length - tags.filter((tag) => !tag[1] && !isWords(tag[2])).length;
  for (const { index, 0: tag, 1: closes, 2: rest } of tags) {
    if (tag.endsWith("/>")) continue;
    if (!closes && isWords(rest) && (index > lastClosing || ++opened > surplus)) continue;
    if (depth === 0) kept = closes ? PRIVATE : kept + text.slice(from, index) + PRIVATE;
    depth = Math.max(0, depth + (closes ? -1 : 1));
    from = index + tag.length;
  }
  return depth > 0 ? kept : kept + text.slice(from);
}

function isWords(rest = ""): boolean {
  return rest.trim() !== "" && !rest.includes("=");
}
