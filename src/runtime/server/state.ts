import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Environment, lerimHome } from "../../core/environment.js";
import { tryJson } from "../../core/json.js";
import { hasEnded } from "../lease.js";
import { writePrivate } from "../private-files.js";

/** The response header with the server's instance id, so that another process on its port is never mistaken for it. */
export const INSTANCE_HEADER = "lerim-instance";

/** What a running server writes to Lerim's home, so that `down`, `dashboard` and `status` can find it. */
export interface ServerState {
  url: string;
  pid: number;
  holder: string;
  instance: string;
  started_at: string;
  /** Minutes between runs; 0 for never. */
  intervals: { ingest: number; curate: number };
}

/** Undefined if there is no state file, or if the server's process has exited. */
export function readServerState(env: Environment): ServerState | undefined {
  if (!existsSync(statePath(env))) return undefined;
  const state = tryJson(readFileSync(statePath(env), "utf8")) as ServerState | undefined;
  return typeof state?.holder === "string" && !hasEnded(state.holder) ? state : undefined;
}

/** The running server of this home, if its health check answers with the saved instance id. */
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
