import { on } from "node:events";
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import type { Config } from "../../core/config/config.js";
import { SOURCES } from "../../sources/index.js";
import { openBookmarks, type SessionBookmarks } from "./bookmarks.js";
import type { Found } from "./discover.js";
import { type Attempt, type ReadRequest, tryParsing } from "./session-cache.js";

/** With fewer sessions, starting a thread takes longer than it saves. */
export const WORTH_A_THREAD = 48;
/** V8 lets a heap grow to four times what is live before it collects, but to under twice that if its limit is below 2 GB. */
const THREAD_HEAP = { maxYoungGenerationSizeMb: 16, maxOldGenerationSizeMb: 1500 };
const BATCH = 12;
const BATCHES_AHEAD = 3;
/** `reader-thread.mjs` exists only in the build. When run from source, sessions are read on the main thread. */
const THREAD = new URL("./reader-thread.mjs", import.meta.url);

export type Read = Attempt & { found: Found; bookmarks?: SessionBookmarks };

/**
 * Yields the sessions in order, parsed and sanitised. With many sessions, a worker thread parses ahead while a batch is stored.
 */
export async function* readAhead(found: Found[], config: Config): AsyncGenerator<Read[]> {
  const readHere = (one: Found): Read => {
    const bookmarks = isPlainFile(one) ? openBookmarks(one, config) : undefined;
    return { found: one, bookmarks, ...tryParsing(one.connected.source, one.ref, config.dataDir, bookmarks) };
  };
  if (found.filter(isPlainFile).length < WORTH_A_THREAD || availableParallelism() < 2 || !existsSync(THREAD)) {
    for (const one of found) yield [readHere(one)];
    return;
  }
  const batches = batchesOf(found);
  const requests = batches
    .filter((batch) => batch.every(isPlainFile))
    .map((batch) => batch.map(({ connected, ref }): ReadRequest => ({ agent: connected.source.id, ref })));
  const { Worker } = await import("node:worker_threads");
  const thread = new Worker(THREAD, { workerData: config, resourceLimits: THREAD_HEAP });
  const replies = on(thread, "message");
  const request = (count: number): void => {
    for (const batch of requests.splice(0, count)) thread.postMessage(batch);
  };
  try {
    request(BATCHES_AHEAD);
    for (const batch of batches) {
      if (!batch.every(isPlainFile)) yield batch.map(readHere);
      else {
        const [attempts]: [Attempt[]] = (await replies.next()).value;
        request(1);
        yield attempts.map((attempt, at) => ({ ...attempt, found: batch[at] as Found }));
      }
    }
  } finally {
    await thread.terminate();
  }
}

/** Whether the session is a client's transcript file. Databases and trace folders are not read on the worker thread. */
function isPlainFile({ connected: { source } }: Found): boolean {
  return SOURCES.includes(source) && !source.cached;
}

function batchesOf(found: Found[]): Found[][] {
  const batches: Found[][] = [];
  for (const one of found) {
    const last = batches.at(-1);
    if (last && last.length < BATCH && isPlainFile(one) && last.every(isPlainFile)) last.push(one);
    else batches.push([one]);
  }
  return batches;
}
