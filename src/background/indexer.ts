import { constants, setPriority } from "node:os";
import type { Config } from "../core/config/config.js";
import type { Environment } from "../core/environment.js";
import { locateModel } from "../models/embed-files.js";
import { noteFault } from "../runtime/faults.js";
import { isDisabled, pausedSince } from "../runtime/pause.js";
import { isLocked } from "../store/queue/locks.js";
import { countWaitingForVectors } from "../store/search/indexes.js";
import type { Store } from "../store/store.js";
import { startDetached } from "./child.js";

export const INDEX_LOCK = "index";

/** Starts a detached `lerim index` at low priority, if anything waits for a vector and none is running. It exits when done. */
export function startIndexerIfDue(store: Store, config: Config, env: Environment): Promise<void> {
  // The caller's write has already succeeded, so an error here is only logged for `lerim doctor`.
  return startIndexer(store, config, env).catch((error) => noteFault(env, "index", error));
}

async function startIndexer(store: Store, config: Config, env: Environment): Promise<void> {
  const { enabled, background } = config.settings.embeddings;
  if (
    store.traits.hasWorkers ||
    !enabled ||
    !background ||
    !locateModel(config, env).graph ||
    isDisabled(env) ||
    pausedSince(env)
  )
    return;
  const { records, passages } = await countWaitingForVectors(store);
  if (records + passages === 0 || (await isLocked(store, INDEX_LOCK))) return;
  // LERIM_DISABLE stops the child from starting another indexer, which would repeat for ever if the model could not run.
  const indexer = startDetached(["index", "--no-wait"], env, { LERIM_DISABLE: "1" });
  if (indexer) setPriority(indexer, constants.priority.PRIORITY_BELOW_NORMAL);
}
