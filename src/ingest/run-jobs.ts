import { messageOf } from "../core/errors.js";
import { cleanText } from "../core/redaction/sanitise.js";
import type { Learnt } from "../learn/learnt.js";
import { renewing } from "../runtime/lease.js";
import {
  completeJob,
  failJob,
  type Job,
  type JobFilter,
  LEASE_SECONDS,
  leaseJob,
  recoverJobs,
  renewLease,
} from "../store/queue/jobs.js";
import type { Store } from "../store/store.js";
import { type LearnOptions, learnFrom } from "./learn.js";

export type Outcome = { job: Job; learnt: Learnt } | { job: Job; error: string };

/** Runs the jobs that are due, newest session first. A job that fails is put back, and the rest go on. */
export async function* runJobs(store: Store, filter: JobFilter, options: LearnOptions): AsyncGenerator<Outcome> {
  await recoverJobs(store);
  for (let job = await leaseJob(store, filter); job; job = await leaseJob(store, filter)) yield await runJob(store, job, options);
}

async function runJob(store: Store, job: Job, options: LearnOptions): Promise<Outcome> {
  try {
    const commit = (writing: Store): Promise<boolean> => completeJob(writing, job);
    const learn = (): Promise<Learnt> => learnFrom(store, job.session_key ?? 0, { ...options, commit });
    return { job, learnt: await renewing(LEASE_SECONDS, () => renewLease(store, job), learn) };
  } catch (cause) {
    const error = cleanText(messageOf(cause));
    await failJob(store, job, error);
    return { job, error };
  }
}
