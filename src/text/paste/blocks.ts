import type { Span } from "../passages.js";
import { GREETS, SIGNS_OFF } from "./cues.js";
import {
  announces,
  FRAME_CHARACTERS,
  type Frame,
  frameOf,
  isLeadInWithoutColon,
  mayAnnounce,
  pointsAhead,
  pointsBack,
  returnIn,
} from "./framing.js";
import { isListItem, type Line } from "./lines.js";

/** The person's own text may resume in any of this many paragraphs at the end of a paste. */
const CLOSING_PARAGRAPHS = 3;
const LETTER_LINES = 60;
const SENTENCE_BREAK = /(?<=[.!?])\s+|(?<=[。！？])/;

/** The runs of whole lines that were pasted, recognised by their shape, by a lead-in before them, or by a remark after them. */
export function pastedBlocks(lines: Line[]): Span[] {
  const filled = lines.flatMap(({ text, start, shape }, at) =>
    shape === "blank" ? [] : { text, start, shape, opens: !lines[at - 1]?.text },
  );
  const spans: Span[] = [];
  let ownFrom = 0;
  for (let at = 0; at < filled.length; ) {
    const [from, to] = pasteAt(filled, at, ownFrom) ?? [at + 1, at + 1];
    const [first, last] = [filled[from], filled[to - 1]];
    if (first && last && to > from) {
      spans.push({ start: first.start, length: last.start + last.text.length - first.start });
      ownFrom = to;
    }
    at = Math.max(to, at + 1);
  }
  return spans;
}

/** A line that is not blank, and whether it opens a paragraph. */
type NonBlankLine = Line & { opens: boolean };

/** The range of lines of the paste that line `at` starts, introduces or refers back to, if any. */
function pasteAt(lines: NonBlankLine[], at: number, ownFrom: number): [from: number, to: number] | undefined {
  const [line, next] = [lines[at], lines[at + 1]];
  if (!line) return undefined;
  if (line.shape === "marked") return [at, at + 1];
  if (line.shape === "machine" || line.shape === "command") return [at, endOfOutput(lines, at)];
  if (line.shape === "header" || opensLetter(lines, at)) return [at, endOfProse(lines, at)];
  if (line.shape === "rule") return betweenRules(lines, at);
  if (ownFrom === 0 && at > 0 && at >= lines.length - 2 && pointsBack(line.text) && (!next || returnIn(next.text)))
    return [0, at];
  if (next?.shape !== "prose" || !leadsIn(line, next, ownFrom > 0 && ownFrom === at)) return undefined;
  return [at + 1, endOfProse(lines, at + 1)];
}

function leadsIn(line: NonBlankLine, next: NonBlankLine, followsPaste: boolean): boolean {
  if (!/[:：][*_]{0,2}$/.test(line.text.slice(-3))) {
    // A remark straight after a paste is about that paste.
    if (followsPaste || isListItem(line) || returnIn(next.text)) return false;
    const isWrapped = !next.opens && /^\s*\p{Ll}/u.test(next.text);
    return announces(line.text) || pointsAhead(line.text) || (!isWrapped && isLeadInWithoutColon(line.text));
  }
  const frame = frameOfLine(line);
  if (frame !== "unsaid") return frame === "another's";
  return !isListItem(next) && (mayAnnounce(lastSentence(line)) || /^(?: {4}|\t|#{1,6} )/.test(next.text));
}

function frameOfLine(line: Line): Frame {
  const frame = frameOf(lastSentence(line));
  return frame === "unsaid" && announces(line.text) ? "another's" : frame;
}

function lastSentence({ text }: Line): string {
  return (
    text
      .slice(-FRAME_CHARACTERS)
      .replace(/[\s:：*_]{1,5}$/, "")
      .split(SENTENCE_BREAK)
      .at(-1) ?? ""
  );
}

/**
 * The end of a program's output, including indented lines and prose between its lines. After a command, it is the whole
 * paragraph.
 */
function endOfOutput(lines: NonBlankLine[], from: number): number {
  let [end, printing] = [from + 1, lines[from]?.shape === "command"];
  for (let at = end, line = lines[at]; line; line = lines[++at]) {
    if (line.opens) printing = false;
    if (line.shape === "machine" || line.shape === "command" || (at === end && /^\s\s|^\t/.test(line.text) && !isListItem(line)))
      end = at + 1;
    else if (line.opens || returnIn(line.text) === "sure") break;
    else if (printing && !(returnIn(line.text) && (lines[at + 1]?.opens ?? true))) end = at + 1;
    printing ||= line.shape === "command";
  }
  return end;
}

/**
 * The end of pasted prose. Nothing marks it, so it runs until a closing quote or a signature, or until the person clearly
 * resumes.
 */
function endOfProse(lines: NonBlankLine[], from: number): number {
  const first = lines[from];
  const isWhole = first?.shape === "prose" && /^\s*["“„«「].*["”“»」]\.?$/.test(first.text);
  if (isWhole) return from + 1;
  const starts: number[] = [];
  const indented = /^(?: {2}|\t)/.test(first?.text ?? "");
  for (let at = from + 1, line = lines[at]; line; line = lines[++at]) {
    if (indented && line.opens && !/^\s/.test(line.text)) return at;
    if (isSignOff(line)) return endOfSignature(lines, at);
    if (line.shape !== "prose" || isListItem(line)) continue;
    if (lines[at - 1]?.shape === "header") continue;
    const isWrapped = !line.opens && !/[.!?。！？"”)]$/.test(lines[at - 1]?.text.slice(-1) ?? "");
    if (!isWrapped || returnIn(line.text) === "sure") starts.push(at);
  }
  const closing = starts.slice(-CLOSING_PARAGRAPHS);
  const last = closing.at(-1);
  const returns = (at: number): boolean => {
    const text = lines[at]?.text ?? "";
    if (returnIn(text) === "sure") return true;
    return at === last && (returnIn(text) === "likely" || pointsBack(text) || changesStyle(lines, from, at));
  };
  return closing.find(returns) ?? lines.length;
}

/** Whether the style shows that the person is typing again: lower case after capitalised text, or prose after program output. */
function changesStyle(lines: NonBlankLine[], from: number, at: number): boolean {
  if (!lines[at]?.opens) return false;
  if (lines[at - 1]?.shape === "machine" && lines[from]?.shape === "prose" && !/[.!?]$/.test(lines[from].text)) return true;
  return (
    /^\p{Ll}/u.test(lines[at].text) &&
    lines.slice(from, at).some(({ text, shape }) => shape === "prose" && /^\s*\p{Lu}/u.test(text))
  );
}

function isSignOff({ text }: Line): boolean {
  return (
    text.length <= 40 && SIGNS_OFF.test(text) && /^(?:[,.!]?|, \p{Lu}\S{1,20}|[^\0-~]{1,8})$/u.test(text.replace(SIGNS_OFF, ""))
  );
}

function endOfSignature(lines: NonBlankLine[], signOff: number): number {
  let end = signOff + 1;
  const isName = (line?: NonBlankLine): boolean =>
    line !== undefined && !line.opens && line.text.length <= 60 && !/[.!?。]$/.test(line.text);
  while (isName(lines[end]) || /^P\.? ?S\b/.test(lines[end]?.text ?? "")) end += 1;
  return end;
}

/** Whether the line is a letter's greeting. On a turn's first line it may address the agent, so there a signature must follow. */
function opensLetter(lines: NonBlankLine[], at: number): boolean {
  const text = lines[at]?.text ?? "";
  if (text.length > 40 || text.split(" ").length > 4 || !/[,，、:!]$/.test(text) || !GREETS.test(text)) return false;
  if (at > 0) return true;
  const signOff = lines.slice(0, LETTER_LINES).findIndex(isSignOff);
  return signOff > 0 && endOfSignature(lines, signOff) > signOff + 1;
}

/**
 * Text between two rows of dashes is a paste, unless the lead-in says that it is the person's own. A single row starts a paste
 * only after a lead-in that attributes it to someone else.
 */
function betweenRules(lines: NonBlankLine[], at: number): [from: number, to: number] | undefined {
  const before = lines[at - 1];
  const frame = before?.shape === "prose" ? frameOfLine(before) : "unsaid";
  let close = at + 1;
  while (close < lines.length && lines[close]?.shape !== "rule") close += 1;
  if (close < lines.length) return frame === "own" ? undefined : [at, close + 1];
  const isAnnounced = before !== undefined && frame === "another's" && (/[:：]$/.test(before.text) || announces(before.text));
  return isAnnounced ? [at, endOfProse(lines, at + 1)] : undefined;
}
