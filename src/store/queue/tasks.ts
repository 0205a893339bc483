import type { Store, Task, TaskQueue } from "../store.js";

/** Sends a task to the workers, if the store has any. Inside a transaction, it is sent only on commit. */
export async function sendTask({ deliveries }: Store, task: Task, afterSeconds?: number): Promise<void> {
  await deliveries?.send(task, afterSeconds);
}

export async function finishTask({ deliveries }: Store, id: string): Promise<void> {
  await deliveries?.finish(id);
}

/** Counts of tasks by state, or undefined if the store has no workers. */
export async function tallyTasks({ deliveries }: Store): Promise<Awaited<ReturnType<TaskQueue["tally"]>> | undefined> {
  return deliveries?.tally();
}
