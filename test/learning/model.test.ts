import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, it, vi } from "vitest";
import { hasEnded, processName } from "../../src/runtime/lease.js";
import { repository, writeClaudeSession } from "../support/histories.js";
import { CLI, machine } from "../support/lerim.js";
import { writeFile } from "../support/scratch.js";
import { addsRules, keepsRules, scriptedProvider } from "../support/scripted-provider.js";

const RULE = "Never run migrations against staging on Fridays.";

/** A machine whose model is a scripted server. Commands that call it must not block this process, which serves it. */
async function withModel(script, settings = "") {
  const [lerim, provider] = [machine(), await scriptedProvider(script)];
  const configure = (more, url = provider.url) =>
    writeFile(
      join(lerim.home, ".lerim", "config.toml"),
      `[roles.agent]\nprovider = "llama.cpp"\nmodel = "m"\napi_base = "${url}"\n${more}`,
    );
  configure(settings);
  const call = async (args, vars = {}) => {
    const child = spawn(process.execPath, [CLI, ...args, "--json"], { cwd: lerim.home, env: { ...lerim.env, ...vars } });
    const [stdout, [exit]] = await Promise.all([text(child.stdout), once(child, "exit")]);
    return { exit, ...JSON.parse(stdout) };
  };
  return { ...lerim, ...provider, configure, call, say: (said, options) => writeClaudeSession(lerim.home, said, options) };
}

describe("a configured model", () => {
  it("is sent a digest of new turns, with no tools and no secret, and what it spends is counted", async () => {
    const lerim = await withModel(keepsRules);
    const secret = `ghp_${"k3Y9".repeat(9)}`;
    const start = [
      { user: RULE },
      { user: `<lerim-context>Never deploy by hand.</lerim-context> the bot's token is ${secret}` },
      { assistant: [{ type: "tool_use", id: "call", name: "Bash", input: { command: "ls tool-only-words" } }] },
      ...Array.from({ length: 198 }, (_, at) => ({ [at % 2 ? "assistant" : "user"]: `Remark ${at} about nothing much at all.` })),
    ];
    lerim.say(start, { id: "growing" });
    const { estimate } = await lerim.call(["ingest", "--dry-run"]);
    expect([estimate.calls, lerim.requests.length]).toEqual([1, 0]);
    expect(await lerim.call(["ingest"])).toMatchObject({
      pages_read: 1,
      model_usage: { calls: 1, input_tokens: 1000, output_tokens: 50 },
    });
    const [{ raw, body }] = lerim.requests;
    for (const withheld of [secret, "tool-only-words", "deploy by hand"]) expect(raw).not.toContain(withheld);
    expect([body.tools, body.response_format.type]).toEqual([undefined, "json_schema"]);
    expect(estimate.input_tokens / (raw.length / 4)).toBeCloseTo(0.8, 0);

    lerim.say([...start, { user: "Never edit files under vendor." }], { id: "growing" });
    await lerim.call(["ingest"]);
    await lerim.call(["ingest"]);
    expect(lerim.requests).toHaveLength(2);
    expect(lerim.requests[1].turns.filter(({ from }) => from === "person")).toHaveLength(1);
    expect(lerim.records()).toMatchObject([{ origin: "model" }, { origin: "model" }]);
  });

  it("reads by itself only once a session is idle, and after a failure not for a while", async () => {
    let refusing = true;
    const lerim = await withModel((turns) => (refusing ? 401 : keepsRules(turns)));
    const catchUp = async () => {
      writeFile(join(lerim.home, ".lerim", "catch-up.request"), "");
      await once(spawn(process.execPath, [CLI, "catch-up"], { cwd: lerim.home, env: lerim.env }), "exit");
    };
    lerim.say([{ user: RULE }], { at: new Date().toISOString() });
    await catchUp();
    expect([lerim.requests.length, lerim.records()]).toMatchObject([0, [{ origin: "local" }]]);

    lerim.say([{ user: "Never edit files under vendor." }]);
    await catchUp();
    refusing = false;
    await catchUp();
    expect(lerim.requests.map(({ turns }) => turns)).toMatchObject([[{ text: "Never edit files under vendor." }]]);
    expect(lerim.json(["status"])).toMatchObject({ healthy: false, queue_health: { paused: expect.stringContaining("401") } });

    expect(await lerim.call(["learn"])).toMatchObject({ exit: 0, pages: 1, estimate: { sessions: 2 } });
    expect(lerim.json(["status"])).toMatchObject({ healthy: true, unread_sessions: 0 });
  });

  it("is told once why changes were refused, and may put them right", async () => {
    const lerim = await withModel((_turns, { raw }) =>
      raw.includes("Nobody said") ? addsRules(RULE, "Still invented.") : addsRules([RULE, "No migrations on Fridays, ever."]),
    );
    const trace = writeFile(join(lerim.home, "trace.json"), JSON.stringify([{ role: "user", content: RULE }]));
    expect(await lerim.call(["trace", "import", trace, "--in", "domain:ops"])).toMatchObject({ exit: 0, records_created: 1 });
    expect([lerim.requests.length, lerim.records()]).toMatchObject([2, [{ body: RULE, origin: "model" }]]);
    expect(await lerim.call(["trace", "import", trace, "--in", "domain:ops"])).toMatchObject({ status: "duplicate_skipped" });
    expect(lerim.requests).toHaveLength(2);
  });

  it("removes nothing by a bad or an empty reply, and a bad one holds up no other page", async () => {
    const fenced = `<think>The user set a rule.</think>\n\`\`\`json\n${addsRules(RULE)}\n\`\`\``;
    const replies = { login: "Please log in to continue.", cut: '{"changes": [{"kind": "constr', fenced, empty: addsRules() };
    const lerim = await withModel((turns) => replies[turns[1].text]);
    for (const id of Object.keys(replies)) lerim.say([{ user: RULE }, { assistant: id }], { id, cwd: `/work/${id}` });
    expect(await lerim.call(["ingest"])).toMatchObject({
      exit: 3,
      extracted_sessions: 4,
      pages_read: 2,
      model_usage: { calls: 4 },
    });
    const served = lerim.records().map(({ source_session_id, origin }) => `${source_session_id} ${origin}`);
    expect(served.sort()).toEqual(["cut local", "empty local", "fenced model", "login local"]);
    expect(lerim.storedBytes()).not.toContain("Please log in");

    Object.assign(replies, { login: addsRules(), cut: addsRules() });
    expect(await lerim.call(["ingest"])).toMatchObject({ exit: 0, pages_read: 2, model_usage: { calls: 2 } });
  });

  it.each([401, 429])("is sent no more after a %s, and status says why", async (refusal) => {
    let refusing = true;
    const lerim = await withModel((turns) => (refusing ? refusal : keepsRules(turns)));
    for (let at = 0; at < 20; at++) lerim.say([{ user: `question ${at} about pelicans` }], { cwd: `/work/${at}` });
    expect(await lerim.call(["ingest"])).toMatchObject({
      exit: 1,
      queue_health: { paused: expect.stringContaining(`${refusal}`) },
    });
    expect(lerim.requests.length).toBeLessThanOrEqual(2);
    expect(lerim.json(["status"])).toMatchObject({ healthy: false, unread_sessions: 20 });
    expect(lerim.json(["search", "pelicans"]).excerpts).not.toEqual([]);

    refusing = false;
    expect(await lerim.call(["ingest", "--max-sessions", "2"])).toMatchObject({ exit: 0, pages_read: 2 });
  });

  it("stops at the daily cap, also after a restart", async () => {
    const lerim = await withModel(keepsRules, "[extract]\ndaily_tokens = 2600");
    for (let at = 0; at < 5; at++) lerim.say([{ user: `question ${at}` }], { cwd: `/work/${at}` });
    expect(await lerim.call(["ingest"])).toMatchObject({
      pages_read: 2,
      queue_health: { paused: expect.stringContaining("daily cap") },
    });
    expect((await lerim.call(["ingest"])).pages_read).toBe(0);
    expect(lerim.json(["status"]).extractor.spent_today).toEqual({ calls: 2, input_tokens: 2000, output_tokens: 100 });
  });

  it("is never chosen by a key that lies around, and reads earlier history only when asked", async () => {
    const lerim = await withModel((turns) => addsRules(["Staging takes no migrations on Fridays.", turns[0].text]));
    writeFile(join(lerim.home, ".lerim", "config.toml"), `[providers]\nanthropic = "${lerim.url}/v1"\n`);
    const key = { ANTHROPIC_API_KEY: "made-up", OPENAI_API_KEY: "made-up" };
    lerim.say([{ user: RULE }]);
    await lerim.call(["ingest"], key);
    expect(await lerim.call(["learn"], key)).toMatchObject({ exit: 2, message: expect.stringContaining("/lerim-learn") });

    lerim.json(["models", "use", "anthropic", "some-model"]);
    await lerim.call(["ingest"], key);
    expect((await lerim.call(["ingest", "--upgrade", "--dry-run"], key)).estimate).toMatchObject({ sessions: 1, calls: 1 });
    expect(lerim.requests).toEqual([]);
    await lerim.call(["ingest", "--upgrade"], key);
    await lerim.call(["ingest", "--upgrade"], key);
    expect(lerim.requests).toMatchObject([{ url: "/v1/messages", headers: { "x-api-key": "made-up" } }]);
    expect(lerim.records()).toMatchObject([{ body: "Staging takes no migrations on Fridays." }]);

    lerim.json(["learn", "undo"]);
    await lerim.call(["ingest"], key);
    expect([lerim.requests.length, lerim.records()]).toMatchObject([1, [{ body: RULE }]]);
  });

  it("keeps a submission that the model failed on, and its retry suggests the records", async () => {
    const lerim = await withModel(() => addsRules(RULE));
    const down = await scriptedProvider(keepsRules);
    down.close();
    lerim.configure("", down.url);
    const trace = {
      trace_text: JSON.stringify([{ role: "user", content: RULE }]),
      source_name: "bot",
      scope_type: "domain",
      scope: "ops",
    };
    const { structuredContent: failed } = await (await lerim.mcp()).callTool({ name: "lerim_trace_submit", arguments: trace });
    expect(failed).toMatchObject({ error: true, message: expect.stringContaining("cannot be reached") });
    lerim.configure("");
    expect(await lerim.call(["trace", "retry", failed.submitted_trace_path])).toMatchObject({ exit: 0, records_suggested: 1 });
  });
});

describe.runIf(process.platform !== "win32")("an agent's own program as the model", () => {
  /** A `claude` that starts a child of its own, and hangs. */
  function hanging(seconds) {
    const lerim = machine();
    const pids = join(lerim.home, "pids");
    const script = `const child = require("child_process").spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"]);
      require("fs").writeFileSync(${JSON.stringify(pids)}, process.pid + " " + child.pid);`;
    chmodSync(writeFile(join(lerim.home, "bin", "claude"), `#!${process.execPath}\n${script}`), 0o755);
    writeFile(
      join(lerim.home, ".lerim", "config.toml"),
      `[roles.agent]\nprovider = "claude-code"\n[extract]\ntimeout_seconds = ${seconds}\n`,
    );
    const cwd = repository(join(lerim.home, "shop"));
    writeClaudeSession(lerim.home, [{ user: RULE }], { cwd });
    const env = { ...lerim.env, PATH: join(lerim.home, "bin") };
    const ended = (pid) => hasEnded(processName(pid)) || isZombie(pid);
    const allEnded = () =>
      vi.waitFor(() => expect(readFileSync(pids, "utf8").split(" ").map(ended)).toEqual([true, true]), 60_000);
    return { lerim, cwd, env, pids, allEnded };
  }
  const isZombie = (pid) => existsSync(`/proc/${pid}/stat`) && readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z ");

  it("sees only projects that the person added or is in, and is ended at its time limit", async () => {
    const { lerim, cwd, env, pids, allEnded } = hanging(5);
    expect([lerim.json(["ingest"], { env }).records_created, existsSync(pids)]).toEqual([1, false]);
    expect(lerim.run(["learn", "--project", "shop"], { env }).stderr).toContain("may not see shop");
    expect(lerim.run(["learn"], { env, cwd }).stdout).toContain("no answer in 5 s");
    await allEnded();
  });

  it("does not outlive an ingest that is killed", async () => {
    const { lerim, cwd, env, pids, allEnded } = hanging(600);
    lerim.json(["project", "add", cwd]);
    const ingest = spawn(process.execPath, [CLI, "ingest"], { env, stdio: "ignore" });
    await vi.waitFor(() => expect(readFileSync(pids, "utf8")).toContain(" "), 60_000);
    ingest.kill("SIGKILL");
    await allEnded();
  });
});
