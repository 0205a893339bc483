import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { onSqlite } from "../support/engine.js";
import { repository } from "../support/histories.js";
import { scratchFolder, writeFile } from "../support/scratch.js";
import { scriptedProvider } from "../support/scripted-provider.js";
import { bodies, RULE, searchCases, searcher } from "../support/search-cases.js";

describe("search with no embedding model", () => {
  searchCases("keywords");

  it("serves a reversed decision only for its own time, and marks the passage that it came from", () => {
    const lerim = searcher();
    const [redis, postgres] = [
      "Always store checkout sessions in Redis.",
      "From now on store checkout sessions in Postgres instead of Redis.",
    ];
    lerim.say([{ user: redis }], { at: "2026-03-03T10:00:00Z" });
    lerim.say([{ user: postgres }], { at: "2026-05-03T10:00:00Z" });
    lerim.json(["ingest"]);
    const found = (...flags) => {
      const { rows, excerpts } = lerim.search("where are checkout sessions stored", ...flags);
      return [rows.map(({ evidence }) => evidence[0].quote), excerpts.map(({ text, superseded }) => [text, superseded])];
    };
    expect(found()).toEqual([
      [postgres],
      [
        [postgres, false],
        [redis, true],
      ],
    ]);
    expect(found("--valid-at", "2026-04-01")).toEqual([[redis], [[redis, false]]]);
  });

  it("injects for words that a prompt asks about, not for pasted ones or for those of every conversation", async () => {
    const lerim = searcher();
    await lerim.add(RULE);
    await lerim.add("The acme storefront is served from Dublin.", { kind: "fact" });
    let prompts = 0;
    const ask = (prompt) => lerim.hook("prompt", { prompt, session_id: `s${prompts++}` });
    expect(ask("Check the staging migrations")).toContain("Fridays");
    expect(ask("Check /var/staging/migrations")).toBe("");
    expect(ask(`Why is the icon blurred?\n${"INFO ready\n".repeat(40)}INFO staging migrations`)).toBe("");

    expect(ask("Restyle the acme storefront")).toContain("Dublin");
    for (let at = 0; at < 15; at++) lerim.say([{ user: `Is page ${at} of the acme storefront up?` }]);
    lerim.json(["ingest"]);
    expect(ask("Restyle the acme storefront")).toBe("");
    expect(ask("Move the acme storefront, now served from Dublin")).toContain("Dublin");
  });

  it("injects a rule when its work is asked for, in whatever words, and not when it is only mentioned", async () => {
    const lerim = searcher();
    await lerim.add("Pull request titles are in lower case.");
    await lerim.add("Run the formatter before committing.", { kind: "preference" });
    const ask = (prompt) => lerim.hook("prompt", { prompt, session_id: prompt });
    expect(ask("great, open a PR")).toMatch(/^(?!.*formatter).*lower case/s);
    expect(ask("commit and raise a PR")).toMatch(/^(?=.*formatter).*lower case/s);
    expect(ask("Which commit in that PR broke the login?")).toBe("");
  });

  it("puts a file's own records first, however its path is written", async () => {
    const lerim = searcher();
    const [WIDE, NARROW, NAMING] = ["Amounts are whole cents.", "Round half to even.", "The tax code left src/billing/tax.ts."];
    await lerim.add(WIDE, { files: ["src/billing/**"] });
    const narrow = await lerim.add(NARROW, { files: ["/src/billing/tax.ts"] });
    await lerim.add("Targets are phony.", { files: ["Makefile", "**/*refund*"] });
    await lerim.add(NAMING);
    const file = writeFile(join(lerim.cwd, "src", "billing", "tax.ts"), "");
    for (const path of ["src/billing/tax.ts", "./src/billing/tax.ts:12:3", "src\\billing\\tax.ts", "`src/billing/tax.ts`", file])
      expect(bodies(lerim.search(path)).slice(0, 2), path).toEqual([NARROW, WIDE]);
    expect(bodies(lerim.json(["search", "tax.ts"], { cwd: dirname(file) }))).toEqual([NARROW, WIDE, NAMING]);
    expect(bodies(lerim.search("src/billing/tax.ts", "--limit", "1"))).toEqual([NARROW]);
    expect([bodies(lerim.search("Makefile")), bodies(lerim.search("refund"))]).toEqual([["Targets are phony."], []]);
    const elsewhere = repository(join(lerim.home, "blog"));
    expect(bodies(lerim.json(["search", "src/billing/tax.ts"], { cwd: elsewhere }))).toEqual([]);

    lerim.json(["forget", "--record", narrow, "--yes"]);
    const client = await lerim.mcp({ cwd: lerim.cwd });
    const reply = await client.callTool({ name: "lerim_context_search", arguments: { query: "src/billing/tax.ts" } });
    expect(bodies(reply.structuredContent)).toEqual([WIDE, NAMING]);
    expect(reply.structuredContent.rows[0].sources).toEqual(["file"]);
  });

  onSqlite("starts one indexer for a model that cannot run, which starts no other", async () => {
    const folder = scratchFolder();
    for (const name of ["tokenizer.json", "tokenizer_config.json", "model.onnx"]) writeFile(join(folder, name), "damaged");
    const log = writeFile(join(folder, "log"), "");
    const watcher = `const children = require("child_process"), { spawn } = children;
      const note = (line) => require("fs").appendFileSync(${JSON.stringify(log)}, process.argv[2] + line + "\\n");
      children.spawn = (...args) => (note(" starts " + args[1][1]), spawn(...args));
      process.on("exit", () => process.argv[2] === "index" && note(" ends"));`;
    const env = { NODE_OPTIONS: `--require ${JSON.stringify(writeFile(join(folder, "watch.cjs"), watcher))}` };
    searcher({}, `folder = ${JSON.stringify(folder)}`).json(["remember", RULE, "--in", "user:me"], { env });
    await vi.waitFor(() => expect(readFileSync(log, "utf8")).toContain("index ends"), 60_000);
    expect(readFileSync(log, "utf8")).toBe("remember starts index\nindex ends\n");
  });

  it("says why, and what to do", () => {
    expect(searcher().run(["status"]).stdout).toMatch(/Search: keywords only.*lerim models pull/);
    expect(searcher().run(["search", "refunds"]).stdout).toMatch(/Nothing found.*keywords alone/);
  });
});

describe("answer", () => {
  const QUESTION = "When may migrations run against staging?";

  async function withModel(statements) {
    const lerim = searcher();
    const id = await lerim.add(RULE);
    const { url, requests } = await scriptedProvider(() => JSON.stringify({ statements: statements(id) }));
    lerim.configure(`[roles.agent]\nprovider = "llama.cpp"\nmodel = "m"\napi_base = "${url}"`);
    return { ...lerim, id, requests };
  }

  it("without a model gives the best records, marked as such, or says that it does not know", async () => {
    const lerim = searcher();
    const id = await lerim.add(RULE);
    expect(lerim.json(["answer", QUESTION])).toMatchObject({
      mode: "quotes",
      answer: expect.stringMatching(/^No model wrote.*Fridays/s),
      citations: [{ id, quote: RULE }],
    });
    expect(lerim.run(["answer", "Who painted the Mona Lisa?"]).stdout).toMatch(/^I don't know/);
    expect(lerim.run(["answer", " "])).toMatchObject({ status: 2, stderr: expect.stringContaining("is empty") });
  });

  it("keeps only a model's statements whose citations check out", async () => {
    const quote = "against staging on Fridays";
    const lerim = await withModel((source) => [
      { text: "On any day but Friday.", source, quote },
      { text: "Not on Mondays.", source, quote: "against staging on Mondays" },
      { text: "Ask first.", source: "rec_000000000000", quote },
      { text: "Only before 16:47.", source, quote },
      { text: "Use scripts/migrate.sh.", source, quote },
      { text: "Whenever you like.", source, quote: "run" },
    ]);
    expect(await lerim.call(["answer", QUESTION])).toMatchObject({
      mode: "model",
      answer: `On any day but Friday. [${lerim.id}]`,
      citations: [{ id: lerim.id, quote }],
      warning: expect.stringContaining("5 statements"),
    });
    expect(await lerim.call(["answer", "Who painted the Mona Lisa?"])).toMatchObject({ mode: "unknown", citations: [] });
    expect(lerim.requests).toHaveLength(1);
  });

  it.each([
    ["quotes", "is all invented", (source) => [{ text: "Always.", source, quote: "migrations may always run" }]],
    ["unknown", "finds no answer in the sources", () => []],
  ])("gives %s when the model's reply %s", async (mode, _, statements) => {
    expect(await (await withModel(statements)).call(["answer", QUESTION])).toMatchObject({ mode, model: null });
  });

  it("shows a remote model nothing of a project that was not added", async () => {
    const lerim = searcher();
    await lerim.add(RULE);
    lerim.configure('[roles.agent]\nprovider = "openai"\nmodel = "m"');
    expect(await lerim.call(["answer", QUESTION])).toMatchObject({
      mode: "quotes",
      warning: expect.stringContaining("project add"),
    });
  });
});
