import type { Deliveries, Store, Task } from "../store.js";

/** Has a worker come for a task, where there can be any. Inside a transaction, it is sent only if that commits. */
export async function sendTask({ deliveries }: Store, task: Task, afterSeconds?: number): Promise<void> {
  await deliveries?.send(task, afterSeconds);
}

export async function finishTask({ deliveries }: Store, id: string): Promise<void> {
  await deliveries?.finish(id);
}

/** Undefined where there are no workers. */
export async function tallyTasks({ deliveries }: Store): Promise<Awaited<ReturnType<Deliveries["tally"]>> | undefined> {
  return deliveries?.tally();
}
