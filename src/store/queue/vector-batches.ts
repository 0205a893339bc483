import { isHeld, newLease } from "../../runtime/lease.js";
import { waitingForVectors } from "../search/indexes.js";
import type { Store } from "../store.js";
import type { Stage } from "../tables.js";

/** If a process on another machine dies holding a batch, the batch is free again after this long. */
const LEASE_SECONDS = 60;

export interface LeasedBatch {
  ids: number[];
  release(): Promise<void>;
}

/**
 * Leases the newest ids that lack a vector and that no other process is embedding. Undefined if there are none. The lease is a
 * lock whose name lists the ids. It only avoids duplicate work: a batch that is embedded twice is still stored once.
 */
export async function leaseVectorBatch(store: Store, stage: Stage, size: number): Promise<LeasedBatch | undefined> {
  if ((await waitingForVectors(store, stage, 1)).length === 0) return undefined;
  const prefix = `vectors ${stage} `;
  const drop = async ({ db }: Store, name: string): Promise<void> =>
    void (await db.deleteFrom("locks").where("name", "=", name).execute());
  return store.transaction(async (writing) => {
    const taken = new Set<number>();
    for (const held of await writing.db.selectFrom("locks").selectAll().where("name", "like", `${prefix}%`).execute()) {
      if (!isHeld(held)) await drop(writing, held.name);
      else for (const id of held.name.slice(prefix.length).split(" ")) taken.add(Number(id));
    }
    const ids = (await waitingForVectors(writing, stage, size + taken.size)).filter((id) => !taken.has(id)).slice(0, size);
    if (ids.length === 0) return undefined;
    const lock = { name: prefix + ids.join(" "), ...newLease(LEASE_SECONDS) };
    await writing.db.insertInto("locks").values(lock).execute();
    return { ids, release: () => drop(store, lock.name) };
  }, "vector batches");
}
