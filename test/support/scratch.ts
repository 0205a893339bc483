import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import type { Environment } from "../../src/core/environment.js";

/** A folder that is removed when the current test ends. */
export function scratchFolder(prefix = "lerim-test-"): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), prefix)));
  // A detached ingest or indexer may still be writing there, so the whole removal is tried again.
  onTestFinished(() => vi.waitFor(() => rmSync(folder, { recursive: true, force: true }), { timeout: 60_000, interval: 200 }));
  return folder;
}

/** A machine with an empty home folder and no environment variables. */
export function scratchEnvironment(overrides: Partial<Environment> = {}): Environment {
  const home = overrides.home ?? scratchFolder();
  return { home, cwd: home, platform: process.platform, vars: {}, ...overrides };
}

export function writeFile(path: string, content: string | Buffer): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

export function jsonLines(values: unknown[]): string {
  return values.map((value) => `${JSON.stringify(value)}\n`).join("");
}
