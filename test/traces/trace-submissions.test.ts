import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { SCOPE_TYPES } from "../../src/core/scope.js";
import { folderInbox } from "../../src/ingest/inbox/folder.js";
import { readTraceText } from "../../src/sources/traces/read.js";
import { prepareSubmission } from "../../src/sources/traces/submissions/manifest.js";
import { redactPayload } from "../../src/sources/traces/submissions/redact-payload.js";
import { onPostgres, onSqlite } from "../support/engine.js";
import { CLI, machine } from "../support/lerim.js";
import { jsonLines, scratchFolder, writeFile } from "../support/scratch.js";
import { keepsRules, scriptedProvider } from "../support/scripted-provider.js";
import { quietMachine, serve } from "../support/served.js";
import { RULE, ticket } from "../support/traces.js";

const SUPPORT = { source_name: "help desk", source_profile: "support", scope_type: "domain", scope: "support" };

/** An agent that the person trusts in the support scope. */
async function connected(vars = {}, home = scratchFolder(), config = "") {
  writeFile(join(home, ".lerim/config.toml"), `${config}[review]\ntrusted = ["help desk in domain:support"]\n`);
  const lerim = machine(home, vars);
  const client = await lerim.mcp();
  const call = async (name, input) => (await client.callTool({ name, arguments: input })).structuredContent;
  return {
    ...lerim,
    client,
    call,
    submit: (input) => call("lerim_trace_submit", { ...SUPPORT, trace_text: ticket(), ...input }),
  };
}

it("saves a submission, extracts it, and skips an identical one", async () => {
  const { submit, json } = await connected();
  const first = await submit({ filename_hint: "../ticket 7" });
  expect(first).toMatchObject({ error: false, status: "imported", records_created: 1, attempt_count: 1 });
  expect(first.submitted_trace_path).toMatch(
    onPostgres
      ? /^submission:\d{4}.\d\d.\d\d.\d{6}-help-desk--ticket-7_\w+\.jsonl$/
      : /mcp-submissions.\d{4}.\d\d.\d\d.\d{6}-help-desk--ticket-7\.jsonl$/,
  );
  expect(first.submission_manifest_path).toBe(`${first.submitted_trace_path}.lerim-submission.json`);

  const second = await submit({ filename_hint: "../ticket 7" });
  expect(second).toMatchObject({ status: "duplicate_skipped", records_created: 0 });
  expect(second.submitted_trace_path).not.toBe(first.submitted_trace_path);
  expect(json(["trace", "submissions"]).status_counts).toEqual({ imported: 1, duplicate_skipped: 1 });
});

onSqlite.skipIf(process.platform === "win32")(
  "recovers from a store that cannot be written, by the command it prints",
  async () => {
    const { submit, json, run, records, home, env } = await connected({}, scratchFolder("lerim's home "));
    const store = join(home, ".lerim/lerim.db");
    mkdirSync(store, { recursive: true });

    const failed = await submit({ session_id: "ticket-7" });
    expect(failed).toMatchObject({ error: true, status: "failed", attempt_count: 1 });
    expect(json(["trace", "submissions", "--status", "failed"]).rows).toMatchObject([{ retry_command: failed.retry_command }]);
    expect(run(["trace", "retry", failed.submission_manifest_path]).status).toBe(1);

    rmdirSync(store);
    const script = `lerim() { "$NODE" "$CLI" "$@"; }; ${failed.retry_command} --json`;
    const retried = spawnSync("/bin/sh", ["-c", script], { env: { ...env, CLI, NODE: process.execPath }, encoding: "utf8" });
    expect(JSON.parse(retried.stdout)).toMatchObject({ status: "imported", records_created: 1, attempt_count: 3 });
    expect(records("--in", "domain:support")).toMatchObject([
      { source_name: "help desk", source_profile: "support", source_session_id: "ticket-7" },
    ]);
    expect(json(["trace", "submissions", "--status", "failed"]).rows).toEqual([]);
  },
);

onSqlite("returns at once with wait: false, and extracts behind", async () => {
  const { submit } = await connected();
  const { status, submission_manifest_path } = await submit({ wait: false });
  expect(status).toBe("submitted");
  await expect
    .poll(() => JSON.parse(readFileSync(submission_manifest_path, "utf8")).last_result, { timeout: 60_000 })
    .toMatchObject({ records_created: 1 });
});

onSqlite("finishes at the next ingest a submission whose server stopped", async () => {
  const { home, json, records } = machine();
  const request = { ...SUPPORT, scope_label: null, session_id: null, filename_hint: null, force: false };
  await folderInbox(join(home, ".lerim")).add(prepareSubmission(ticket(), request), 0);
  json(["ingest"]);
  expect(records()).toHaveLength(1);
});

it("saves once what is sent twice with one idempotency key, and refuses the key for another trace", async () => {
  const { submit, json } = await connected();
  const sent = await Promise.all([1, 2, 3].map(() => submit({ idempotency_key: "run-1" })));
  expect(new Set(sent.map(({ submitted_trace_path }) => submitted_trace_path)).size).toBe(1);
  expect(await submit({ idempotency_key: "run-1" })).toMatchObject({ replayed: true, status: "imported", records_created: 1 });
  expect(await submit({ idempotency_key: "run-1", trace_text: ticket("manager") })).toMatchObject({ type: "wrong_state" });
  expect(await submit({ idempotency_key: "run-1", scope: "sales" })).toMatchObject({ status: "imported" });
  expect(json(["trace", "submissions"]).status_counts).toEqual({ imported: 2 });
});

it("keeps what it cannot read, redacted, and refuses what is past the limit", async () => {
  const { submit, storedBytes } = await connected({ NODE_OPTIONS: "--max-old-space-size=192" });
  const secret = `ghp_${"a1B2".repeat(9)}`;
  const unread = await submit({
    trace_text: JSON.stringify({ note: `first line\n${secret}` }),
    filename_hint: secret,
    scope_label: secret,
  });
  expect(unread).toMatchObject({ error: true, message: expect.stringContaining("Keys seen: note"), attempt_count: 1 });
  for (const wait of [true, false])
    expect(await submit({ source_profile: "suport", wait })).toMatchObject({
      status: "failed",
      message: expect.stringContaining("no profile"),
    });
  expect(await submit({ trace_text: "a ".repeat(17 * 1024 * 1024) })).toMatchObject({ error: true, type: "limit_exceeded" });
  expect(storedBytes()).not.toContain("a1B2a1B2");
});

it("tells a sender who does not wait of all that is bound to fail, as it tells one who does", async () => {
  const lerim = quietMachine();
  const { token } = lerim.json(["token", "create", "fleet", "--access", "write", "--scope", "all"]);
  const { call } = await serve(lerim);
  const submit = (input) => call("/api/traces", { trace_text: ticket(), ...input }, { authorization: `Bearer ${token}` });
  for (const scope of ["github.com/acme/shop", "github.com/other/shop", "github.com/acme/ledger"])
    await submit({ scope, wait: true });
  for (const [input, cause] of [
    [{ scope: "support" }, "as in domain:support"],
    [{ scope: "team:support" }, 'no project "team:support"'],
    [{ scope: "shop" }, "Several projects are called shop"],
    [{ source_profile: "suport" }, "Use one of"],
    [{ trace_text: '{"note": 1}' }, "Keys seen: note"],
    [{ trace_text: '{"role": "user", "content": "cut' }, "JSON"],
    [{ trace_text: "<lerim-context>A rule.</lerim-context>" }, "Lerim itself injected"],
  ]) {
    const [hurried, patient] = await Promise.all([false, true].map((wait) => submit({ scope: "domain:desk", ...input, wait })));
    expect(hurried.body).toMatchObject({ status: "failed", message: expect.stringContaining(cause) });
    expect([hurried.status, hurried.body.type]).toEqual([patient.status, patient.body.type]);
  }
  const listed = lerim.json(["trace", "submissions", "--status", "imported", "--limit", "2"]);
  expect(listed).toMatchObject({ count: 2, status_counts: { imported: 3, failed: 14 } });
  expect((await submit({ scope: "ledger", wait: false })).body).toMatchObject({ error: false, status: "submitted" });
});

it.each([
  ["a damaged line", `${ticket()}{"role": "cut\n${ticket()}`],
  [
    "indented values",
    ticket()
      .trim()
      .split("\n")
      .map((line) => JSON.stringify(JSON.parse(line), null, 1))
      .join("\n"),
  ],
  ["a secret's name in a message", jsonLines([{ role: "user", content: 'Set "password": to\\ anything' }])],
  ["labelled text", "[2026-03-10 09:00] User: Hi\n[2026-03-10 09:01] Agent: Hello"],
])("saves a payload with %s so that it reads the same", (_, text) => {
  expect(readTraceText(redactPayload(text).text)).toEqual(readTraceText(text));
});

it("lists, searches and briefs every type of scope, and only a person fills a user scope", async () => {
  const { call, submit, json, home, client } = await connected();
  const project = join(home, "shop");
  mkdirSync(join(project, ".git"), { recursive: true });
  const nameOf = (type) => (type === "project" ? project : "desk");
  for (const scope_type of SCOPE_TYPES) await submit({ scope_type, scope: nameOf(scope_type) });
  for (const { record_id, scope_type } of json(["review", "list", "--scope", "all"]).suggestions)
    if (scope_type !== "user") json(["review", "accept", record_id]);
  expect((await call("lerim_context_brief", { scope: "user:desk" })).content).not.toContain("billing team");
  expect(json(["context", "records", "--in", "user:desk", "--status", "suggested"]).rows).toHaveLength(1);

  const personal = "Never send me more than one summary a day, because I do not read them.";
  json(["trace", "import", "-", "--scope-type", "user", "--scope", "desk"], { input: ticket("supervisor", personal, 11) });
  expect(
    json(["scope", "list"])
      .rows.map(({ scope_type }) => scope_type)
      .sort(),
  ).toEqual([...SCOPE_TYPES].sort());
  for (const type of SCOPE_TYPES) {
    const [scope, words] = [`${type}:${nameOf(type)}`, type === "user" ? "one summary a day" : "approved by the billing team"];
    const found = { rows: expect.arrayContaining([expect.objectContaining({ body: expect.stringContaining(words) })]) };
    expect(await call("lerim_records_list", { scope })).toMatchObject(found);
    expect(await call("lerim_context_search", { scope, query: words })).toMatchObject(found);
    expect((await call("lerim_context_brief", { scope })).content).toContain(words);
    expect(json(["search", words, "--in", scope])).toMatchObject(found);
  }
  const brief = json(["context-brief", "show"], { cwd: project }).content;
  expect(brief).not.toContain("one summary a day");
  expect(brief).toContain(RULE.slice(0, 21));
  expect(JSON.stringify(await client.listTools()).length).toBeLessThan(8000);
});

/** A server whose model keeps its first answer back until `release` is called. */
async function withSlowStart() {
  const held = [];
  const { url, requests } = await scriptedProvider(async (turns) => {
    if (requests.length === 1) await new Promise((release) => held.push(release));
    return keepsRules(turns);
  });
  const config = `[roles.agent]\nprovider = "llama.cpp"\nmodel = "m"\napi_base = "${url}"\n`;
  const asked = () => vi.waitFor(() => expect(held).toHaveLength(1), { timeout: 60_000 });
  return { ...(await connected({}, scratchFolder(), config)), asked, release: () => held[0]() };
}

it("learns from each of two different traces that are under way with one session id", async () => {
  const { submit, records, asked, release } = await withSlowStart();
  const rules = ["Never promise a delivery date.", "Never waive the restocking fee."];
  const send = (at) => submit({ session_id: "chat", trace_text: ticket("supervisor", rules[at], 10 + at) });
  const first = send(0);
  await asked();
  expect(await send(1)).toMatchObject({ status: "imported", records_created: 1 });
  release();
  expect(await first).toMatchObject({ status: "imported", records_created: 1 });
  expect(
    records()
      .map(({ body }) => body)
      .sort(),
  ).toEqual(rules);
});

it.each([
  ["stays empty", false],
  ["is used again", true],
])("keeps no more of a trace whose scope is forgotten while it is read, and %s", async (_, again) => {
  const { submit, json, storedBytes, asked, release } = await withSlowStart();
  const said = ["Never promise a delivery date.", "Never waive the quokkafig fee."];
  const reading = submit({
    trace_text: jsonLines(said.map((content, at) => ({ session_id: `s${at}`, role: "supervisor", content }))),
  });
  await asked();
  json(["forget", "--in", "domain:support", "--yes"]);
  if (again) expect(await submit({ session_id: "later" })).toMatchObject({ status: "imported" });
  release();
  await reading;
  expect(storedBytes()).not.toMatch(/quokkafig|delivery date/);
  expect(json(["session", "list"]).rows.map(({ session_id }) => session_id)).toEqual(again ? ["later"] : []);
});

it("takes an id and a name that are too long for an index, also from an export, and forgets by that id", async () => {
  const { submit, json, run, storedBytes } = await connected();
  const long = Array.from({ length: 999 }, (_, at) => String.fromCodePoint(0x4e00 + ((at * at * 31 + at) % 20_000))).join("");
  const { status, session_id } = await submit({ session_id: long, source_name: long });
  expect(status).toBe("imported");
  const other = await submit({ session_id: `${long}2`, trace_text: ticket("supervisor", "Never waive the restocking fee.") });
  expect(other.session_id).not.toBe(session_id);

  const moved = machine();
  const input = run(["export"]).stdout.replaceAll(session_id, long);
  expect(moved.json(["import", "-"], { input }).added).toMatchObject({ sessions: 2 });
  expect(moved.json(["session", "show", long]).session_id).toBe(session_id);
  json(["forget", "--session", long, "--yes"]);
  expect(storedBytes()).not.toContain("billing team");
});
