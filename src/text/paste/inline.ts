import type { Span } from "../passages.js";
import { holdsCjk } from "../words.js";
import { ORDERS } from "./cues.js";
import { FRAME_CHARACTERS, frameOf, isAttribution, isReport, pointsAhead, pointsBack, returnIn } from "./framing.js";
import { shapeOf } from "./lines.js";

const CLOSERS: Record<string, string> = {
  '"': '"',
  "“": "”",
  "„": "“”",
  "«": "»",
  "»": "«",
  "「": "」",
  "『": "』",
  "‘": "’",
  "'": "'",
  "`": "`",
};
const OPENER = /["“„«»「『‘'`]/g;
const LONGEST_QUOTATION = 2000;
const SENTENCE_END = /[.!?]["”’')*]{0,3}(?=\s)|[。！？]|\n/g;
const LABEL_END = /:(?=\s)|：/;
/** The point where a writer turns from reported speech to their own conclusion. */
const OWN_CLAUSE =
  /[,;—–] ?(?:but|so|however|yet|and I|which is|aber|mais|pero|mas|ma|но) | but (?:we|I|here) |，(?:但|不过|所以)/i;
const LOG_WITHIN =
  /\[(?:DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\] |\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d\S{0,16} \[?[A-Z]{4}|\blevel=[a-zA-Z]{4}/;
const LETTER = /[\p{L}\p{N}]/u;

/** The quotations, reported speech and log fragments within lines that a person typed. */
export function inlineSpans(text: string): Span[] {
  const quotations = quotationsIn(text);
  const sentences = sentencesAround(text, quotations);
  const spans: Span[] = [];
  let [next, lineStart, previousEnd, reporting] = [0, sentences[0]?.start ?? 0, 0, false];
  for (const [at, { start, length }] of sentences.entries()) {
    const sentence = text.slice(start, start + length);
    const first = next;
    while ((quotations[next]?.start ?? text.length) < start + length) next += 1;
    const quoted = quotations.slice(first, next);
    if (text.slice(previousEnd, start).includes("\n")) [lineStart, reporting] = [start, false];
    previousEnd = start + length;
    const label = labelOf(sentence, (quoted[0]?.start ?? text.length) - start);
    const isLabelled = label !== undefined && isAttribution(label);
    reporting &&= returnIn(sentence) === undefined;
    if (reporting || isLabelled || (quoted.length === 0 && isReport(sentence))) {
      const last = isLabelled ? quoted.at(-1) : undefined;
      const isClosed = last !== undefined && !LETTER.test(text.slice(start + (label?.length ?? 0), quoted[0]?.start));
      const turn = sentence.search(OWN_CLAUSE);
      const end = isClosed ? last.start + last.length - start : turn > 0 && !reporting && !isLabelled ? turn : length;
      spans.push({ start, length: end });
      reporting ||= isLabelled && !isClosed && shapeOf(sentence.slice(label.length + 1)) === "prose";
    } else if (LOG_WITHIN.test(sentence) && !ORDERS.test(sentence.slice(0, sentence.search(LOG_WITHIN)))) {
      const from = sentence.search(LOG_WITHIN);
      spans.push({ start: start + from, length: length - from });
    } else if (start > lineStart && at === sentences.length - 1 && pointsBack(sentence)) {
      spans.push({ start: lineStart, length: start - lineStart });
    } else spans.push(...quoted.flatMap((quotation) => asPaste(text, quotation, { start, length })));
    reporting ||= pointsAhead(sentence);
  }
  return spans;
}

/** The words before a sentence's first colon, if text follows it on the line. */
function labelOf(sentence: string, firstQuotation: number): string | undefined {
  const colon = LABEL_END.exec(sentence.slice(0, Math.min(FRAME_CHARACTERS, firstQuotation + 1)))?.index;
  return colon && LETTER.test(sentence.slice(colon)) ? sentence.slice(0, colon) : undefined;
}

/**
 * A quotation counts as pasted if it is attributed to someone else, stands alone, or gives an order. A quoted phrase within the
 * person's own rule does not.
 */
function asPaste(text: string, quotation: Span, sentence: Span): Span[] {
  const end = quotation.start + quotation.length;
  const inner = text.slice(quotation.start + 1, end - 1).trim();
  if (holdsCjk(inner) ? inner.length < 5 : inner.split(/\s+/, 3).length < 3) return [];
  const before = text.slice(Math.max(sentence.start, quotation.start - FRAME_CHARACTERS), quotation.start);
  const after = text.slice(end, Math.min(sentence.start + sentence.length, end + FRAME_CHARACTERS));
  const frame = LETTER.test(before) ? frameOf(before) : frameOf(after.replace(ORDERS, ""));
  if (frame === "own") return [];
  const isCode = text[quotation.start] === "`";
  const standsAlone = !LETTER.test(before) && !LETTER.test(after);
  if (
    !ORDERS.test(inner) &&
    (isCode || !(standsAlone || inner.includes("\n") || (frame === "another's" && isAttribution(before || after))))
  )
    return [];
  // Include the attribution in the span, so that the sentence as a whole is not taken for the person's rule.
  const start = frame === "another's" && !ORDERS.test(before) ? quotation.start - before.length : quotation.start;
  return [{ start, length: end - start }];
}

function quotationsIn(text: string): Span[] {
  const spans: Span[] = [];
  const nextCloser = new Map<string, number>();
  let passed = 0;
  for (const { 0: mark, index } of text.matchAll(OPENER)) {
    const isApostrophe = mark === "'" || mark === "‘";
    if (index < passed || (/["'‘]/.test(mark) && /[A-Za-z\dÀ-ž]/.test(text[index - 1] ?? ""))) continue;
    // Cache the position of each mark's next closing quote, so that many unclosed quotes do not each search to the end.
    let close = nextCloser.get(mark) ?? -1;
    if (close <= index) {
      const closer = new RegExp(`[${CLOSERS[mark]}]${isApostrophe ? "(?![A-Za-z])" : ""}`, "g");
      closer.lastIndex = index + 1;
      close = closer.exec(text)?.index ?? Number.POSITIVE_INFINITY;
      nextCloser.set(mark, close);
    }
    if (close - index > LONGEST_QUOTATION) continue;
    passed = close + 1;
    spans.push({ start: index, length: passed - index });
  }
  return spans;
}

/** Splits text into sentences, never inside a quotation. */
function sentencesAround(text: string, quotations: Span[]): Span[] {
  const spans: Span[] = [];
  let [start, next] = [0, 0];
  const close = (end: number): void => {
    const piece = text.slice(start, end);
    if (piece.trim()) spans.push({ start: end - piece.trimStart().length, length: piece.trim().length });
    start = end;
  };
  for (const { 0: mark, index } of text.matchAll(SENTENCE_END)) {
    const end = index + mark.length;
    let quotation = quotations[next];
    while (quotation && quotation.start + quotation.length <= end) quotation = quotations[++next];
    if (!quotation || quotation.start >= end) close(end);
  }
  close(text.length);
  return spans;
}
