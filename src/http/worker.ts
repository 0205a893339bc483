import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { Registry } from "prom-client";
import { runWorker, type WorkerOptions, type WorkerTally } from "../background/worker.js";
import { type Environment, outsideAnyProject } from "../core/environment.js";
import { VERSION } from "../core/version.js";
import { perform } from "../operations/framework/operation.js";
import { runTask } from "../operations/server/tasks.js";
import { serverLog } from "../runtime/server/log.js";
import { metricsReply, readyHandler, taskTimer } from "./monitoring.js";
import { listen } from "./server.js";

export interface SupervisedWorker extends Pick<WorkerOptions, "drain" | "concurrency"> {
  host: string;
  port?: number;
}

/** Runs a worker. Given a port, it serves health, readiness and metrics there, with no token: they hold only counts and times. */
export async function superviseWorker(
  { host, port, ...asked }: SupervisedWorker,
  started: Environment,
  stopping: AbortSignal,
): Promise<WorkerTally> {
  const env = outsideAnyProject(started);
  const [registry, log] = [new Registry(), serverLog(env, true)];
  const times = taskTimer(registry);
  const app = new Hono()
    .get("/api/health", (c) => c.json({ status: "ok", version: VERSION }))
    .get("/api/ready", readyHandler(env, stopping))
    .get("/metrics", (c) => metricsReply(c, registry));
  const server = createServer(getRequestListener(app.fetch));
  if (port !== undefined) log("info", "worker", "Listening for probes.", { host, port: await listen(server, host, port) });
  try {
    const onTask: WorkerOptions["onTask"] = (task, { outcome }, seconds) =>
      times.observe({ kind: "submission" in task ? "submission" : "session", outcome }, seconds);
    return await runWorker({ ...asked, env, stopping, log, onTask, runTask: (task) => perform(runTask, { task }, { env }) });
  } finally {
    server.close().closeAllConnections();
  }
}
