import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { loadConfig } from "../../src/core/config/config.js";
import { finishForgetting, forgetRows } from "../../src/forget/forget.js";
import { markRecord, markSession } from "../../src/forget/marks.js";
import { findRowsWithText } from "../../src/forget/suspects.js";
import { latestTombstone, unsweptTombstones } from "../../src/store/forget/tombstones.js";
import { openStore } from "../../src/store/open.js";
import { findSessionHeader } from "../../src/store/sessions/sessions.js";
import { claudeLines, claudePath, writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { jsonLines, scratchEnvironment, writeFile } from "../support/scratch.js";
import { quietMachine, serve } from "../support/served.js";

const RULE = "Never run quokkafig migrations against staging on Fridays.";
const OTHER = "Always use pnpm for the wombatine packages.";
const said = (text) => [{ user: text }, { assistant: "Understood." }];

function learnt(...sessions) {
  const lerim = machine();
  for (const [index, [id, turns, options]] of sessions.entries())
    writeClaudeSession(lerim.home, turns, { id, at: `2026-03-0${index + 1}T10:00:00Z`, ...options });
  // In its own process, so that the cache of compiled code is among the stored bytes.
  lerim.json(["ingest"], { ownProcess: true });
  const recordAbout = (word, ...args) => lerim.records(...args).find(({ body }) => body.includes(word));
  return { ...lerim, recordAbout };
}

function fork(lerim, parent, id, change = {}) {
  const copied = readFileSync(claudePath(lerim.home, parent), "utf8").trim().split("\n").map(JSON.parse);
  const own = claudeLines(said(OTHER), { id, at: "2026-04-01T10:00:00Z" });
  own[0].parentUuid = copied.at(-1).uuid;
  writeFile(claudePath(lerim.home, id), jsonLines([...copied.map((line) => ({ ...line, sessionId: id, ...change })), ...own]));
}

describe("forgetting a record", () => {
  it("takes its words out of every byte, and keeps the rest of the turn", () => {
    const echo = { assistant: "Noted: **never run quokkafig migrations**\nagainst staging on Fridays" };
    const lerim = learnt(["one", [{ user: `${"Some opening words. ".repeat(4)}${RULE} ${OTHER}` }, echo]]);
    const { record_id } = lerim.recordAbout("quokkafig");
    lerim.json(["feedback", lerim.recordAbout("wombatine").record_id, "used", "--note", `Unlike: ${RULE}`]);
    lerim.json(["context-brief", "refresh", "--project", "shop"]);
    expect(lerim.storedBytes()).toContain("quokkafig");

    expect(lerim.json(["forget", "--record", record_id, "--yes"])).toMatchObject({ record_ids: [record_id], turns_erased: 2 });
    expect(lerim.storedBytes()).not.toContain("quokkafig");
    expect(lerim.json(["session", "show", "one"]).turns[0].text).toContain(`[forgotten]. ${OTHER}`);
    expect(lerim.json(["search", "wombatine"]).excerpts[0].text).toContain(OTHER);

    fork(lerim, "one", "two");
    lerim.json(["ingest", "--force"]);
    expect(lerim.storedBytes()).not.toContain("quokkafig");
    expect(lerim.records().map(({ body }) => body)).toEqual([expect.stringContaining("wombatine")]);
  });

  it("leaves a project that said the same on its own, and says so", () => {
    const lerim = learnt(["one", said(RULE)], ["two", said(RULE), { cwd: "/work/ledger" }]);
    const [gone, kept] = ["shop", "ledger"].map((project) => lerim.recordAbout("quokkafig", "--project", project));
    expect(lerim.json(["forget", "--record", gone.record_id, "--yes"]).notes.join()).toContain(kept.record_id);
    expect(lerim.records()).toMatchObject([{ record_id: kept.record_id, evidence: [{ quote: RULE }] }]);
  });

  it("puts what it had replaced up for review instead of serving it again", () => {
    const lerim = learnt(["one", said("Always use tabs for indentation.")], ["two", said("Never use tabs for indentation.")]);
    const [current] = lerim.records();
    lerim.json(["forget", "--record", current.record_id, "--yes"]);
    expect(lerim.records()).toEqual([]);
    expect(lerim.records("--status", "suggested")).toMatchObject([{ superseded_by_record_id: null, valid_until: null }]);
  });

  it("finds its words where no index has them: in a tool's line, in metadata, in quoted JSON, and in a payload alone", async () => {
    const lerim = quietMachine();
    const { call } = await serve(lerim);
    const submit = (session_id, ...messages) =>
      call("/api/traces", { scope: `domain:${session_id}`, session_id, trace_text: jsonLines(messages), wait: true });
    const [shout, hello] = [RULE.toUpperCase().replace(" ", "\n"), { role: "user", content: "Hello." }];
    await submit("rule", { role: "user", content: RULE });
    await submit("tool", hello, { role: "tool", content: `Error: ${shout}`, is_error: true });
    await submit("metadata", { ...hello, metadata: { note: shout } });
    await submit("quoted", hello, { audit: { trail: [shout] } });
    await submit("key", { session_id: "key", messages: [{ ...hello, metadata: { [shout]: true } }], [RULE]: true });
    await call("/api/traces", { scope: "domain:cut", trace_text: `${jsonLines([hello, hello])}{"cut": "${RULE}`, wait: true });
    await submit("other", { role: "user", content: OTHER });
    const other = () => lerim.run(["export"]).stdout.match(/.*wombatine.*/g);
    const before = other();

    lerim.json(["forget", "--record", lerim.records("--in", "domain:rule")[0].record_id, "--yes"]);
    expect(lerim.storedBytes().match(/.{0,80}quokkafig/gi)).toBeNull();
    expect(other()).toEqual(before);
  });

  it("is not stopped by a turn that is deeply nested JSON, and finds its words there", () => {
    const nested = (text) => `${"[".repeat(6000)}${JSON.stringify(text)}${"]".repeat(6000)}`;
    const lerim = learnt(["one", said(RULE)], ["two", said(nested("\u0007"))], ["three", said(nested(`So:\n${RULE}`))]);
    lerim.json(["forget", "--record", lerim.recordAbout("quokkafig").record_id, "--yes"]);
    expect(lerim.storedBytes()).not.toContain("quokkafig");
  });

  it("finds words in a script without spaces", () => {
    const lerim = learnt(["one", said("请注意不要在周五部署数据库迁移谢谢")]);
    const { record_id } = lerim.json(["remember", "不要在周五部署数据库迁移", "--project", "shop"]);
    lerim.json(["forget", "--record", record_id, "--yes"]);
    expect(lerim.json(["session", "show", "one"]).turns[0].text).toBe("请注意[forgotten]谢谢");
  });
});

describe("forgetting a session", () => {
  it("clears it from forks made before and after, and from an import of its file", () => {
    const lerim = learnt(["one", said(RULE)]);
    fork(lerim, "one", "before");
    lerim.json(["ingest"]);
    expect(lerim.json(["forget", "--session", "one", "--yes"]).deleted).toMatchObject({ sessions: 1, turns: 2 });
    expect(lerim.storedBytes()).not.toContain("quokkafig");

    fork(lerim, "one", "after", { timestamp: "2026-03-20T10:00:00Z" });
    lerim.json(["ingest", "--force"]);
    const imported = lerim.json(["trace", "import", claudePath(lerim.home, "one"), "--scope-type", "domain", "--scope", "other"]);
    expect(imported.message).toContain("forgotten");
    expect(lerim.storedBytes()).not.toContain("quokkafig");
    const sessions = lerim.json(["session", "list"]).rows.map(({ session_id }) => session_id);
    expect(sessions.sort()).toEqual(["after", "before"]);
    expect(lerim.recordAbout("wombatine")).toBeDefined();
  });

  it("leaves the feedback and injections of a session with the same id in another scope", () => {
    const lerim = learnt(["shop", said(RULE)], ["ledger", said(OTHER), { cwd: "/work/ledger" }]);
    const trace = writeFile(join(lerim.home, "t.txt"), "User: How are you?\nAssistant: Fine.");
    for (const project of ["shop", "ledger"]) {
      lerim.json(["trace", "import", trace, "--session-id", "ticket-7", "--scope", project]);
      lerim.json(["feedback", lerim.records("--project", project)[0].record_id, "used", "--source-session-id", "ticket-7"]);
      const input = JSON.stringify({ session_id: "ticket-7", cwd: `/work/${project}` });
      expect(lerim.run(["hook", "session-start", "--agent", "claude"], { input }).stdout).toContain("rec_");
    }
    const injected = (project) => {
      const input = JSON.stringify({ session_id: "ticket-7", cwd: `/work/${project}`, prompt: `${RULE} ${OTHER}` });
      return lerim.run(["hook", "prompt", "--agent", "claude"], { input }).stdout.includes("rec_");
    };
    expect(lerim.json(["forget", "--session", "ticket-7", "--project", "shop", "--yes"]).deleted.feedback).toBe(1);
    expect(lerim.json(["why", lerim.recordAbout("wombatine").record_id]).feedback).toHaveLength(1);
    // A conversation is not given a record that it is known to have.
    expect([injected("shop"), injected("ledger")]).toEqual([true, false]);
  });

  it("keeps a record that another session supports, in that session's words", () => {
    const lerim = learnt(
      ["one", said(RULE)],
      ["two", said("Please, never run quokkafig migrations against staging on Fridays!")],
    );
    const [{ record_id, evidence }] = lerim.records();
    expect(evidence).toHaveLength(2);
    lerim.json(["forget", "--session", evidence[0].session_id, "--yes"]);
    expect(lerim.records()).toMatchObject([{ record_id, body: evidence[1].quote, evidence: [evidence[1]] }]);
    expect(lerim.storedBytes()).not.toContain(evidence[0].quote);
  });

  it("learns the same words when they are said again afterwards", () => {
    const lerim = learnt(["one", said(RULE)]);
    lerim.json(["forget", "--session", "one", "--yes"]);
    writeClaudeSession(lerim.home, said(RULE), { at: new Date(Date.now() + 60_000).toISOString() });
    lerim.json(["ingest"]);
    expect(lerim.recordAbout("quokkafig")).toBeDefined();
  });

  it("cuts one conversation out of a submission of two, while a server has the store open", async () => {
    const lerim = machine();
    const client = await lerim.mcp();
    const conversation = (session_id, content) => ({ session_id, messages: [{ role: "user", content }] });
    const trace_text = jsonLines([conversation("a", RULE), conversation("b", OTHER)]);
    const submit = () =>
      client.callTool({ name: "lerim_trace_submit", arguments: { trace_text, scope_type: "domain", scope: "ops" } });
    const { submitted_trace_path } = (await submit()).structuredContent;
    lerim.json(["forget", "--session", "a", "--yes"]);
    expect(lerim.run(["export"]).stdout).toMatch(/"type":"submission".*wombatine/);
    await submit();
    expect(lerim.storedBytes()).not.toContain("quokkafig");

    lerim.json(["forget", "--in", "domain:ops", "--yes"]);
    expect(lerim.storedBytes()).not.toContain("wombatine");
    expect([existsSync(submitted_trace_path), lerim.json(["trace", "submissions"]).rows]).toEqual([false, []]);
  });
});

describe.each(["record", "session"])("a copy that is written while a %s is being looked for", (kind) => {
  async function overtaken() {
    const lerim = learnt(["one", said(RULE)]);
    const config = loadConfig({ ...scratchEnvironment(), home: lerim.home, vars: lerim.env });
    const store = await openStore(config);
    onTestFinished(() => store.close());
    const marks = await (kind === "record"
      ? markRecord(store, lerim.recordAbout("quokkafig"), [])
      : markSession(store, await findSessionHeader(store, { sessionId: "one" })));
    const suspects = await findRowsWithText(store, marks);
    fork(lerim, "one", "late");
    lerim.json(["ingest"]);
    const begun = await forgetRows(store, async () => marks, suspects);
    expect(lerim.run(["export"]).stdout).toContain("quokkafig");
    return { lerim, store, config, begun };
  }

  it("goes before the command ends, and shows as a new forgetting to whoever had read it", async () => {
    const { lerim, store, config, begun } = await overtaken();
    const seen = await latestTombstone(store);
    await finishForgetting(store, config, begun);
    expect(lerim.storedBytes()).not.toContain("quokkafig");
    expect(await latestTombstone(store)).toBeGreaterThan(seen);
    expect(await unsweptTombstones(store)).toEqual([]);
    expect(lerim.recordAbout("wombatine")).toBeDefined();
  });

  it("goes at the next ingest, if the command was cut short", async () => {
    const { lerim } = await overtaken();
    lerim.json(["ingest"]);
    expect(lerim.storedBytes()).not.toContain("quokkafig");
  });
});

describe("forgetting a project", () => {
  const two = () => learnt(["one", said(RULE)], ["two", said(OTHER), { cwd: "/work/ledger" }]);

  it("previews, and removes nothing without a yes", () => {
    const lerim = two();
    const asked = lerim.run(["forget", "--project", "shop"]);
    expect([asked.status, asked.stdout, asked.stderr]).toEqual([
      2,
      expect.stringContaining("1 session"),
      expect.stringContaining("--yes"),
    ]);
    expect(lerim.run(["memory", "reset", "--all", "--json"]).status).toBe(2);
    expect(lerim.run(["forget", "--in", "domain:typo", "--yes"]).status).toBe(1);
    expect(lerim.run(["forget", "--in", "all", "--yes"]).status).toBe(2);
    expect(lerim.records()).toHaveLength(2);
  });

  it("leaves other projects, and stays gone until relearning is asked for", () => {
    const lerim = two();
    lerim.json(["forget", "--project", "shop", "--yes"]);
    lerim.json(["ingest", "--force"]);
    expect(lerim.storedBytes()).not.toContain("quokkafig");
    expect(lerim.records()).toHaveLength(1);

    expect(lerim.json(["memory", "reset", "--all", "--yes"])).toMatchObject({
      scope: "all",
      project: null,
      deleted: { sessions: 1 },
    });
    lerim.json(["ingest", "--force"]);
    expect(lerim.storedBytes()).not.toContain("wombatine");
    lerim.json(["memory", "reset", "--all", "--relearn", "--yes"]);
    lerim.json(["ingest"]);
    expect(lerim.records()).toHaveLength(2);
  });
});

it("expires old conversations, and keeps their evidence and their turn numbers", () => {
  const turns = [...said(RULE), { user: "What is a numbatol?" }, { assistant: "A small thing." }, ...said("Thanks.")];
  const lerim = learnt(["old", turns], ["new", said(OTHER), { at: new Date().toISOString() }]);
  writeFile(join(lerim.home, ".lerim", "config.toml"), "[retention]\nconversation_days = 30\n");
  lerim.json(["ingest"]);
  lerim.json(["ingest", "--force"]);
  expect(lerim.storedBytes()).not.toContain("numbatol");
  expect(lerim.json(["session", "show", "old"]).turns).toEqual([]);
  expect(lerim.json(["session", "show", "new"]).turns).toHaveLength(2);
  const record = lerim.recordAbout("quokkafig");
  expect(record.evidence).toMatchObject([{ turn: 1, quote: RULE }]);
  expect(lerim.run(["why", record.record_id]).stdout).toContain(RULE);
});

it("keeps no copy of an expired conversation that is submitted or imported again", async () => {
  const [lerim, other] = [quietMachine(), quietMachine()];
  const trace_text = jsonLines([
    { role: "user", content: "Hello.", timestamp: "2020-03-01T10:00:00Z" },
    { role: "user", content: "What is a numbatol?", timestamp: "2020-03-01T10:00:01Z" },
    { role: "user", content: "Thanks.", timestamp: "2020-03-01T10:00:02Z" },
    { role: "assistant", content: "Goodbye.", timestamp: "2020-03-01T10:00:03Z" },
  ]);
  const submit = async (to, force = false) => {
    const request = { name: "lerim_trace_submit", arguments: { trace_text, scope: "domain:desk", force } };
    return (await (await to.mcp()).callTool(request)).structuredContent.status;
  };
  expect([await submit(lerim), await submit(other)]).toEqual(["imported", "imported"]);
  writeFile(join(lerim.home, ".lerim", "config.toml"), "[retention]\nconversation_days = 30\n");
  lerim.json(["ingest"]);
  expect(lerim.storedBytes()).not.toContain("numbatol");
  expect(await submit(lerim)).toBe("duplicate_skipped");
  expect(lerim.storedBytes()).not.toContain("numbatol");
  await submit(lerim, true);
  expect(lerim.storedBytes()).not.toContain("numbatol");
  lerim.json(["import", "-"], { input: other.run(["export"]).stdout });
  expect(lerim.storedBytes()).not.toContain("numbatol");
});
