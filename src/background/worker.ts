import { setTimeout as sleep } from "node:timers/promises";
import { loadConfig } from "../core/config/config.js";
import type { Environment } from "../core/environment.js";
import { LerimError, messageOf } from "../core/errors.js";
import { fillVectors } from "../ingest/vectors.js";
import { tryEmbedder } from "../models/embed.js";
import { renewing } from "../runtime/lease.js";
import type { Log } from "../runtime/server/log.js";
import { openForWorker, storePath } from "../store/open.js";
import { finishTask, sendTask } from "../store/queue/tasks.js";
import type { Store, Task, TaskQueue } from "../store/store.js";

const [POLL_MILLISECONDS, BACKOFF_MILLISECONDS] = [250, 1000];

export interface WorkerOptions {
  env: Environment;
  /** End once nothing is due or under way, here or on another worker. */
  drain: boolean;
  concurrency: number;
  /** Once this is aborted, the tasks under way are finished and no more are taken. */
  stopping: AbortSignal;
  log: Log;
  runTask(task: Task): Promise<TaskOutcome>;
  onTask(task: Task, outcome: TaskOutcome, seconds: number): void;
}

export type WorkerTally = Record<TaskOutcome["outcome"] | "embedded", number>;

interface Worker extends WorkerOptions {
  store: Store;
  deliveries: TaskQueue;
  leaseSeconds: number;
  tally: WorkerTally;
}

/** Runs the queued tasks of a shared database and embeds what they store. It survives a restart of the database. */
export async function runWorker(options: WorkerOptions): Promise<WorkerTally> {
  const config = loadConfig(options.env);
  const { store, deliveries } = await openForWorker(config);
  const tally = { done: 0, skipped: 0, failed: 0, retried: 0, embedded: 0 };
  const worker = { ...options, store, deliveries, leaseSeconds: config.settings.worker.lease_seconds, tally };
  options.log("info", "worker", `Working for ${storePath(config)}`, { pid: process.pid, concurrency: options.concurrency });

  const requeueExpired = (): Promise<void> => worker.deliveries.requeueExpired().catch(() => {});
  await requeueExpired();
  const requeuing = setInterval(requeueExpired, worker.leaseSeconds * 250);
  let extracting = true;
  const loops = Array.from({ length: options.concurrency }, () => pollUntilDone(worker, runNextTask, () => isDrained(worker)));
  const embedding = pollUntilDone(worker, embedWaiting, async () => options.drain && !extracting);
  await Promise.all(loops);
  extracting = false;
  await embedding;
  // The last tasks may have stored text after the embedding loop last checked the queue.
  if (options.drain) await pollUntilDone(worker, embedWaiting, async () => true);
  clearInterval(requeuing);
  options.log("info", "worker", "Stopped.", { ...tally });
  return tally;
}

/** Runs `step` in a loop. When a step finds no work, it returns if `isDone` says so, and otherwise sleeps before the next. */
async function pollUntilDone(
  worker: Worker,
  step: (worker: Worker) => Promise<boolean>,
  isDone: () => Promise<boolean>,
): Promise<void> {
  let lastError = "";
  while (!worker.stopping.aborted) {
    try {
      const busy = await step(worker);
      lastError = "";
      if (busy) continue;
      if (await isDone()) return;
      await sleep(POLL_MILLISECONDS);
    } catch (error) {
      if (messageOf(error) !== lastError) worker.log("error", "worker", messageOf(error));
      lastError = messageOf(error);
      if (!(error instanceof LerimError && error.code === "store_unavailable") && worker.drain) throw error;
      await sleep(BACKOFF_MILLISECONDS);
    }
  }
}

async function isDrained({ drain, deliveries }: Worker): Promise<boolean> {
  const left = drain && (await deliveries.tally());
  return left && left.due + left.taken === 0;
}

async function runNextTask({ store, deliveries, leaseSeconds, runTask, log, tally, onTask }: Worker): Promise<boolean> {
  const taken = await deliveries.take(leaseSeconds);
  if (!taken) return false;
  const started = performance.now();
  // If a lease renewal fails, another worker may also run the task. That is safe: the first to commit wins.
  const run = (): Promise<TaskOutcome> =>
    runTask(taken.task).catch((error) => putBack(error instanceof LerimError ? error.code : "internal"));
  const result = await renewing(leaseSeconds, () => deliveries.renew(taken.id, leaseSeconds), run);
  if (result.retrySeconds === undefined) await deliveries.finish(taken.id);
  else
    await store.transaction(async (writing) => {
      await sendTask(writing, taken.task, result.retrySeconds);
      await finishTask(writing, taken.id);
    }, taken.id);
  tally[result.outcome] += 1;
  onTask(taken.task, result, (performance.now() - started) / 1000);
  if (result.reason || result.outcome === "failed")
    log("warning", "worker", result.outcome === "failed" ? "A task failed." : "A task was put back.", { reason: result.reason });
  // The task was requeued with no delay, so back off here.
  if (result.reason === "store_unavailable") await sleep(BACKOFF_MILLISECONDS);
  return true;
}

/** Embeds until the queue is empty. Always returns false (no more work), so that `pollUntilDone` sleeps before the next call. */
async function embedWaiting({ store, env, stopping, tally }: Worker): Promise<false> {
  const config = loadConfig(env);
  const embedder = config.settings.embeddings.background ? (await tryEmbedder(config, env)).embedder : undefined;
  for await (const count of embedder ? fillVectors(store, embedder) : []) {
    tally.embedded += count;
    if (stopping.aborted) break;
  }
  return false;
}

export const RETRY_SECONDS = 30;

/** How a task went. It is delivered again after `retrySeconds`, if those are given. */
export interface TaskOutcome {
  outcome: "done" | "skipped" | "failed" | "retried";
  retrySeconds?: number;
  /** An error code. The message may quote the trace, so it is kept in the store and not logged. */
  reason?: string;
}

/** The outcome for a task that is to be retried. If the store was unavailable, it is due as soon as the store is back. */
export function putBack(reason: string | undefined): TaskOutcome {
  return { outcome: "retried", reason, retrySeconds: reason === "store_unavailable" ? 0 : RETRY_SECONDS };
}
