import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { tryJson } from "../../core/json.js";
import { writePrivate } from "../../runtime/private-files.js";
import type { Applied } from "./revert.js";
import type { Target } from "./targets.js";

export const SNAPSHOT_GONE = "The copy of the file from before this change is gone (forgetting deletes its scope's copies)";

const spliceSchema = z.object({ start: z.int().min(0), removed: z.string(), added: z.string() });

/** The path of the copy of a file from before a proposal was applied. `forget` deletes the copies in a scope's folder. */
export function snapshotPath(dataDir: string, { path, scope_id }: Target, proposalId: string): string {
  return join(dataDir, "workspace", "snapshots", scope_id ?? "all", `${proposalId}-${basename(path)}`);
}

/** Writes the file's text from before a change to `path`, and the splice to `path.change.json`. */
export function saveSnapshot(path: string, { before, ...splice }: Applied): void {
  writePrivate(path, before);
  writePrivate(`${path}.change.json`, JSON.stringify(splice));
}

export function readSnapshot(path: string): Applied | undefined {
  if (!existsSync(path) || !existsSync(`${path}.change.json`)) return undefined;
  const { data } = spliceSchema.safeParse(tryJson(readFileSync(`${path}.change.json`, "utf8")));
  return data && { ...data, before: readFileSync(path, "utf8") };
}
