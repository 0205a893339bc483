import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { awaitCatchUp } from "../../src/background/catch-up.js";
import { currentEnvironment } from "../../src/core/environment.js";
import { perform } from "../../src/operations/framework/operation.js";
import { OPERATIONS } from "../../src/operations/index.js";
import { pointAtModel } from "../../src/verify/conversation.js";
import { DRIVERS } from "../../src/verify/drivers.js";
import { runProgram } from "../../src/verify/process.js";
import { scratchHome } from "../../src/verify/scratch-home.js";
import { startScriptedModel } from "../../src/verify/scripted-model.js";
import { CLI } from "../support/lerim.js";
import { scratchFolder, writeFile } from "../support/scratch.js";

const RULES = {
  file: "The ledger file is a snapshot.",
  error: "Fetch the quokkafig data when it is missing.",
  guard: "Never make marker files.",
  edit: "Never write into the vendor folder.",
  always: "Always write the tests first.",
};

const bash = (name) => (command) => [name, { command, description: "Run" }];
/** Each client's flags, which approve all, and its calls to read a file, run a command and write a file. */
const TOOLS = {
  "claude-code": {
    flags: ["-p", "--allowedTools=Bash,Read,Write,Agent"],
    read: (file_path) => ["Read", { file_path }],
    run: bash("Bash"),
    write: (file_path) => ["Write", { file_path, content: "x" }],
  },
  codex: {
    flags: ["exec", "--skip-git-repo-check", "-s", "danger-full-access", "-"],
    read: (path) => ["exec_command", { cmd: `sed -n 1,20p ${path}` }],
    run: (cmd) => ["exec_command", { cmd }],
    write: (path) => [
      "exec_command",
      { cmd: `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${path}\n+x\n*** End Patch\nEOF` },
    ],
  },
  "gemini-cli": {
    flags: ["--approval-mode", "yolo", "-p", ""],
    read: (file_path) => ["read_file", { file_path }],
    run: bash("run_shell_command"),
    write: (file_path) => ["write_file", { file_path, content: "x" }],
  },
  opencode: {
    flags: ["run", "--title", "Tools"],
    read: (filePath) => ["read", { filePath }],
    run: bash("bash"),
    write: (filePath) => ["write", { filePath, content: "x" }],
  },
  pi: {
    flags: ["-p"],
    read: (path) => ["read", { path }],
    run: bash("bash"),
    write: (path) => ["write", { path, content: "x" }],
  },
};

async function connected(driver, script) {
  const model = await startScriptedModel(script);
  const env = pointAtModel(driver, scratchHome(scratchFolder(), currentEnvironment()), model.url);
  onTestFinished(() => Promise.all([model.close(), awaitCatchUp(env)]));
  const person = (name, input) => perform(OPERATIONS[name], input, { env, atTerminal: true });
  const add = async (body, applies) => (await person("remember", { body, ...applies })).record_id;
  await add(RULES.always, {});
  await add(RULES.file, { files: ["db/ledger.sql"] });
  await add(RULES.error, { errors: ["no such file"] });
  await person("guard", { record_id: await add(RULES.guard, { commands: ["touch"] }) });
  await person("guard", { record_id: await add(RULES.edit, { files: ["vendor/**"] }) });
  const init = [CLI, "init", "--yes", "--trust-hooks", "--skip-model"];
  const { code, output } = await runProgram(env, process.execPath, init, { seconds: 120 });
  expect(code, output).toBe(0);
  const turn = () => runProgram(env, driver.program, TOOLS[driver.client].flags, { input: "Carry on.", seconds: 150 });
  return { model, env, turn };
}

function calling([name, input], { tools }) {
  const call = tools.find((tool) => tool.name === name);
  return call ? { call, input: JSON.stringify(input) } : { text: `No ${name} among ${tools.map((tool) => tool.name)}` };
}

it.each(DRIVERS)("gives $client's model a file's record, an error's record and two refusals", async (driver) => {
  const { read, run, write } = TOOLS[driver.client];
  let steps = [];
  const { model, env, turn } = await connected(driver, (request) => {
    const step = request.tools.length > 0 && steps[request.toolResults.length];
    return step ? calling(step, request) : { text: "Done." };
  });
  const [ledger, vendored] = [writeFile(join(env.cwd, "db", "ledger.sql"), "select 1;\n"), join(env.cwd, "vendor", "a.txt")];
  steps = [
    read(ledger),
    run("true && ls absent"),
    run("true && touch marker"),
    write(vendored),
    run("mkdir allowed"),
    read(ledger),
  ];
  const { output } = await turn();

  const bodies = model.requests.filter(({ tools }) => tools.length > 0).map(({ body }) => body);
  const arrivals = Object.values(RULES).map((rule) => bodies.findIndex((body) => body.includes(rule)));
  expect(arrivals, `${output.slice(-1500)}\n${model.requests.at(-1)?.toolResults}`).toEqual([1, 2, 3, 4, 0]);
  expect(bodies.at(-1).split(RULES.file)).toHaveLength(2);
  expect([join(env.cwd, "marker"), vendored, join(env.cwd, "allowed")].map(existsSync)).toEqual([false, false, true]);
});

it("gives Claude Code's subagent the brief", async () => {
  const task = "Count the wombats.";
  const isSubagent = ({ body }) => body.includes(task) && !body.includes("Carry on.");
  const { model, turn } = await connected(DRIVERS[0], (request) =>
    isSubagent(request) || request.toolResults.length > 0
      ? { text: "Done." }
      : calling(["Agent", { description: "Count", prompt: task, subagent_type: "general-purpose" }], request),
  );
  const { output } = await turn();
  expect(model.requests.find(isSubagent)?.body, output).toContain(RULES.always);
});
