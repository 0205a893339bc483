// A catch-up is the background ingest that hooks and MCP servers request. The requests and the runner's lease are files in
// Lerim's home, since an end-of-turn hook does not open the store.

import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Environment, lerimHome } from "../core/environment.js";
import { noteFault } from "../runtime/faults.js";
import { isHeld, processName } from "../runtime/lease.js";
import { startDetached } from "./child.js";

/** A debounce: it lets the client finish writing the turn, and merges the hooks that one turn fires into one ingest. */
const SETTLE_MS = 200;
/** A lease expires this long after its file was last written. */
const LEASE_MS = 600_000;

/**
 * Asks for an ingest that starts after this moment, and returns at once. The one runner renames the request file before each
 * ingest and checks for a new one after it, so requests are merged but never lost.
 */
export function requestCatchUp(env: Environment, endedTurnOf?: string): void {
  mkdirSync(lerimHome(env), { recursive: true, mode: 0o700 });
  appendFileSync(requestFile(env), endedTurnOf ? `${endedTurnOf}\n` : "", { mode: 0o600 });
  const runner = takeLease(env) && startDetached(["catch-up"], env);
  if (runner) writeFileSync(leaseFile(env), processName(runner));
}

/** Serves requests until none is left. `ingest` is told the agents whose turns have ended. */
export async function runCatchUp(env: Environment, ingest: (agents: string[]) => Promise<unknown>): Promise<void> {
  do {
    await sleep(SETTLE_MS);
    // Hooks that race to replace a dead runner can each start one. Only the runner named in the lease file continues.
    if (isHeldByAnother(env)) return;
    if (existsSync(requestFile(env))) {
      renameSync(requestFile(env), takenFile(env));
      await ingest(readFileSync(takenFile(env), "utf8").split("\n")).catch((error) => noteFault(env, "catch-up", error));
      rmSync(takenFile(env), { force: true });
    }
  } while (keepsLease(env));
}

/** Resolves once no catch-up is running. */
export async function awaitCatchUp(env: Environment): Promise<void> {
  while (liveHolder(env) !== undefined) await sleep(100);
}

/** Waits up to `milliseconds` for the catch-up to ingest a turn that has just ended, perhaps in another agent. */
export async function awaitEndedTurns(env: Environment, milliseconds: number): Promise<void> {
  const namesAgent = (file: string): boolean => Boolean(statSync(file, { throwIfNoEntry: false })?.size);
  const deadline = Date.now() + milliseconds;
  while (Date.now() < deadline && liveHolder(env) !== undefined && [requestFile(env), takenFile(env)].some(namesAgent))
    await sleep(20);
}

/** Renews the lease if a request waits. Otherwise releases it and checks once more: a hook that saw it held has started no runner. */
function keepsLease(env: Environment): boolean {
  if (isHeldByAnother(env)) return false;
  if (existsSync(requestFile(env))) {
    writeFileSync(leaseFile(env), processName(), { mode: 0o600 });
    return true;
  }
  rmSync(leaseFile(env), { force: true });
  return existsSync(requestFile(env)) && takeLease(env);
}

/** The runner's parent does not count as another holder: the hook keeps the lease until it writes the runner's name into it. */
function isHeldByAnother(env: Environment): boolean {
  const holder = liveHolder(env);
  return Boolean(holder) && ![processName(), processName(process.ppid)].includes(holder ?? "");
}

function liveHolder(env: Environment): string | undefined {
  try {
    const file = leaseFile(env);
    const holder = readFileSync(file, "utf8");
    if (isHeld({ holder, expires_at: new Date(statSync(file).mtimeMs + LEASE_MS).toISOString() })) return holder;
    // The holder looks dead, but it may be a hook that handed the lease to its runner and then exited, so read the file again.
    return readFileSync(file, "utf8") === holder ? undefined : liveHolder(env);
  } catch {
    return undefined;
  }
}

function takeLease(env: Environment): boolean {
  if (existsSync(leaseFile(env)) && liveHolder(env) === undefined) rmSync(leaseFile(env), { force: true });
  try {
    writeFileSync(leaseFile(env), processName(), { flag: "wx", mode: 0o600 });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  }
}

function requestFile(env: Environment): string {
  return join(lerimHome(env), "catch-up.request");
}

function takenFile(env: Environment): string {
  return join(lerimHome(env), "catch-up.taken");
}

function leaseFile(env: Environment): string {
  return join(lerimHome(env), "catch-up.runner");
}
