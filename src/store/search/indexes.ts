import { batches, type IndexEntry, type Indexed, type Store } from "../store.js";
import { STAGES, type Stage } from "../tables.js";

export function indexOfStage(stage: Stage): Indexed {
  return stage === "records" ? "records" : "passages";
}

/** Adds entries to the keyword index at once. Entries with a `stage` are also queued to be embedded. */
export async function addToIndexes(store: Store, index: Indexed, entries: (IndexEntry & { stage?: Stage })[]): Promise<void> {
  // Only records can have an outdated vector: a passage is never edited, but removed and added again.
  if (index === "records")
    await dropVectors(
      store,
      index,
      entries.map(({ id }) => id),
    );
  await store.keywords.add(index, entries);
  await store.insertMany(
    "vector_queue",
    entries.flatMap(({ id, stage }) => (stage ? { stage, id } : [])),
  );
}

export async function removeFromIndexes(store: Store, index: Indexed, ids: number[]): Promise<void> {
  await dropVectors(store, index, ids);
  await store.keywords.remove(index, ids);
}

/** The latest ids that still lack a vector. */
export async function waitingForVectors({ db }: Store, stage: Stage, limit: number): Promise<number[]> {
  const latest = db.selectFrom("vector_queue").select("id").where("stage", "=", stage).orderBy("id", "desc");
  return (await latest.limit(limit).execute()).map(({ id }) => id);
}

export async function countWaitingForVectors({ db }: Store): Promise<{ records: number; passages: number }> {
  const tallies = db.selectFrom("vector_queue").select((eb) => ["stage", eb.fn.countAll<number>().as("count")]);
  const counts = { records: 0, passages: 0 };
  for (const { stage, count } of await tallies.groupBy("stage").execute()) counts[indexOfStage(stage)] += count;
  return counts;
}

/** Takes ids off the queue, and drops any vectors that they have. */
export async function dropVectors(store: Store, index: Indexed, ids: number[]): Promise<void> {
  const stages = STAGES.filter((stage) => indexOfStage(stage) === index);
  for (const batch of batches(ids)) {
    await store.db.deleteFrom("vector_queue").where("stage", "in", stages).where("id", "in", batch).execute();
    await store.vectors.remove(index, batch);
  }
}

export async function queueAgain({ db }: Store, stage: Stage, ids: number[]): Promise<void> {
  for (const id of ids)
    await db
      .insertInto("vector_queue")
      .values({ stage, id })
      .onConflict((known) => known.doNothing())
      .execute();
}

/** The embedding model that made the stored vectors. Vectors from different models cannot be compared. */
export async function vectorModel({ db }: Store): Promise<string | undefined> {
  return (await db.selectFrom("vector_model").select("model").executeTakeFirst())?.model;
}

export async function setVectorModel({ db }: Store, model: string): Promise<void> {
  await db.deleteFrom("vector_model").execute();
  await db.insertInto("vector_model").values({ model }).execute();
}
