import { LIMITS } from "../../../core/limits.js";

const QUOTE = 0x22;
const BACKSLASH = 0x5c;

/** Whether JSON nests past the limit. One pass, before any parser builds the value. */
export function nestsTooDeeply(json: string): boolean {
  return valueEnds([Buffer.from(json)]) === null;
}

/** The byte offset after each top-level object or array, or null as soon as one nests past the limit. */
export function valueEnds(chunks: Iterable<Buffer>): number[] | null {
  const ends: number[] = [];
  let offset = 0;
  let depth = 0;
  let quoted = false;
  let escaped = false;
  for (const chunk of chunks) {
    for (let index = 0; index < chunk.length; index++) {
      const byte = chunk[index];
      if (escaped) escaped = false;
      else if (byte === QUOTE) quoted = !quoted;
      else if (quoted) escaped = byte === BACKSLASH;
      else if (byte === 0x5b || byte === 0x7b) depth += 1;
      else if ((byte === 0x5d || byte === 0x7d) && depth > 0 && --depth === 0) ends.push(offset + index + 1);
      if (depth > LIMITS.nesting) return null;
    }
    offset += chunk.length;
  }
  return ends;
}
