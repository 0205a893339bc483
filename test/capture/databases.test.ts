import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { openSqlite } from "../../src/runtime/sqlite.js";
import { writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";

function database(path, schema) {
  mkdirSync(dirname(path), { recursive: true });
  const db = openSqlite(path, { busyMilliseconds: 0 });
  onTestFinished(() => db.close());
  db.exec(schema);
  return db;
}

function cursorEditor(home) {
  const path = join(home, "Cursor", "User", "globalStorage", "state.vscdb");
  const columns = "(key text unique on conflict replace, value blob)";
  const db = database(path, `create table ItemTable ${columns}; create table cursorDiskKV ${columns}; pragma journal_mode = wal`);
  const put = (key, value) => db.prepare("insert into cursorDiskKV values (?, ?)").run(key, JSON.stringify(value));
  const chat = (id, texts) => {
    const headers = texts.map((_, at) => ({ bubbleId: `b${at}`, type: 1 + (at % 2) }));
    for (const [at, text] of texts.entries()) put(`bubbleId:${id}:b${at}`, { ...headers[at], text });
    put(`composerData:${id}`, {
      composerId: id,
      createdAt: 1772532000000,
      lastUpdatedAt: 1772532000000 + texts.length,
      fullConversationHeadersOnly: headers,
    });
  };
  return { path, db, chat };
}

describe("clients' databases", () => {
  it("names a layout that it does not know, and still reads the other agents", () => {
    const lerim = machine();
    database(join(lerim.home, ".local", "share", "opencode", "opencode.db"), "create table conversations_v9 (id text)");
    writeClaudeSession(lerim.home, [{ user: "hello" }]);
    expect(lerim.json(["ingest"])).toMatchObject({ indexed_sessions: 1, warnings: [{ code: "unknown_layout" }] });

    const status = lerim.json(["status"]);
    expect(status).toMatchObject({
      healthy: false,
      platforms: [
        { name: "claude", status: "ok" },
        { name: "opencode", status: "unreadable" },
      ],
    });
    expect(status.problems.join()).toContain("opencode.db");
    expect(lerim.run(["status"]).stdout).toContain("opencode.db");
  });

  it("reads a chat that is only in a live writer's WAL, and leaves the database as it was", () => {
    const lerim = machine();
    const { path, db, chat } = cursorEditor(lerim.home);
    chat("chat-1", ["where is the cart?", "In src/cart.ts."]);
    const before = readFileSync(path);
    db.exec("begin immediate");
    chat("uncommitted", ["not yet"]);

    lerim.json(["connect", "cursor", "--path", "~/Cursor/User/globalStorage"]);
    expect(lerim.json(["ingest"]).run_ids).toEqual(["chat-1"]);
    expect(lerim.json(["ingest"])).toMatchObject({ indexed_sessions: 0, skipped_sessions: 1 });
    db.exec("commit");
    expect(lerim.json(["ingest"]).run_ids).toEqual(["uncommitted"]);
    expect(readFileSync(path).equals(before)).toBe(true);
    expect(lerim.json(["unscoped"])).toMatchObject({ total: 2, count_by_agent: { cursor: 2 } });
  });

  it("exports a session to the cache, redacted, and reads that until the session changes", () => {
    const lerim = machine();
    const { chat } = cursorEditor(lerim.home);
    const secret = `ghp_${"a1B2".repeat(9)}`;
    chat("chat-1", [`use ${secret} for the bot`, "Fine."]);
    lerim.json(["connect", "cursor", "--path", "~/Cursor/User/globalStorage"]);
    lerim.json(["ingest"]);
    expect(readFileSync(join(lerim.home, ".lerim", "cache", "cursor", "chat-1.jsonl"), "utf8")).toContain(
      "use [REDACTED:github_token] for",
    );
    expect(lerim.storedBytes()).not.toContain(secret);

    const copy = join(lerim.home, ".lerim", "cache", "cursor", "chat-1.jsonl");
    writeFileSync(copy, readFileSync(copy, "utf8").replace("Fine.", "From the copy."));
    const texts = () => lerim.json(["session", "show", "chat-1"]).turns.map(({ text }) => text);
    lerim.json(["ingest", "--force"]);
    expect(texts()).toContain("From the copy.");
    chat("chat-1", ["first", "second", "third"]);
    lerim.json(["ingest"]);
    expect(texts()).toEqual(["first", "second", "third"]);
  });
});
