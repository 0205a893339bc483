import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, it } from "vitest";
import { writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { scratchFolder, writeFile } from "../support/scratch.js";

const script = (name, args, env) =>
  spawnSync(process.execPath, [resolve(import.meta.dirname, "../../scripts", name), ...args], { env, encoding: "utf8" });

describe("npm start", () => {
  it("prints what it learnt from the machine's history, and writes only its own folder", () => {
    const { home, env } = machine();
    writeClaudeSession(home, [{ user: "Never run migrations against staging on Fridays." }]);
    expect(script("start.mjs", [], env)).toMatchObject({ status: 0, stdout: expect.stringContaining("staging on Fridays") });
    expect([readdirSync(home).sort(), readdirSync(join(home, ".claude"))]).toEqual([[".claude", ".lerim"], ["projects"]]);
  });

  it("uses the examples where there is no history, says so, and leaves the home empty", () => {
    const { home, env } = machine();
    const { status, stdout } = script("start.mjs", [], env);
    expect([status, readdirSync(home)]).toEqual([0, []]);
    expect(stdout).toMatch(/bundled example sessions[\s\S]*pnpm/);
  });
});

it("has an import check that can fail", () => {
  const source = scratchFolder();
  writeFile(join(source, "core", "leak.ts"), 'import { openStore } from "../store/open.js";');
  expect(script("check-imports.mjs", [source], {})).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("../store/open.js"),
  });
});
