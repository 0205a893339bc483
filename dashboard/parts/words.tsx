import type { ComponentChild, VNode } from "preact";
import type { Span } from "../../src/text/find.js";

const FORMATTED = /(```[\s\S]*?```|`[^`\n]{1,200}`|\*\*[^*\n]{1,200}\*\*)/;

/**
 * Untrusted text, with its code and bold marks shown as such, and the `marks` highlighted. Nothing in it becomes a link, an image or
 * markup.
 */
export function Words({ text, marks = [] }: { text: string; marks?: Span[] }): VNode {
  const inOrder = marks.toSorted((a, b) => a[0] - b[0]);
  return <>{formatted(text, 0, inOrder)}</>;
}

/** The text with each of the quotes that occur in it highlighted. */
export function Quoted({ text, quotes }: { text: string; quotes: string[] }): VNode {
  return <Words text={text} marks={spansOf(quotes, text)} />;
}

export function spansOf(quotes: string[], text: string): Span[] {
  return quotes.filter((quote) => text.includes(quote)).map((quote) => [text.indexOf(quote), text.indexOf(quote) + quote.length]);
}

/** `offset` is where this piece starts in the text that the marks refer to. */
function formatted(text: string, offset: number, marks: Span[]): ComponentChild[] {
  let end = offset;
  return text.split(FORMATTED).map((part, at) => {
    const start = end;
    end += part.length;
    if (at % 2 === 0) return highlighted(part, start, marks);
    if (part.startsWith("**")) return <b key={at}>{formatted(part.slice(2, -2), start + 2, marks)}</b>;
    const fence = /^```(?:\w*\n)?/.exec(part)?.[0];
    const code = fence ? part.slice(fence.length).replace(/\n?```$/, "") : part.slice(1, -1);
    return (
      <code key={at} class={fence && "block"}>
        {highlighted(code, start + (fence?.length ?? 1), marks)}
      </code>
    );
  });
}

function highlighted(text: string, offset: number, marks: Span[]): ComponentChild[] {
  const pieces: ComponentChild[] = [];
  let done = 0;
  for (const [from, to] of marks) {
    const [start, end] = [Math.max(done, from - offset), Math.min(text.length, to - offset)];
    if (start >= end) continue;
    pieces.push(text.slice(done, start), <mark>{text.slice(start, end)}</mark>);
    done = end;
  }
  return [...pieces, text.slice(done)];
}
