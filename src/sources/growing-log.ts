import { statSync } from "node:fs";
import type { Warning } from "../core/errors.js";
import { attempt } from "./files.js";
import { CHUNK_BYTES, fileChunks, type LineOptions, parseJsonLines } from "./json-lines.js";
import { type Kind, restoreSnapshot, type Snapshot, takeSnapshot } from "./snapshot.js";

/** Takes in a file's lines one at a time. Its fields hold all that it knows of them. */
export interface LineReader extends Pick<LineOptions, "skip" | "shrink"> {
  add(value: unknown): void;
}

/** A reader's class, then every other class that its fields hold. */
export type ReaderKinds<Reader> = [new () => Reader, ...Kind[]];

/** A reader as it stood after a file's last whole line. Its texts are not redacted. */
export interface Bookmark extends Snapshot {
  offset: number;
  /** Of every byte before the offset. */
  checksum: number;
  line: number;
  warnings: Warning[];
}

/** By file. A reading goes on from those in `earlier` that still hold, drops the rest, and leaves its own in `later`. */
export interface Bookmarks {
  earlier: Map<string, Bookmark>;
  later: Map<string, Bookmark>;
  /** A bookmark stays where it is until its file has grown by more bytes than this. */
  step: number;
}

/** A reader that has had every line of a JSONL file. With a bookmark, only the lines after it are parsed. */
export function followLog<Reader extends LineReader>(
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
  // The sum is of the very bytes that were parsed, whatever happens to the file meanwhile.
  function* summed(chunks: Iterable<Buffer>): Generator<Buffer> {
    for (const chunk of chunks) {
      [offset, checksum] = [offset + chunk.length, crc32(chunk, checksum)];
      yield chunk;
    }
  }
  const end = bookmarks ? endOfLastLine(path, offset) : 0;
  if (end > offset) readLines(summed(bytesBetween(path, offset, end)));
  if (bookmarks && offset === end) {
    const taken = (): Bookmark => ({ ...takeSnapshot(reader, kinds), offset, checksum, ...position, warnings: [...own] });
    const bookmark = from && offset - from.offset <= bookmarks.step ? from : (attempt(path, [], taken) ?? from);
    if (bookmark) bookmarks.later.set(path, bookmark);
  }
  readLines(bytesBetween(path, offset));
  for (const warning of own) warnings.push(warning);
  return reader;
}

/** Each piece overwrites the one before. */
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

// Loading zlib takes longer than an ingest with nothing new can spare.
export function crc32(data: Buffer | string, before = 0): number {
  return process.getBuiltinModule("node:zlib").crc32(data, before);
}
