import type { Environment } from "../core/environment.js";
import { noteFault } from "../runtime/faults.js";
import { isDisabled, pausedSince } from "../runtime/pause.js";
import type { ServerState } from "../runtime/server/state.js";
import { requestCatchUp } from "./catch-up.js";
import type { LongOperations } from "./long-operations.js";

const EVERY_MS = 300_000;

/** For a client that has no hooks: requests a catch-up now, every few minutes, and when this process exits. */
export function keepCatchingUp(env: Environment): void {
  const request = (): void => {
    try {
      if (!isDisabled(env) && !pausedSince(env)) requestCatchUp(env);
    } catch (error) {
      noteFault(env, "catch-up", error);
    }
  };
  request();
  setInterval(request, EVERY_MS).unref();
  process.once("beforeExit", request);
}

/** Ingests, then curates, at once and at each interval. A failure is logged, and the next run comes as usual. */
export function keepSchedule(work: LongOperations, intervals: ServerState["intervals"], env: Environment): void {
  const run = async (name: keyof typeof intervals): Promise<void> => {
    if (intervals[name] === 0) return;
    try {
      if (!isDisabled(env) && !pausedSince(env)) await work.start(name, {})?.result;
    } catch {}
    setTimeout(run, intervals[name] * 60_000, name).unref();
  };
  void run("ingest").then(() => run("curate"));
}
