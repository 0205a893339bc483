import { describe, expect, it } from "vitest";
import { type Haystack, longMemEval } from "../../bench/haystacks.js";
import { measureQuality } from "../../bench/quality.js";
import { loadConfig } from "../../src/core/config/config.js";
import { openEmbedder } from "../../src/models/embed.js";
import { scratchEnvironment } from "../support/scratch.js";
import { modelsFolder, shared } from "../support/shared.js";

const dev = [...longMemEval(shared("eval/retrieval/longmemeval-s"))].filter(({ split }) => split === "dev");

/** The gold sessions and a few others, since embedding a whole haystack takes seconds. */
function thinned(haystack: Haystack): Haystack {
  const gold = haystack.questions.flatMap(({ sessions }) => sessions);
  return { ...haystack, sessions: haystack.sessions.filter(({ id }, at) => at < 10 || gold.includes(id)) };
}

// Each bar is at most two questions under what was measured.
describe("recall on a subset of LongMemEval's dev questions", () => {
  it("holds by keywords", async () => {
    const figures = (await measureQuality(dev.filter((_, at) => at % 3 === 0)))["keywords dev"];
    expect(figures["any@1"]).toBeGreaterThanOrEqual(88);
    expect(figures.mrr).toBeGreaterThanOrEqual(91.5);
    expect(figures["turn any@1"]).toBeGreaterThanOrEqual(62);
    expect(figures["turn any@5"]).toBeGreaterThanOrEqual(84);
  });

  it("gains from vectors", async () => {
    const env = scratchEnvironment({ vars: { LERIM_MODELS_DIR: modelsFolder() } });
    const embedder = await openEmbedder(loadConfig(env), env);
    const figures = await measureQuality(dev.filter((_, at) => at % 8 === 1).map(thinned), { embedder, stages: ["user"] });
    expect(figures["hybrid dev"]["any@1"]).toBeGreaterThanOrEqual(96);
    expect(figures["hybrid dev"]["all@5"]).toBeGreaterThanOrEqual(90);
    expect(figures["hybrid dev"]["turn any@1"]).toBeGreaterThanOrEqual(65);
    expect(figures["hybrid dev"]["turn any@5"]).toBeGreaterThanOrEqual(87);
    expect(figures["hybrid dev"].mrr).toBeGreaterThan(figures["keywords dev"].mrr + 3);
  });
});
