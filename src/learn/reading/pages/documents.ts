import { oneLine, printable } from "../../../core/text.js";
import { sharedCount, stems } from "../../../text/words.js";
import type { SessionCache, Span } from "../history.js";
import { bytesOf } from "./pages.js";

/** A document sentence is relevant to a page if one agent line there contains this share of its terms. */
const LEAST_SHARE = 0.3;
const LEAST_TERMS = 3;

/**
 * The distinct sentences of a business's documents that best match what the agent says on a page: as many as fit in `bytes`, in
 * document order.
 */
export async function documentLines(history: SessionCache, spans: Span[], digest: string, bytes: number): Promise<string[]> {
  const sentences = new Set<string>();
  for (const { session_key } of spans) {
    const session = await history.session(session_key);
    for (const { quote } of session ? history.sourcesIn(session) : []) sentences.add(oneLine(printable(quote)));
  }
  const said =
    sentences.size > 0
      ? digest
          .split("\n")
          .filter((line) => line.startsWith("agent: "))
          .map(stems)
      : [];
  const scored = [...sentences].map((text) => {
    const terms = stems(text);
    const shared = Math.max(0, ...said.map((line) => sharedCount(terms, line)));
    return { text, share: shared >= LEAST_TERMS ? shared / terms.size : 0 };
  });
  let room = bytes;
  const chosen = scored
    .filter(({ share }) => share >= LEAST_SHARE)
    .sort((a, b) => b.share - a.share)
    .filter(({ text }) => {
      room -= bytesOf(`document: ${text}\n`);
      return room >= 0;
    });
  return scored.filter((one) => chosen.includes(one)).map(({ text }) => `document: ${text}`);
}
