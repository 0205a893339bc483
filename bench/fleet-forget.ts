import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { openPostgresStore } from "../src/store/postgres/open.js";
import { type Cluster, queryOn } from "../test/support/postgres.js";
import { end, type Fleet, openFleet, ruleOf, submitAll } from "./fleet.js";

export interface Forgetting {
  target: string;
  /** How long `lerim forget` took, including process start-up. */
  seconds: number;
  /** The longest wait, in seconds, of a write transaction in another scope while the command ran. */
  heldUp: number;
}

/** Fills a new database with traces, and forgets a record, a session and a scope there. */
export async function measureForgetting(cluster: Cluster, folder: string, traces: number): Promise<Forgetting[]> {
  const fleet = await openFleet(cluster, folder, 0, 60);
  try {
    const servers = [0, 1].map(fleet.startServer);
    await submitAll(fleet, traces);
    await Promise.all(servers.map((server) => end(server, "SIGTERM")));
    await once(fleet.start("worker", "--drain", "--concurrency", "2"), "exit");
    return await timeForgetting(fleet);
  } finally {
    await fleet.close();
  }
}

async function timeForgetting({ url, start }: Fleet): Promise<Forgetting[]> {
  const [rule] = await queryOn(url, "select record_id from lerim.records where body = $1", [ruleOf(0)]);
  const targets = { record: ["--record", rule?.record_id], session: ["--session", "run-1"], scope: ["--in", "domain:desk-2"] };
  const store = await openPostgresStore(url);
  const since = (began: number): number => Number(((performance.now() - began) / 1000).toPrecision(2));
  const measured: Forgetting[] = [];
  for (const [target, flags] of Object.entries(targets)) {
    const [began, forget] = [performance.now(), start("forget", ...flags, "--yes")];
    let heldUp = 0;
    while (forget.exitCode === null && forget.signalCode === null) {
      const asked = performance.now();
      await store.transaction(async () => {}, "another scope");
      heldUp = Math.max(heldUp, since(asked));
      await sleep(10);
    }
    if (forget.exitCode !== 0) throw new Error(`The ${target} was not forgotten.`);
    measured.push({ target, seconds: since(began), heldUp });
  }
  return measured;
}
