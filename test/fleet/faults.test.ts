import { expect, it, onTestFinished } from "vitest";
import { openFleet } from "../../bench/fleet.js";
import { wreak } from "../../bench/fleet-faults.js";
import { startCluster } from "../support/postgres.js";
import { scratchFolder } from "../support/scratch.js";

// `npm run bench -- fleet-faults` does the same with 10,000 traces.
it("gives each acknowledged trace its effect once, while workers and servers are killed and the database crashes", async () => {
  const cluster = await startCluster();
  onTestFinished(cluster.remove);
  const fleet = await openFleet(cluster, scratchFolder(), 50, 4);
  onTestFinished(fleet.close);
  const aftermath = await wreak(fleet, cluster, { traces: 300, workerKills: 6, serverKills: 2, databaseCrashes: 2 });
  expect(aftermath).toMatchObject({ lost: 0, doubled: 0 });
  expect(aftermath.redelivered).toBeGreaterThan(0);
  expect(aftermath.resent).toBeGreaterThan(0);
}, 600_000);
