import { setImmediate as nextTurn } from "node:timers/promises";

let latest: Promise<unknown> = Promise.resolve();

/**
 * Imports a saved submission in this process, after its reply has gone. If the process ends first, the next ingest finds the
 * submission waiting. Those that are `inOrder` run one at a time, so that appended turns are numbered as they arrived.
 */
export function importLater(work: () => Promise<unknown>, { inOrder = false, afterSeconds = 0 } = {}): void {
  if (afterSeconds > 0) return void setTimeout(() => importLater(work, { inOrder }), afterSeconds * 1000).unref();
  // SQLite answers at once, so without a turn of the event loop between them a backlog would hold up every request.
  const done = (inOrder ? latest : Promise.resolve())
    .then(() => nextTurn())
    .then(work)
    .catch(() => {});
  if (inOrder) latest = done;
}
