import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { describe, expect, it, onTestFinished } from "vitest";
import { awaitCatchUp } from "../../src/background/catch-up.js";
import { currentEnvironment } from "../../src/core/environment.js";
import { asObject, tryJson } from "../../src/core/json.js";
import { learnCommandIn } from "../../src/core/reading/unread.js";
import { pointAtModel } from "../../src/verify/conversation.js";
import { DRIVERS } from "../../src/verify/drivers.js";
import { runProgram } from "../../src/verify/process.js";
import { scratchHome } from "../../src/verify/scratch-home.js";
import { startScriptedModel } from "../../src/verify/scripted-model.js";
import { writeClaudeSession } from "../support/histories.js";
import { CLI } from "../support/lerim.js";
import { adding } from "../support/reader.js";
import { scratchFolder, writeFile } from "../support/scratch.js";

const HABIT = adding("Open every pull request as a draft.", ["open it as a draft"], { applies: { always: true } });
const CLOSING = "The root cause was that the proxy closes idle requests. Never deploy without the keepalive flag.";
/** Each fills more than a page: plain text, text that JSON's escapes swell, and three bytes a character. */
const FILLERS = ["the export of orders is slow again ", 'look in "C:\\a\\b" for "x" ', "请检查订单导出的速度和日志"];
const PROMPTS = FILLERS.flatMap((filler, kind) =>
  Array.from(
    { length: 18 },
    (_, at) => `Task ${kind}.${at}: ${filler.repeat(1100 / Buffer.byteLength(filler))}then open it as a draft`,
  ),
);

const LATER = "Always run the linter before you commit anything.";
const CODEX = ["--skip-git-repo-check", "-c", "mcp_servers.lerim.required=true", "-"];

/** Each client's flags for the command, and for a later turn. They approve nothing, but in Gemini CLI, which would ask. */
const TURNS = {
  "claude-code": { first: ["-p"], later: ["-p", "--continue"] },
  codex: { first: ["exec", ...CODEX], later: ["exec", "resume", "--last", ...CODEX] },
  "gemini-cli": {
    first: ["--allowed-tools", "mcp_lerim_lerim_learn_next,mcp_lerim_lerim_learn_submit", "-p", "/lerim-learn"],
    later: ["--resume", "latest", "-p", ""],
  },
  opencode: { first: ["run", "--title", "Reading", "--command", "lerim-learn"], later: ["run", "--continue"] },
  pi: { first: ["-p"], later: ["-p", "--continue"] },
};
/** How to open each client's own interface with a first prompt, past the questions of a first start. */
const TERMINALS = {
  "claude-code"({ home }) {
    const settings = JSON.parse(readFileSync(join(home, ".claude.json"), "utf8"));
    writeFile(join(home, ".claude.json"), JSON.stringify({ ...settings, customApiKeyResponses: { approved: ["scripted"] } }));
    return "claude Hello";
  },
  codex({ home, cwd }) {
    appendFileSync(join(home, ".codex", "config.toml"), `\n[projects."${cwd}"]\ntrust_level = "trusted"\n`);
    return "codex --no-daemon Hello";
  },
  "gemini-cli": () => "gemini -i Hello",
  opencode: () => "opencode --prompt Hello",
  pi: () => "pi Hello",
};
const driverOf = (client) => DRIVERS.find((driver) => driver.client === client);

async function lerim(env, ...args) {
  const { code, stdout, output } = await runProgram(env, process.execPath, [CLI, ...args, "--json"], { seconds: 120 });
  expect(code, output).toBe(0);
  return JSON.parse(stdout);
}

async function connected(driver, script) {
  const model = await startScriptedModel(script);
  const env = pointAtModel(driver, scratchHome(scratchFolder(), currentEnvironment()), model.url);
  onTestFinished(() => Promise.all([model.close(), awaitCatchUp(env)]));
  for (let day = 0; day < 6; day++) {
    const said = PROMPTS.slice(day * 9, day * 9 + 9).flatMap((user) => [{ user }, { assistant: "Done." }]);
    writeClaudeSession(env.home, said, { cwd: env.cwd, at: `2026-03-0${day + 1}T10:00:00Z` });
  }
  await lerim(env, "init", "--yes", "--trust-hooks", "--skip-model");
  return { model, env };
}

/** Lerim's reply within a tool's result, however the client has wrapped it. */
function replyIn(value) {
  if (typeof value === "string") return replyIn(tryJson(value.slice(value.indexOf("{"), value.lastIndexOf("}") + 1)) ?? null);
  if ("pages_left" in asObject(value)) return value;
  return typeof value === "object" && value ? Object.values(value).map(replyIn).find(Boolean) : undefined;
}

/** A model that follows the command once it has been given its text, and keeps the pages as they reached it. */
function reader(pages, call) {
  return (request) => {
    if (!request.body.includes("</lerim-learn>") || request.body.includes(LATER)) return { text: "Understood." };
    const last = request.toolResults.at(-1);
    const reply = replyIn(last);
    if (last && (!reply || /truncated/i.test(last))) return { text: `Not whole: ${last.slice(0, 600)} ${last.slice(-600)}` };
    if (!reply || "applied" in reply) return call("next", {}, request.tools);
    if (!reply.page) return { text: CLOSING };
    pages.push(reply);
    return call("submit", { page: reply.page, changes: pages.length === 1 ? [HABIT] : [] }, request.tools);
  };
}

function overMcp(step, input, tools) {
  const call = tools.find(({ name }) => name.endsWith(`lerim_learn_${step}`));
  return call ? { call, input: JSON.stringify(input) } : { text: `Not among ${tools.map(({ name }) => name)}` };
}

function inScript(step, input) {
  return {
    call: { name: "exec" },
    script: true,
    input: `text(await tools.mcp__lerim__lerim_learn_${step}(${JSON.stringify(input)}));`,
  };
}

function inShell(step, { page, changes }, tools) {
  const rest = step === "next" ? "next --json" : `submit ${page} - --json <<'END'\n${JSON.stringify({ changes })}\nEND`;
  const call = tools.find(({ name }) => /^(?:bash|run_shell_command)$/i.test(name));
  return { call, input: JSON.stringify({ command: `lerim learn ${rest}`, description: "Read" }) };
}

async function expectWholeReading(driver, call, { flags = [], prepare = (env) => env } = {}) {
  const pages = [];
  const machine = await connected(driver, reader(pages, call));
  const env = await prepare(machine.env);
  const { first, later } = TURNS[driver.client];
  const turn = (args, input) => runProgram(env, driver.program, [...args, ...flags], { input, seconds: 150 });
  const { output } = await turn(first, first.at(-1).endsWith("lerim-learn") ? "" : learnCommandIn(driver.client));
  const read = pages.map(({ text }) => text).join("\n");
  expect(PROMPTS.filter((prompt) => !read.includes(prompt)).length, output.slice(-3000)).toBe(0);

  await turn(later, LATER);
  await awaitCatchUp(env);
  await lerim(env, "connect", "auto");
  await lerim(env, "ingest");
  const [reading] = (await lerim(env, "session", "list")).rows;
  const stored = (await lerim(env, "session", "show", reading.session_id)).turns.map(({ text }) => text);
  expect(stored).toEqual(expect.arrayContaining([CLOSING, LATER]));
  expect(stored.join()).not.toContain("page by page");
  const { rows } = await lerim(env, "context", "records", "--status", "all", "--limit", "200");
  expect(rows.filter(({ evidence }) => evidence.some(({ session_id }) => session_id === reading.session_id))).toEqual([]);
  expect(rows).toContainEqual(expect.objectContaining({ body: HABIT.body, status: "active" }));
  expect((await lerim(env, "status")).unread_sessions).toBe(0);
  return pages;
}

describe("/lerim-learn gives the model every page whole, and its conversation is not learnt from", () => {
  it.each(DRIVERS)("in $client, over MCP", async (driver) => {
    const pages = await expectWholeReading(driver, overMcp);
    const largest = Math.max(...pages.map((page) => Buffer.byteLength(JSON.stringify(page))));
    expect(largest > 18_000, "a client with more room gets larger pages").toBe(!["codex", "pi"].includes(driver.client));
  });

  it("in codex, from the script of one of its own models", async () => {
    await expectWholeReading(driverOf("codex"), inScript, { flags: ["-m", "gpt-6-luna"] });
  });

  it.each([
    ["claude-code", ["--allowedTools=Bash"]],
    ["gemini-cli", ["--approval-mode", "yolo"]],
    ["opencode", []],
    ["pi", []],
  ])("in %s, through the shell", async (client, flags) => {
    await expectWholeReading(driverOf(client), inShell, {
      flags,
      async prepare(env) {
        await lerim(env, "connect", "remove", client, "--mode", "mcp");
        chmodSync(writeFile(join(env.home, "bin", "lerim"), `#!/bin/sh\nexec node ${CLI} "$@"\n`), 0o755);
        return { ...env, vars: { ...env.vars, PATH: `${join(env.home, "bin")}:${env.vars.PATH}` } };
      },
    });
  });
});

it("lets Claude Code call the two tools unasked only under the command", async () => {
  const { env, model } = await connected(driverOf("claude-code"), ({ tools, toolResults }) =>
    toolResults.length > 0 ? { text: "Done." } : overMcp("next", {}, tools),
  );
  await runProgram(env, "claude", ["-p"], { input: "Hello.", seconds: 150 });
  expect(model.requests.at(-1).toolResults).toEqual([expect.stringMatching(/permission/i)]);
});

it.each(DRIVERS)("shows the weekly notice on the terminal of $client, and not to its model", async (driver) => {
  const { env, model } = await connected(driver, () => ({ text: "Understood." }));
  const command = TERMINALS[driver.client];
  // script(1) gives the client a terminal.
  const terminal = spawn("script", ["-qfc", `stty cols 240 rows 50; exec ${command(env)}`, "/dev/null"], {
    cwd: env.cwd,
    env: { ...env.vars, TERM: "xterm-256color" },
  });
  onTestFinished(async () => terminal.kill() && (await once(terminal, "exit")));
  let screen = "";
  terminal.stdout.setEncoding("utf8").on("data", (chunk) => {
    screen += chunk;
  });
  const shown = () => stripVTControlCharacters(screen).replace(/[\s┃]/g, "");
  await expect.poll(shown, { timeout: 40_000 }).toContain("6conversationsofthisprojectareunread");
  await expect.poll(shown).toContain(learnCommandIn(driver.client));
  await expect.poll(() => model.requests.some(({ tools }) => tools.length > 0), { timeout: 40_000 }).toBe(true);
  expect(model.requests.map(({ body }) => body).join()).not.toContain("are unread");
});
