import { createHash } from "node:crypto";
import { basename, dirname, join } from "node:path";
import type { Warning } from "../../core/errors.js";
import { asObject, asText, type JsonObject, objectsIn } from "../../core/json.js";
import { attempt, optionalJson, readText, statOf } from "../files.js";

const ABSOLUTE_PATH = /^(?:\/|[a-z]:[\\/])[^\n]{0,400}$/i;

/** A chat's project folder, from the `.project_root` marker or else from `projects.json`, matched by short name or hash. */
export function registeredFolder(chat: string, warnings: Warning[]): string | undefined {
  const folder = dirname(dirname(chat));
  const marker = join(folder, ".project_root");
  const marked = statOf(marker) && attempt(marker, warnings, () => readText(marker).trim());
  if (marked) return marked;
  const { projects } = asObject(optionalJson(join(folder, "..", "..", "projects.json"), warnings));
  return Object.entries(asObject(projects)).find(([path, name]) => [name, hashOf(path)].includes(basename(folder)))?.[0];
}

/** Finds the project folder with this hash among the ancestors of the paths in the chat's tool calls. */
export function hashedFolder(hash: unknown, messages: JsonObject[]): string | undefined {
  const given = messages.flatMap(({ toolCalls }) => objectsIn(toolCalls)).flatMap(({ args }) => Object.values(asObject(args)));
  for (const path of new Set(given.map(asText))) {
    if (!path || !ABSOLUTE_PATH.test(path)) continue;
    const folder = [...path.matchAll(/[\\/]|$/g)]
      .map(({ index }) => path.slice(0, index))
      .find((start) => hashOf(start) === hash);
    if (folder) return folder;
  }
  return undefined;
}

export function hashOf(folder: string): string {
  return createHash("sha256").update(folder).digest("hex");
}
