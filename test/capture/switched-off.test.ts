import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { claudeLines, claudePath, writeClaudeSession } from "../support/histories.js";
import { CLI, machine } from "../support/lerim.js";
import { jsonLines, scratchFolder, writeFile } from "../support/scratch.js";
import { workshop } from "../support/workshop.js";

const [BEFORE, SECRET, AFTER] = ["aardvark", "bluebird", "capybara"].map((word) => `Look into the ${word} invoices again.`);
const held = (shop) => ["aardvark", "bluebird", "capybara"].filter((word) => shop.storedBytes().includes(word));
const disabledHook = (id) => ({ input: JSON.stringify({ session_id: id, cwd: "/work/shop" }), env: { LERIM_DISABLE: "1" } });
const HOOK = ["hook", "session-start", "--agent", "claude"];

/** A file's time is coarser than the clock. */
async function switching(shop, name: "pause" | "resume") {
  await sleep(20);
  await shop.act(name);
  await sleep(20);
}

function cursorChat(home, id, stamp = () => "") {
  const path = writeFile(join(home, ".cursor/projects/work-shop/agent-transcripts", id, `${id}.jsonl`), "");
  const line = (role, text) => ({ role, message: { content: [{ type: "text", text }] } });
  return (text) =>
    appendFileSync(
      path,
      jsonLines([line("user", `${stamp()}<user_query>${text}</user_query>`), line("assistant", `On it: ${text}`)]),
    );
}

/** A fork of Codex's copies its parent's turns under new times. */
function rollout(home, id, texts, parent?) {
  const timestamp = new Date().toISOString();
  const header = (own, from?) => ({
    timestamp,
    type: "session_meta",
    payload: { id: own, timestamp, cwd: "/work/shop", forked_from_id: from },
  });
  const turns = texts.map((message) => ({ timestamp, type: "event_msg", payload: { type: "user_message", message } }));
  return writeFile(
    join(home, ".codex/sessions", `rollout-${id}.jsonl`),
    jsonLines([header(id, parent), ...(parent ? [header(parent)] : []), ...turns]),
  );
}

describe("a pause", () => {
  const toTheMinute = () => `<timestamp>${new Date().toUTCString().replace(/:\d\d GMT/, " (UTC)")}</timestamp>`;

  it.each([
    ["no times", undefined],
    ["times to the minute", toTheMinute],
  ])("is cut out of a Cursor transcript with %s, and what follows is kept", async (_, stamp) => {
    const shop = workshop();
    const say = cursorChat(shop.home, "chat", stamp);
    say(BEFORE);
    await shop.act("ingest");
    await switching(shop, "pause");
    say(SECRET);
    cursorChat(shop.home, "whole", stamp)("And the bluebird?");
    await switching(shop, "resume");
    say(AFTER);
    for (const force of [false, true]) await shop.act("ingest", { force });
    expect(held(shop)).toEqual(["aardvark", "capybara"]);
    const { turns } = await shop.act("sessionShow", { session_id: "chat" });
    expect(turns.flatMap(({ speaker, text }) => (speaker === "user" ? text : []))).toEqual([BEFORE, AFTER]);
  });

  it("holds in a new home that imports an export", async () => {
    const shop = workshop();
    await switching(shop, "pause");
    cursorChat(shop.home, "chat")(SECRET);
    await switching(shop, "resume");
    const path = join(shop.home, "export.jsonl");
    await shop.act("exportData", { output: path });
    rmSync(join(shop.home, ".lerim"), { recursive: true });
    const moved = machine(shop.home);
    moved.json(["import", path]);
    writeClaudeSession(shop.home, [{ user: AFTER }]);
    moved.json(["ingest"]);
    expect(held(moved)).toEqual(["capybara"]);
  });

  it("holds for a client that is connected only later", async () => {
    const shop = workshop();
    await switching(shop, "pause");
    const say = cursorChat(shop.home, "chat");
    say(SECRET);
    await switching(shop, "resume");
    say("Anything else?");
    cursorChat(shop.home, "later")(BEFORE);
    await shop.act("ingest");
    say(AFTER);
    await shop.act("ingest");
    expect(held(shop)).toEqual(["aardvark", "capybara"]);
  });

  it.each([true, false])("stays out of a fork that gives its copies new times (connected before: %s)", async (connected) => {
    const shop = workshop();
    rollout(shop.home, "earlier", [BEFORE]);
    if (connected) await shop.act("ingest");
    await switching(shop, "pause");
    const parent = rollout(shop.home, "parent", [SECRET]);
    await switching(shop, "resume");
    rollout(shop.home, "fork", [SECRET, AFTER], "parent");
    if (connected) rmSync(parent);
    await shop.act("ingest");
    expect(held(shop)).toEqual(["aardvark", "capybara"]);
  });

  it("does not keep out the same words when they are said again", async () => {
    const shop = workshop();
    await switching(shop, "pause");
    rollout(shop.home, "first", [SECRET]);
    await switching(shop, "resume");
    await shop.act("ingest");
    rollout(shop.home, "second", [SECRET]);
    await shop.act("ingest");
    expect(await shop.groups()).toEqual(["second"]);
  });
});

describe("a disabled conversation", () => {
  it("stays out of a fork that does not name it, title and all", async () => {
    const shop = workshop();
    shop.run(HOOK, disabledHook("private"));
    const lines = claudeLines([{ user: SECRET }, { assistant: "Done." }, { user: AFTER }], { id: "private" });
    writeFile(claudePath(shop.home, "private"), jsonLines(lines.slice(0, 2)));
    await sleep(20);
    const copied = lines.map((line) => ({ ...line, sessionId: "fork" }));
    writeFile(claudePath(shop.home, "fork"), jsonLines([...copied, { type: "ai-title", aiTitle: "The bluebird invoices" }]));
    await shop.act("ingest");
    expect(held(shop)).toEqual(["capybara"]);
  });

  it("takes a fork with it if its own transcript has gone", async () => {
    const shop = workshop();
    shop.run(HOOK, disabledHook("private"));
    rollout(shop.home, "fork", [SECRET, AFTER], "private");
    await shop.act("ingest");
    expect(held(shop)).toEqual([]);
  });
});

it.skipIf(process.platform === "win32")("holds to both when no byte can be written, or a line was cut short", async () => {
  const shop = workshop();
  writeClaudeSession(shop.home, [{ user: BEFORE }]);
  await shop.act("ingest");
  writeFileSync(join(shop.home, ".lerim/pauses.jsonl"), '{"session":"cut sho');
  const full = (args, { input = "", env = {} } = {}) =>
    spawnSync("/bin/sh", ["-c", 'ulimit -f 0; exec "$@"', "sh", process.execPath, CLI, ...args], {
      input,
      env: { ...shop.env, ...env },
    }).status;
  expect([full(HOOK, disabledHook("private")), full(["pause"])]).toEqual([0, 0]);
  writeClaudeSession(shop.home, [{ user: SECRET }], { id: "private" });
  rollout(shop.home, "paused", [SECRET]);
  await switching(shop, "resume");
  rollout(shop.home, "resumed", [AFTER]);
  await shop.act("ingest", { agent: "claude,codex" });
  expect(held(shop)).toEqual(["aardvark", "capybara"]);
});

describe("a restore", () => {
  it("into an empty home brings the pauses and the disabled conversations", async () => {
    const [shop, next] = [workshop(), workshop()];
    writeClaudeSession(shop.home, [{ user: BEFORE }]);
    rollout(shop.home, "earlier", [BEFORE]);
    await shop.act("ingest");
    shop.run(HOOK, disabledHook("private"));
    writeClaudeSession(shop.home, [{ user: SECRET }], { id: "private" });
    await switching(shop, "pause");
    rollout(shop.home, "paused", [SECRET]);
    await switching(shop, "resume");
    const { path } = await shop.act("backup", { folder: scratchFolder() });
    for (const folder of [".claude", ".codex"]) cpSync(join(shop.home, folder), join(next.home, folder), { recursive: true });
    await next.act("restore", { backup: path, yes: true });
    rollout(next.home, "later", [AFTER]);
    await next.act("ingest", { force: true });
    expect(held(next)).toEqual(["aardvark", "capybara"]);
  });

  it("revives no revoked token, even in place of a damaged store, and brings the valid ones to a new home", () => {
    const [lerim, next] = [machine(), machine()];
    const create = (name) => lerim.json(["token", "create", name, "--scope", "all", "--access", "read"]);
    const names = (one) => one.json(["token", "list"]).rows.map(({ name }) => name);
    for (const name of ["kept", "leaked"]) create(name);
    const { path } = lerim.json(["backup", scratchFolder()]);
    lerim.json(["token", "revoke", "leaked"]);
    create("newer");
    lerim.json(["restore", path, "--yes"]);
    expect(names(lerim)).toEqual(["kept", "newer"]);
    const later = lerim.json(["backup", scratchFolder()]).path;
    for (const suffix of ["-wal", "-shm"]) rmSync(join(lerim.home, `.lerim/lerim.db${suffix}`), { force: true });
    writeFileSync(join(lerim.home, ".lerim/lerim.db"), "damaged ".repeat(1000));
    lerim.json(["restore", path, "--yes"]);
    expect(names(lerim)).toEqual(["kept"]);
    next.json(["restore", later, "--yes"]);
    expect(names(next)).toEqual(["kept", "newer"]);
  });
});

it.skipIf(process.platform === "win32").each(["SIGINT", "SIGTERM"] as const)(
  "leaves no copy of piped input after %s",
  async (signal) => {
    const [lerim, temporary] = [machine(), scratchFolder()];
    const child = spawn(process.execPath, [CLI, "trace", "import", "-"], {
      env: { ...lerim.env, TMPDIR: temporary },
      cwd: lerim.home,
    });
    // More than a pipe holds, so the write ends only once the program is copying.
    await new Promise((resolve) => child.stdin.write(`user: ${SECRET}\n`.repeat(50_000), resolve));
    child.kill(signal);
    expect(await once(child, "exit")).toEqual([null, signal]);
    expect(readdirSync(temporary, { recursive: true })).toEqual([]);
  },
);
