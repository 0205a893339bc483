import { spawn } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { loadConfig } from "../../src/core/config/config.js";
import { perform } from "../../src/operations/framework/operation.js";
import { OPERATIONS } from "../../src/operations/index.js";
import { openStore } from "../../src/store/open.js";
import { applyChanges } from "../../src/store/records/record-changes.js";
import { engineVariables, onSqlite } from "../support/engine.js";
import { repository, writeClaudeSession } from "../support/histories.js";
import { CLI, machine } from "../support/lerim.js";
import { scratchEnvironment, writeFile } from "../support/scratch.js";

const [SCHEMA, PUSH, LOCKED] = [
  "The schema file is a snapshot.",
  "Never force-push a shared branch.",
  "Stop the watcher when the database is locked.",
];
const before = (tool_name, tool_input) => ({ hook_event_name: "PreToolUse", tool_name, tool_input });
const running = (command) => before("Bash", { command });
const READ = before("Read", { file_path: "db/schema.sql" });

async function shop() {
  const lerim = machine();
  const cwd = repository(join(lerim.home, "shop"));
  const env = scratchEnvironment({ home: lerim.home, cwd, vars: engineVariables(join(lerim.home, ".lerim")) });
  const person = (name, input) => perform(OPERATIONS[name], input, { env, atTerminal: true });
  const add = async (body, applies) => (await person("remember", { body, ...applies })).record_id;
  const input = (payload) => JSON.stringify({ session_id: "now", cwd, ...payload });
  function hook(payload, { agent = "claude", command = "tool" } = {}) {
    const { status, stdout, stderr } = lerim.run(["hook", command, "--agent", agent], { input: input(payload) });
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    return stdout ? JSON.parse(stdout) : undefined;
  }
  const given = (...call) => hook(...call)?.hookSpecificOutput.additionalContext ?? "";
  const refusal = (...call) => hook(...call)?.hookSpecificOutput.permissionDecisionReason;
  const ids = {
    schema: await add(SCHEMA, { files: ["db/schema.sql"] }),
    push: await add(PUSH, { commands: ["git push --force"] }),
  };
  await add(LOCKED, { errors: ["database is locked"] });
  return { ...lerim, cwd, own: env, person, add, input, hook, given, refusal, ids };
}

describe("a tool call", () => {
  it("gets a record for its file, command or error once, and again after compaction", async () => {
    const { hook, given } = await shop();
    expect(given({ source: "startup" }, { command: "session-start" })).not.toContain(SCHEMA);
    const failure = { ...running("make test"), hook_event_name: "PostToolUseFailure", error: "Exit code 2\ndatabase is locked" };
    expect(hook(failure).hookSpecificOutput).toEqual({
      hookEventName: "PostToolUseFailure",
      additionalContext: expect.stringContaining(LOCKED),
    });
    expect(hook(running("make && git push -u origin --force")).hookSpecificOutput).toEqual({
      hookEventName: "PreToolUse",
      additionalContext: expect.stringContaining(PUSH),
    });
    expect([given(READ).includes(SCHEMA), given(READ), given(failure)]).toEqual([true, "", ""]);
    expect(given({ prompt: "Is the schema file a snapshot?" }, { command: "prompt" })).toBe("");
    hook({ source: "compact" }, { command: "session-start" });
    expect([given(READ).includes(SCHEMA), given(READ)]).toEqual([true, ""]);
  });

  it("gets nothing of another project, or that has been changed or forgotten", async () => {
    const { home, cwd, given, json, ids, storedBytes } = await shop();
    expect(given({ ...READ, cwd: repository(join(home, "blog")) })).toBe("");
    json(["edit", ids.schema, "--file", "db/quokkafig.sql", "--file", "*.dump"], { cwd });
    expect([given(READ), given(before("Edit", { file_path: join(cwd, "a.dump") })).includes(SCHEMA)]).toEqual(["", true]);
    json(["forget", "--record", ids.schema, "--yes"]);
    expect(storedBytes()).not.toContain("quokkafig");
  });

  it("waits for the result where a client drops what comes before it", async () => {
    const { hook, given } = await shop();
    const call = { tool_name: "read_file", tool_input: { file_path: "db/schema.sql" } };
    expect(hook({ ...call, hook_event_name: "BeforeTool" }, { agent: "gemini" })).toBeUndefined();
    expect(given({ ...call, hook_event_name: "AfterTool" }, { agent: "gemini" })).toContain(SCHEMA);
    const failed = {
      hook_event_name: "postToolUse",
      tool_name: "Shell",
      tool_input: { command: "make" },
      tool_output: '{"stdout":"database is locked"}',
    };
    expect(hook(failed, { agent: "cursor" }).additional_context).toContain(LOCKED);
  });

  it("is answered when its payload is long, and when the client leaves the pipe open", async () => {
    const { given, input, env } = await shop();
    expect(given({ ...READ, tool_input: { padding: "é".repeat(200_000), ...READ.tool_input } })).toContain(SCHEMA);
    const child = spawn(process.execPath, [CLI, "hook", "tool", "--agent", "claude"], { env });
    child.stdin.write(input(running("git push --force")));
    expect(await text(child.stdout)).toContain(PUSH);
  });

  it("gives many records over several calls, the closest first", async () => {
    const { add, given } = await shop();
    for (const name of ["ant", "bee", "cod", "doe", "elk", "fox"])
      await add(`The ${name} table is sharded.`, { files: ["db/**"] });
    const [first, second, third] = [given(READ), given(READ), given(READ)].map((one) => one.match(/^- .*/gm) ?? []);
    expect([first.length, second.length, third.length]).toEqual([5, 2, 0]);
    expect(first[0]).toContain(SCHEMA);
  });

  onSqlite("opens no database when nothing applies, or nothing more", async () => {
    const { home, hook, given, input, env } = await shop();
    const parallel = Array.from({ length: 2 }, () => {
      const child = spawn(process.execPath, [CLI, "hook", "tool", "--agent", "claude"], { env });
      child.stdin.end(input(READ));
      return text(child.stdout);
    });
    expect((await Promise.all(parallel)).join()).toContain(SCHEMA);
    rmSync(join(home, ".lerim", "cache", "triggers.json"));
    expect([given(READ), given(running("git push --force")).includes(PUSH)]).toEqual(["", true]);

    const faults = writeFile(join(home, ".lerim", "faults.json"), "[]");
    writeFile(join(home, ".lerim", "lerim.db"), "damaged");
    for (const call of [READ, running("git push"), running("git push --force")]) expect(hook(call)).toBeUndefined();
    expect(readFileSync(faults, "utf8")).toBe("[]");
    expect(hook({ ...READ, session_id: "other" })).toBeUndefined();
    expect(readFileSync(faults, "utf8")).toContain("hook tool");
  });
});

it("gives each subagent the brief and its own records, apart from its parent's", async () => {
  const { add, hook, given } = await shop();
  await add("Always write tests first.", {});
  given({ source: "startup" }, { command: "session-start" });
  given(READ);
  const sub = { agent_id: "a1", hook_event_name: "SubagentStart" };
  expect(hook(sub, { command: "subagent-start" })).toEqual({
    hookSpecificOutput: { hookEventName: "SubagentStart", additionalContext: expect.stringContaining("tests first") },
  });
  const forced = running("git push --force");
  expect([given({ ...sub, ...READ }), given({ ...sub, ...forced }), given(forced), given(READ)].map(Boolean)).toEqual([
    true,
    true,
    true,
    false,
  ]);
});

describe("a guard", () => {
  it("refuses a command each time, with who said the rule, until it is lifted", async () => {
    const { home, cwd, json, records, person, hook, refusal } = await shop();
    const rule = "Never amend a published commit.";
    writeClaudeSession(home, [{ user: rule }], { cwd, at: "2026-03-02T10:00:00Z" });
    json(["ingest"]);
    const { record_id } = records().find(({ body }) => body === rule);
    const amend = running("git add . && git commit --amend");
    await expect(person("guard", { record_id })).rejects.toThrow("Say what to refuse");
    expect(hook(amend)).toBeUndefined();

    await person("guard", { record_id, commands: ["git commit --amend"] });
    expect(hook(amend).hookSpecificOutput.permissionDecision).toBe("deny");
    expect(refusal(amend)).toContain(`Said by the user on 2026-03-02: "${rule}"`);
    expect(hook({ ...amend, hook_event_name: "BeforeTool", tool_name: "run_shell_command" }, { agent: "gemini" }).decision).toBe(
      "deny",
    );
    expect([refusal(running("git commit -m amend")), refusal({ ...amend, cwd: repository(join(home, "blog")) })]).toEqual([
      undefined,
      undefined,
    ]);
    await person("unguard", { record_id });
    expect(refusal(amend)).toBeUndefined();
  });

  it("refuses an edit and not a read, also in a pause, and goes with undo", async () => {
    const { json, person, refusal, ids } = await shop();
    const edit = before("Write", { file_path: "db/schema.sql" });
    await person("guard", { record_id: ids.schema });
    expect(refusal(READ)).toBeUndefined();
    json(["pause"]);
    expect(refusal(edit)).toContain(SCHEMA);
    await person("undo", { record_id: ids.schema });
    expect(refusal(edit)).toBeUndefined();
  });

  it("outlasts a record that others repeat, replace or change, until a person ends it", async () => {
    const { own, json, cwd, person, refusal, ids } = await shop();
    const [record_id, forced] = [ids.push, running("git push --force")];
    await person("guard", { record_id });
    const store = await openStore(loadConfig(own));
    const set = { applies: JSON.stringify({ commands: ["git"] }) };
    await applyChanges(store, [{ type: "update", id: record_id, set, reason: "Changed by a teammate." }]);
    await store.close();
    json(["edit", ids.schema, "--body", PUSH], { cwd });
    expect(json(["guard"]).guards).toMatchObject([{ commands: ["git push --force"], record: { status: "archived" } }]);
    expect(refusal(forced)).toContain("its guard has not been lifted");
    expect(refusal(running("git status"))).toBeUndefined();
    await person("review", { verdict: "reject", record_id });
    expect(refusal(forced)).toBeUndefined();
  });

  it("refuses only what was named, and follows an edit and its undo", async () => {
    const { person, refusal, ids } = await shop();
    const record_id = ids.schema;
    const calls = [running("pg_dump"), running("psql"), { ...READ, tool_name: "Write" }];
    const refused = () => calls.map((call) => refusal(call) !== undefined);
    await person("guard", { record_id, commands: ["pg_dump"] });
    expect(refused()).toEqual([true, false, false]);
    await person("edit", { record_id, commands: ["psql"], files: ["db/**"] });
    expect(refused()).toEqual([false, true, false]);
    await person("undo", { record_id });
    expect(refused()).toEqual([true, false, false]);
  });

  it("takes a file by its full path, and refuses one that it could never see", async () => {
    const { cwd, person, refusal, ids } = await shop();
    const record_id = ids.schema;
    await expect(person("guard", { record_id, files: ["~/.ssh/config"] })).rejects.toThrow("outside this repository");
    await person("guard", { record_id, files: [join(cwd, "db", "schema.sql")] });
    expect(refusal({ ...READ, tool_name: "Write" })).toContain(SCHEMA);
  });

  onSqlite("is not lifted by a restore without a word", async () => {
    const { home, run, person, ids } = await shop();
    run(["backup", join(home, "saved")]);
    const restore = () => run(["restore", join(home, "saved"), "--yes"]).stdout;
    await person("guard", { record_id: ids.push });
    expect([restore(), restore()].map((said) => said.includes("Your guards have changed"))).toEqual([true, false]);
  });

  it("is set, changed and lifted by a person alone, and does not travel", async () => {
    const { home, run, json, person, ids } = await shop();
    const id = ids.push;
    expect(run(["guard", id]).stderr).toContain("Only a person");
    await person("guard", { record_id: id });
    for (const command of [
      ["unguard", id],
      ["edit", id, "--command", "git"],
      ["review", "reject", id],
      ["undo", id],
      ["forget", "--record", id, "--yes"],
    ])
      expect(run(command), command[0]).toMatchObject({ status: 1, stderr: expect.stringContaining("Only a person") });
    await person("edit", { record_id: id, commands: ["git push -f"] });
    expect(json(["guard"]).guards).toMatchObject([{ commands: ["git push -f"], files: [] }]);

    const other = machine();
    other.json(["import", writeFile(join(home, "export.jsonl"), run(["export"]).stdout)]);
    expect(other.json(["guard"]).guards).toEqual([]);
  });
});
