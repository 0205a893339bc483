import { setImmediate as nextTurn } from "node:timers/promises";
import type { Environment } from "../core/environment.js";
import { noteFault } from "../runtime/faults.js";

let latest: Promise<unknown> = Promise.resolve();

/**
 * Imports a saved submission in this process, after the reply has been sent. If the process exits first, the next ingest picks it
 * up. Imports with `inOrder` run one at a time, so that appended turns are numbered in order of arrival.
 */
export function importLater(env: Environment, work: () => Promise<unknown>, { inOrder = false, afterSeconds = 0 } = {}): void {
  if (afterSeconds > 0) return void setTimeout(() => importLater(env, work, { inOrder }), afterSeconds * 1000).unref();
  // SQLite calls are synchronous, so yield to the event loop between imports, or a backlog would block every request.
  const done = (inOrder ? latest : Promise.resolve())
    .then(() => nextTurn())
    .then(work)
    .catch((error) => noteFault(env, "trace submit", error));
  if (inOrder) latest = done;
}
