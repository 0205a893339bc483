import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type Cluster, queryOn } from "../test/support/postgres.js";
import { end, type Fleet, openFleet, ruleOf, submitAll } from "./fleet.js";

const WORKERS = 4;
const FINISHED = "lerim.submissions where status <> 'submitted'";

export interface Havoc {
  traces: number;
  workerKills: number;
  serverKills: number;
  databaseCrashes: number;
}

export interface Aftermath extends Havoc {
  resent: number;
  /** Submissions that took more than one import attempt. */
  redelivered: number;
  /** Traces that lack their session, record or episode, or that ended as failed. */
  lost: number;
  /** Duplicate rows: those beyond what importing each trace exactly once would write. */
  doubled: number;
  seconds: number;
}

export async function measureFaults(cluster: Cluster, folder: string, traces: number): Promise<Aftermath> {
  const fleet = await openFleet(cluster, folder, 20, 10);
  return wreak(fleet, cluster, { traces, workerKills: 40, serverKills: 6, databaseCrashes: 4 }).finally(fleet.close);
}

/**
 * Submits traces to two servers and four workers while killing those processes and crashing the database. Faults are triggered by
 * progress rather than by time, so that each one interrupts work in flight.
 */
export async function wreak(fleet: Fleet, cluster: Cluster, havoc: Havoc): Promise<Aftermath> {
  const { traces, workerKills, serverKills, databaseCrashes } = havoc;
  const began = performance.now();
  const servers = [0, 1].map(fleet.startServer);
  const workers: ChildProcess[] = [];
  let [acknowledged, finished] = [0, 0];
  const at = async (times: number, progress: () => number, fault: (round: number) => Promise<void>): Promise<void> => {
    for (let round = 0; round < times; round++) {
      while (progress() < (round + 0.5) / times) await sleep(50);
      await fault(round);
    }
  };
  // Restart dead workers as a process supervisor would: both the killed ones and those that exited while the database was down.
  const supervise = async (): Promise<void> => {
    for (; finished < traces; await sleep(200)) {
      for (let place = 0; place < WORKERS; place++) {
        const worker = workers[place];
        if (!worker || worker.exitCode !== null || worker.signalCode !== null) workers[place] = fleet.start("worker");
      }
      finished = await fleet.count(FINISHED).catch(() => finished);
    }
  };
  const [resent] = await Promise.all([
    submitAll(fleet, traces, () => void acknowledged++),
    supervise(),
    at(
      workerKills,
      () => finished / traces,
      (round) => end(workers[round % WORKERS] as ChildProcess, "SIGKILL"),
    ),
    at(
      serverKills,
      () => acknowledged / traces,
      async (round) => {
        await end(servers[round % 2] as ChildProcess, "SIGKILL");
        servers[round % 2] = fleet.startServer(round % 2);
      },
    ),
    at(
      databaseCrashes,
      () => (acknowledged + finished) / traces / 2,
      () => cluster.crash().then(cluster.start),
    ),
  ]);
  const seconds = Math.round((performance.now() - began) / 1000);
  await once(fleet.start("worker", "--drain"), "exit");
  const redelivered = await fleet.count("lerim.submissions where (manifest::json ->> 'attempt_count')::int > 1");
  return { ...havoc, resent, redelivered, ...(await audit(fleet, traces)), seconds };
}

/**
 * Counts lost traces and duplicate rows. Each trace should give one submission, one session of four turns, and two records (a
 * rule and an episode) with one version each.
 */
async function audit(fleet: Fleet, traces: number): Promise<Pick<Aftermath, "lost" | "doubled">> {
  const whole = await queryOn(
    fleet.url,
    `select s.session_id, r.body from lerim.sessions s
      join lerim.records r on r.session_key = s.key and r.kind = 'constraint' and r.status = 'active'
      join lerim.records e on e.session_key = s.key and e.kind = 'episode'`,
  );
  const learnt = new Map(whole.map(({ session_id, body }) => [session_id, body]));
  let lost = await fleet.count("lerim.submissions where status = 'failed'");
  for (let number = 0; number < traces; number++) lost += Number(learnt.get(`run-${number}`) !== ruleOf(number));
  const rules = "evidence join lerim.records using (record_id) where kind = 'constraint'";
  let doubled = 0;
  for (const [from, each] of Object.entries({ submissions: 1, sessions: 1, turns: 4, records: 2, versions: 2, [rules]: 1 }))
    doubled += Math.max(0, (await fleet.count(`lerim.${from}`)) - each * traces);
  return { lost, doubled };
}
