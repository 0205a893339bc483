import { hash, randomUUID } from "node:crypto";

/** A short, stable name for some content. */
export function digest(...parts: string[]): string {
  return hash("sha256", parts.join("\0")).slice(0, 16);
}

export function randomId(prefix: string): string {
  // The last twelve digits of a UUID are all random, and come from a pool.
  return `${prefix}_${randomUUID().slice(-12)}`;
}
