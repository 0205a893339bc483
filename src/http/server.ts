import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { longOperations } from "../background/long-operations.js";
import { keepSchedule } from "../background/schedule.js";
import { loadConfig } from "../core/config/config.js";
import { type Environment, outsideAnyProject } from "../core/environment.js";
import { LerimError, messageOf } from "../core/errors.js";
import { randomId } from "../core/hash.js";
import { now } from "../core/time.js";
import type { Address } from "../operations/server/server.js";
import { processName } from "../runtime/lease.js";
import { serverToken } from "../runtime/server/keys.js";
import { serverLog } from "../runtime/server/log.js";
import { clearServerState, findServer, type ServerState, saveServerState } from "../runtime/server/state.js";
import { traitsOf } from "../store/traits.js";
import { createApp } from "./app.js";
import { isLoopback } from "./guards.js";

/** How long requests under way may take to end. A shared database's server is stopped by a supervisor, which waits 30 s. */
const DRAIN_MILLISECONDS = { alone: 3000, supervised: 25_000 };
/** Longer than the minute for which proxies keep an idle connection, so that it is never closed here just as one is used again. */
const IDLE_MILLISECONDS = 75_000;
const EVERY_ADDRESS: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

export interface RunningServer {
  state: ServerState;
  /** Other machines can reach it. */
  exposed: boolean;
  stop(): Promise<void>;
}

/** Serves the API, MCP and the dashboard, and ingests and curates on schedule. */
export async function startServer(asked: Address, started: Environment): Promise<RunningServer> {
  const env = outsideAnyProject(started);
  const config = loadConfig(env);
  const configured = config.settings.server;
  const settings = { ...configured, host: asked.host ?? configured.host, port: asked.port ?? configured.port };
  const { hasWorkers } = traitsOf(config);
  const [instance, log, stopping] = [randomId("server"), serverLog(env, hasWorkers), new AbortController()];
  const work = longOperations(env, log, stopping.signal);
  // A second server on one home leaves the first as the one that commands find.
  const isFirst = !(await findServer(env));
  serverToken(env);
  const app = createApp({
    env,
    settings,
    instance,
    work,
    log,
    stopping: stopping.signal,
    hasWorkers,
  });
  const answer = getRequestListener(app.fetch, { autoCleanupIncoming: false });
  const server = createServer({ keepAliveTimeout: IDLE_MILLISECONDS }, answer).on("request", discardUnread);
  const port = await listen(server, settings.host, settings.port);

  const reachable = EVERY_ADDRESS[settings.host] ?? settings.host;
  const url = `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`;
  const intervals = { ingest: settings.ingest_interval_minutes, curate: settings.curate_interval_minutes };
  const state = { url, pid: process.pid, holder: processName(), instance, started_at: now(), intervals };
  if (isFirst) saveServerState(env, state);
  log("info", "server", `Listening on ${url}`, { pid: process.pid });
  keepSchedule(work, intervals, env);
  return {
    state,
    exposed: !isLoopback(settings.host),
    async stop() {
      stopping.abort();
      clearServerState(env, instance);
      setTimeout(() => server.closeAllConnections(), DRAIN_MILLISECONDS[hasWorkers ? "supervised" : "alone"]).unref();
      setInterval(() => server.closeIdleConnections(), 50).unref();
      await once(server.close(), "close");
      log("info", "server", "Stopped.");
    },
  };
}

/**
 * A refusal is sent before the body has arrived, and the rest is thrown away, within Node's limit on a request's time. Hono would
 * cut the connection after half a second, under a client that is still sending or has queued its next request there.
 */
function discardUnread(request: IncomingMessage, reply: ServerResponse): void {
  reply.once("finish", () => request.removeAllListeners("data").resume());
}

export async function listen(server: Server, host: string, port: number): Promise<number> {
  try {
    await once(server.listen(port, host), "listening");
    return (server.address() as AddressInfo).port;
  } catch (cause) {
    const message =
      (cause as NodeJS.ErrnoException).code === "EADDRINUSE"
        ? `Port ${port} on ${host} is in use. Choose another with --port, or stop what holds it (if that is Lerim: lerim down).`
        : `Lerim cannot listen on ${host}, port ${port} (${messageOf(cause)}). Choose another --host or --port.`;
    throw new LerimError("wrong_state", message, { cause });
  }
}
