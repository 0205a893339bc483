import { setTimeout as sleep } from "node:timers/promises";
import { randomId } from "../../core/hash.js";
import { isHeld, newLease, processName } from "../../runtime/lease.js";
import type { Store } from "../store.js";

const LOCK_SECONDS = 600;
const RENEW_AFTER_MILLISECONDS = 10_000;
const POLL_MILLISECONDS = 100;

export interface Lock {
  /** Extends the lease, writing at most every ten seconds. Long work must call it: SQLite blocks the thread, so timers stall. */
  renew(): Promise<void>;
  release(): Promise<void>;
}

/** Takes the named lock. Returns undefined if someone else holds it. */
export function takeLock(store: Store, name: string): Promise<Lock | undefined> {
  // Two tasks in one process may want the same lock, so each acquisition gets its own holder id.
  const holder = `${processName()}@${randomId("lock")}`;
  let renewed = Date.now();
  return store.transaction(async (writing) => {
    if (await isLocked(writing, name)) return undefined;
    const lease = newLease(LOCK_SECONDS, holder);
    await writing.db
      .insertInto("locks")
      .values({ name, ...lease })
      .onConflict((old) => old.column("name").doUpdateSet(lease))
      .execute();
    return {
      async renew() {
        if (Math.abs(Date.now() - renewed) < RENEW_AFTER_MILLISECONDS) return;
        renewed = Date.now();
        await store.db.updateTable("locks").set(newLease(LOCK_SECONDS, holder)).where("holder", "=", holder).execute();
      },
      release: async () => void (await store.db.deleteFrom("locks").where("holder", "=", holder).execute()),
    };
  }, `lock ${name}`);
}

export async function isLocked({ db }: Store, name: string): Promise<boolean> {
  const lease = await db.selectFrom("locks").selectAll().where("name", "=", name).executeTakeFirst();
  return lease !== undefined && isHeld(lease);
}

export async function waitForLock(store: Store, name: string, onWait?: () => void): Promise<Lock> {
  for (;;) {
    const lock = await takeLock(store, name);
    if (lock) return lock;
    onWait?.();
    await sleep(POLL_MILLISECONDS);
  }
}

/** Waits for the named lock, and holds it during `work`. */
export async function withLock<Result>(store: Store, name: string, work: () => Promise<Result>): Promise<Result> {
  const lock = await waitForLock(store, name);
  return work().finally(lock.release);
}

/** Releases every lock. For a copy of a store, whose locks belong to processes that use the original. */
export async function clearLocks({ db }: Store): Promise<void> {
  await db.deleteFrom("locks").execute();
}
