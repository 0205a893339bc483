import { frameOf } from "../../text/paste/framing.js";

const OPENING = /<pasted_content( id="[^"<>]{0,80}")?>/g;

/**
 * Turns each `<pasted_content>` block into a `>` quotation. A paste stays unquoted, as the person's own words, if it is the whole
 * prompt (some front ends send every prompt that way) or if the line before introduces it as theirs.
 */
export function withPastesQuoted(text: string): string {
  if (!text.includes("<pasted_content")) return text;
  const parts: { lead: string; pasted: string }[] = [];
  let position = 0;
  for (const { 0: opening, 1: id = "", index } of text.matchAll(OPENING)) {
    if (index < position || text[index - 1] === "`") continue;
    const from = index + opening.length;
    // The id is in the closing tag too, so that pasted text cannot close its own wrapper.
    const closing = [`</pasted_content${id}>`, "</pasted_content>"].find((tag) => text.includes(tag, from));
    const end = closing ? (closing.includes(id) ? text.indexOf(closing, from) : text.lastIndexOf(closing)) : text.length;
    parts.push({ lead: text.slice(position, index), pasted: text.slice(from, end).trim() });
    position = end + (closing?.length ?? 0);
  }
  const rest = text.slice(position);
  const standsAlone = [rest, ...parts.map(({ lead }) => lead)].every((typed) => typed.trim() === "");
  const written = parts.flatMap(({ lead, pasted }) => {
    const isOwn = standsAlone || (/[:：]$/.test(lead.trim()) && frameOf(lead.trim().split("\n").at(-1) ?? "") === "own");
    return [lead.trim(), isOwn ? pasted : pasted.replace(/^/gm, "> ")];
  });
  return [...written, rest.trim()].filter(Boolean).join("\n\n");
}
