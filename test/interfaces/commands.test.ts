import { existsSync, mkdirSync, readFileSync, statSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { writeFile } from "../support/scratch.js";

function history(...days) {
  const lerim = machine();
  for (const at of days)
    utimesSync(
      writeClaudeSession(lerim.home, [{ user: `hello on ${at}` }], { id: `session-${at}`, at }),
      new Date(at),
      new Date(at),
    );
  return lerim;
}

describe("the program", () => {
  it("prints help for a bare group, and suggests the command that was meant", () => {
    const lerim = machine();
    expect(lerim.run(["--version"]).stdout).toMatch(/^lerim \d+\.\d+\.\d+\n$/);
    expect(lerim.run(["project"])).toMatchObject({ status: 0, stdout: expect.stringContaining("exclude") });
    expect(lerim.run(["serch", "x"])).toMatchObject({ status: 2, stderr: expect.stringContaining("Did you mean search?") });
    expect(JSON.parse(lerim.run(["--json", "queue", "--status", "late"]).stdout)).toMatchObject({
      error: true,
      message: expect.stringContaining("--status"),
    });
    expect(existsSync(join(lerim.home, ".lerim"))).toBe(false);
  });

  it("names a config that does not parse", () => {
    const lerim = machine();
    const path = writeFile(join(lerim.home, ".lerim", "config.toml"), "[projects\n");
    expect(lerim.run(["status"])).toMatchObject({ status: 1, stderr: expect.stringContaining(path) });
  });

  it.runIf(process.platform !== "win32")("keeps its folder and store to their owner", () => {
    const lerim = history("2026-03-01");
    lerim.json(["ingest"]);
    expect([".lerim", ".lerim/lerim.db"].map((path) => statSync(join(lerim.home, path)).mode & 0o777)).toEqual([0o700, 0o600]);
  });
});

describe("ingest", () => {
  it("takes a window, a limit, one session, or a dry run", () => {
    const lerim = history("2026-03-01", "2026-03-05", "2026-03-09");
    const previewed = (...args) => lerim.json(["ingest", "--dry-run", ...args]).run_ids.map((id) => id.slice(-2));
    expect(previewed()).toEqual(["09", "05", "01"]);
    expect(previewed("--since", "2026-03-02", "--until", "2026-03-05")).toEqual(["05"]);
    expect(previewed("--window", "1s")).toEqual([]);
    expect(previewed("--window", "all", "--max-sessions", "2")).toEqual(["09", "05"]);
    expect(previewed("--run-id", "session-2026-03-01", "--agent", "Claude-Code")).toEqual(["01"]);
    expect(lerim.json(["status"])).toMatchObject({ sessions_indexed_count: 0, connected_agents: [] });
    for (const args of [
      ["--window", "soon"],
      ["--agent", "clippy"],
      ["--max-sessions", "0"],
      ["--window", "1d", "--since", "2026-03-01"],
    ]) {
      expect(lerim.run(["ingest", ...args]).status).toBe(2);
    }
    expect(lerim.run(["ingest", "--run-id", "absent"]).status).toBe(1);
  });

  it("queues without extracting, then drains the queue", () => {
    const lerim = history("2026-03-01", "2026-03-05");
    expect(lerim.json(["ingest", "--no-extract"])).toMatchObject({ indexed_sessions: 2, extracted_sessions: 0 });
    expect(lerim.json(["queue", "--status", "pending"]).jobs).toMatchObject([
      { run_id: "session-2026-03-01", repo_path: "/work/shop" },
      {},
    ]);
    expect(lerim.json(["ingest"])).toMatchObject({ indexed_sessions: 0, extracted_sessions: 2 });
    expect(lerim.json(["queue"])).toMatchObject({ jobs: [], queue: { done: 2 } });
  });

  it("goes past a session that cannot be read, which can be retried or skipped", () => {
    const lerim = history("2026-03-01");
    const id = "0199aaaa-bbbb-7ccc-8ddd-eeeeeeeeeeee";
    const chat = join(lerim.home, ".gemini", "tmp", "shop", "chats", "session-2026-03-03T10-00-0199aaaa.json");
    truncateSync(writeFile(chat, `{"sessionId": "${id}", "projectHash": "ab", "messages": [`), 300 * 1024 * 1024);
    const { status, stdout } = lerim.run(["ingest", "--json"]);
    expect([status, JSON.parse(stdout)]).toMatchObject([3, { code: 3, extracted_sessions: 1, failed_sessions: 1 }]);
    expect(lerim.json(["ingest"]).failed_sessions).toBe(0);
    expect(lerim.json(["queue", "--failed"]).jobs).toMatchObject([
      { run_id: id, attempts: 1, error: expect.stringContaining("256 MB") },
    ]);

    expect(
      [["retry"], ["retry", "0199"], ["retry", "ffffffff"], ["retry", "session-2026"]].map((args) => lerim.run(args).status),
    ).toEqual([2, 2, 1, 1]);
    expect(lerim.json(["retry", "0199aaaa"]).run_ids).toEqual([id]);
    expect(lerim.run(["ingest"]).status).toBe(1);
    expect(lerim.json(["skip", "--all"]).run_ids).toEqual([id]);
    expect(lerim.json(["status"]).healthy).toBe(true);
  });
});

describe("connect", () => {
  it("connects, lists and removes, and does not reconnect what was removed", () => {
    const lerim = history("2026-03-01");
    expect(lerim.json(["connect", "auto"]).adapters).toContainEqual(
      expect.objectContaining({ name: "claude", status: "connected" }),
    );
    expect(lerim.json(["connect", "list"]).platforms).toMatchObject([
      { name: "claude", session_count: 1, connected_at: expect.any(String) },
    ]);
    expect(
      [["claude", "--path", "~/absent"], ["clippy"], ["remove", "codex"]].map((args) => lerim.run(["connect", ...args]).status),
    ).toEqual([1, 2, 0]);
    lerim.json(["connect", "remove", "claude"]);
    expect(lerim.json(["ingest"]).indexed_sessions).toBe(0);
  });
});

describe("project", () => {
  it("adds and removes a folder with a dot in its name, keeping the rest of the config", () => {
    const lerim = machine();
    const original = "\ufeff# mine\r\n[server]\r\nport = 9000 # not the default\r\n";
    const config = writeFile(join(lerim.home, ".lerim", "config.toml"), original);
    for (const parent of ["a", "b"]) mkdirSync(join(lerim.home, parent, "my.app"), { recursive: true });
    lerim.json(["project", "add", "a/my.app", "--source-profile", "ops"]);
    lerim.json(["project", "add", "~/b/my.app"]);
    writeClaudeSession(lerim.home, [{ user: "hello" }], { cwd: join(lerim.home, "a", "my.app", "deep", "down") });
    lerim.json(["ingest"]);
    expect(lerim.json(["project", "list"])).toMatchObject([
      { name: "my.app", record_count: 1 },
      { name: expect.stringMatching(/^my\.app-\w{6}$/) },
    ]);
    expect(lerim.json(["session", "list"]).rows).toMatchObject([{ source_profile: "ops" }]);
    expect(readFileSync(config, "utf8")).toContain("port = 9000 # not the default");
    expect(readFileSync(`${config}.before-lerim-js`, "utf8")).toBe(original);

    lerim.json(["project", "remove", "my.app"]);
    expect(lerim.json(["project", "list"])).toContainEqual(expect.objectContaining({ registered: false, record_count: 1 }));
    expect(
      [
        ["add", "absent"],
        ["add", "a", "--source-profile", "chef"],
        ["remove", "nope"],
      ].map((args) => lerim.run(["project", ...args]).status),
    ).toEqual([1, 1, 1]);
  });

  it("stores nothing from an excluded folder until that is undone", () => {
    const lerim = machine();
    const client = join(lerim.home, "client");
    writeClaudeSession(lerim.home, [{ user: "the merger is confidential" }], { cwd: join(client, "app") });
    lerim.json(["project", "exclude", client]);
    expect(lerim.json(["ingest"])).toMatchObject({ indexed_sessions: 0, excluded_sessions: 1 });
    expect(lerim.storedBytes()).not.toContain("merger");
    lerim.json(["project", "exclude", client, "--undo"]);
    expect(lerim.json(["ingest"]).indexed_sessions).toBe(1);
  });
});
