// It needs the shared corpus and the embedding model.
import { expect, it } from "vitest";
import { withCache } from "../../bench/cached-embedder.js";
import { locomo } from "../../bench/haystacks.js";
import { measureQuality } from "../../bench/quality.js";
import { loadConfig } from "../../src/core/config/config.js";
import { openEmbedder } from "../../src/models/embed.js";
import { machine } from "../support/lerim.js";
import { scratchEnvironment, scratchFolder, writeFile } from "../support/scratch.js";
import { modelsFolder, shared } from "../support/shared.js";
import { RULE, ticket } from "../support/traces.js";

it("finds the labelled passages as often as SQLite does, by keywords and with vectors", async () => {
  const env = scratchEnvironment({ vars: { LERIM_MODELS_DIR: modelsFolder() } });
  const embedding = {
    embedder: await withCache(await openEmbedder(loadConfig(env), env), env.home),
    stages: ["user", "assistant"],
  };
  const [haystack] = locomo(shared("eval/retrieval/locomo"));
  const file = await measureQuality([haystack], embedding);
  const database = await measureQuality([haystack], embedding, machine().env.LERIM_DATABASE_URL);
  for (const group of ["keywords all", "hybrid all"]) {
    for (const figure of ["any@1", "any@5", "turn any@5"]) {
      expect(file[group][figure]).toBeGreaterThan(50);
      expect(Math.abs(database[group][figure] - file[group][figure]), `${group} ${figure}`).toBeLessThanOrEqual(2);
    }
  }
}, 600_000);

it("has a worker make the vectors, and makes every index again from the records", () => {
  const lerim = machine(scratchFolder(), { LERIM_MODELS_DIR: modelsFolder() });
  lerim.json([
    "trace",
    "import",
    writeFile(`${lerim.home}/ticket`, ticket()),
    "--source-profile",
    "support",
    "--in",
    "domain:support",
  ]);
  const found = (query) => lerim.json(["search", query, "--in", "domain:support"]).rows.map(({ body }) => body);
  const inOtherWords = "who signs off on giving a lot of money back";
  expect(found(inOtherWords)).toEqual([]);
  expect(lerim.json(["worker", "--drain"]).embedded).toBeGreaterThan(0);
  expect(found(inOtherWords)).toEqual([RULE]);
  expect(lerim.json(["index", "--rebuild"])).toMatchObject({ mode: "hybrid", pending: { records: 0, passages: 0 } });
  expect([found(inOtherWords), found("billing")]).toEqual([[RULE], [RULE]]);
});
