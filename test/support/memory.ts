import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder, writeFile } from "./scratch.js";

/** Environment variables that make a Node process record its peak resident memory, and a way to read it afterwards. */
export function measurePeakMemory() {
  const folder = scratchFolder();
  const report = join(folder, "peak");
  const script = `process.on("exit", () => require("fs").writeFileSync(${JSON.stringify(report)}, String(process.resourceUsage().maxRSS)));`;
  return {
    env: { NODE_OPTIONS: `--require ${JSON.stringify(writeFile(join(folder, "peak.cjs"), script))}` },
    megabytes: () => Number(readFileSync(report, "utf8")) / 1024,
  };
}
