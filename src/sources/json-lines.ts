import { closeSync, openSync, readSync } from "node:fs";
import type { Warning } from "../core/errors.js";
import { tryJson } from "../core/json.js";
import { LIMITS, megabytes } from "../core/limits.js";

export const CHUNK_BYTES = 256 * 1024;
const LINE_FEED = 10;
const CARRIAGE_RETURN = 13;

export interface LineOptions {
  /** Receives a warning for each line that cannot be read. */
  warnings: Warning[];
  path?: string;
  /** The number of the next line, kept up to date. */
  position?: { line: number };
  /**
   * Returns true to skip a line before it is decoded. For a long line it is called twice: with the first 256 KB or more, then
   * with the whole line. The buffer is valid only during the call.
   */
  skip?: (head: Buffer, whole: boolean) => boolean;
  /** Removes parts of a line that are not worth decoding, such as image data. */
  shrink?: (line: Buffer) => Buffer;
}

/** Streams the values of a JSONL file, in constant memory. */
export function readJsonLines(path: string, options: LineOptions): Generator<unknown> {
  return parseJsonLines(fileChunks(path, Buffer.allocUnsafe(CHUNK_BYTES)), { path, ...options });
}

/** Reads a file in chunks. With a `reused` buffer, each chunk overwrites the one before. */
export function* fileChunks(path: string, reused?: Buffer, start?: number, end = Infinity): Generator<Buffer> {
  const file = openSync(path, "r");
  try {
    for (let at = start ?? 0; at < end; ) {
      const chunk = reused ?? Buffer.allocUnsafe(CHUNK_BYTES);
      // A pipe cannot seek, so pass a position only if `start` was given.
      const length = readSync(file, chunk, 0, Math.min(chunk.length, end - at), start === undefined ? null : at);
      if (length === 0) return;
      at += length;
      yield chunk.subarray(0, length);
    }
  } finally {
    closeSync(file);
  }
}

export function* parseJsonLines(chunks: Iterable<Buffer>, options: LineOptions): Generator<unknown> {
  const { warnings, path, shrink } = options;
  for (const { bytes, line, ended } of splitLines(chunks, options)) {
    // Trimming also takes off a byte-order mark.
    const text = (shrink ? shrink(bytes) : bytes).toString().trim();
    if (text === "") continue;
    const value = tryJson(text);
    if (value !== undefined) yield value;
    // The agent may still be appending, so a torn last line is expected and earns no warning.
    else if (ended)
      warnings.push({ code: "invalid_json_line", message: `Line ${line} is not JSON and was skipped.`, path, line });
  }
}

interface Line {
  bytes: Buffer;
  line: number;
  ended: boolean;
}

export function* splitLines(
  chunks: Iterable<Buffer>,
  { warnings, path, skip, position = { line: 1 } }: LineOptions,
): Generator<Line> {
  // One buffer is reused for every line that spans chunks, to avoid an allocation for each long line.
  let carry = Buffer.alloc(0);
  let length = 0;
  let { line } = position;
  let dropped = false;

  const gather = (piece: Buffer): void => {
    if (dropped) return;
    const before = length;
    length += piece.length;
    if (length > LIMITS.lineBytes) {
      dropped = true;
      const message = `Line ${line} is longer than ${megabytes(LIMITS.lineBytes)} and was skipped.`;
      warnings.push({ code: "line_too_long", message, path, line });
      return;
    }
    if (length > carry.length) {
      const larger = Buffer.allocUnsafe(Math.min(length * 2, LIMITS.lineBytes));
      carry.copy(larger, 0, 0, before);
      carry = larger;
    }
    piece.copy(carry, before);
    if (skip && before < CHUNK_BYTES && length >= CHUNK_BYTES) dropped = skip(carry.subarray(0, length), false);
  };

  let afterReturn = false;
  for (const chunk of chunks) {
    let start: number = afterReturn && chunk[0] === LINE_FEED ? 1 : 0;
    afterReturn = chunk.at(-1) === CARRIAGE_RETURN;
    const nextEnd = lineEnds(chunk);
    for (let end = nextEnd(start); end < chunk.length; end = nextEnd(start)) {
      let bytes = chunk.subarray(start, end);
      if (length > 0 || bytes.length > LIMITS.lineBytes) {
        gather(bytes);
        bytes = carry.subarray(0, length);
      }
      if (!dropped && !skip?.(bytes, true)) yield { bytes, line, ended: true };
      length = 0;
      dropped = false;
      line += 1;
      position.line = line;
      start = end + (chunk[end] === CARRIAGE_RETURN && chunk[end + 1] === LINE_FEED ? 2 : 1);
    }
    if (start < chunk.length) gather(chunk.subarray(start));
  }
  if (length > 0 && !dropped) yield { bytes: carry.subarray(0, length), line, ended: false };
}

/**
 * Returns a function that finds the next LF or CR, or else the chunk's length. It caches both positions, so no byte is rescanned.
 */
function lineEnds(chunk: Buffer): (from: number) => number {
  let [lineFeed, carriage] = [-1, -1];
  const find = (byte: number, from: number): number => {
    const at = chunk.indexOf(byte, from);
    return at < 0 ? chunk.length : at;
  };
  return (from) => {
    if (lineFeed < from) lineFeed = find(LINE_FEED, from);
    if (carriage < from) carriage = find(CARRIAGE_RETURN, from);
    return Math.min(lineFeed, carriage);
  };
}
