import type { Environment } from "../core/environment.js";
import { noteFault } from "../runtime/faults.js";
import { writePrivate } from "../runtime/private-files.js";
import { readTriggers, triggersPath } from "../runtime/trigger-cache.js";
import { listGuards } from "../store/records/guards.js";
import { listTriggers } from "../store/records/triggers.js";
import type { Store } from "../store/store.js";

/** Brings the file that `hook tool` reads into step with the store. A shared database gets none, as other machines change it. */
export async function refreshTriggers(store: Store, env: Environment): Promise<void> {
  const current = async (reading: Store): Promise<string> =>
    JSON.stringify([...(await listGuards(reading)), ...(await listTriggers(reading, { dormant: true }))]);
  try {
    if (!store.traits.isLocal || (await current(store)) === JSON.stringify(readTriggers(env))) return;
    // Under the write lock, so that of two processes the later state is written last.
    await store.transaction(async (locked) => writePrivate(triggersPath(env), await current(locked)));
  } catch (error) {
    noteFault(env, "triggers", error);
  }
}
