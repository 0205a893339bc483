import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { scratchFolder, writeFile } from "../support/scratch.js";
import { bodies, RULE, searchCases, searcher } from "../support/search-cases.js";
import { modelsFolder } from "../support/shared.js";

const vars = { LERIM_MODELS_DIR: modelsFolder() };
const PARAPHRASE = "Is it fine to migrate the pre-production database just before the weekend?";

describe("search with the embedding model", () => {
  searchCases("hybrid", vars);

  it("finds a record that is asked for in other words, as keywords cannot", async () => {
    const lerim = searcher(vars);
    const pairs = [
      ["Refunds above 200 euros need a manager's approval.", "who signs off on giving a customer their money back"],
      ["We chose PostgreSQL over MongoDB for the orders service.", "which database engine did we pick"],
      ["Use pnpm, not npm or yarn, to install dependencies.", "how to add third-party node libraries"],
    ];
    for (const [body] of pairs) await lerim.add(body);
    for (const [body, query] of pairs) expect(lerim.search(query).rows, query).toMatchObject([{ body, sources: ["semantic"] }]);
    lerim.configure("enabled = false");
    expect(bodies(lerim.search(pairs[0][1]))).toEqual([]);
  });

  it("fills in vectors behind ingest, with no command", async () => {
    const lerim = searcher(vars, "");
    lerim.say([{ user: "Why was the page slow?" }, { assistant: "The thumbnails were resized on every request." }]);
    lerim.json(["ingest"]);
    await vi.waitFor(() => expect(lerim.json(["status"]).search.pending).toEqual({ records: 0, passages: 0 }), 60_000);
    expect(lerim.search("scaling of small preview images").excerpts[0].text).toContain("thumbnails");
  });

  it("takes a model from a folder, never mixes two models' vectors, and falls back on keywords if it is damaged", async () => {
    const lerim = searcher(vars);
    await lerim.add(RULE);
    expect(lerim.json(["index"])).toMatchObject({ embedded: 1, pending: { records: 0 } });
    const folder = scratchFolder();
    cpSync(join(vars.LERIM_MODELS_DIR, "Xenova/all-MiniLM-L6-v2"), folder, { recursive: true });
    lerim.configure(`background = false\nfolder = ${JSON.stringify(folder)}`);
    expect(lerim.json(["status"]).search).toMatchObject({ mode: "keywords", reason: expect.stringContaining("lerim index") });
    expect(lerim.json(["index"])).toMatchObject({ embedded: 1, mode: "hybrid", model: folder });
    expect(lerim.search(PARAPHRASE)).toMatchObject({ mode: "hybrid", rows: [{ body: RULE }] });

    writeFile(join(folder, "onnx", "model_quantized.onnx"), "damaged");
    expect(lerim.json(["status"]).search).toMatchObject({ mode: "keywords", reason: expect.stringContaining("cannot run") });
    expect(lerim.search("staging")).toMatchObject({ mode: "keywords", rows: [{ body: RULE }] });
  });
});
