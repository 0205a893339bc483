import type * as Crypto from "node:crypto";

// Loaded on first use, since most hooks need neither function.
let loaded: typeof Crypto | undefined;

function crypto(): typeof Crypto {
  loaded ??= process.getBuiltinModule("node:crypto");
  return loaded;
}

/** A short, stable name for some content. */
export function digest(...parts: string[]): string {
  return crypto().hash("sha256", parts.join("\0")).slice(0, 16);
}

export function randomId(prefix: string): string {
  // The last twelve digits of a UUID are all random, and `randomUUID` is fast because it buffers its entropy.
  return `${prefix}_${crypto().randomUUID().slice(-12)}`;
}
