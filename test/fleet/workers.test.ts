import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { sweepSubmission } from "../../src/forget/sweep.js";
import { tableInbox } from "../../src/ingest/inbox/table.js";
import { prepareSubmission } from "../../src/sources/traces/submissions/manifest.js";
import { MIGRATIONS } from "../../src/store/migrations.js";
import { openPostgresStore } from "../../src/store/postgres/open.js";
import { dumpOf } from "../support/engine.js";
import { writeClaudeSession } from "../support/histories.js";
import { CLI, machine } from "../support/lerim.js";
import { freePort, queryOn } from "../support/postgres.js";
import { scratchFolder, writeFile } from "../support/scratch.js";
import { keepsRules, scriptedProvider } from "../support/scripted-provider.js";
import { quietMachine, serve } from "../support/served.js";
import { RULE, ticket } from "../support/traces.js";

const SUPPORT = { scope: "domain:support", source_profile: "support" };
const NEVER = "Never promise a refund before billing has approved it.";
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 });

/** Another machine on the same database. */
function beside(lerim, config = "") {
  const other = machine(scratchFolder(), { LERIM_DATABASE_URL: lerim.env.LERIM_DATABASE_URL });
  writeFile(join(other.home, ".lerim/config.toml"), config);
  return other;
}

function launch(lerim, ...args) {
  const child = spawn(process.execPath, [CLI, ...args, "--json"], { cwd: lerim.home, env: lerim.env });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"])
    child[name].on("data", (chunk) => {
      output[name] += chunk;
    });
  const ended = once(child, "close").then(([exit]) => ({ exit, ...JSON.parse(output.stdout || "{}") }));
  onTestFinished(async () => void (await Promise.all([child.kill("SIGKILL"), ended])));
  return { child, ended, logs: () => output.stderr.split("\n").slice(0, -1).map(JSON.parse) };
}

/** A model that answers only when the test lets it. */
async function heldModel() {
  const held = [];
  const provider = await scriptedProvider((turns) => new Promise((answer) => held.push(() => answer(keepsRules(turns)))));
  return { ...provider, held, config: `[roles.agent]\nprovider = "llama.cpp"\nmodel = "m"\napi_base = "${provider.url}"\n` };
}

/** A server refuses such a trace, but an import may bring one. */
async function queueUnreadable({ env }) {
  const request = { source_name: "desk", source_profile: "support", scope_type: "domain", scope: "support" };
  await tableInbox(await openPostgresStore(env.LERIM_DATABASE_URL)).add(prepareSubmission('{"note": 1}', request), 0);
}

function textInHome({ home }) {
  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map((file) => readFileSync(join(file.parentPath, file.name), "latin1")).join("\n");
}

it("acknowledges a trace that any worker then extracts, under its sender's name, with no text in a home", async () => {
  const lerim = quietMachine();
  const { token } = lerim.json(["token", "create", "desk", "--access", "write", "--scope", "domain:support"]);
  const { call } = await serve(lerim);
  const headers = { authorization: `Bearer ${token}`, "idempotency-key": "ticket-7" };
  const submit = async () => (await call("/api/traces", { ...SUPPORT, trace_text: ticket() }, headers)).body;
  expect(await submit()).toMatchObject({ error: false, status: "submitted" });
  expect((await call("/api/traces", { ...SUPPORT, trace_text: ticket("manager") }, headers)).status).toBe(409);
  expect(lerim.records()).toEqual([]);

  const worker = beside(lerim);
  expect(worker.json(["worker", "--drain"])).toMatchObject({ done: 1, failed: 0 });
  expect(await submit()).toMatchObject({ status: "imported", records_created: 1, replayed: true });
  const [{ record_id }] = lerim.records();
  expect(lerim.json(["why", record_id]).versions).toMatchObject([{ changed_by: "desk" }]);
  expect(textInHome(lerim) + textInHome(worker)).not.toContain("billing team");

  expect(dumpOf(lerim.env.LERIM_DATABASE_URL)).toContain("billing team");
  beside(lerim).json(["forget", "--record", record_id, "--yes"]);
  expect(lerim.storedBytes()).not.toContain("billing team");
});

it("takes traces and feedback while another scope is being written", async () => {
  const lerim = quietMachine();
  const { call } = await serve(lerim);
  await call("/api/traces", { ...SUPPORT, trace_text: ticket(), wait: true });
  const [{ record_id }] = lerim.records();
  const store = await openPostgresStore(lerim.env.LERIM_DATABASE_URL);
  await store.transaction(async () => {
    const submitted = await call("/api/traces", { ...SUPPORT, trace_text: ticket("supervisor", NEVER, 11), wait: true });
    expect(submitted.body).toMatchObject({ status: "imported" });
    expect((await call(`/api/records/${record_id}/feedback`, { signal: "used" })).status).toBe(200);
  }, "another scope");
});

it("leaves a submission finished though a forgetting listed it while it still waited", async () => {
  const lerim = quietMachine();
  const { call } = await serve(lerim);
  await call("/api/traces", { ...SUPPORT, session_id: "a", trace_text: ticket(), wait: true });
  lerim.json(["forget", "--record", lerim.records()[0].record_id, "--yes"]);
  await call("/api/traces", { ...SUPPORT, session_id: "b", trace_text: ticket() });
  const store = await openPostgresStore(lerim.env.LERIM_DATABASE_URL);
  const inbox = tableInbox(store);
  const [listed] = await inbox.list({ status: "submitted" });
  await inbox.save({ ...listed, status: "imported" });
  expect(await sweepSubmission(store, inbox, listed)).toBe(true);
  expect(await inbox.tally()).toEqual({ imported: 2 });
});

it("extracts the sessions that an ingest only queued", () => {
  const lerim = machine();
  writeClaudeSession(lerim.home, [{ user: "Never run migrations against staging on Fridays." }]);
  lerim.json(["ingest", "--no-extract"]);
  expect(beside(lerim).json(["worker", "--drain"])).toMatchObject({ done: 1 });
  expect(lerim.records()).toHaveLength(1);
  expect(lerim.json(["status"]).queue).toMatchObject({ pending: 0, done: 1 });
});

it("sends one task for an unfinished job, however often it is imported", async () => {
  const [from, into] = [machine(), machine()];
  writeClaudeSession(from.home, [{ user: "Never run migrations against staging on Fridays." }]);
  from.json(["ingest", "--no-extract"]);
  const input = from.run(["export"]).stdout;
  for (const jobs of [1, 0]) expect(into.json(["import", "-"], { input }).added).toMatchObject({ jobs });
  expect(into.json(["worker", "--drain"])).toMatchObject({ done: 1, skipped: 0 });
});

it("fails a trace that cannot be read and goes on, and keeps one waiting while the model is down", async () => {
  const lerim = quietMachine();
  const { call } = await serve(lerim);
  await queueUnreadable(lerim);
  await call("/api/traces", { ...SUPPORT, trace_text: ticket() });
  const down = `[roles.agent]\nprovider = "llama.cpp"\nmodel = "m"\napi_base = "${(await scriptedProvider(() => 503)).url}"`;
  expect(await launch(beside(lerim, down), "worker", "--drain").ended).toMatchObject({ exit: 0, failed: 1, retried: 1 });
  const { rows } = lerim.json(["trace", "submissions"]);
  expect(rows).toMatchObject([
    { status: "submitted", attempt_count: 0, last_error: { type: "model_unavailable" } },
    { status: "failed", attempt_count: 1 },
  ]);
  expect(lerim.json(["trace", "retry", rows[0].trace_path])).toMatchObject({ status: "imported", records_created: 1 });
});

it("has doctor say that no worker runs, and then that a trace failed", async () => {
  const lerim = quietMachine();
  const found = () => JSON.parse(lerim.run(["doctor", "--json"]).stdout).findings.map(({ code }) => code);
  await queueUnreadable(lerim);
  await queryOn(lerim.env.LERIM_DATABASE_URL, "update lerim_jobs.job set start_after = now() - interval '5 minutes'");
  expect(found()).toEqual(["no_worker"]);
  lerim.json(["worker", "--drain"]);
  expect(found()).toEqual(["submissions_failed"]);
});

it("does not let a late, shorter copy of a conversation take back its later turns", async () => {
  const lerim = quietMachine();
  const { call } = await serve(lerim);
  const shorter = ticket().split("\n").slice(0, 2).join("\n");
  await call("/api/traces", { ...SUPPORT, session_id: "7", trace_text: shorter });
  await call("/api/traces", { ...SUPPORT, session_id: "7", trace_text: ticket(), wait: true });
  lerim.json(["worker", "--drain"]);
  expect(lerim.json(["search", "billing team", "--scope", "all"]).excerpts).toMatchObject([{ text: RULE }]);
});

it("finishes its task on SIGTERM and takes no other, says so to probes, and logs JSON", async () => {
  const [lerim, model, port] = [quietMachine(), await heldModel(), await freePort()];
  const { call } = await serve(lerim);
  for (const session_id of ["a", "b"])
    await call("/api/traces", { ...SUPPORT, session_id, trace_text: ticket("supervisor", NEVER) });
  const worker = launch(beside(lerim, model.config), "worker", "--port", String(port));
  const probe = (path) => fetch(`http://127.0.0.1:${port}${path}`);
  await eventually(() => expect(model.held).toHaveLength(1));
  expect((await probe("/api/ready")).status).toBe(200);

  worker.child.kill("SIGTERM");
  await eventually(async () => expect((await probe("/api/ready")).status).toBe(503));
  expect(await (await probe("/metrics")).text()).toContain("# TYPE lerim_task_seconds histogram");
  model.held[0]();
  expect(await worker.ended).toMatchObject({ exit: 0, done: 1 });
  expect(lerim.json(["trace", "submissions"]).status_counts).toEqual({ imported: 1, submitted: 1 });
  expect(worker.logs().at(-1)).toMatchObject({ level: "info", message: "Stopped.", extra: { done: 1 } });
});

it.skipIf(process.platform === "win32")(
  "keeps a slow task while it lives, and writes once if it froze and another took over",
  async () => {
    const [lerim, model] = [quietMachine(), await heldModel()];
    await (await serve(lerim)).call("/api/traces", { ...SUPPORT, trace_text: ticket("supervisor", NEVER) });
    const config = `${model.config}[worker]\nlease_seconds = 3`;
    const first = launch(beside(lerim, config), "worker", "--drain");
    await eventually(() => expect(model.held).toHaveLength(1));
    const leaseAge = "select extract(epoch from started_on - created_on)::float8 as age from lerim_jobs.job";
    const [{ age }] = await queryOn(lerim.env.LERIM_DATABASE_URL, leaseAge);
    await eventually(async () => expect((await queryOn(lerim.env.LERIM_DATABASE_URL, leaseAge))[0].age).toBeGreaterThan(age + 1));

    first.child.kill("SIGSTOP");
    const second = launch(beside(lerim, config), "worker", "--drain");
    await eventually(() => expect(model.held).toHaveLength(2));
    model.held[1]();
    await second.ended;
    const before = lerim.run(["export"]).stdout;
    first.child.kill("SIGCONT");
    model.held[0]();
    expect((await first.ended).exit).toBe(0);
    expect(lerim.run(["export"]).stdout).toBe(before);
    expect(lerim.records()).toMatchObject([{ body: NEVER }]);
  },
);

it("gives metrics to a token for all scopes, and is unready while the database is away", async () => {
  const lerim = quietMachine();
  const { call, url, token } = await serve(lerim);
  await call("/api/traces", { ...SUPPORT, trace_text: ticket() });
  const metrics = (bearer) => fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${bearer}` } });
  const text = await (await metrics(token)).text();
  expect(text).toContain('lerim_tasks{state="due"} 1\n');
  expect(text).toContain('lerim_request_seconds_count{method="POST",route="/api/traces",status="200"} 1\n');
  expect((await metrics("wrong")).status).toBe(401);
  expect((await metrics(lerim.json(["token", "create", "desk", "--scope", "domain:support"]).token)).status).toBe(403);

  const name = new URL(lerim.env.LERIM_DATABASE_URL).pathname.slice(1);
  const admin = (statement) => queryOn(lerim.env.LERIM_DATABASE_URL.replace(name, "postgres"), statement);
  await admin(`alter database ${name} allow_connections false`);
  await admin(`select pg_terminate_backend(pid) from pg_stat_activity where datname = '${name}'`);
  expect([(await call("/api/health")).status, (await call("/api/ready")).status]).toEqual([200, 503]);
  expect((await call("/api/traces", { ...SUPPORT, trace_text: ticket() })).status).toBe(503);
  await admin(`alter database ${name} allow_connections true`);
  expect((await call("/api/ready")).status).toBe(200);
});

it("migrates once when many start together on a new database, and refuses one from a newer Lerim", async () => {
  const lerim = machine();
  const url = lerim.env.LERIM_DATABASE_URL;
  await queryOn(url, "create table migrations (theirs text); create table sessions (theirs text)");
  const all = await Promise.all([1, 2, 3, 4].map(() => launch(beside(lerim), "worker", "--drain").ended));
  expect(all.map(({ exit }) => exit)).toEqual([0, 0, 0, 0]);
  expect(await queryOn(url, "select from lerim.migrations")).toHaveLength(MIGRATIONS.length);
  await queryOn(url, "insert into lerim.migrations values (999, '')");
  expect(lerim.run(["search", "x"])).toMatchObject({ status: 1, stderr: expect.stringContaining("newer Lerim") });
});

it("names the cause and never the password when the database cannot be used", async () => {
  const { host } = new URL(machine().env.LERIM_DATABASE_URL);
  for (const [LERIM_DATABASE_URL, remedy] of [
    [`postgres://postgres:hunter2@127.0.0.1:${await freePort()}/x`, "server is running"],
    [`postgresql://postgres:hunter2@${host}/absent`, "Create that database"],
    [`postgres://nobody:hunter2@${host}/postgres`, "user and password"],
    ["mysql://root:hunter2@db/x", "not a PostgreSQL address"],
    ["postgres://me:hunter2/#@db/x", "percent-encoded"],
  ]) {
    const { status, stderr } = machine(scratchFolder(), { LERIM_DATABASE_URL }).run(["worker", "--drain"]);
    expect([status > 0, stderr.includes(remedy), stderr.includes("hunter2")], stderr).toEqual([true, true, false]);
  }
  expect(machine(scratchFolder(), { LERIM_DATABASE_URL: "" }).run(["worker"]).stderr).toContain("Set LERIM_DATABASE_URL");
  expect(machine().run(["backup"]).stderr).toContain("pg_dump");
});
