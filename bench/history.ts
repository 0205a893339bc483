import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const ID_FIELDS = ['uid":"', 'sessionId":"'];

/** The baseline for ingest speed: a single-threaded script that only reads and parses every line. */
export const READ_AND_PARSE = `
  const fs = require("node:fs");
  for (const name of fs.readdirSync(process.argv[1])) {
    const bytes = fs.readFileSync(process.argv[1] + "/" + name);
    for (let start = 0, end; (end = bytes.indexOf(10, start)) >= 0; start = end + 1) {
      try { JSON.parse(bytes.toString("utf8", start, end)); } catch {}
    }
  }`;

/**
 * Copies Claude Code transcripts into a home `copies` times. Each copy's ids are changed, so that it is not detected as a fork.
 */
export function layOut(source: string, home: string, copies: number): { folder: string; files: number; bytes: number } {
  const folder = join(home, ".claude", "projects", "history");
  mkdirSync(folder, { recursive: true });
  const names = readdirSync(source, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".jsonl"));
  if (names.length === 0) throw new Error(`${source} holds no .jsonl file. Give a folder of Claude Code sessions.`);
  let bytes = 0;
  for (const [at, name] of names.entries()) {
    const content = readFileSync(join(source, name));
    for (let copy = 0; copy < copies; copy++) {
      if (copy > 0) for (const field of ID_FIELDS) relabel(content, field, "f".charCodeAt(0) + copy);
      writeFileSync(join(folder, `${copy}-${at}.jsonl`), content);
      bytes += content.length;
    }
  }
  return { folder, files: names.length * copies, bytes };
}

export function bytesIn(folder: string): number {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.reduce((sum, file) => sum + statSync(join(file.parentPath, file.name)).size, 0);
}

function relabel(content: Buffer, field: string, letter: number): void {
  for (let at = content.indexOf(field); at >= 0; at = content.indexOf(field, at + 1)) {
    if (/\w/.test(String.fromCharCode(content[at + field.length] ?? 0))) content[at + field.length] = letter;
  }
}
