import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { beforeAll, expect, it, onTestFinished } from "vitest";
import { awaitCatchUp } from "../../src/background/catch-up.js";
import { currentEnvironment } from "../../src/core/environment.js";
import { converse, pointAtModel } from "../../src/verify/conversation.js";
import { DRIVERS } from "../../src/verify/drivers.js";
import { findProgram, runProgram } from "../../src/verify/process.js";
import { scratchHome } from "../../src/verify/scratch-home.js";
import { startScriptedModel } from "../../src/verify/scripted-model.js";
import { supportTable } from "../../src/verify/support-table.js";
import { CLI } from "../support/lerim.js";
import { scratchFolder, writeFile } from "../support/scratch.js";
import { addsRules } from "../support/scripted-provider.js";

const LIMITS = { seconds: 300, budgetUsd: 1 };
const PATIENCE = 1_800_000;
const RULES = {
  "claude-code": "Never run database migrations against staging on Fridays.",
  codex: "Never write a commit subject that is not imperative.",
  "gemini-cli": "Never log customer email addresses in the billing service.",
  opencode: "Always use pnpm instead of yarn in this repository.",
  pi: "Never merge a pull request without a changelog entry.",
};

beforeAll(() => {
  const remedy = "Run this suite with: npm run test:clients";
  expect(Object.keys(networkInterfaces()), remedy).toEqual(["lo"]);
  expect(
    DRIVERS.filter(({ program }) => !findProgram(currentEnvironment(), program)),
    remedy,
  ).toEqual([]);
});

async function lerim(env, ...args) {
  const { code, stdout, output } = await runProgram(env, process.execPath, [CLI, ...args, "--json"], {
    seconds: PATIENCE / 1000,
  });
  expect(code, output.slice(-6000)).toBe(0);
  return JSON.parse(stdout);
}

it("passes levels 1 to 9 for each client, as the committed report says", { timeout: PATIENCE }, async () => {
  const patient = ["stdio", "installed-client", "tool-call"].flatMap((name) => [`--${name}-timeout-seconds`, "300"]);
  const env = scratchHome(scratchFolder(), currentEnvironment());
  const report = await lerim(env, "verify", "--scripted-model", "--include-stdio-trace-submit-extraction", ...patient);

  for (const { client } of DRIVERS) {
    const passed = report.details.filter(({ target, status }) => [client, "lerim-mcp"].includes(target) && status === "pass");
    expect([...new Set(passed.map(({ level }) => level))], client).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9]);
  }
  expect(report.summary.installed_agent_acceptance_count).toBe(0);
  const committed = JSON.parse(readFileSync(join(import.meta.dirname, "../../docs/verification/report.json"), "utf8"));
  expect(supportTable(report, [])).toBe(supportTable(committed, []));
});

it("hands a rule from each client to the next, the first while it is still open", { timeout: PATIENCE }, async () => {
  const model = await startScriptedModel(() => ({ text: "Understood." }));
  const scratch = scratchHome(scratchFolder("lerim hand-over é "), currentEnvironment());
  const env = DRIVERS.reduce((so, driver) => pointAtModel(driver, so, model.url), scratch);
  onTestFinished(() => Promise.all([model.close(), awaitCatchUp(env)]));
  await lerim(env, "init", "--yes", "--trust-hooks", "--skip-model");
  // The clients are driven headless, and these three say so in their transcripts.
  for (const agent of ["claude", "codex", "opencode"]) await lerim(env, "review", "trust", agent);

  const [claude, ...others] = DRIVERS;
  const open = spawn(claude.program, [...claude.turn(1), "--input-format", "stream-json"], { cwd: env.cwd, env: env.vars });
  onTestFinished(() => open.kill());
  open.stdin.write(`${JSON.stringify({ type: "user", message: { role: "user", content: RULES[claude.client] } })}\n`);
  for await (const line of createInterface(open.stdout)) if (JSON.parse(line).type === "result") break;

  let previous = claude;
  for (const driver of [...others, claude]) {
    // A person takes seconds to change window. On a busy machine a script has to wait for the detached ingest instead.
    await awaitCatchUp(env);
    model.requests.length = 0;
    const { code, output } = await converse(driver, env, driver === claude ? "Hello again." : RULES[driver.client], LIMITS);
    expect(code, output).toBe(0);
    const sent = model.requests.find(({ tools }) => tools.length > 0)?.body ?? "";
    const rule = RULES[previous.client].slice(0, -1);
    expect(sent.split(rule).length - 1, `times that ${driver.client} was told ${previous.client}'s rule`).toBe(1);

    if (previous === claude) {
      expect(open.exitCode).toBeNull();
      open.stdin.end();
      open.stdout.resume();
      await once(open, "exit");
    }
    previous = driver;
  }

  await awaitCatchUp(env);
  const { rows } = await lerim(env, "context", "records", "--limit", "100");
  const learnt = rows.filter(({ kind }) => kind !== "episode");
  expect(
    learnt.map(({ evidence }) => evidence.length),
    "what was injected is not learnt again",
  ).toEqual([1, 1, 1, 1, 1]);
  expect((await lerim(env, "doctor")).findings).toEqual([]);
});

it.each(["claude-code", "codex"])(
  "extracts through the real %s, with no tool, hook or session file",
  { timeout: PATIENCE },
  async (client) => {
    const rule = RULES[client];
    const answer = addsRules(rule);
    const model = await startScriptedModel(({ tools, toolResults }) => {
      const tool = tools.find(({ name }) => name === "StructuredOutput");
      return tool && toolResults.length === 0 ? { call: tool, input: answer } : { text: answer };
    });
    onTestFinished(model.close);
    const driver = DRIVERS.find((each) => each.client === client);
    const env = pointAtModel(driver, scratchHome(scratchFolder(), currentEnvironment()), model.url);
    await lerim(env, "connect", client, "--mode", "auto");
    await lerim(env, "models", "use", client);
    const trace = writeFile(join(env.home, "trace.json"), JSON.stringify([{ role: "user", content: rule }]));
    await lerim(env, "trace", "import", trace, "--scope-type", "domain", "--scope", "ops");

    expect((await lerim(env, "context", "records", "--kind", "constraint")).rows).toMatchObject([
      { body: rule, origin: "model" },
    ]);
    const offered = model.requests.flatMap(({ tools }) => tools.map(({ name }) => name));
    expect(offered.filter((name) => /lerim|bash|shell|command|patch|read|write|edit|web/i.test(name))).toEqual([]);
    expect(model.requests.map(({ body }) => body).join()).not.toContain("lerim-context");
    expect((await lerim(env, "ingest")).indexed_sessions).toBe(0);
  },
);
