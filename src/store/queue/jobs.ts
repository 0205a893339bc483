import type { UpdateQueryBuilder, UpdateResult } from "kysely";
import { randomId } from "../../core/hash.js";
import { addSeconds, now } from "../../core/time.js";
import { isHeld, processName } from "../../runtime/lease.js";
import type { Store } from "../store.js";
import type { JobStatus, Tables } from "../tables.js";

export const MAX_ATTEMPTS = 3;
export const LEASE_SECONDS = 120;
const FIRST_BACKOFF_SECONDS = 30;

/** The extraction of one session. While a job runs, `due_at` is when its lease runs out. */
export type Job = Tables["jobs"];
export type JobKey = Pick<Job, "agent" | "run_id">;
export type JobRow = Job & { repo_path: string | null; scope_id: string | null };

export interface JobFilter {
  statuses?: readonly JobStatus[];
  scopes?: string[];
  agents?: string[];
  runId?: string;
}

/** Queues the job afresh. A worker that holds its old lease can no longer complete it. */
export async function enqueue(store: Store, job: JobKey & Pick<Job, "session_key" | "start_time">): Promise<void> {
  const fresh = {
    ...job,
    status: "pending",
    attempts: 0,
    error: null,
    due_at: now(),
    holder: null,
    lease: null,
    updated_at: now(),
  } as const;
  await store.db
    .insertInto("jobs")
    .values(fresh)
    .onConflict((known) => known.columns(["agent", "run_id"]).doUpdateSet(fresh))
    .execute();
  await notifyWorkers(store, job);
}

/** Notifies the workers of a job, if the store has workers. The first process to lease the job runs it. */
export async function notifyWorkers({ deliveries }: Store, { agent, run_id }: JobKey): Promise<void> {
  await deliveries?.send({ agent, run_id });
}

/** Leases the due job of the newest session, and counts the attempt. */
export function leaseJob(store: Store, filter: JobFilter = {}, at = now()): Promise<Job | undefined> {
  return store.transaction(async (writing) => {
    for (const status of ["pending", "failed"] as const) {
      let due = writing.db.selectFrom("jobs").selectAll().where("status", "=", status).where("session_key", "is not", null);
      // A job whose `updated_at` is in the future is also due: the clock was moved back after it failed.
      if (status === "failed") due = due.where((eb) => eb("due_at", "<=", at).or("updated_at", ">", at));
      if (filter.agents) due = due.where("agent", "in", filter.agents);
      if (filter.runId) due = due.where("run_id", "=", filter.runId);
      const job = await due.orderBy("start_time", "desc").limit(1).executeTakeFirst();
      if (!job) continue;
      const lease = { holder: processName(), lease: randomId("lease"), due_at: addSeconds(at, LEASE_SECONDS) };
      const running = { ...lease, status: "running", attempts: job.attempts + 1, updated_at: at } as const;
      return updating(writing, job).set(running).returningAll().executeTakeFirst();
    }
    return undefined;
  }, "queue");
}

export async function renewLease(store: Store, job: Job): Promise<void> {
  await updating(store, job)
    .where("lease", "=", job.lease)
    .set({ due_at: addSeconds(now(), LEASE_SECONDS) })
    .execute();
}

/** Marks a job done. Returns false if the lease was lost, in which case the caller must not write its results. */
export async function completeJob(store: Store, job: Job): Promise<boolean> {
  const done = { status: "done", error: null, holder: null, lease: null, updated_at: now() } as const;
  return (await updating(store, job).where("lease", "=", job.lease).set(done).returning("run_id").execute()).length > 0;
}

/** Marks a job failed, to be retried after an exponential back-off. After the last attempt it becomes a dead letter. */
export async function failJob(
  store: Store,
  job: JobKey & Pick<Job, "attempts" | "lease">,
  error: string,
  backoff = true,
): Promise<void> {
  const due_at = addSeconds(now(), backoff ? FIRST_BACKOFF_SECONDS * 2 ** (job.attempts - 1) : 0);
  const status = job.attempts >= MAX_ATTEMPTS ? "dead_letter" : "failed";
  const failed = { status, error, due_at, attempts: job.attempts, holder: null, lease: null, updated_at: now() } as const;
  await updating(store, job)
    .where("lease", job.lease === null ? "is" : "=", job.lease)
    .set(failed)
    .execute();
}

/**
 * Fails the running jobs whose worker died or let its lease expire. The attempt counts, so a session that crashes its worker is
 * not retried forever.
 */
export async function recoverJobs(store: Store, at = now()): Promise<void> {
  for (const job of await listJobs(store, { statuses: ["running"] })) {
    if (!isHeld({ holder: job.holder ?? "", expires_at: job.due_at }, at))
      await failJob(store, job, "The worker stopped before it finished.", false);
  }
}

export async function setJobStatus(store: Store, job: JobKey, status: "pending" | "done"): Promise<void> {
  const fresh = status === "pending" ? { attempts: 0, error: null } : {};
  await updating(store, job)
    .set({ ...fresh, status, due_at: now(), updated_at: now() })
    .execute();
  if (status === "pending") await notifyWorkers(store, job);
}

/** Oldest first. */
export function listJobs({ db }: Store, filter: JobFilter, limit?: number): Promise<JobRow[]> {
  let query = db
    .selectFrom("jobs")
    .leftJoin("sessions", "sessions.key", "jobs.session_key")
    .leftJoin("scopes", (join) => join.onRef("scopes.scope_id", "=", "sessions.scope_id").on("scope_type", "=", "project"))
    .selectAll("jobs")
    .select(["scopes.name as repo_path", "sessions.scope_id"]);
  if (filter.statuses) query = query.where("status", "in", filter.statuses);
  if (filter.scopes) query = query.where("sessions.scope_id", "in", filter.scopes);
  if (filter.agents) query = query.where("jobs.agent", "in", filter.agents);
  if (filter.runId) query = query.where("run_id", "=", filter.runId);
  return (limit ? query.limit(limit) : query).orderBy("start_time").execute();
}

export async function hasPendingJobs({ db }: Store, scopeId: string): Promise<boolean> {
  const pending = db.selectFrom("jobs").innerJoin("sessions", "sessions.key", "jobs.session_key").select("jobs.agent");
  return (await pending.where("jobs.status", "=", "pending").where("scope_id", "=", scopeId).limit(1).execute()).length > 0;
}

export interface JobTally {
  scope_id: string | null;
  status: JobStatus;
  count: number;
}

export function tallyJobs({ db }: Store, scopes?: string[]): Promise<JobTally[]> {
  const query = db
    .selectFrom("jobs")
    .leftJoin("sessions", "sessions.key", "jobs.session_key")
    .select((eb) => ["scope_id", "status", eb.fn.countAll<number>().as("count")])
    .groupBy(["scope_id", "status"]);
  return (scopes ? query.where("scope_id", "in", scopes) : query).execute();
}

function updating({ db }: Store, { agent, run_id }: JobKey): UpdateQueryBuilder<Tables, "jobs", "jobs", UpdateResult> {
  return db.updateTable("jobs").where("agent", "=", agent).where("run_id", "=", run_id);
}
