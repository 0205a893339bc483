import { execFileSync } from "node:child_process";
import { expect, it } from "vitest";
import { CLI } from "../support/lerim.js";
import { shared } from "../support/shared.js";

// The floors are two records below the figures in docs/reading.md.
it("keeps the local extractor's quality on the workflow traces", { timeout: 600_000 }, () => {
  const scorer = [shared("eval/score-extraction.mjs"), shared("eval/workflows"), "--bin", CLI];
  const figures = JSON.parse(execFileSync(process.execPath, scorer, { env: {}, encoding: "utf8" }));
  expect(figures).toMatchObject({ imported: 1, grounded: 1, traps_avoided: 1 });
  expect(figures.recall).toBeGreaterThan(0.28);
  expect(figures.precision).toBeGreaterThan(0.81);
});
