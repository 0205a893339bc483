import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { awaitCatchUp } from "../../src/background/catch-up.js";
import { openSqlite } from "../../src/runtime/sqlite.js";
import { git, repository, writeClaudeSession } from "../support/histories.js";
import { CLI, machine } from "../support/lerim.js";
import { jsonLines, scratchEnvironment, scratchFolder, writeFile } from "../support/scratch.js";

const MIGRATIONS = "Never run database migrations against staging on Fridays.";
const ABOUT_MIGRATIONS = "Can I run the database migrations on staging today?";
const UNRELATED = "What is the capital of Peru?";

function workplace(home = scratchFolder(), vars = {}) {
  const lerim = machine(home, vars);
  const cwd = repository(join(home, "shop"));
  const settled = () => awaitCatchUp(scratchEnvironment({ home, vars }));
  onTestFinished(settled);

  const say = (texts, options = {}) =>
    writeClaudeSession(
      home,
      [texts].flat().flatMap((user) => [{ user }, { assistant: "Understood." }]),
      { cwd, ...options },
    );
  function learn(texts, options) {
    say(texts, options);
    lerim.json(["ingest"]);
  }
  function hook(command, agent, payload = {}, env = {}) {
    const input = JSON.stringify({ session_id: "now", cwd, ...payload });
    const { status, stdout, stderr } = lerim.run(["hook", command, "--agent", agent], { input, env });
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    return stdout ? JSON.parse(stdout) : undefined;
  }
  const injected = (...call) => hook(...call)?.hookSpecificOutput.additionalContext ?? "";
  const bodies = () =>
    lerim
      .records()
      .map(({ body }) => body)
      .join("\n");
  return { ...lerim, cwd, settled, say, learn, hook, injected, bodies };
}

describe("injection", () => {
  it("gives a conversation its own project's rules and nothing for an unrelated prompt", () => {
    const { home, learn, hook, injected } = workplace();
    learn("Always use tabs to indent code in this repository.");
    learn("Always use spaces to indent code in this repository.", { cwd: repository(join(home, "other")) });

    expect(injected("prompt", "claude", { session_id: "other", prompt: UNRELATED })).toBe("");
    const { hookEventName, additionalContext } = hook("session-start", "claude", { source: "startup" }).hookSpecificOutput;
    expect(hookEventName).toBe("SessionStart");
    expect(additionalContext).toMatch(/^<lerim-context>.*tabs.*<\/lerim-context>$/s);
    expect(additionalContext).not.toContain("spaces");
    expect(injected("prompt", "claude", { prompt: "Should I indent this repository with spaces?" })).toBe("");
  });

  it("serves a record once, and once more after compaction", () => {
    const { learn, injected } = workplace();
    learn("Never write a commit subject that is not imperative.");
    injected("session-start", "codex", { source: "startup" });
    learn(MIGRATIONS);
    const ask = () => injected("prompt", "codex", { prompt: ABOUT_MIGRATIONS });

    expect(Array.from({ length: 10 }, ask).map((text) => text.includes("Fridays"))).toEqual([true, ...Array(9).fill(false)]);
    expect(injected("session-start", "codex", { source: "resume" })).toBe("");
    expect(injected("session-start", "codex", { source: "compact" })).toContain("Fridays");
    expect(ask()).toBe("");
  });

  it("does not brief a fork again, and knows a conversation by the id as VS Code spells it", () => {
    const { learn, injected } = workplace();
    learn(MIGRATIONS);
    expect(injected("session-start", "claude", { session_id: "branch", source: "fork" })).toBe("");
    expect(injected("prompt", "claude", { session_id: "branch", prompt: UNRELATED })).toBe("");
    const editor = { session_id: undefined, sessionId: "chat" };
    expect(injected("session-start", "claude", { ...editor, source: "new" })).toContain(MIGRATIONS);
    expect(injected("prompt", "claude", { ...editor, prompt: ABOUT_MIGRATIONS })).toBe("");
  });

  it("keeps an old rule in a brief that is cut between records, within the client's limit", () => {
    const { home, learn, injected } = workplace();
    learn(MIGRATIONS, { at: "2025-01-06T10:00:00Z" });
    const database = openSqlite(join(home, ".lerim", "lerim.db"));
    const { key: _, ...rule } = database.prepare("select * from records where kind != 'episode'").get();
    const insert = database.prepare(`insert into records (${Object.keys(rule)}) values (${Object.keys(rule).map(() => "?")})`);
    database.exec("begin");
    for (let n = 0; n < 5000; n++) {
      const fact = {
        record_id: `rec_${n}`,
        kind: "fact",
        body: `${"服务的端口号".repeat(20)} ${n}`,
        said_at: "2026-06-01T00:00:00.000Z",
      };
      insert.run(...Object.values({ ...rule, ...fact }));
    }
    database.exec("commit");
    database.close();

    const brief = injected("session-start", "claude");
    expect(brief.length).toBeLessThanOrEqual(4000);
    expect(brief).toMatch(/Fridays.*\]\n\n4,9\d\d more records left out.*lerim search/s);
    expect(injected("prompt", "gemini", { session_id: "g", prompt: ABOUT_MIGRATIONS }).length).toBeLessThanOrEqual(4000);
    writeFile(join(home, ".lerim", "config.toml"), "[brief]\nmax_chars = 50000\n");
    expect(injected("session-start", "claude").length).toSatisfy((length) => length > 9000 && length < 10_000);
    expect(Buffer.byteLength(injected("session-start", "codex"))).toBeLessThan(10_000);
  });

  it("gives Gemini CLI the brief with the first prompt, and again once its transcript shows a compaction", () => {
    const { home, learn, hook, injected } = workplace();
    learn(MIGRATIONS);
    const transcript_path = writeFile(join(home, "chat.jsonl"), "");
    const payload = { prompt: UNRELATED, transcript_path };

    expect(hook("session-start", "gemini", { source: "startup" })).toBeUndefined();
    expect(hook("prompt", "gemini", payload).hookSpecificOutput).toEqual({
      hookEventName: "BeforeAgent",
      additionalContext: expect.stringContaining("Fridays"),
    });
    expect(injected("prompt", "gemini", payload)).toBe("");
    const content = [{ text: "Got it. Thanks for the additional context!" }];
    appendFileSync(transcript_path, jsonLines([{ id: "a", timestamp: new Date().toISOString(), type: "gemini", content }]));
    expect(injected("prompt", "gemini", { ...payload, prompt: "/compress" })).toBe("");
    expect(injected("prompt", "gemini", payload)).toContain("Fridays");
    expect(injected("prompt", "gemini", payload)).toBe("");
  });

  it("injects once into Cursor, which runs Claude Code's hooks as well", () => {
    const { cwd, json, learn, hook, run } = workplace();
    learn(MIGRATIONS);
    const payload = (conversation_id, more = {}) => ({
      conversation_id,
      cursor_version: "3.1",
      workspace_roots: [cwd],
      cwd: "",
      ...more,
    });

    expect(hook("session-start", "claude", payload("a")).additional_context).toContain("Fridays");
    expect(hook("session-start", "cursor", payload("a"))).toEqual({});
    json(["connect", "cursor", "--mode", "plugin"]);
    expect(hook("session-start", "claude", payload("b"))).toBeUndefined();
    const marked = run(["hook", "session-start", "--agent", "cursor"], { input: `\ufeff${JSON.stringify(payload("b"))}\r\n` });
    expect(JSON.parse(marked.stdout).additional_context).toContain("Fridays");

    expect(hook("prompt", "cursor", payload("b", { prompt: ABOUT_MIGRATIONS }))).toEqual({ continue: true });
    expect(hook("session-start", "cursor", payload("b", { hook_event_name: "preCompact" }))).toEqual({});
    expect(hook("prompt", "cursor", payload("b", { prompt: UNRELATED })).additional_context).toContain("Fridays");
  });
});

describe("a hook never gets in the way", () => {
  const COMMANDS = ["session-start", "prompt", "session-end"];
  const findings = ({ run }) => JSON.parse(run(["doctor", "--json"]).stdout).findings;

  it("with no store, or a damaged one", async () => {
    const place = workplace();
    for (const command of ["session-start", "prompt"]) expect(place.hook(command, "claude", { prompt: "x" })).toBeUndefined();
    expect(findings(place).map(({ code }) => code)).toEqual(["store_missing"]);

    const store = writeFile(
      join(place.home, ".lerim", "lerim.db"),
      "not a database, and long enough to be read as one".repeat(99),
    );
    for (const command of COMMANDS) expect(place.hook(command, "claude", { prompt: "x" })).toBeUndefined();
    await place.settled();
    expect(
      findings(place)
        .map(({ message }) => message)
        .join("\n"),
    ).toMatch(/damaged.*hook prompt.*catch-up/s);
    expect(readFileSync(store, "utf8")).toMatch(/^not a database/);
  });

  it("with the store locked by a writer that never lets go", () => {
    const place = workplace();
    place.learn(MIGRATIONS);
    const database = openSqlite(join(place.home, ".lerim", "lerim.db"));
    database.exec("begin exclusive");
    expect(place.injected("session-start", "claude")).toContain("Fridays");
    expect(place.hook("session-end", "claude")).toBeUndefined();
    database.close();
    expect(findings(place)).toContainEqual(expect.objectContaining({ message: expect.stringContaining("locked") }));
    expect(place.json(["doctor", "--fix"]).healthy).toBe(true);
  });

  it.each(["", "{", "[]", '{"session_id": 5}', "\0\xff"])("with the payload %j", (input) => {
    const place = workplace();
    for (const command of COMMANDS)
      expect(place.run(["hook", command, "--agent", "codex"], { input, ownProcess: true })).toMatchObject({
        status: 0,
        stdout: "",
      });
    expect(findings(place).filter(({ code }) => code === "background_fault")).toHaveLength(3);
  });

  it("with a client that leaves stdin open", async () => {
    const { env } = workplace();
    const child = spawn(process.execPath, [CLI, "hook", "prompt", "--agent", "claude"], { env });
    expect(await once(child, "exit")).toEqual([0, null]);
  });
});

describe("the catch-up", () => {
  it("captures every turn, in one runner that takes over from a dead one and then exits", async () => {
    const { home, env, cwd, say, settled, bodies } = workplace();
    const runner = writeFile(
      join(home, ".lerim", "catch-up.runner"),
      `${spawnSync(process.execPath, ["-e", "0"]).pid}@${hostname()}`,
    );
    async function endTurn() {
      const child = spawn(process.execPath, [CLI, "hook", "session-end", "--agent", "claude"], { env });
      child.stdin.end(JSON.stringify({ session_id: "now", cwd }));
      await once(child, "close");
    }
    say(MIGRATIONS, { id: "now" });
    await Promise.all(Array.from({ length: 10 }, endTurn));
    say([MIGRATIONS, "Never write a commit subject that is not imperative."], { id: "now" });
    await endTurn();

    await settled();
    expect(bodies()).toContain("imperative");
    expect(bodies().match(/Fridays/g)).toHaveLength(1);
    expect(existsSync(runner)).toBe(false);
  });

  it("leaves the request and the claim to another runner that the claim names", () => {
    const { home, run, say, bodies } = workplace();
    const other = spawn(process.execPath, ["-e", "process.stdin.resume()"]);
    onTestFinished(() => void other.kill());
    say(MIGRATIONS);
    const request = writeFile(join(home, ".lerim", "catch-up.request"), "claude\n");
    const claim = writeFile(join(home, ".lerim", "catch-up.runner"), `${other.pid}@${hostname()}`);
    expect(run(["catch-up"]).status).toBe(0);
    const left = [existsSync(request), existsSync(claim), bodies()];
    rmSync(claim, { force: true });
    expect(left).toEqual([true, true, ""]);
    run(["catch-up"]);
    expect(bodies()).toContain("Fridays");
  });

  it("is started by MCP servers, which end when their stdin does", async () => {
    const { home, env, say, settled, bodies } = workplace();
    say(MIGRATIONS);
    const servers = Array.from({ length: 20 }, () => spawn(process.execPath, [CLI, "mcp"], { env }));
    for (const server of servers) server.stdin.end();
    expect(await Promise.all(servers.map((server) => once(server, "close")))).toEqual(Array(20).fill([0, null]));
    await settled();
    expect(bodies()).toContain("Fridays");
    expect(readdirSync(join(home, ".lerim")).filter((name) => name.startsWith("catch-up"))).toEqual([]);
  });

  it("picks up a client's first session, but not a client that was disconnected", async () => {
    const { home, json, say, hook, settled, bodies } = workplace();
    json(["connect", "codex", "--path", join(writeFile(join(home, "codex", "keep"), ""), "..")]);
    say(MIGRATIONS);
    hook("session-end", "claude");
    await settled();
    json(["connect", "remove", "claude"]);
    say("Never write a commit subject that is not imperative.");
    hook("session-end", "claude");
    await settled();
    expect(bodies()).toContain("Fridays");
    expect(bodies()).not.toContain("imperative");
  });
});

describe("switching off", () => {
  it("captures the last turn before a pause, and never what was said during it", async () => {
    const { json, say, learn, hook, injected, settled, bodies, storedBytes } = workplace();
    say(MIGRATIONS);
    hook("session-end", "claude");
    json(["pause"]);
    await settled();
    expect(bodies()).toContain("Fridays");

    expect(injected("session-start", "claude")).toBe("");
    const at = new Date().toISOString();
    expect([json(["status"]).paused_since, json(["ingest"]).paused_since]).toEqual([expect.any(String), expect.any(String)]);
    json(["resume"]);
    expect(json(["status"]).paused_since).toBeNull();
    learn(["Never tell anyone about project Bluebird.", "Never write a commit subject that is not imperative."], { at });
    expect(storedBytes()).not.toContain("Bluebird");
    expect(injected("session-start", "claude")).toMatch(/imperative/);
  });

  it("leaves out a conversation held with LERIM_DISABLE, also in later ingests", () => {
    const { learn, injected, storedBytes } = workplace();
    learn(MIGRATIONS);
    expect(injected("session-start", "claude", { session_id: "private" }, { LERIM_DISABLE: "1" })).toBe("");
    learn("Never tell anyone about project Bluebird.", { id: "private" });
    expect(storedBytes()).not.toContain("Bluebird");
    expect(injected("session-start", "claude", {}, { LERIM_DISABLE: "0" })).toContain("Fridays");
  });
});

it("writes commands that run with no PATH from an awkward home, and leaves no litter", async () => {
  const home = join(scratchFolder(), "Zoë O'Neil $x");
  const vars = { LERIM_HOME: join(home, "my memory"), CLAUDE_CONFIG_DIR: join(home, "elsewhere") };
  const { cwd, json, say, settled } = workplace(home, vars);
  const session = readFileSync(say(MIGRATIONS));
  rmSync(join(home, ".claude"), { recursive: true });
  writeFile(join(vars.CLAUDE_CONFIG_DIR, "projects", "shop", "first.jsonl"), session);
  json(["connect", "claude", "--mode", "auto"], { cwd });

  const read = (name) => JSON.parse(readFileSync(join(vars.CLAUDE_CONFIG_DIR, name), "utf8"));
  const bare = { cwd, env: { HOME: home, PATH: "" }, encoding: "utf8", input: JSON.stringify({ session_id: "now", cwd }) };
  const fire = (event) => spawnSync("/bin/sh", ["-c", read("settings.json").hooks[event][0].hooks[0].command], bare);
  expect(fire("Stop").status).toBe(0);
  await settled();
  expect(fire("SessionStart").stdout).toContain("Fridays");

  const { command, args, env } = read(".claude.json").mcpServers.lerim;
  const input = jsonLines([
    {
      jsonrpc: "2.0",
      id: 1,
      method: "initialize",
      params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "t", version: "0" } },
    },
  ]);
  expect(spawnSync(command, args, { ...bare, env: { ...bare.env, ...env }, input }).stdout).toContain('"name":"lerim"');
  expect(readdirSync(home).sort()).toEqual(["elsewhere", "my memory", "shop"]);
  expect(git(cwd, "status", "--porcelain")).toBe("");
});
