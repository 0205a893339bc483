import { existsSync } from "node:fs";
import type { Environment } from "../../core/environment.js";
import { LerimError } from "../../core/errors.js";
import { now } from "../../core/time.js";
import { SOURCES } from "../../sources/index.js";
import type { Source } from "../../sources/source.js";
import type { Connection } from "../../store/sessions/connections.js";

/** A source and the places on this machine where it is read. */
export interface ConnectedSource {
  source: Source;
  roots: string[];
}

export function findSource(name: string): Source | undefined {
  const wanted = name.trim().toLowerCase().replaceAll("_", "-");
  return SOURCES.find(({ id, aliases }) => id === wanted || aliases.includes(wanted));
}

export function requireSource(name: string): Source {
  const source = findSource(name);
  if (source) return source;
  throw new LerimError("usage", `Lerim reads no agent called "${name}". Use one of: ${SOURCES.map(({ id }) => id).join(", ")}.`);
}

/** A connection to the first of the source's default folders that exists. */
export function detect(source: Source, env: Environment): Connection | undefined {
  const path = source.defaultRoots(env).find((root) => existsSync(root));
  return path ? { agent: source.id, path, chosen: false, connected_at: now(), problems: [] } : undefined;
}

export function detectAll(env: Environment): Connection[] {
  return SOURCES.flatMap((source) => detect(source, env) ?? []);
}

/**
 * The path saved at connection is read along with today's defaults, since a client may start Lerim without the environment
 * variable that selected it. A custom path that the user chose is read alone.
 */
export function connectedSourceOf({ agent, path, chosen }: Connection, env: Environment): ConnectedSource {
  const source = requireSource(agent);
  const defaults = source.defaultRoots(env);
  const roots = chosen && !defaults.includes(path) ? [path] : [...new Set([...defaults, path])];
  return { source, roots: roots.filter((root) => existsSync(root)) };
}
