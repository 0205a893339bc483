import type { Config } from "../core/config/config.js";
import { ruleNames } from "../core/redaction/own-rules.js";
import { finishForgetting } from "../forget/forget.js";
import { expireConversations } from "../forget/retention.js";
import { keepApplied, unappliedRules } from "../store/forget/redactions.js";
import { type Lock, takeLock, waitForLock } from "../store/queue/locks.js";
import type { Store } from "../store/store.js";
/**
 * Runs an ingest under the store's ingest lock. Beforehand it finishes any interrupted forget and applies new redaction patterns;
 * afterwards it expires old conversations. Undefined if another ingest holds the lock and `wait` is false.
 */
export async function withIngestLock<Result>(
  store: Store,
  config: Config,
  { wait, force, onWait }: { wait: boolean; force: boolean; onWait(): void },
  ingest: (lock: Lock) => Promise<Result>,
): Promise<Result | undefined> {
  const lock = await (wait ? waitForLock(store, "ingest", onWait) : takeLock(store, "ingest"));
  if (!lock) return undefined;
  try {
    await finishForgetting(store, config);
    await applyNewPatterns(store, config, force);
    const result = await ingest(lock);
    await expireConversations(store, config);
    return result;
  } finally {
    await lock.release();
  }
}

async function applyNewPatterns(store: Store, config: Config, force: boolean): Promise<void> {
  const rules = ruleNames(config);
  // Machines that share a database may each have patterns of their own.
  if (store.traits.isLocal) await keepApplied(store, rules);
  if ((await unappliedRules(store, rules)).length === 0) return;
  await (await import("../forget/redact-stored.js")).redactStored(store, config, rules, { force });
}
