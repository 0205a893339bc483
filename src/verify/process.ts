import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Environment } from "../core/environment.js";
import { printable } from "../core/text.js";

export interface Outcome {
  /** The exit code, or null if the program was killed at the time limit. */
  code: number | null;
  stdout: string;
  /** Both streams, without terminal escapes. */
  output: string;
}

export interface RunOptions {
  input?: string;
  seconds: number;
}

export function findProgram(env: Environment, name: string): string | undefined {
  const names = env.platform === "win32" ? [`${name}.exe`, `${name}.cmd`] : [name];
  const folders = (env.vars.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.flatMap((folder) => names.map((each) => join(folder, each))).find(existsSync);
}

/** Runs a program in `env.cwd` with only `env.vars`. At the time limit it is killed, with its process group except on Windows. */
export function runProgram(env: Environment, program: string, args: string[], options: RunOptions): Promise<Outcome> {
  const grouped = process.platform !== "win32";
  const shell = program.endsWith(".cmd");
  const quote = (word: string): string => (shell ? `"${word}"` : word);
  const child = spawn(quote(program), args.map(quote), {
    cwd: env.cwd,
    env: env.vars,
    detached: grouped,
    windowsHide: true,
    shell,
  });
  let [stdout, stderr] = ["", ""];
  child.stdout.setEncoding("utf8").on("data", (chunk) => {
    stdout += chunk;
  });
  child.stderr.setEncoding("utf8").on("data", (chunk) => {
    stderr += chunk;
  });
  child.stdin.on("error", () => {}).end(options.input ?? "");

  return new Promise((resolve) => {
    const finish = (code: number | null, fault = ""): void => {
      clearTimeout(limit);
      resolve({ code, stdout, output: printable(stdout + stderr + fault) });
    };
    const limit = setTimeout(() => {
      if (child.pid && child.exitCode === null) process.kill(grouped ? -child.pid : child.pid, "SIGKILL");
      child.stdout.destroy();
      child.stderr.destroy();
      finish(null);
    }, options.seconds * 1000);
    child.on("error", (error) => finish(127, error.message)).on("close", (code) => finish(code ?? 1));
  });
}
