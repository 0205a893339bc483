import type { Embedder } from "../models/embedder.js";
import { leaseVectorBatch } from "../store/queue/vector-batches.js";
import { readRankable } from "../store/records/rankable.js";
import {
  dropVectors,
  indexOfStage,
  queueAgain,
  setVectorModel,
  vectorModel,
  waitingForVectors,
} from "../store/search/indexes.js";
import { partitionOf } from "../store/search/partitions.js";
import { rebuildIndexes } from "../store/search/rebuild.js";
import { readPassages } from "../store/sessions/passages.js";
import type { IndexEntry, Store } from "../store/store.js";
import { STAGES, type Stage } from "../store/tables.js";

const BATCH = 32;

/**
 * Embeds the vector queue stage by stage, and yields each batch's size once it is saved, so a caller can stop between batches.
 * Batches are leased, so several processes can run this at once.
 */
export async function* fillVectors(store: Store, embedder: Embedder, stages: readonly Stage[] = STAGES): AsyncGenerator<number> {
  if (await hasOtherModel(store, embedder))
    await store.transaction(async (writing) => (await hasOtherModel(writing, embedder)) && rebuildIndexes(writing));
  for (;;) {
    const count = await embedNext(store, embedder, stages);
    if (count === 0) return;
    yield count;
  }
}

/** Embeds the newest queued records for a search that needs them now. It takes no lease, so it never waits for an indexer. */
export async function embedLatestRecords(store: Store, embedder: Embedder, count: number): Promise<void> {
  const ids = await waitingForVectors(store, "records", count);
  if (ids.length > 0) await embedBatch(store, embedder, "records", ids);
}

async function embedNext(store: Store, embedder: Embedder, stages: readonly Stage[]): Promise<number> {
  for (const stage of stages) {
    const batch = await leaseVectorBatch(store, stage, BATCH);
    if (batch) return embedBatch(store, embedder, stage, batch.ids).finally(batch.release);
  }
  return 0;
}

/** The model runs outside the transaction, so no writer waits for it. */
async function embedBatch(store: Store, embedder: Embedder, stage: Stage, ids: number[]): Promise<number> {
  const entries = await readEntries(store, stage, ids);
  const vectors = await embedder.embed(entries.map(({ text }) => text));
  const byText = new Map(entries.map(({ text }, at) => [text, vectors[at]]));
  return store.transaction(async (writing) => {
    const stored = await vectorModel(writing);
    if (stored && stored !== embedder.model) return 0;
    if (!stored) await setVectorModel(writing, embedder.model);
    // Dequeue before rereading: deleting the queue rows locks them, so a concurrent edit waits and then queues its row again.
    await dropVectors(writing, indexOfStage(stage), ids);
    const latest = await readEntries(writing, stage, ids);
    const changed = latest.flatMap(({ id, text }) => (byText.has(text) ? [] : id));
    await queueAgain(writing, stage, changed);
    const embedded = latest.flatMap(({ id, scope, text }) => {
      const vector = byText.get(text);
      return vector ? { id, scope, vector } : [];
    });
    await writing.vectors.add(indexOfStage(stage), embedded);
    return ids.length;
  }, "vectors");
}

async function hasOtherModel(store: Store, { model }: Embedder): Promise<boolean> {
  return ((await vectorModel(store)) ?? model) !== model;
}

async function readEntries(store: Store, stage: Stage, ids: number[]): Promise<IndexEntry[]> {
  if (stage !== "records")
    return (await readPassages(store, ids)).map((passage) => ({
      id: passage.id,
      scope: partitionOf(passage),
      text: passage.text,
    }));
  const wordings = await readRankable(store, { keys: ids, status: "all", everyone: true });
  return wordings.map((wording) => ({ id: wording.key, scope: partitionOf(wording), text: wording.statement }));
}
