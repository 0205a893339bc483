import { cleanText, type Findings } from "../../core/redaction/sanitise.js";
import { storable } from "../../core/text.js";
import { type Bookmark, bytesBetween } from "../../sources/growing-log.js";

const WINDOW_BYTES = 256 * 1024;

/** A text that holds a secret. The part that sanitising changes is saved only as a byte range of the transcript file. */
type Gapped = [before: string, start: number, end: number, after: string];

/** A bookmark's text as it is saved on disk. */
export type KeptText = string | Gapped;

/** The bookmark's texts with their secrets replaced by byte ranges. Undefined if one cannot be found in the transcript. */
export function withSecretsAsRanges(
  { texts, offset }: Bookmark,
  path: string,
  { harmless, secrets }: Findings,
): KeptText[] | undefined {
  const kept: KeptText[] = [];
  // Texts come roughly in file order, so each search starts at the previous match.
  let near = 0;
  for (const text of texts) {
    let clean = harmless.has(text) ? text : cleanText(text);
    for (const secret of secrets) clean = clean.replaceAll(secret, "\0");
    const form = keptForm(text, clean, (wanted) => find(wanted, path, near, offset) ?? find(wanted, path, 0, offset));
    if (form === undefined) return undefined;
    if (typeof form !== "string") near = form[1];
    kept.push(form);
  }
  return kept;
}

/**
 * Restores a saved text from the transcript. If the file has changed, it throws or returns wrong text; the bookmark's checksum
 * detects that.
 */
export function restoreText(kept: KeptText, path: string): string {
  if (typeof kept === "string") return kept;
  const [before, start, end, after] = kept;
  return before + JSON.parse(`"${bytesAt(path, start, end)}"`) + after;
}

function keptForm(text: string, clean: string, locate: (wanted: Buffer) => number | undefined): KeptText | undefined {
  if (clean === text || clean === storable(text).trim()) return text;
  let [head, tail] = [0, 0];
  const shorter = Math.min(text.length, clean.length);
  while (head < shorter && text[head] === clean[head]) head += 1;
  while (head + tail < shorter && text.at(-1 - tail) === clean.at(-1 - tail)) tail += 1;
  const written = Buffer.from(JSON.stringify(text.slice(head, text.length - tail)).slice(1, -1));
  const start = written.length > 0 ? locate(written) : undefined;
  return start === undefined ? undefined : [text.slice(0, head), start, start + written.length, text.slice(text.length - tail)];
}

function find(wanted: Buffer, path: string, from: number, to: number): number | undefined {
  for (let start = from; start < to; start += WINDOW_BYTES) {
    const at = bytesAt(path, start, Math.min(to, start + WINDOW_BYTES + wanted.length)).indexOf(wanted);
    if (at >= 0) return start + at;
  }
  return undefined;
}

function bytesAt(path: string, start: number, end: number): Buffer {
  return Buffer.concat(Array.from(bytesBetween(path, start, end), (chunk) => Buffer.from(chunk)));
}
