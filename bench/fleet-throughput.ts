import { once } from "node:events";
import { type Cluster, queryOn } from "../test/support/postgres.js";
import { end, openFleet, submitAll } from "./fleet.js";

export interface Throughput {
  workers: number;
  latency: number;
  traces: number;
  /** Traces per second: `acknowledged` by the two servers, then `finished` by the workers, including their start-up time. */
  acknowledged: number;
  finished: number;
  /** The size of tables and indexes per trace, with embeddings turned off. */
  bytesPerTrace: number;
}

/** Compares one worker with four at a model latency of one second, then runs with no latency to show Lerim's own overhead. */
export async function compareFleets(cluster: Cluster, folder: string): Promise<Throughput[]> {
  const runs = [
    { workers: 1, latency: 1000, traces: 160 },
    { workers: 4, latency: 1000, traces: 160 },
    { workers: 2, latency: 0, traces: 2000 },
  ];
  const measured: Throughput[] = [];
  for (const run of runs) measured.push(await measureThroughput(cluster, folder, run));
  return measured;
}

/** Fills a new database's queue, then times the workers until it is empty. */
async function measureThroughput(
  cluster: Cluster,
  folder: string,
  run: Pick<Throughput, "workers" | "latency" | "traces">,
): Promise<Throughput> {
  const fleet = await openFleet(cluster, folder, run.latency, 60);
  const perSecond = async (work: () => Promise<unknown>): Promise<number> => {
    const began = performance.now();
    await work();
    return Number(((run.traces * 1000) / (performance.now() - began)).toPrecision(3));
  };
  try {
    const servers = [0, 1].map(fleet.startServer);
    await submitAll(fleet, 2);
    const acknowledged = await perSecond(() => submitAll(fleet, run.traces));
    await Promise.all(servers.map((server) => end(server, "SIGTERM")));
    const finished = await perSecond(() =>
      Promise.all(Array.from({ length: run.workers }, () => once(fleet.start("worker", "--drain"), "exit"))),
    );
    if ((await fleet.count("lerim.submissions where status = 'imported'")) !== run.traces)
      throw new Error("A trace was not imported.");
    return { ...run, acknowledged, finished, bytesPerTrace: Math.round((await storedBytes(fleet.url)) / run.traces) };
  } finally {
    await fleet.close();
  }
}

export async function storedBytes(url: string, tables = "%"): Promise<number> {
  const sizes = `select sum(pg_total_relation_size(oid)) from pg_class
    where relnamespace = 'lerim'::regnamespace and relkind = 'r' and relname like $1`;
  return Number((await queryOn(url, sizes, [tables]))[0]?.sum);
}
