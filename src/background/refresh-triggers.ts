import type { Environment } from "../core/environment.js";
import { noteFault } from "../runtime/faults.js";
import { writePrivate } from "../runtime/private-files.js";
import { readTriggers, triggersPath } from "../runtime/trigger-cache.js";
import { listGuards } from "../store/records/guards.js";
import { listTriggers } from "../store/records/triggers.js";
import type { Store } from "../store/store.js";

/**
 * Rewrites the triggers file that `hook tool` reads, if the store has changed. With a shared database there is no such file,
 * since other machines' changes would leave it stale.
 */
export async function refreshTriggers(store: Store, env: Environment): Promise<void> {
  const current = async (reading: Store): Promise<string> =>
    JSON.stringify([...(await listGuards(reading)), ...(await listTriggers(reading, { dormant: true }))]);
  try {
    if (!store.traits.isLocal || (await current(store)) === JSON.stringify(readTriggers(env))) return;
    // Read again and write under the store's write lock, so that a slower process cannot overwrite newer triggers.
    await store.transaction(async (locked) => writePrivate(triggersPath(env), await current(locked)));
  } catch (error) {
    noteFault(env, "triggers", error);
  }
}
