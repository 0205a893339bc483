import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { perform } from "../../src/operations/framework/operation.js";
import { remember } from "../../src/operations/records/remember.js";
import { openSqlite } from "../../src/runtime/sqlite.js";
import { engineVariables, onSqlite } from "./engine.js";
import { repository, writeClaudeSession } from "./histories.js";
import { CLI, machine } from "./lerim.js";
import { jsonLines, scratchEnvironment, scratchFolder, writeFile } from "./scratch.js";

export const RULE = "Never run migrations against staging on Fridays.";
const CHINESE = "结算服务的retry次数必须是三次";
const UNRELATED = [
  "chocolate cake recipe",
  "how tall is Mount Everest?",
  "what is the best way to run a marathon?",
  "今天天气怎么样",
];

/** A machine with one project. Records are added as a person adds them, so that no test here rests on the extractor. */
export function searcher(vars = {}, settings = "background = false") {
  const lerim = machine(scratchFolder(), vars);
  const cwd = repository(join(lerim.home, "shop"));
  const configure = (more) => writeFile(join(lerim.home, ".lerim", "config.toml"), `[embeddings]\n${more}\n`);
  configure(settings);
  async function add(body, { kind = "constraint", folder = cwd, ...applies } = {}) {
    const env = scratchEnvironment({ home: lerim.home, cwd: folder, vars: engineVariables(join(lerim.home, ".lerim")) });
    return (await perform(remember, { body, kind, scope: "project", ...applies }, { env, atTerminal: true })).record.record_id;
  }
  const search = (query, ...flags) => lerim.json(["search", query, ...flags], { cwd });
  function hook(command, payload) {
    const input = JSON.stringify({ session_id: "now", cwd, ...payload });
    return lerim.run(["hook", command, "--agent", "claude"], { input }).stdout;
  }
  /** For commands that talk to a server in this process, which must not be blocked meanwhile. */
  async function call(args, env = {}) {
    const child = spawn(process.execPath, [CLI, ...args, "--json"], { cwd, env: { ...lerim.env, ...env } });
    const [stdout, [exit]] = await Promise.all([text(child.stdout), once(child, "exit")]);
    return { exit, ...JSON.parse(stdout) };
  }
  const say = (said, options = {}) => writeClaudeSession(lerim.home, said, { cwd, ...options });
  return { ...lerim, cwd, configure, add, search, hook, call, say };
}

export const bodies = ({ rows }) => rows.map(({ body }) => body);

/** What search must do whether or not there is an embedding model. */
export function searchCases(mode: "keywords" | "hybrid", vars = {}) {
  it("finds a word in a script without spaces, with or without vowel marks, and a name by its symbols", async () => {
    const lerim = searcher(vars);
    const cases = [
      ["ห้ามลบไฟล์บันทึกของลูกค้า", "ลูกค้า"],
      ["ຖານຂໍ້ມູນສຳຮອງ", "ຂໍ້ມູນ"],
      ["មូលដ្ឋានទិន្នន័យបម្រុង", "ទិន្នន័យ"],
      ["اِحْفَظِ الْفَوَاتِيرَ دَائِمًا", "الفواتير"],
      ["الأسعار بالدرهم", "الاَسْعَار"],
      ["שָׁמֹר אֶת הַקַּבָּלוֹת", "הקבלות"],
      ["The scanner is in C++.", "c++"],
      ["The till is in C#.", "C#"],
    ];
    for (const [body] of cases) await lerim.add(body);
    for (const [body, query] of cases) expect(bodies(lerim.search(query)), query).toEqual([body]);
  });

  it("finds questions, identifiers and CJK text, and nothing for what is unrelated", async () => {
    const lerim = searcher(vars);
    const named = ["Load settings only through src/config/load.ts.", "Upgrade webpack when ERR_OSSL_EVP_UNSUPPORTED appears."];
    for (const body of [
      RULE,
      CHINESE,
      ...named,
      "The load tests and their config live in the src folder.",
      "Call parseInvoiceTotal for sums.",
    ])
      await lerim.add(body);
    expect(lerim.json(["status"]).search.mode).toBe(mode);
    expect(lerim.search("staging migration").mode).toBe(mode);
    for (const query of ["staging migration", "when can I run a migration on staging?"]) {
      expect(bodies(lerim.search(query)), query).toEqual([RULE]);
    }
    for (const query of ["次数", "结算服务", "retry", "结", "的"]) expect(bodies(lerim.search(query)), query).toEqual([CHINESE]);
    expect(bodies(lerim.search("src/config/load.ts"))[0]).toBe(named[0]);
    expect(bodies(lerim.search("ERR_OSSL_EVP_UNSUPPORTED"))).toEqual([named[1]]);
    expect(bodies(lerim.search("invoice total"))).toEqual(["Call parseInvoiceTotal for sums."]);
    for (const query of UNRELATED) expect(lerim.search(query), query).toMatchObject({ rows: [], excerpts: [] });
  });

  it("keeps another project out of search, answers, the brief and the hook, unless asked, and then labels it", async () => {
    const lerim = searcher(vars);
    const blog = repository(join(lerim.home, "blog"));
    await lerim.add("Indent code with tabs.");
    await lerim.add("Indent code with spaces.", { folder: blog });
    lerim.say([{ user: "How wide is the indent of the code here?" }, { assistant: "The code is indented by two spaces." }], {
      cwd: blog,
    });
    lerim.json(["ingest"]);
    lerim.json(["index"]);
    const question = "how do we indent code";
    const prompted = lerim.hook("prompt", { prompt: "Indent this code with tabs or spaces?", session_id: "prompted" });
    for (const served of [
      lerim.search(question),
      lerim.json(["answer", question], lerim),
      lerim.hook("session-start", {}),
      prompted,
    ]) {
      expect(JSON.stringify(served)).toContain("with tabs");
      expect(JSON.stringify(served)).not.toContain("spaces");
    }
    expect(lerim.hook("prompt", { prompt: "Why is the checkout page slow?", session_id: "unrelated" })).toBe("");
    const { rows, excerpts } = lerim.search(question, "--scope", "all");
    expect(rows.find(({ body }) => body === "Indent code with spaces.").scope_label).toBe("blog");
    expect(excerpts[0].scope_label).toBe("blog");
    expect(lerim.run(["search", question, "--scope", "everywhere"]).status).toBe(2);
  });

  it("injects a record once, again after compaction, and keeps an old rule ahead of newer work", async () => {
    const lerim = searcher(vars);
    await lerim.add(RULE);
    for (let at = 0; at < 60; at++)
      await lerim.add(`Queue q${at} of worker w${at} holds ${at + 100} parcels at most.`, { kind: "fact" });
    const ask = () => lerim.hook("prompt", { prompt: "Run the migrations against staging now" }).includes("Fridays");
    expect(Array.from({ length: 10 }, ask)).toEqual([true, ...Array(9).fill(false)]);
    expect(lerim.hook("session-start", { source: "compact" })).toMatch(/Fridays.*\d+ more records left out \(\d+ facts\)/);
    expect(ask()).toBe(false);
  });

  onSqlite("shows a running MCP server each change at once, and rebuilds every index from the records", async () => {
    const lerim = searcher(vars);
    const client = await lerim.mcp({ cwd: lerim.cwd });
    const find = async (query) =>
      (await client.callTool({ name: "lerim_context_search", arguments: { query } })).structuredContent;
    expect(bodies(await find("staging migrations"))).toEqual([]);
    const id = lerim.json(["remember", RULE], lerim).record.record_id;
    lerim.json(["review", "accept", id]);
    expect(bodies(await find("staging migrations"))).toEqual([RULE]);
    const edited = "Invoices are rounded to whole cents.";
    lerim.json(["edit", id, "--body", edited]);
    expect([bodies(await find("staging migrations")), bodies(await find("invoice rounding"))]).toEqual([[], [edited]]);
    const trace = writeFile(
      join(lerim.home, "trace.jsonl"),
      jsonLines([{ role: "user", content: "Where is the parcel scanner manual?" }]),
    );
    lerim.json(["trace", "import", trace, "--scope-type", "project", "--scope", lerim.cwd]);
    expect((await find("parcel scanner")).excerpts).toHaveLength(1);

    const database = openSqlite(join(lerim.home, ".lerim", "lerim.db"));
    for (const name of ["records", "passages"]) {
      database.exec(`insert into ${name}_words (${name}_words) values ('delete-all'); delete from ${name}_blocks`);
    }
    database.exec("delete from vector_queue");
    database.close();
    expect([bodies(await find("invoice rounding")), (await find("parcel scanner")).excerpts]).toEqual([[], []]);
    expect(lerim.json(["index", "--rebuild"])).toMatchObject({ rebuilt: true, mode });
    expect(bodies(await find("invoice rounding"))).toEqual([edited]);
    expect((await find("parcel scanner")).excerpts).toHaveLength(1);
    lerim.json(["forget", "--record", id, "--yes"]);
    expect(bodies(await find("invoice rounding"))).toEqual([]);
  });

  onSqlite("connects to nothing but a configured model, and to no other when that is down", async () => {
    const lerim = searcher(vars);
    const log = join(lerim.home, "connections");
    const watcher = `const { Socket } = require("net"), { connect } = Socket.prototype;
      Socket.prototype.connect = function (...args) {
        const { host, port } = args.flat()[0];
        require("fs").appendFileSync(${JSON.stringify(log)}, host + ":" + port + "\\n");
        if (host !== "127.0.0.1") throw new Error("Refused by the test");
        return connect.apply(this, args);
      };`;
    const preload = `--require ${JSON.stringify(writeFile(join(lerim.home, "watch.cjs"), watcher))}`;
    const env = { NODE_OPTIONS: preload, HF_HUB_OFFLINE: "", OPENAI_API_KEY: "made-up", ANTHROPIC_API_KEY: "made-up" };
    await lerim.add(RULE);
    lerim.say([{ user: "Is the staging migration done?" }]);
    for (const args of [["ingest"], ["index"], ["status"], ["search", "staging"], ["answer", "staging"]]) {
      expect((await lerim.call(args, env)).exit).toBe(0);
    }
    const client = await lerim.mcp({ cwd: lerim.cwd, env });
    expect(
      (await client.callTool({ name: "lerim_context_answer", arguments: { question: "staging" } })).structuredContent.mode,
    ).toBe("quotes");
    expect(existsSync(log)).toBe(false);

    const down = createServer((socket) => socket.once("data", () => socket.destroy()));
    await once(down.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void down.close());
    const address = `127.0.0.1:${down.address().port}`;
    lerim.configure(`background = false\n[roles.agent]\nprovider = "ollama"\nmodel = "m"\napi_base = "http://${address}"`);
    expect(await lerim.call(["answer", "staging"], env)).toMatchObject({
      mode: "quotes",
      warning: expect.stringContaining(address),
    });
    expect(new Set(readFileSync(log, "utf8").trim().split("\n"))).toEqual(new Set([address]));
  });

  it("filters by agent, date and kind, and lets no huge session crowd out a small one", async () => {
    const lerim = searcher(vars);
    const chatter = Array.from({ length: 150 }, (_, at) => ({ user: `Is the payment webhook timeout back, on try ${at}?` }));
    lerim.say(chatter, { id: "huge", at: "2026-03-03T10:00:00Z" });
    lerim.say([{ user: "Why so slow?" }, { assistant: "It was the webhook, whose timeout hit one payment." }], {
      id: "small",
      at: "2026-01-10T10:00:00Z",
    });
    lerim.json(["ingest"]);
    lerim.json(["index"]);
    await lerim.add("The payment webhook timeout is ten seconds.", { kind: "decision" });
    const found = (...flags) => lerim.search("payment webhook timeout", ...flags);
    const sessions = (...flags) => [...new Set(found(...flags).excerpts.map(({ session_id }) => session_id))].sort();
    expect(sessions("--limit", "5")).toEqual(["huge", "small"]);
    expect([sessions("--until", "2026-02-01"), sessions("--valid-at", "2026-02-01")]).toEqual([["small"], ["small"]]);
    expect(sessions("--since", "2026-02-01", "--agent", "claude-code")).toEqual(["huge"]);
    expect(found("--agent", "codex")).toMatchObject({ rows: [], excerpts: [] });
    expect(found("--kind", "decision")).toMatchObject({ rows: [{ kind: "decision" }], excerpts: [] });
    expect(found("--kind", "decision", "--valid-at", "2026-02-01").rows).toEqual([]);
    expect(lerim.run(["search", "x", "--since", "2026-03-01", "--until", "2026-02-01"]).status).toBe(2);
  });

  it("ranks by feedback and by the time that a question points to", async () => {
    const lerim = searcher(vars);
    const ids = [await lerim.add("The cache of prices lasts an hour."), await lerim.add("The cache of photos lasts a week.")];
    const best = () => lerim.search("cache").rows[0].record_id;
    const doubted = best();
    lerim.json(["feedback", doubted, "wrong"]);
    expect(best()).toBe(ids.find((id) => id !== doubted));

    lerim.say([{ user: "Is the printer outage over?" }], { id: "january", at: "2026-01-10T10:00:00Z" });
    lerim.say([{ user: "Is that printer outage over?" }], { id: "march", at: "2026-03-10T10:00:00Z" });
    lerim.json(["ingest"]);
    lerim.json(["index"]);
    for (const month of ["january", "march"]) {
      expect(lerim.search(`printer outage in ${month} 2026`).excerpts[0].session_id).toBe(month);
    }
  });

  it("finds a word by its irregular, shortened or respelt form", async () => {
    const lerim = searcher(vars);
    const pairs = [
      ["The scanners were bought in Leeds.", "buy"],
      ["Each tenant has a db of its own.", "database"],
      ["Names are normalised on entry.", "normalize"],
    ];
    for (const [body] of pairs) await lerim.add(body);
    for (const [body, query] of pairs) expect(lerim.search(query).rows, query).toMatchObject([{ body }]);
  });

  it("finds the reply and the record that follow a matter without naming it, and no bare assent", () => {
    const lerim = searcher(vars);
    const [cause, rule] = [
      "Each one is decoded twice, on the main thread.",
      "From now on always hand heavy work to a worker pool.",
    ];
    lerim.say([{ user: "Why is the thumbnail gallery slow?" }, { assistant: cause }, { user: rule }, { assistant: "Noted." }]);
    lerim.say([{ user: RULE }, { assistant: "I will leave those for the start of the week." }]);
    lerim.json(["ingest"]);
    lerim.json(["index"]);
    const { rows, excerpts } = lerim.search("slow thumbnail gallery");
    expect(excerpts.map(({ text }) => text).sort()).toEqual([cause, rule, "Why is the thumbnail gallery slow?"]);
    expect(rows).toMatchObject([{ evidence: [{ quote: rule }], sources: ["conversation"] }]);
    for (const query of UNRELATED) expect(lerim.search(query), query).toMatchObject({ rows: [], excerpts: [] });
  });
}
