import type { Context, Handler, MiddlewareHandler } from "hono";
import { routePath } from "hono/route";
import { Gauge, Histogram, Registry } from "prom-client";
import type { Environment } from "../core/environment.js";
import type { Caller } from "../operations/framework/contract.js";
import { perform } from "../operations/framework/operation.js";
import { backlog, readiness } from "../operations/server/health.js";

const SECONDS = [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 300];

/** Answers 503 if the store cannot be opened or the process is stopping. It needs no token, so it gives no error details. */
export function readyHandler(env: Environment, stopping: AbortSignal): Handler {
  return async (c) => {
    if (stopping.aborted) return c.json({ status: "stopping" }, 503);
    return perform(readiness, {}, { env }).then(
      () => c.json({ status: "ready" }),
      () => c.json({ status: "store_unavailable" }, 503),
    );
  };
}

/** Times each request by its route's pattern, so no label holds what a caller sent. */
export function requestTimer(registry: Registry): MiddlewareHandler {
  const labelNames = ["method", "route", "status"];
  const help = "Time taken to answer a request.";
  const times = new Histogram({ name: "lerim_request_seconds", help, labelNames, buckets: SECONDS, registers: [registry] });
  return async (c, next) => {
    const end = times.startTimer();
    await next();
    end({ method: c.req.method, route: routePath(c), status: c.res.status });
  };
}

export function taskTimer(registry: Registry): Histogram {
  const help = "Time that this worker took over a task.";
  return new Histogram({
    name: "lerim_task_seconds",
    help,
    labelNames: ["kind", "outcome"],
    buckets: SECONDS,
    registers: [registry],
  });
}

/** Gauges of the work waiting in the store. All servers on one database report the same figures. */
export async function backlogMetrics(caller: Caller): Promise<Registry> {
  const { tasks, submissions, jobs, vectors } = await perform(backlog, {}, caller);
  const registry = new Registry();
  const gauge = (name: string, help: string, label: string, values: Record<string, number>): void => {
    const made = new Gauge({ name: `lerim_${name}`, help, labelNames: [label], registers: [registry] });
    for (const [key, value] of Object.entries(values)) made.set({ [label]: key }, value);
  };
  gauge("submissions", "Submitted traces.", "status", { submitted: 0, failed: 0, ...submissions });
  gauge("jobs", "Extractions of captured sessions.", "status", jobs);
  gauge("vectors_pending", "Entries that have no vector yet.", "index", vectors);
  if (tasks) {
    const { oldest_seconds, ...states } = tasks;
    gauge("tasks", "Tasks that no worker has finished.", "state", states);
    gauge("task_wait_seconds", "How long the oldest task has been due.", "state", { due: oldest_seconds });
  }
  return registry;
}

export async function metricsReply(c: Context, ...registries: Registry[]): Promise<Response> {
  return c.body(await Registry.merge(registries).metrics(), 200, { "Content-Type": Registry.PROMETHEUS_CONTENT_TYPE });
}
