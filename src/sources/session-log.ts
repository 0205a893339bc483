import type { Warning } from "../core/errors.js";
import type { Session } from "../core/session.js";
import { unknownLayout } from "./files.js";
import { readJsonLines } from "./json-lines.js";
import { type Format, type ParseResult, reading, type SessionRef } from "./source.js";

const SAMPLE_LINES = 50;

/** Reads a session that is one JSONL file. A file that gives nothing, and is not in the client's format, is reported. */
export function readLog(
  client: string,
  { id, path }: SessionRef,
  format: NonNullable<Format["transcript"]>,
  read = (warnings: Warning[]): Session | null => format.parse(readJsonLines(path, { warnings })),
): ParseResult {
  return reading(path, (warnings) => {
    const session = read(warnings);
    if (session) return { ...session, id: session.id || id };
    const sample: unknown[] = [];
    for (const line of readJsonLines(path, { warnings: [] })) if (sample.push(line) >= SAMPLE_LINES) break;
    if (sample.length > 0 && !format.recognises(sample)) warnings.push(unknownLayout(client, path, "no line is a known entry"));
    return null;
  });
}
