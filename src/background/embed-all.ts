import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../core/config/config.js";
import type { Environment } from "../core/environment.js";
import { LerimError } from "../core/errors.js";
import type { Progress } from "../ingest/report.js";
import { fillVectors } from "../ingest/vectors.js";
import type { Embedder } from "../models/embedder.js";
import { pausedSince } from "../runtime/pause.js";
import { hasStore } from "../store/open.js";
import { takeLock } from "../store/queue/locks.js";
import { countWaitingForVectors } from "../store/search/indexes.js";
import type { Store } from "../store/store.js";
import { INDEX_LOCK } from "./indexer.js";

export interface IndexRun {
  store: Store;
  config: Config;
  env: Environment;
  onProgress?: (progress: Progress) => void;
}

/**
 * Embeds the whole vector queue. It checks the queue again after releasing the lock: a writer that saw the lock held has started
 * no indexer.
 */
export async function embedAll(
  embedder: Embedder,
  noWait: boolean,
  { store, config, env, onProgress }: IndexRun,
): Promise<number> {
  const waiting = async (): Promise<number> => {
    const { records, passages } = await countWaitingForVectors(store);
    return records + passages;
  };
  const total = await waiting();
  let embedded = 0;
  for (;;) {
    const before = embedded;
    const lock = await takeLock(store, INDEX_LOCK);
    try {
      for await (const count of lock ? fillVectors(store, embedder) : []) {
        embedded += count;
        if (!hasStore(config)) throw new LerimError("store_unavailable", "The store was removed during indexing.");
        if (noWait && pausedSince(env)) return embedded;
        onProgress?.({ stage: "Embedding", done: embedded, total: Math.max(total, embedded) });
        await lock?.renew();
      }
    } finally {
      await lock?.release();
    }
    const left = await waiting();
    if (left === 0 || (noWait && !lock)) return embedded;
    if (embedded > before) continue;
    // Another process holds the index lock or has leased the remaining batches, so wait for it.
    onProgress?.({ stage: "Embedding", done: Math.max(0, total - left), total });
    await sleep(250);
  }
}
