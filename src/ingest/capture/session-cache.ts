import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf, type Warning } from "../../core/errors.js";
import { asObject } from "../../core/json.js";
import { cleanText, sanitise, sanitiseCached } from "../../core/redaction/sanitise.js";
import type { Session } from "../../core/session.js";
import { fileNameFor, writePrivate } from "../../runtime/private-files.js";
import { readJsonLines } from "../../sources/json-lines.js";
import { PARSER_VERSION, type ParseResult, type SessionRef, type Source } from "../../sources/source.js";
import type { SessionBookmarks } from "./bookmarks.js";

export interface ReadRequest {
  agent: string;
  ref: SessionRef;
}

/** Plain data, so that it can pass between threads. */
export type Attempt = { reading: ParseResult; error?: undefined } | { reading?: undefined; error: string };

export function tryParsing(source: Source, ref: SessionRef, dataDir: string, bookmarks?: SessionBookmarks): Attempt {
  try {
    return { reading: readSanitised(source, ref, dataDir, bookmarks) };
  } catch (cause) {
    return { error: cleanText(`${ref.path} could not be read: ${messageOf(cause)}`) };
  }
}

/** Reads and sanitises a session. A session from a client's database is read from its cached copy while that is current. */
export function readSanitised(source: Source, ref: SessionRef, dataDir: string, bookmarks?: SessionBookmarks): ParseResult {
  const path = source.cached ? cachePath(dataDir, source.id, ref.id) : undefined;
  const cached = path && readCopy(path, ref.fingerprint);
  if (cached) return { session: cached, warnings: [] };
  const { session, others, warnings } = source.read(ref, bookmarks);
  return { session: session && sanitiseCached(session, bookmarks), others: others?.map(sanitise), warnings };
}

export function saveCopy(dataDir: string, source: Source, ref: SessionRef, { turns, ...header }: Session): void {
  if (!source.cached) return;
  const lines = [{ fingerprint: ref.fingerprint, reader: PARSER_VERSION, turn_count: turns.length, session: header }, ...turns];
  writePrivate(cachePath(dataDir, source.id, ref.id), lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
}

function cachePath(dataDir: string, agent: string, id: string): string {
  return join(dataDir, "cache", agent, `${fileNameFor(id)}.jsonl`);
}

/** Reads a cached session. Undefined if the file is absent or incomplete or, when `fingerprint` is given, out of date. */
export function readCopy(path: string, fingerprint?: string): Session | undefined {
  if (!existsSync(path)) return undefined;
  const warnings: Warning[] = [];
  const [first, ...turns] = readJsonLines(path, { warnings });
  const header = asObject(first);
  const whole =
    (!fingerprint || (header.fingerprint === fingerprint && header.reader === PARSER_VERSION)) &&
    header.turn_count === turns.length;
  return whole ? ({ ...asObject(header.session), turns } as Session) : undefined;
}
