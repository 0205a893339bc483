import { pastedSpans } from "./pasted.js";
import { type Sentence, sentencesOf } from "./sentences.js";

/** Only this many characters at each end of a prompt are read. The middle of a long one is a log, a plan or a specification. */
const EDGE = 1000;
/** Many people end a sentence with two dots or more, and start the next in lower case. */
const TRAILING_DOTS = /(?<=[^\s./])(?:\.{2,9}|…) +/g;

/**
 * The sentences of a prompt that its author typed, rather than pasted or quoted. Finding pastes is slow, so the result is empty
 * straight away if `matters` accepts no sentence.
 */
export function ownSentences(prompt: string, matters: (sentence: Sentence) => unknown = () => true): Sentence[] {
  const sentences = sentencesOf(prompt)
    .filter(({ start, form }) => (start <= EDGE || start >= prompt.length - EDGE) && (form === "prose" || form === "item"))
    .flatMap(atTrailingDots);
  if (!sentences.some(matters)) return [];
  const pasted = pastedSpans(prompt);
  const isOwn = ({ text, start }: Sentence): boolean => {
    const overlaps = pasted.map((span) => Math.min(start + text.length, span.start + span.length) - Math.max(start, span.start));
    // A few quoted words within a sentence are part of what its author says.
    return overlaps.reduce((sum, length) => sum + Math.max(0, length), 0) <= text.length / 3;
  };
  return sentences.filter(isOwn);
}

function atTrailingDots(sentence: Sentence): Sentence[] {
  const pieces: Sentence[] = [];
  let from = 0;
  for (const { 0: dots, index } of sentence.text.matchAll(TRAILING_DOTS)) {
    pieces.push({ ...sentence, text: sentence.text.slice(from, index), start: sentence.start + from });
    from = index + dots.length;
  }
  return [...pieces, { ...sentence, text: sentence.text.slice(from), start: sentence.start + from }];
}
