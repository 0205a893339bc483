import * as z from "zod";
import { LerimError } from "../../core/errors.js";
import { plural } from "../../core/text.js";
import { now, secondsBetween } from "../../core/time.js";
import { selectExactly } from "../../recall/selection.js";
import { allowedScopes } from "../../store/acting.js";
import { type JobRow, type JobTally, listJobs, MAX_ATTEMPTS, setJobStatus, tallyJobs } from "../../store/queue/jobs.js";
import { listReadings } from "../../store/readings.js";
import type { Store } from "../../store/store.js";
import { JOB_STATUSES, type JobStatus } from "../../store/tables.js";
import type { Context } from "../framework/contract.js";
import { choice, flag, limit, scopeInputs } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";

const SHORTEST_PREFIX = 6;
const FAILED = ["failed", "dead_letter"] as const;

export interface QueueHealth {
  degraded: boolean;
  stale_running_count: number;
  dead_letter_count: number;
  oldest_running_age_seconds: number | null;
  oldest_dead_letter_age_seconds: number | null;
  /** The error that stopped the model's latest reading of sessions, if there was one. */
  paused: string | null;
  advice: string;
}

export const queue = operation({
  summary: "List the sessions that wait for extraction or have failed.",
  access: "read",
  scopeSafe: true,
  hostPaths: { jobs: { error: "text", repo_path: "path" } },
  input: z.object({
    status: choice(JOB_STATUSES)
      .optional()
      .describe(`Only jobs in this state: ${JOB_STATUSES.join(", ")}`),
    failed: flag("Only failed jobs and dead letters"),
    ...scopeInputs,
    limit: limit(50, 100_000),
  }),
  async run(input, context) {
    const place = await placeOf(context);
    const { scopes } = await selectExactly(place, input);
    const statuses = input.status ? [input.status] : input.failed ? FAILED : JOB_STATUSES.filter((status) => status !== "done");
    const jobs = (await listJobs(place.store, { statuses, scopes }, input.limit)).map((job) => {
      const { run_id, status, agent, repo_path, start_time, error, attempts, updated_at } = job;
      return {
        run_id,
        status,
        agent_type: agent,
        repo_path,
        start_time,
        error,
        attempts,
        max_attempts: MAX_ATTEMPTS,
        updated_at,
      };
    });
    const counts = countByStatus(await tallyJobs(place.store, scopes));
    return { jobs, total: statuses.reduce((sum, status) => sum + counts[status], 0), queue: counts };
  },
});

const choiceOfJobs = z.object({
  run_id: z.string().optional().describe("The job's id, or six or more of its first characters"),
  project: z.string().optional().describe("Every such job of this project"),
  all: flag("Every such job"),
});

export const retry = operation({
  summary: "Queue failed jobs and dead letters again, for the next ingest.",
  access: "write",
  scopeSafe: true,
  input: choiceOfJobs,
  run: (input, context) => moveJobs(input, context, FAILED, "pending"),
});

export const skip = operation({
  summary: "Give up on failed jobs and dead letters.",
  access: "write",
  scopeSafe: true,
  input: choiceOfJobs,
  run: (input, context) => moveJobs(input, context, FAILED, "done"),
});

export function countByStatus(tallies: JobTally[]): Record<JobStatus, number> {
  const counts = { pending: 0, running: 0, done: 0, failed: 0, dead_letter: 0 };
  for (const { status, count } of tallies) counts[status] += count;
  return counts;
}

export async function queueHealth(store: Store): Promise<QueueHealth> {
  const scopes = allowedScopes(store);
  const [running, dead] = [
    await listJobs(store, { scopes, statuses: ["running"] }),
    await listJobs(store, { scopes, statuses: ["dead_letter"] }),
  ];
  const stale = running.filter(({ due_at }) => due_at < now());
  const oldest = (jobs: JobRow[]): number | null =>
    jobs.length > 0 ? jobs.reduce((age, job) => Math.max(age, secondsBetween(job.updated_at, now())), 0) : null;
  // The latest reading's error may concern any scope, so a token that is limited to scopes is not shown it.
  const paused = scopes ? null : ((await listReadings(store, {}, 1))[0]?.error ?? null);
  const advice = [
    paused && `The model's last reading stopped. ${paused}`,
    dead.length > 0 && `${plural(dead.length, "session")} failed for good. See why with: lerim queue --failed`,
    stale.length > 0 && "A worker stopped in the middle of a job. Run: lerim ingest",
  ];
  return {
    degraded: dead.length + stale.length > 0 || paused !== null,
    paused,
    stale_running_count: stale.length,
    dead_letter_count: dead.length,
    oldest_running_age_seconds: oldest(running),
    oldest_dead_letter_age_seconds: oldest(dead),
    advice: advice.filter(Boolean).join(" "),
  };
}

async function moveJobs(
  { run_id, project, all }: z.output<typeof choiceOfJobs>,
  context: Context,
  from: readonly JobStatus[],
  to: "pending" | "done",
): Promise<{ status: JobStatus; run_ids: string[] }> {
  if (!run_id && !project && !all)
    throw new LerimError("usage", "Give a job's id, --project or --all. See: lerim queue --failed");
  const place = await placeOf(context);
  const { scopes } = await selectExactly(place, { project });
  const jobs = run_id
    ? [await findJob(place.store, run_id, from, scopes)]
    : await listJobs(place.store, { statuses: from, scopes });
  await place.store.transaction(async (writing) => {
    for (const job of jobs) await setJobStatus(writing, job, to);
  });
  return { status: to, run_ids: jobs.map((job) => job.run_id) };
}

async function findJob(store: Store, id: string, statuses: readonly JobStatus[], scopes?: string[]): Promise<JobRow> {
  const exact = await listJobs(store, { scopes, runId: id });
  if (exact.length === 0 && id.length < SHORTEST_PREFIX) {
    throw new LerimError("usage", `Give at least ${SHORTEST_PREFIX} characters of the job's id. See: lerim queue --failed`);
  }
  const [job, ...others] =
    exact.length > 0 ? exact : (await listJobs(store, { scopes })).filter(({ run_id }) => run_id.startsWith(id));
  if (!job) throw new LerimError("not_found", `No job's id starts with ${id}. See: lerim queue --failed`);
  if (others.length > 0) throw new LerimError("ambiguous", `${others.length + 1} jobs' ids start with ${id}. Give more of it.`);
  if (statuses.includes(job.status)) return job;
  throw new LerimError(
    "wrong_state",
    `The job ${job.run_id} is ${job.status}, not failed. To extract it again: lerim ingest --run-id ${job.run_id}`,
  );
}
