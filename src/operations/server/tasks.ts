import * as z from "zod";
import { putBack, RETRY_SECONDS, type TaskOutcome } from "../../background/worker.js";
import { now, secondsBetween } from "../../core/time.js";
import { runJobs } from "../../ingest/run-jobs.js";
import { listJobs } from "../../store/queue/jobs.js";
import { findSessionHeader } from "../../store/sessions/sessions.js";
import type { Context } from "../framework/contract.js";
import { operation } from "../framework/operation.js";
import { readIfModel } from "../learn/by-model.js";
import { importDelivered } from "../traces/submission-import.js";

export const runTask = operation({
  summary: "Extract the submission or the session that was delivered to a worker.",
  access: "host",
  input: z.object({ task: z.union([z.object({ submission: z.string() }), z.object({ agent: z.string(), run_id: z.string() })]) }),
  run: ({ task }, context) =>
    "submission" in task ? runSubmission(task.submission, context) : runJob(task.agent, task.run_id, context),
});

async function runSubmission(name: string, context: Context): Promise<TaskOutcome> {
  const result = await importDelivered(name, context);
  if (!result) return { outcome: "skipped" };
  const reason = result.type;
  if (result.status !== "submitted") return { outcome: result.error ? "failed" : "done", reason };
  return putBack(reason);
}

async function runJob(agent: string, runId: string, context: Context): Promise<TaskOutcome> {
  const [store, filter] = [await context.store(), { agents: [agent], runId }];
  let ran = false;
  for await (const _ of runJobs(store, filter, { config: context.config })) ran = true;
  const [job] = await listJobs(store, filter);
  if (!job?.session_key) return { outcome: ran ? "done" : "skipped" };
  if (job.status === "done") return readWhenDue(job.session_key, ran, context);
  if (job.status === "dead_letter") return { outcome: "failed" };
  // The job is backing off after a failure, or is leased by another process that may die, so check it again later.
  return {
    outcome: "retried",
    retrySeconds: job.status === "failed" ? Math.max(1, secondsBetween(now(), job.due_at)) : RETRY_SECONDS,
  };
}

/**
 * Has the model read a session once it has been idle long enough. Until then, or if the model is unavailable, the task is
 * retried.
 */
async function readWhenDue(key: number, ran: boolean, context: Context): Promise<TaskOutcome> {
  const due = (await findSessionHeader(await context.store(), { keys: [key] }))?.read_due_at;
  if (due && due > now()) return { outcome: "retried", retrySeconds: Math.ceil(secondsBetween(now(), due)) };
  const read = due ? await readIfModel(context, { keys: [key] }) : undefined;
  if (read?.failure)
    return read.failure.code === "model_unavailable"
      ? putBack(read.failure.code)
      : { outcome: "failed", reason: read.failure.code };
  return { outcome: ran || read?.pages ? "done" : "skipped" };
}
