import type { VNode } from "preact";
import type { Span } from "../../src/text/find.js";

/** Untrusted text, with its code and bold marks shown as such. Nothing in it becomes a link, an image or markup. */
export function Words({ text }: { text: string }): VNode {
  const parts = text.split(/(```[\s\S]*?```|`[^`\n]{1,200}`|\*\*[^*\n]{1,200}\*\*)/).map((part, at) => {
    if (at % 2 === 0) return part;
    if (part.startsWith("```"))
      return (
        <code key={at} class="block">
          {part.replace(/^```(?:\w*\n)?|\n?```$/g, "")}
        </code>
      );
    return part.startsWith("`") ? (
      <code key={at}>{part.slice(1, -1)}</code>
    ) : (
      <b key={at}>
        <Words text={part.slice(2, -2)} />
      </b>
    );
  });
  return <>{parts}</>;
}

/** The text with each of the quotes that occur in it marked. */
export function Quoted({ text, quotes }: { text: string; quotes: string[] }): VNode {
  return <Marked text={text} spans={spansOf(quotes, text)} />;
}

/** Of spans that overlap, the first is marked. */
export function Marked({ text, spans }: { text: string; spans: Span[] }): VNode {
  const parts: VNode[] = [];
  let from = 0;
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    if (start < from || start >= text.length) continue;
    parts.push(
      <Words text={text.slice(from, start)} />,
      <mark>
        <Words text={text.slice(start, end)} />
      </mark>,
    );
    from = end;
  }
  return <>{[...parts, <Words text={text.slice(from)} />]}</>;
}

export function spansOf(quotes: string[], text: string): Span[] {
  return quotes.flatMap((quote): Span[] =>
    quote && text.includes(quote) ? [[text.indexOf(quote), text.indexOf(quote) + quote.length]] : [],
  );
}
