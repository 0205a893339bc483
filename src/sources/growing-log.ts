import { statSync } from "node:fs";
import type { Warning } from "../core/errors.js";
import { attempt } from "./files.js";
import { CHUNK_BYTES, fileChunks, type LineOptions, parseJsonLines } from "./json-lines.js";
import { type Kind, restoreSnapshot, type Snapshot, takeSnapshot } from "./snapshot.js";

/** A parser that takes a file's lines one at a time. All of its state must be in its fields, so that it can be snapshotted. */
export interface LineParser extends Pick<LineOptions, "skip" | "shrink"> {
  add(value: unknown): void;
}

/** The parser's class, then every other class that has instances in its state. */
export type ReaderKinds<Reader> = [new () => Reader, ...Kind[]];

/** A snapshot of a parser after a file's last complete line, from which parsing can resume. Its texts are not redacted. */
export interface Bookmark extends Snapshot {
  offset: number;
  /** The CRC-32 of every byte before `offset`. */
  checksum: number;
  line: number;
  warnings: Warning[];
}

/**
 * Bookmarks by file path. A read resumes from those in `earlier` that are still valid, deletes the rest, and puts new ones in
 * `later`.
 */
export interface Bookmarks {
  earlier: Map<string, Bookmark>;
  later: Map<string, Bookmark>;
  /** A bookmark is replaced only once its file has grown by more than this many bytes. */
  step: number;
}

/** Feeds every line of a JSONL file to a parser and returns it. With a valid bookmark, only the lines after it are parsed. */
export function followLog<Reader extends LineParser>(
  path: string,
  kinds: ReaderKinds<Reader>,
  warnings: Warning[],
  bookmarks?: Bookmarks,
): Reader {
  const earlier = bookmarks?.earlier.get(path);
  const holds = earlier && checksumOf(path, earlier.offset) === earlier.checksum;
  const restored = holds ? attempt(path, [], () => restoreSnapshot(earlier, kinds) as Reader) : undefined;
  const from = restored && earlier;
  if (!from) bookmarks?.earlier.delete(path);
  const reader = restored ?? new kinds[0]();
  const position = { line: from?.line ?? 1 };
  const own = [...(from?.warnings ?? [])];
  const readLines = (chunks: Iterable<Buffer>): void => {
    const options = { path, position, warnings: own, skip: reader.skip?.bind(reader), shrink: reader.shrink };
    for (const value of parseJsonLines(chunks, options)) reader.add(value);
  };

  let { offset, checksum } = from ?? { offset: 0, checksum: 0 };
  // Checksum the bytes as they are parsed: a second read could see a file that has changed.
  function* checksummed(chunks: Iterable<Buffer>): Generator<Buffer> {
    for (const chunk of chunks) {
      [offset, checksum] = [offset + chunk.length, crc32(chunk, checksum)];
      yield chunk;
    }
  }
  const end = bookmarks ? endOfLastLine(path, offset) : 0;
  if (end > offset) readLines(checksummed(bytesBetween(path, offset, end)));
  if (bookmarks && offset === end) {
    const taken = (): Bookmark => ({ ...takeSnapshot(reader, kinds), offset, checksum, ...position, warnings: [...own] });
    const bookmark = from && offset - from.offset <= bookmarks.step ? from : (attempt(path, [], taken) ?? from);
    if (bookmark) bookmarks.later.set(path, bookmark);
  }
  readLines(bytesBetween(path, offset));
  for (const warning of own) warnings.push(warning);
  return reader;
}

/** Reads a byte range in chunks. The buffer is reused, so each chunk overwrites the one before. */
export function bytesBetween(path: string, start: number, end = Infinity): Generator<Buffer> {
  return fileChunks(path, Buffer.allocUnsafe(Math.min(CHUNK_BYTES, end - start)), start, end);
}

function checksumOf(path: string, end: number): number {
  let checksum = 0;
  for (const chunk of bytesBetween(path, 0, end)) checksum = crc32(chunk, checksum);
  return checksum;
}

function endOfLastLine(path: string, after: number): number {
  for (let end = statSync(path).size; end > after; end -= CHUNK_BYTES) {
    const start = Math.max(after, end - CHUNK_BYTES);
    const [chunk] = bytesBetween(path, start, end);
    const last = chunk?.lastIndexOf("\n") ?? -1;
    if (last >= 0) return start + last + 1;
  }
  return after;
}

// zlib is loaded on first use, so that an ingest with nothing new does not pay for the import.
export function crc32(data: Buffer | string, before = 0): number {
  return process.getBuiltinModule("node:zlib").crc32(data, before);
}
