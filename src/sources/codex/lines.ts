import { Decompress } from "fzstd";
import type { Warning } from "../../core/errors.js";
import { fileName } from "../files.js";
import { fileChunks, parseJsonLines } from "../json-lines.js";

const HEAD_BYTES = 512;
const LONG_LINE_BYTES = 32 * 1024;
const QUOTE = 34;
const IMAGE_URL = Buffer.from('"data:image/');
const ENVELOPE = /^\{(?:"(?:timestamp|ordinal)":[^,{]*,)*"type":"(\w+)","payload":\{(?:"type":"(\w+)")?/;
const UNNEEDED =
  /^(?:turn_context|world_state|reasoning|ghost_snapshot|token_count|agent_reasoning|turn_diff|\w+_(?:begin|end))$/;
const SUCCEEDED = /"output":"(?:Exit code: 0\\n|(?:Chunk ID: \w+\\n)?Wall time: [\d.]+ seconds\\nProcess exited with code 0\\n)/;

/** The lines of a rollout that may hold a turn, without image data or the history that each compaction repeats. */
export function rolloutLines(path: string, warnings: Warning[]): Generator<unknown> {
  return parseJsonLines(bytesOf(path, 256 * 1024), { warnings, path, skip: isUnneeded, shrink });
}

export function isCompressed(path: string): boolean {
  return fileName(path).endsWith(".zst");
}

export function firstLine(path: string): unknown {
  for (const line of parseJsonLines(bytesOf(path, 32 * 1024), { warnings: [] })) return line;
  return undefined;
}

export function isUnneeded(line: Buffer, whole: boolean): boolean {
  const head = line.toString("latin1", 0, HEAD_BYTES);
  const [, type = "", kind = type] = ENVELOPE.exec(head) ?? [];
  if (type === "compacted") return !whole;
  return UNNEEDED.test(kind) || (kind === "function_call_output" && SUCCEEDED.test(head));
}

export function shrink(line: Buffer): Buffer {
  if (line.length < LONG_LINE_BYTES) return line;
  const [opening, type] = ENVELOPE.exec(line.toString("latin1", 0, HEAD_BYTES)) ?? [];
  if (type === "compacted") return Buffer.from(`${opening}}}`);
  const kept: Buffer[] = [];
  let position = 0;
  for (let start = line.indexOf(IMAGE_URL); start >= 0; ) {
    const end = line.indexOf(QUOTE, start + 1);
    if (end < 0) break;
    const url = line.subarray(start, end);
    // With a space or an escape in it, the string is a message that merely starts with an image.
    if (!url.includes(" ") && !url.includes("\\")) {
      kept.push(line.subarray(position, start + 1));
      position = end;
    }
    start = line.indexOf(IMAGE_URL, end);
  }
  return position === 0 ? line : Buffer.concat([...kept, line.subarray(position)]);
}

function* bytesOf(path: string, chunkBytes: number): Generator<Buffer> {
  if (!isCompressed(path)) return yield* fileChunks(path, Buffer.allocUnsafe(chunkBytes));
  const blocks: Buffer[] = [];
  const decoder = new Decompress((block) => blocks.push(Buffer.from(block)));
  for (const chunk of fileChunks(path)) {
    // Decompress in small steps, to bound the memory that highly compressed data expands to.
    for (let start = 0; start < chunk.length; start += 4096) {
      decoder.push(chunk.subarray(start, start + 4096));
      yield* blocks.splice(0);
    }
  }
  decoder.push(new Uint8Array(), true);
  yield* blocks;
}
