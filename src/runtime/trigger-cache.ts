import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Environment, lerimHome } from "../core/environment.js";
import { tryJson } from "../core/json.js";
import type { Trigger } from "../core/records/applies.js";

const KEPT_MILLISECONDS = 7 * 86_400_000;

/** A per-conversation cache that lets the tool hook skip opening the store. It only filters: the store decides what is served. */
export interface ToolHookCache {
  /** The cache is valid only for this working folder, and while `stamp` equals the mtime of the triggers file. */
  cwd: string;
  stamp: number;
  scopes: string[];
  /** The records that this conversation has already been given, or that were considered and ruled out. */
  ids: string[];
}

/** The cache file with the triggers of every served record. It is rebuilt from the store, so it may be deleted. */
export function triggersPath(env: Environment): string {
  return join(lerimHome(env), "cache", "triggers.json");
}

export function triggersStamp(env: Environment): number | undefined {
  return statSync(triggersPath(env), { throwIfNoEntry: false })?.mtimeMs;
}

export function readTriggers(env: Environment): Trigger[] | undefined {
  const triggers = readJson(triggersPath(env));
  return Array.isArray(triggers) ? triggers : undefined;
}

export function toolHookCachePath(env: Environment, conversation: string): string {
  return join(lerimHome(env), "cache", "conversations", `${Buffer.from(conversation).toString("base64url").slice(-200)}.json`);
}

export function readToolHookCache(env: Environment, conversation: string, cwd: string): ToolHookCache | undefined {
  const settled = readJson(toolHookCachePath(env, conversation)) as ToolHookCache | undefined;
  return settled?.cwd === cwd && settled.stamp === triggersStamp(env) ? settled : undefined;
}

/** Deletes the cache of a conversation that starts afresh, and every cache that has not changed for a week. */
export function clearToolHookCache(env: Environment, conversation: string): void {
  const own = toolHookCachePath(env, conversation);
  const folder = join(own, "..");
  for (const name of statSync(folder, { throwIfNoEntry: false }) ? readdirSync(folder) : []) {
    const path = join(folder, name);
    const changed = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (path === own || Date.now() - changed > KEPT_MILLISECONDS) rmSync(path, { force: true });
  }
}

function readJson(path: string): unknown {
  return statSync(path, { throwIfNoEntry: false }) && tryJson(readFileSync(path, "utf8"));
}
