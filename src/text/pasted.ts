import type { Span } from "./passages.js";
import { pastedBlocks } from "./paste/blocks.js";
import { inlineSpans } from "./paste/inline.js";
import { linesOf } from "./paste/lines.js";
import { tagBlocks } from "./paste/tags.js";

/** The spans of a person's turn that they pasted or quoted rather than wrote, sorted and not overlapping. */
export function pastedSpans(text: string): Span[] {
  // A short pair of tags within a line is markup that the person is talking about.
  const tagged = tagBlocks(text).filter(
    ({ inner }) => inner.includes("\n") || inner.trim().split(/\s+/, 3).length > 2 || /[^\0-\u2fff]{5}/.test(inner),
  );
  const lines = linesOf(text);
  let next = 0;
  for (const line of lines) {
    let block = tagged[next];
    while (block && block.start + block.length <= line.start) block = tagged[++next];
    const isWithin =
      block && block.start <= line.start + line.text.search(/\S/) && line.start + line.text.length <= block.start + block.length;
    if (isWithin) line.shape = "marked";
  }
  const blocks = merged(text, [...tagged, ...pastedBlocks(lines)]);
  const inline = gapsBetween(blocks, text.length).flatMap(({ start, length }) =>
    inlineSpans(text.slice(start, start + length)).map((span) => ({ ...span, start: start + span.start })),
  );
  return merged(text, [...blocks, ...inline]);
}

/** The turn with each pasted stretch replaced by a line break. */
export function ownWords(text: string, pasted = pastedSpans(text)): string {
  return gapsBetween(pasted, text.length)
    .map(({ start, length }) => text.slice(start, start + length))
    .join("\n");
}

/** Whether a quote is the person's own words: at least one occurrence of it lies two thirds or more outside pasted text. */
export function isOwnQuote(text: string, quote: string, pasted = pastedSpans(text)): boolean {
  let next = 0;
  for (let start = text.indexOf(quote); start >= 0 && quote !== ""; start = text.indexOf(quote, start + quote.length)) {
    const end = start + quote.length;
    let inside = 0;
    for (let at = next, span = pasted[at]; span && span.start < end; span = pasted[++at]) {
      if (span.start + span.length <= start) next = at + 1;
      else inside += Math.min(end, span.start + span.length) - Math.max(start, span.start);
    }
    if (inside <= quote.length / 3) return true;
  }
  return false;
}

/** Spans that overlap, or have only white space between them, become one. */
function merged(text: string, spans: Span[]): Span[] {
  const apart: Span[] = [];
  for (const { start, length } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = apart.at(-1);
    if (last && text.slice(last.start + last.length, start).trim() === "")
      last.length = Math.max(last.length, start + length - last.start);
    else if (length > 0) apart.push({ start, length });
  }
  return apart;
}

function gapsBetween(spans: Span[], end: number): Span[] {
  let start = 0;
  return [...spans, { start: end, length: 0 }].flatMap((span) => {
    const gap = { start, length: span.start - start };
    start = span.start + span.length;
    return gap.length > 0 ? gap : [];
  });
}
