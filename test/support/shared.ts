import { existsSync } from "node:fs";
import { resolve } from "node:path";

/** A path in the shared corpus. Its absence fails the suite: a skipped suite would look like a pass. */
export function shared(...parts: string[]): string {
  const root = resolve(process.env.LERIM_SHARED_DIR ?? resolve(import.meta.dirname, "../../../shared"));
  if (!existsSync(root)) throw new Error(`This suite needs the shared corpus at ${root}. Set LERIM_SHARED_DIR, or run: npm test`);
  return resolve(root, ...parts);
}

/** The folder that holds the default embedding model. Its absence fails the suite too. */
export function modelsFolder(): string {
  const folder = process.env.LERIM_MODELS_DIR;
  if (folder && existsSync(resolve(folder, "Xenova/all-MiniLM-L6-v2"))) return resolve(folder);
  throw new Error("This suite needs the embedding model. Set LERIM_MODELS_DIR, and run: node dist/cli.js models pull");
}
