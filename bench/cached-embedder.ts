import { appendFileSync, existsSync, mkdirSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../src/core/hash.js";
import type { Embedder } from "../src/models/embedder.js";

const KEY_BYTES = 16;

export interface CachedEmbedder extends Embedder {
  has(text: string): boolean;
}

/** Wraps an embedder with an append-only cache file, so that a long benchmark can be stopped and resumed. */
export async function withCache(embedder: Embedder, folder: string): Promise<CachedEmbedder> {
  mkdirSync(folder, { recursive: true });
  const file = join(folder, `${digest(embedder.model)}.vectors`);
  const rowBytes = KEY_BYTES + ((await embedder.embed([""]))[0]?.byteLength ?? 0);
  const bytes = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  const whole = bytes.length - (bytes.length % rowBytes);
  if (whole < bytes.length) truncateSync(file, whole);
  const known = new Map<string, Float32Array>();
  for (let at = 0; at < whole; at += rowBytes) {
    const vector = new Float32Array(bytes.buffer, bytes.byteOffset + at + KEY_BYTES, (rowBytes - KEY_BYTES) / 4);
    known.set(bytes.toString("latin1", at, at + KEY_BYTES), vector);
  }
  return {
    model: embedder.model,
    has: (text) => known.has(digest(text)),
    async embed(texts) {
      for (const text of texts) {
        const [vector] = known.has(digest(text)) ? [] : await embedder.embed([text]);
        if (!vector) continue;
        known.set(digest(text), vector);
        appendFileSync(file, Buffer.concat([Buffer.from(digest(text), "latin1"), Buffer.from(vector.buffer)]));
      }
      return texts.map((text) => known.get(digest(text)) as Float32Array);
    },
  };
}
