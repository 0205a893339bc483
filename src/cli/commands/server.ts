import { setTimeout as sleep } from "node:timers/promises";
import { currentEnvironment } from "../../core/environment.js";
import { messageOf } from "../../core/errors.js";
import { operation } from "../../operations/framework/operation.js";
import { address, dashboard, down, logs, up } from "../../operations/server/server.js";
import { tokenPath } from "../../runtime/server/keys.js";
import type { LogEntry } from "../../runtime/server/log.js";
import { bind, type Commands, run } from "../bind.js";
import { printLine } from "../output.js";
import { cell, dim, lines, red, yellow } from "../style.js";

const FOLLOW_MILLISECONDS = 500;
const COLOURS = { info: dim, warning: yellow, error: red };

const serve = operation({
  summary: "Serve the HTTP API, MCP and the dashboard, and ingest and curate on a schedule, until interrupted.",
  access: "host",
  input: address,
  async run(asked, { env }) {
    const { startServer } = await import("../../http/server.js");
    // `lerim up` waits for one of these two IPC messages: `failure` or `state`.
    const { state, exposed, stop } = await startServer(asked, env).catch((error) => {
      process.send?.({ failure: messageOf(error) });
      throw error;
    });
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => stop().finally(() => process.exit(0)));
    process.send?.({ state });
    return { url: state.url, pid: state.pid, token_file: tokenPath(currentEnvironment()), exposed };
  },
});

export const commands: Commands = {
  serve: (command) =>
    bind(command, "", serve, {
      view: ({ url, token_file, exposed }) =>
        lines(
          `Lerim is listening on ${url}`,
          hints(token_file),
          exposed && yellow("Other machines can reach it, and it speaks plain HTTP: put it behind a proxy with TLS."),
        ),
    }),
  up: (command) =>
    bind(command, "", up, {
      view: ({ status, url, token_file }) =>
        lines(
          `Lerim ${status === "started" ? "is" : "was already"} running at ${url}. To stop it: lerim down`,
          hints(token_file),
        ),
    }),
  down: (command) =>
    bind(command, "", down, { view: ({ status }) => (status === "stopped" ? "Stopped." : "No server was running.") }),
  dashboard: (command) =>
    bind(command, "", dashboard, {
      view: ({ url, opened, server }) =>
        lines(
          opened ? "Opening the dashboard. If no window appears, use this link:" : "Open this link:",
          url,
          dim(`It signs in one browser, within 5 minutes.${server === "started" ? " The server runs until: lerim down" : ""}`),
        ),
    }),
  logs(command) {
    bind(command, "", logs, {
      view: (found) => (found.logs.length > 0 ? lines(...found.logs.map(entryView)) : "Nothing has been logged."),
      prepare: async (input) => (command.opts().follow ? follow(input) : input),
    }).option("-f, --follow", "Keep printing new entries; with --json, one a line");
  },
};

async function follow(input: object): Promise<never> {
  let shown = new Set<string>();
  for (let asked = input; ; await sleep(FOLLOW_MILLISECONDS)) {
    const { logs: entries } = await run(logs, asked);
    for (const entry of entries) if (!shown.has(JSON.stringify(entry))) printLine(entry, entryView);
    shown = new Set(entries.map((entry) => JSON.stringify(entry)));
    if (entries.length > 0) asked = { ...input, since: entries.at(-1)?.ts, limit: 10_000 };
  }
}

function entryView({ ts, level, module, message, extra }: LogEntry): string {
  const details = Object.entries(extra).map(([key, value]) => `${key}=${value}`);
  const heading = `${dim(ts.slice(0, 19).replace("T", " "))} ${COLOURS[level](level.padEnd(7))} ${module.padEnd(6)}`;
  return `${heading} ${cell(message, 600)} ${dim(details.join(" "))}`.trimEnd();
}

function hints(tokenFile: string): string {
  return dim(`Dashboard: lerim dashboard · API: /api · MCP: /mcp · Token: ${tokenFile}`);
}
