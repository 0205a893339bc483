import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { withoutShim } from "./windows-shim.js";

/** Exit statuses, as `timeout` and the shell give them. */
export const TIMED_OUT = 124;
export const NOT_STARTED = 127;

// The source of a watchdog process that runs the program. A process that gets SIGKILL cannot end its children, so the watchdog
// kills the program's process group when the IPC channel to its parent closes.
const WATCHDOG = `
  const [seconds, program, ...args] = process.argv.slice(1);
  const grouped = process.platform !== "win32";
  const child = require("child_process").spawn(program, args, { stdio: "inherit", detached: grouped, windowsHide: true });
  const end = (status, why) => {
    if (why) console.error(why);
    try { process.kill(grouped ? -child.pid : child.pid, "SIGKILL"); } catch {}
    process.exit(status);
  };
  child.on("error", (error) => end(${NOT_STARTED}, error.message)).on("exit", (status) => end(status ?? 1));
  for (const event of ["disconnect", "SIGINT", "SIGTERM", "SIGHUP"]) process.on(event, () => end(1));
  if (!process.connected) end(1);
  setTimeout(() => end(${TIMED_OUT}), seconds * 1000);`;

export interface Run {
  cwd: string;
  vars: Record<string, string | undefined>;
  input: string;
  seconds: number;
}

export interface Outcome {
  status: number;
  stdout: string;
  stderr: string;
}

/** Runs a program, and kills it and its children when the time limit passes or this process ends. */
export async function runWithWatchdog(
  [program, ...args]: [string, ...string[]],
  { cwd, vars, input, seconds }: Run,
): Promise<Outcome> {
  const command = process.platform === "win32" ? withoutShim(program, vars) : [program];
  const watchdog = spawn(process.execPath, ["-e", WATCHDOG, "--", String(seconds), ...command, ...args], {
    cwd,
    env: vars,
    stdio: ["pipe", "pipe", "pipe", "ipc"],
    windowsHide: true,
  });
  // Ignore EPIPE: a program that exits without reading its input says why on stderr.
  watchdog.stdin?.on("error", () => {}).end(input);
  const [stdout, stderr, [status]] = await Promise.all([
    text(watchdog.stdout as Readable),
    text(watchdog.stderr as Readable),
    once(watchdog, "exit"),
  ]);
  return { status: status ?? 1, stdout, stderr };
}
