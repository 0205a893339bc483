import { reindexRecords } from "../records/record-changes.js";
import { reindexPassages } from "../sessions/passages.js";
import type { Store } from "../store.js";

const PAGE = 500;

/** Rebuilds the keyword indexes from the records and turns, drops all vectors, and queues everything to be embedded again. */
export function rebuildIndexes(store: Store, onProgress?: (done: number, total: number) => void): Promise<void> {
  return store.transaction(async (writing) => {
    const { db } = writing;
    for (const index of ["records", "passages"] as const) {
      await writing.keywords.clear(index);
      await writing.vectors.clear(index);
    }
    for (const table of ["vector_queue", "vector_model", "passages"] as const) await db.deleteFrom(table).execute();

    for (let after = 0; after >= 0; ) {
      const rows = await db.selectFrom("records").selectAll().where("key", ">", after).orderBy("key").limit(PAGE).execute();
      await reindexRecords(writing, rows);
      after = rows.at(-1)?.key ?? -1;
    }
    const sessions = await db.selectFrom("sessions").select("key").orderBy("key").execute();
    for (const [done, { key }] of sessions.entries()) {
      onProgress?.(done, sessions.length);
      await reindexPassages(writing, key);
    }
  });
}
