import { isUtf8 } from "node:buffer";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { decodeText, notText } from "../../core/decode.js";
import { LerimError, messageOf, type Warning } from "../../core/errors.js";
import { tryJson } from "../../core/json.js";
import { LIMITS, megabytes } from "../../core/limits.js";
import { splitLines } from "../json-lines.js";
import { nestsTooDeeply, valueEnds } from "./messages/nesting.js";
import { opensWithSpeaker } from "./roles.js";

const SAMPLE_LINES = 40;
const LONG_LINE_BYTES = 256 * 1024;
const LISTED_LINES = 20;
const OPENS_JSON = /^(?:\{\s*(?:["'}]|\/[/*]|$)|\[\s*(?:[[\]{"]|$))/;

/** A trace's bytes, which can be read more than once. */
export interface TraceBytes {
  /** What error messages call it. */
  name: string;
  size: number;
  chunks(): Iterable<Buffer>;
  whole(): Buffer;
}

export type Layout = { type: "lines" } | { type: "document"; values: unknown[] } | { type: "text"; text: string };

export function bytesOf(text: string, name: string): TraceBytes {
  const bytes = Buffer.from(text);
  return { name, size: bytes.length, chunks: () => [bytes], whole: () => bytes };
}

/** Lines are split as UTF-8 bytes, so a file that is marked as UTF-16 is decoded whole first. */
export function asUtf8(bytes: TraceBytes): TraceBytes {
  const [head = Buffer.alloc(0)] = bytes.chunks();
  if ((getBOMEncoding(head) ?? "utf-8") === "utf-8") return bytes;
  checkSize(bytes);
  return bytesOf(decodeText(bytes.whole(), bytes.name), bytes.name);
}

/** Detects whether the content is JSON lines, a JSON document or text. Only the last two are loaded into memory. */
export function layoutOf(bytes: TraceBytes): Layout {
  const heads = firstLines(bytes);
  const opening = heads
    .slice(0, 2)
    .map((head) => head.toString("utf8", 0, 512))
    .join("\n")
    .trim();
  const records = heads.map(isRecord);
  // A chat in which somebody pasted a JSON log is still a chat.
  const isMostlyRecords = records.filter(Boolean).length * 2 >= heads.length && !opensWithSpeaker(opening);
  if (heads.length > 1 && (records[0] || isMostlyRecords)) return { type: "lines" };

  checkSize(bytes);
  if (OPENS_JSON.test(opening)) return { type: "document", values: documentValues(bytes) };
  const text = decodeText(bytes.whole(), bytes.name).trimEnd();
  if (text === "") throw new LerimError("not_found", `${bytes.name} is empty. Give a trace with at least one message.`);
  if (/\0[^\0]*\0/.test(opening)) throw notText(bytes.name);
  // JSON copied from a chat or an editor comes in a code fence, or under a comment.
  const inner = text
    .trim()
    .replace(/^(?:(?:```|\/\/).*\r?\n\s*){1,20}/, "")
    .replace(/\n```$/, "");
  const value = /^[[{]/.test(inner) && !nestsTooDeeply(inner) ? tryJson(inner) : undefined;
  return value === undefined ? { type: "text", text } : { type: "document", values: [value] };
}

/** The value of each line. A line that cannot be read is reported and skipped. */
export function* lineValues(bytes: TraceBytes, warnings: Warning[]): Generator<unknown> {
  let skipped = 0;
  for (const { bytes: raw, line } of splitLines(bytes.chunks(), { warnings })) {
    const tooDeep = valueEnds([raw]) === null;
    const isText = isUtf8(raw);
    const text = tooDeep || !isText ? "?" : raw.toString().trim();
    const value = text === "" ? undefined : tryJson(text);
    if (value !== undefined) yield value;
    else if (text !== "" && ++skipped <= LISTED_LINES) {
      const fault = tooDeep ? `nests deeper than ${LIMITS.nesting} levels` : `is not ${isText ? "JSON" : "UTF-8"}`;
      const remedy = isText ? "" : " Save the file as UTF-8.";
      warnings.push({ code: "invalid_json_line", message: `Line ${line} ${fault} and was skipped.${remedy}`, line });
    }
  }
  if (skipped > LISTED_LINES) warnings.push({ code: "invalid_json_line", message: `${skipped} lines were skipped in all.` });
}

function firstLines(bytes: TraceBytes): Buffer[] {
  const heads: Buffer[] = [];
  const skip = (head: Buffer): boolean => {
    if (heads.length < SAMPLE_LINES && head.toString().trim() !== "") heads.push(Buffer.from(head));
    return true;
  };
  function* untilSampled(): Generator<Buffer> {
    for (const chunk of bytes.chunks()) {
      if (heads.length >= SAMPLE_LINES) return;
      yield chunk;
    }
    yield Buffer.from("\n");
  }
  Array.from(splitLines(untilSampled(), { warnings: [], skip }));
  return heads;
}

function checkSize({ name, size }: TraceBytes): void {
  if (size > LIMITS.documentBytes) {
    const sizes = `${megabytes(size)}, and the limit for one document is ${megabytes(LIMITS.documentBytes)}`;
    throw new LerimError("limit_exceeded", `${name} is ${sizes}. Split it, or write it as JSONL in UTF-8, which has no limit.`);
  }
}

function isRecord(head: Buffer): boolean {
  const text = head.toString().trim();
  if (!OPENS_JSON.test(text)) return false;
  // Only the start of a long line is available, so it cannot be parsed. If it is indented, it is part of a larger document.
  if (head.length >= LONG_LINE_BYTES) return !/^[ \t]/.test(head.toString("utf8", 0, 1));
  return !nestsTooDeeply(text) && tryJson(text) !== undefined;
}

function documentValues(bytes: TraceBytes): unknown[] {
  const ends = valueEnds(bytes.chunks());
  if (!ends)
    throw new LerimError("limit_exceeded", `${bytes.name} nests deeper than the limit of ${LIMITS.nesting} levels. Flatten it.`);
  const whole = bytes.whole();
  // Tools such as jq print one indented value after another.
  return [0, ...ends.slice(0, -1)].map((start, index) => {
    const text = decodeText(whole.subarray(start, index < ends.length - 1 ? ends[index] : undefined), bytes.name);
    try {
      return JSON.parse(text);
    } catch (error) {
      // The parser's own message quotes the text, which may hold a secret.
      const position = /position (\d+)/.exec(messageOf(error))?.[1];
      const before = position && whole.toString("utf8", 0, start) + text.slice(0, Number(position));
      const where = ends.length === 0 ? ": it ends early" : before ? ` at line ${before.split("\n").length}` : "";
      throw new LerimError("input_invalid", `${bytes.name} is not valid JSON${where}. Repair it or export it again.`);
    }
  });
}
