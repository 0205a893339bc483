import { spawnSync } from "node:child_process";
import { join } from "node:path";

export const CLI = join(import.meta.dirname, "..", "dist", "cli.js");
export const MEGABYTE = 1e6;

/** Wall-clock and CPU time, in milliseconds. */
export interface Timing {
  wall: number;
  cpu: number;
}

export interface Command {
  words: string[];
  env: Record<string, string | undefined>;
  cwd?: string;
  input?: string;
}

/** A row of the speed table: a measurement beside its reference from the same run. */
export interface Row {
  path: string;
  lerim: string;
  reference: string;
  ratio: number;
  cpuRatio?: number;
  /** The most that the ratio may be. */
  target: number;
}

/** Runs a command and times the whole process with bash's `time`. */
export function timed({ words, env, cwd, input }: Command): Timing & { stdout: string } {
  const script = 'TIMEFORMAT="%3R %3U %3S"; time "$@"';
  const options = { env: { PATH: process.env.PATH, ...env }, cwd, input, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
  const { status, stdout, stderr } = spawnSync("bash", ["--norc", "-c", script, "bench", ...words], options);
  if (status !== 0) throw new Error(`${words.join(" ")} exited ${status}: ${stderr}`);
  const [wall = 0, user = 0, system = 0] = String(stderr.trim().split("\n").at(-1)).split(" ").map(Number);
  return { wall: wall * 1000, cpu: (user + system) * 1000, stdout };
}

/** Each command's median time. Runs are interleaved so that changes in load affect all alike; a warm-up round is discarded. */
export function inTurn(rounds: number, commands: ((round: number) => Command)[]): Timing[] {
  const runs = Array.from({ length: rounds + 1 }, (_, round) => commands.map((command) => timed(command(round)))).slice(1);
  return commands.map((_, at) => medianOf(runs.map((round) => round[at] as Timing)));
}

export function medianOf(timings: Timing[]): Timing {
  const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
  return { wall: median(timings.map(({ wall }) => wall)), cpu: median(timings.map(({ cpu }) => cpu)) };
}

export async function timedHere(work: () => Promise<unknown>): Promise<Timing> {
  const [started, used] = [performance.now(), process.cpuUsage()];
  await work();
  const { user, system } = process.cpuUsage(used);
  return { wall: performance.now() - started, cpu: (user + system) / 1000 };
}

export function compared(path: string, own: Timing, name: string, other: Timing, target: number): Row {
  const shown = (value: number): string =>
    value >= 1000 ? `${(value / 1000).toFixed(1)} s` : `${value.toFixed(value < 20 ? 1 : 0)} ms`;
  const both = ({ wall, cpu }: Timing): string => `${shown(wall)} (${shown(cpu)})`;
  return {
    path,
    lerim: both(own),
    reference: `${name}: ${both(other)}`,
    ratio: own.wall / other.wall,
    cpuRatio: own.cpu / other.cpu,
    target,
  };
}

export function sized(path: string, bytes: number, name: string, other: number, target: number): Row {
  const shown = (value: number): string => `${Math.round(value / MEGABYTE)} MB`;
  return { path, lerim: shown(bytes), reference: `${name}: ${shown(other)}`, ratio: bytes / other, target };
}
