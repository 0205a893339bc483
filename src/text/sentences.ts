import { LIMITS } from "../core/limits.js";

/** A stretch of a turn, word for word, short enough to be a quote. */
export interface Sentence {
  text: string;
  start: number;
  /** What kind of line holds it. */
  form: "prose" | "item" | "heading" | "row" | "quoted";
  /** The line that holds it, from 0. */
  line: number;
  /** The latest heading or lead-in line above it. */
  under: string;
}

const FENCE = /^\s{0,8}(?:```|~~~)/;
const LINE_MARK = /^\s{0,12}(?:(#{1,6} )|([-*•+] (?:\[.\] )?|\d{1,3}[.)] )|(\|)|([>⏺●⎿❯] ?))?/;
const SENTENCE_END = /[.!?]["')*]{0,3}(?= )|[。！？]/g;
const ABBREVIATION = /(?:\b(?:e\.g|i\.e|vs|etc|cf|approx|incl|mr|mrs|ms|dr|art|sec|al)|^\W*\w|\.)\.$/i;
const CLAUSE_BREAKS = ["; ", " — ", " - ", ", ", "、", "，", " "];

/** The sentences of a turn, outside its code blocks. */
export function sentencesOf(text: string): Sentence[] {
  const sentences: Sentence[] = [];
  let fenced = false;
  let under = "";
  let offset = 0;
  for (const [line, content] of text.split("\n").entries()) {
    if (FENCE.test(content)) {
      fenced = !fenced && !content.trim().slice(3).includes("```");
      // A code block right after a lead-in is what the lead-in introduced, so the lead-in does not apply to later lines.
      if (sentences.at(-1)?.form === "prose" && sentences.at(-1)?.under !== under) under = "";
    } else if (!fenced && /\p{L}/u.test(content)) {
      const [mark = "", heading, item, row, quoted] = LINE_MARK.exec(content) ?? [];
      const rest = content.slice(mark.length);
      const isHeading = heading !== undefined || (!item && /^\*\*[^*]{1,80}\*\*:?\s*$/.test(rest));
      const form = isHeading ? "heading" : item ? "item" : row ? "row" : quoted ? "quoted" : "prose";
      for (const [from, to] of row ? [[0, Math.min(rest.length, LIMITS.quoteCharacters)] as const] : split(rest)) {
        const piece = rest.slice(from, to);
        const start = offset + mark.length + from + piece.length - piece.trimStart().length;
        if (piece.trim()) sentences.push({ text: piece.trim(), start, form, line, under });
      }
      if (isHeading || (form === "prose" && /[:：]\**\s*$/.test(rest.slice(-8)))) under = rest.slice(-120);
    }
    offset += content.length + 1;
  }
  return sentences;
}

function split(line: string): (readonly [from: number, to: number])[] {
  const spans: (readonly [number, number])[] = [];
  let from = 0;
  const close = (end: number): void => {
    while (from < end) {
      const to = end - from <= LIMITS.quoteCharacters ? end : from + clauseEnd(line.slice(from, from + LIMITS.quoteCharacters));
      spans.push([from, to]);
      from = to;
    }
  };
  for (const { 0: mark, index } of line.matchAll(SENTENCE_END)) {
    const before = line.slice(Math.max(from, index - LIMITS.quoteCharacters), index + 1);
    const inCode = before.split("`").length % 2 === 0;
    if (!inCode && !ABBREVIATION.test(before.slice(-12))) close(index + mark.length);
  }
  close(line.length);
  return spans;
}

function clauseEnd(room: string): number {
  const at = CLAUSE_BREAKS.map((mark) => room.lastIndexOf(mark)).find((found) => found > room.length / 3);
  return at === undefined ? room.length - (room.isWellFormed() ? 0 : 1) : at + 1;
}
