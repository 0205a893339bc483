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

/** How long requests in progress may run after a stop. With a shared database, a supervisor stops the server and allows 30 s. */
const DRAIN_MILLISECONDS = { alone: 3000, supervised: 25_000 };
/** The keep-alive timeout. It exceeds proxies' usual 60 s, so the server never closes a connection just as a proxy reuses it. */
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
  // Only the first server on a home saves its state, so commands keep finding that one if a second is started.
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
 * Reads and discards the rest of a request's body after an early reply, such as a refusal; Node's request timeout bounds this.
 * Hono's own cleanup would close the connection after half a second, while the client may still be sending or have queued its
 * next request on it.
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
