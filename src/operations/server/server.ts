import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { startChild } from "../../background/child.js";
import type { Environment } from "../../core/environment.js";
import { LerimError } from "../../core/errors.js";
import { asObject } from "../../core/json.js";
import { addSeconds, now, parseTime } from "../../core/time.js";
import { hasEnded } from "../../runtime/lease.js";
import { issuePass, tokenPath } from "../../runtime/server/keys.js";
import { LOG_LEVELS, readLog } from "../../runtime/server/log.js";
import { clearServerState, findServer, type ServerState } from "../../runtime/server/state.js";
import { choice, flag, limit, time } from "../framework/inputs.js";
import { call, operation } from "../framework/operation.js";

const STOP_MILLISECONDS = 10_000;
const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };
const PORT = "must be a whole number from 0 to 65535";

export const address = z.object({
  host: z.string().trim().min(1).optional().describe("The address to listen on. Default: server.host, else 127.0.0.1"),
  port: z.int(PORT).min(0, PORT).max(65_535, PORT).optional().describe("0 takes any free port. Default: server.port, else 8765"),
});
export type Address = z.output<typeof address>;

export const up = operation({
  summary: "Start the server in the background.",
  access: "host",
  input: address,
  async run(asked, { env }) {
    const running = await findServer(env);
    const { url, pid } = running ?? (await launch(asked, env));
    return { status: running ? ("already_running" as const) : ("started" as const), url, pid, token_file: tokenPath(env) };
  },
});

export const down = operation({
  summary: "Stop the server.",
  access: "host",
  input: z.object({}),
  async run(_input, { env }) {
    const running = await findServer(env);
    if (!running) return { status: "not_running" as const, pid: null };
    process.kill(running.pid, "SIGTERM");
    const deadline = Date.now() + STOP_MILLISECONDS;
    while (!hasEnded(running.holder) && (await findServer(env))) {
      if (Date.now() > deadline) process.kill(running.pid, "SIGKILL");
      await sleep(50);
    }
    clearServerState(env, running.instance);
    return { status: "stopped" as const, pid: running.pid };
  },
});

export const dashboard = operation({
  summary: "Open the dashboard in the browser, signed in. It starts the server if none is running.",
  access: "host",
  input: z.object({ port: address.shape.port, no_open: flag("Only print the link") }),
  async run({ port, no_open }, context) {
    const { status, url, pid } = await call(up, { port }, context);
    // A fragment is never sent to a server, so the pass is in no request line or log.
    const link = `${url}/#pass=${issuePass(context.env, "link")}`;
    return { url: link, server: status, pid, opened: !no_open && (await openBrowser(link, context.env)) };
  },
});

export const logs = operation({
  summary: "Show the server's log, oldest first.",
  access: "read",
  adminOnly: true,
  input: z.object({
    level: choice(LOG_LEVELS).optional().describe("Only this level"),
    since: z.string().optional().describe("Only from this time on: 30m, 1h, 2d or a date"),
    until: time("end").describe("Only up to this time"),
    limit: limit(50, 10_000),
  }),
  async run({ level, since, until, limit }, { env }) {
    const from = since === undefined ? "" : startOf(since);
    const wanted = readLog(env).filter(
      (entry) => (!level || entry.level === level) && entry.ts >= from && (!until || entry.ts <= until),
    );
    return { logs: wanted.slice(-limit), total: wanted.length };
  },
});

function startOf(since: string): string {
  const [, amount, unit = ""] = /^(\d{1,5})([smhd])$/.exec(since.trim().toLowerCase()) ?? [];
  const start = amount ? addSeconds(now(), -Number(amount) * (UNIT_SECONDS[unit] ?? 0)) : parseTime(since);
  if (start) return start;
  throw new LerimError("usage", `"${since}" is no time. Write it as 30m, 1h, 2d or 2026-03-02.`);
}

/** Starts a detached server, which reports its state or its failure to start over an IPC channel that is then closed. */
function launch({ host, port }: Address, env: Environment): Promise<ServerState> {
  const flags = [...(host ? [`--host=${host}`] : []), ...(port === undefined ? [] : [`--port=${port}`])];
  const server = startChild(["serve", ...flags], env, { detached: true, stdio: ["ignore", "ignore", "ignore", "ipc"] });
  return new Promise<ServerState>((resolve, reject) => {
    server.on("error", reject);
    server.on("close", () =>
      reject(new LerimError("wrong_state", "The server ended as it started. To see why, run: lerim serve")),
    );
    server.on("message", (message) => {
      const { state, failure } = asObject(message);
      if (state) resolve(state as ServerState);
      else reject(new LerimError("wrong_state", String(failure)));
    });
  }).finally(() => {
    if (server.connected) server.disconnect();
    server.unref();
  });
}

function openBrowser(link: string, { platform, vars }: Environment): Promise<boolean> {
  const usual =
    platform === "darwin" ? ["open"] : platform === "win32" ? ["rundll32", "url.dll,FileProtocolHandler"] : ["xdg-open"];
  const [program = "", ...words] = vars.BROWSER ? [vars.BROWSER] : usual;
  const opener = spawn(program, [...words, link], { env: vars, detached: true, stdio: "ignore", windowsHide: true });
  opener.unref();
  return new Promise((resolve) => opener.on("spawn", () => resolve(true)).on("error", () => resolve(false)));
}
