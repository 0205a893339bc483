import { LIMITS } from "../core/limits.js";

export interface Span {
  start: number;
  length: number;
}

const BREAKS = ["\n\n", "\n", ". ", "。", " "];

/**
 * Cuts a turn into excerpts of limited length, each ending at the strongest break (see `BREAKS`) in the second half of that
 * limit.
 */
export function passagesOf(text: string): Span[] {
  const spans: Span[] = [];
  for (let start = 0; start < text.length; ) {
    const room = text.slice(start, start + LIMITS.excerptCharacters);
    const length = start + room.length === text.length ? room.length : breakIn(room);
    spans.push({ start, length });
    start += length;
  }
  return spans;
}

function breakIn(room: string): number {
  for (const mark of BREAKS) {
    const at = room.lastIndexOf(mark);
    if (at > room.length / 2) return at + mark.length;
  }
  return room.isWellFormed() ? room.length : room.length - 1;
}
