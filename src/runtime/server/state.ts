import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Environment, lerimHome } from "../../core/environment.js";
import { tryJson } from "../../core/json.js";
import { hasEnded } from "../lease.js";
import { writePrivate } from "../private-files.js";

/** The header in which a server names itself, so that whatever else holds its port is never taken for it. */
export const INSTANCE_HEADER = "lerim-instance";

/** What a running server leaves in the home, for `down`, `dashboard` and `status` to find it by. */
export interface ServerState {
  url: string;
  pid: number;
  holder: string;
  instance: string;
  started_at: string;
  /** Minutes between runs; 0 for never. */
  intervals: { ingest: number; curate: number };
}

/** Absent if its process has ended. */
export function readServerState(env: Environment): ServerState | undefined {
  if (!existsSync(statePath(env))) return undefined;
  const state = tryJson(readFileSync(statePath(env), "utf8")) as ServerState | undefined;
  return typeof state?.holder === "string" && !hasEnded(state.holder) ? state : undefined;
}

/** The server of this home, once it has answered as itself. */
export async function findServer(env: Environment): Promise<ServerState | undefined> {
  const state = readServerState(env);
  if (!state) return undefined;
  const reply = await fetch(`${state.url}/api/health`, { signal: AbortSignal.timeout(35_000), redirect: "error" }).catch(
    () => {},
  );
  await reply?.body?.cancel();
  return reply?.headers.get(INSTANCE_HEADER) === state.instance ? state : undefined;
}

export function saveServerState(env: Environment, state: ServerState): void {
  writePrivate(statePath(env), JSON.stringify(state));
}

export function clearServerState(env: Environment, instance: string): void {
  if ((readServerState(env)?.instance ?? instance) === instance) rmSync(statePath(env), { force: true });
}

function statePath(env: Environment): string {
  return join(lerimHome(env), "server.json");
}
