import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Environment, lerimHome } from "../core/environment.js";
import { messageOf } from "../core/errors.js";
import { objectsIn, tryJson } from "../core/json.js";
import { now } from "../core/time.js";

/** A failure in a hook or in background work, saved for `lerim doctor` to show. */
export interface Fault {
  where: string;
  message: string;
  at: string;
}

/** Saves a fault, replacing the last one with the same `where`. Never throws, since its callers cannot report errors. */
export function noteFault(env: Environment, where: string, error: unknown): void {
  try {
    const faults = [...readFaults(env).filter((fault) => fault.where !== where), { where, message: messageOf(error), at: now() }];
    mkdirSync(lerimHome(env), { recursive: true, mode: 0o700 });
    writeFileSync(faultsPath(env), JSON.stringify(faults), { mode: 0o600 });
  } catch {
    process.stderr.write(`lerim ${where}: ${messageOf(error)}\n`);
  }
}

export function readFaults(env: Environment): Fault[] {
  const text = existsSync(faultsPath(env)) ? readFileSync(faultsPath(env), "utf8") : "";
  return objectsIn(tryJson(text)).map(({ where, message, at }) => ({ where: `${where}`, message: `${message}`, at: `${at}` }));
}

export function clearFaults(env: Environment): void {
  rmSync(faultsPath(env), { force: true });
}

function faultsPath(env: Environment): string {
  return join(lerimHome(env), "faults.json");
}
