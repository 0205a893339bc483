import type { ChildProcess, SpawnOptions } from "node:child_process";
import { type Environment, outsideAnyProject } from "../core/environment.js";
import { noteFault } from "../runtime/faults.js";
import { programPath } from "../runtime/launcher.js";

/** Runs a Lerim command in a child process that uses the same home, config and models, whatever its working directory. */
export function startChild(words: string[], env: Environment, options: SpawnOptions = {}): ChildProcess {
  // Loaded only here, since most hooks start nothing.
  const { spawn } = process.getBuiltinModule("node:child_process");
  const vars = { ...outsideAnyProject(env).vars, ...options.env };
  return spawn(process.execPath, [programPath(), ...words], {
    cwd: env.cwd,
    stdio: "ignore",
    windowsHide: true,
    ...options,
    env: vars,
  });
}

/** Like `startChild`, for a child that outlives this process. A failure to start is logged for `lerim doctor`. */
export function startDetached(
  words: [string, ...string[]],
  env: Environment,
  vars: Environment["vars"] = {},
): number | undefined {
  const child = startChild(words, env, { cwd: env.home, detached: true, env: vars });
  child.on("error", (error) => noteFault(env, words[0], error)).unref();
  return child.pid;
}
