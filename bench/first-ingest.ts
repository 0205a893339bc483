import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLI, MEGABYTE, type Timing, timed } from "./timing.js";

export const MEMORY_LIMIT = 300 * MEGABYTE;

export type Ingest = Timing & { peak: number };

/** Ingests a home into a new store. `peak` is the most resident memory that the process held, in bytes. */
export function firstIngest(home: string): Ingest {
  rmSync(join(home, ".lerim"), { recursive: true, force: true });
  const [probe, report] = [join(home, "peak.cjs"), join(home, "peak")];
  mkdirSync(home, { recursive: true });
  const write = `require("fs").writeFileSync(${JSON.stringify(report)}, String(process.resourceUsage().maxRSS))`;
  writeFileSync(probe, `process.on("exit", () => ${write});`);
  const timing = timed({ words: [process.execPath, "--require", probe, CLI, "ingest"], env: { HOME: home }, cwd: home });
  return { ...timing, peak: Number(readFileSync(report, "utf8")) * 1024 };
}
