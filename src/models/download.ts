import { createHash } from "node:crypto";
import { createReadStream, existsSync, mkdirSync, renameSync, rmSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { dirname } from "node:path";
import { LerimError } from "../core/errors.js";
import { fetchWithProxy } from "../runtime/fetch.js";

const IDLE_MILLISECONDS = 30_000;

export interface RemoteFile {
  url: string;
  bytes: number;
  /** SHA-256, or git's SHA-1 of the blob, which is all that the hub gives for a small file. */
  checksum: string;
}

/** Downloads a file, resuming an earlier partial download. It appears at `path` only when complete and its checksum matches. */
export async function download(
  file: RemoteFile,
  path: string,
  onBytes: (received: number) => void,
): Promise<"kept" | "downloaded"> {
  if (await matches(path, file)) return "kept";
  const part = `${path}.${file.checksum.slice(0, 12)}.part`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  if (sizeOf(part) < file.bytes) await fetchRest(file, part, onBytes);
  if (sizeOf(part) < file.bytes) throw new Error("the connection closed early");
  if (!(await matches(part, file))) {
    rmSync(part);
    throw new LerimError("model_unavailable", `${file.url} does not match its checksum, and was discarded. Try again.`);
  }
  renameSync(part, path);
  return "downloaded";
}

async function fetchRest({ url, bytes }: RemoteFile, part: string, onBytes: (received: number) => void): Promise<void> {
  const stop = new AbortController();
  const idleTimer = setTimeout(() => stop.abort(new Error("the server fell silent")), IDLE_MILLISECONDS);
  try {
    const headers = { "accept-encoding": "identity", ...(sizeOf(part) > 0 && { range: `bytes=${sizeOf(part)}-` }) };
    const response = await fetchWithProxy(url, { headers, signal: stop.signal });
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    const target = await open(part, response.status === 206 ? "a" : "w", 0o600);
    try {
      let received = sizeOf(part);
      for await (const chunk of response.body) {
        await target.appendFile(chunk);
        received += chunk.length;
        if (received > bytes) return;
        idleTimer.refresh();
        onBytes(received);
      }
    } finally {
      await target.close();
    }
  } finally {
    clearTimeout(idleTimer);
  }
}

async function matches(path: string, { bytes, checksum }: RemoteFile): Promise<boolean> {
  if (!existsSync(path) || sizeOf(path) !== bytes) return false;
  const hash = checksum.length === 64 ? createHash("sha256") : createHash("sha1").update(`blob ${bytes}\0`);
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex") === checksum;
}

function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}
