import { describe, expect, it } from "vitest";
import { scratchStore } from "../../../test/support/engine.js";
import { addSeconds, now } from "../../core/time.js";
import { completeJob, enqueue, failJob, LEASE_SECONDS, leaseJob, listJobs, recoverJobs } from "./jobs.js";
import { takeLock } from "./locks.js";

async function queueOf(...ids) {
  const store = await scratchStore();
  for (const [at, run_id] of ids.entries())
    await enqueue(store, { agent: "claude", run_id, session_key: at + 1, start_time: `2026-03-0${at + 1}` });
  return store;
}

describe("the queue", () => {
  it("gives a job to exactly one of two racing workers, newest session first", async () => {
    const store = await queueOf("old", "new");
    const claims = await Promise.all([leaseJob(store), leaseJob(store), leaseJob(store)]);
    expect(claims.map((job) => job?.run_id).sort()).toEqual(["new", "old", undefined]);
    expect((await leaseJob(await queueOf("old", "new"))).run_id).toBe("new");
  });

  it("backs off for longer each time, then makes a dead letter that blocks nothing", async () => {
    const store = await queueOf("good", "bad");
    const claimIn = (seconds) => leaseJob(store, { runId: "bad" }, addSeconds(now(), seconds));
    await failJob(store, await claimIn(0), "first");
    expect(await claimIn(15)).toBeUndefined();
    await failJob(store, await claimIn(31), "second");
    expect(await claimIn(45)).toBeUndefined();
    await failJob(store, await claimIn(61), "third");
    expect(await listJobs(store, { runId: "bad" })).toMatchObject([{ status: "dead_letter", attempts: 3, error: "third" }]);
    expect((await leaseJob(store, {}, addSeconds(now(), 9999))).run_id).toBe("good");
  });

  it("hands a silent worker's job to another, and refuses the first one's result", async () => {
    const store = await queueOf("slow");
    const first = await leaseJob(store);
    await recoverJobs(store);
    expect(await leaseJob(store)).toBeUndefined();
    await recoverJobs(store, addSeconds(now(), LEASE_SECONDS + 1));
    const second = await leaseJob(store);
    expect([await completeJob(store, first), await completeJob(store, second)]).toEqual([false, true]);
  });

  it("gives a lock to one holder at a time", async () => {
    const store = await queueOf();
    const lock = await takeLock(store, "ingest");
    expect(await takeLock(store, "ingest")).toBeUndefined();
    await lock.release();
    expect(await takeLock(store, "ingest")).toBeDefined();
  });
});
