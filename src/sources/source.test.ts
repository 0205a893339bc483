import { appendFileSync, readFileSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { jsonLines, scratchFolder, writeFile } from "../../test/support/scratch.js";
import { copyStore, humanMessages, readStore, sourceNamed } from "../../test/support/sources.js";
import { openSqlite } from "../runtime/sqlite.js";
import { SOURCES } from "./index.js";

const fixture = (name) => copyStore(resolve(import.meta.dirname, "../../fixtures", name));
const prompt = (content) => ({ type: "user", uuid: content, message: { role: "user", content } });
const fingerprints = (source, roots) => new Map(source.scan(roots).refs.map(({ id, fingerprint }) => [id, fingerprint]));
const changed = (source, roots, known) => source.list(roots, { known }).refs.map(({ id }) => id);
const claude = sourceNamed("claude");

describe("default roots", () => {
  const home = resolve("/me");
  const rootsOf = (id, platform, vars = {}) => sourceNamed(id).defaultRoots({ home, cwd: home, platform, vars });

  it.each([
    ["claude", "linux", ".claude/projects"],
    ["codex", "win32", ".codex/sessions"],
    ["cursor", "linux", ".config/Cursor/User/globalStorage"],
    ["cursor", "darwin", "Library/Application Support/Cursor/User/globalStorage"],
    ["cursor", "win32", "AppData/Roaming/Cursor/User/globalStorage"],
    ["opencode", "darwin", ".local/share/opencode"],
  ])("of %s on %s start with %s", (id, platform, path) => {
    expect(rootsOf(id, platform)[0]).toBe(join(home, path));
  });

  it.each([
    ["claude", "CLAUDE_CONFIG_DIR", ["projects"]],
    ["codex", "CODEX_HOME", ["sessions", "archived_sessions"]],
    ["opencode", "XDG_DATA_HOME", ["opencode"]],
    ["pi", "PI_CODING_AGENT_DIR", ["sessions"]],
    ["pi", "PI_CODING_AGENT_SESSION_DIR", [""]],
    ["gemini", "GEMINI_CLI_HOME", [".gemini/tmp"]],
    ["copilot", "COPILOT_HOME", ["session-state"]],
    ["cline", "CLINE_DIR", ["data/sessions", "data/tasks"]],
    ["openclaw", "OPENCLAW_STATE_DIR", ["agents"]],
    ["letta-code", "LETTA_TRANSCRIPT_ROOT", [""]],
  ])("of %s are replaced by %s", (id, name, paths) => {
    expect(rootsOf(id, "linux", { [name]: "~/moved" })).toEqual(paths.map((path) => join(home, "moved", path)));
  });
});

describe("listing", () => {
  it("gives no two sources the same name", () => {
    const names = SOURCES.flatMap(({ id, aliases }) => [id, ...aliases]);
    expect(new Set(names).size).toBe(names.length);
  });

  it.each(SOURCES)("$id finds nothing, quietly, where there is nothing", (source) => {
    expect(source.scan([scratchFolder(), join(scratchFolder(), "missing")])).toEqual({ refs: [], warnings: [] });
  });

  it("counts, finds, and lists a window newest first", () => {
    const root = scratchFolder();
    for (const day of [1, 2, 3]) {
      const time = new Date(Date.UTC(2026, 0, day));
      utimesSync(writeFile(join(root, `s${day}.jsonl`), jsonLines([prompt("hello")])), time, time);
    }
    const { refs, present } = claude.list([root], { since: "2026-01-02" });
    expect(refs.map(({ id }) => id)).toEqual(["s3", "s2"]);
    expect(present.size).toBe(3);
    expect(claude.list([root, root]).present.size).toBe(3);
    expect(claude.list([root]).refs.find(({ id }) => id === "s1").path).toBe(join(root, "s1.jsonl"));
  });

  it("goes past looping and dangling links", () => {
    const root = scratchFolder();
    writeFile(join(root, "project", "good.jsonl"), jsonLines([prompt("hello")]));
    symlinkSync(root, join(root, "project", "loop"), "junction");
    symlinkSync(join(root, "gone"), join(root, "project", "dangling.jsonl"), "junction");
    expect(readStore(claude, [root]).sessions.map(humanMessages)).toEqual([["hello"]]);
  });

  it("lists a session again when its subagent writes, from a folder or from its file", () => {
    const root = scratchFolder();
    const file = writeFile(join(root, "lead.jsonl"), jsonLines([prompt("hello")]));
    const subagent = writeFile(join(root, "lead", "subagents", "agent-1.jsonl"), "");
    const known = fingerprints(claude, [root]);
    appendFileSync(subagent, jsonLines([prompt("brief")]));
    expect(changed(claude, [root], known)).toEqual(["lead"]);
    expect(fingerprints(claude, [file])).toEqual(fingerprints(claude, [root]));
  });

  it("names the file and the remedy when a listed session has gone", () => {
    const path = writeFile(join(scratchFolder(), "s.jsonl"), jsonLines([prompt("hello")]));
    const [ref] = claude.scan([path]).refs;
    rmSync(path);
    expect(() => claude.read(ref)).toThrow(/s\.jsonl could not be read.*lerim ingest/);
  });

  it.each(["claude", "codex", "pi", "copilot", "letta-code"])("%s reports a log in a format that it does not know", (id) => {
    const path = writeFile(join(scratchFolder(), "s.jsonl"), jsonLines([{ schema: 9, said: "hello" }]));
    expect(readStore(sourceNamed(id), [path]).warnings).toMatchObject([{ code: "unknown_layout", path }]);
  });

  it("reports a damaged database and reads the store beside it", () => {
    const root = fixture("opencode/version-1");
    const path = writeFile(join(root, "opencode-beta.db"), "not a database, whatever its name says");
    const { sessions, warnings } = readStore(sourceNamed("opencode"), [root]);
    expect(sessions).toHaveLength(2);
    expect(warnings).toMatchObject([{ code: "unreadable", path }]);
  });

  it.each(["User", "User/globalStorage", "User/globalStorage/state.vscdb"])("takes Cursor's %s as a root", (path) => {
    const { sessions } = readStore(sourceNamed("cursor"), [join(fixture("cursor/editor"), path)]);
    expect(sessions.map(({ cwd }) => cwd)).toEqual(["c:\\My Work\\ferry", "/srv/ferry", "c:\\My Work\\ferry"]);
  });
});

describe("a database that its client has open", () => {
  function writerOn(path) {
    const writer = openSqlite(path, { busyMilliseconds: 0 });
    onTestFinished(() => writer.close());
    writer.exec("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0");
    return writer;
  }

  it("gives the Cursor chat that is only in the log, and changes nothing", () => {
    const cursor = sourceNamed("cursor");
    const roots = [fixture("cursor/editor")];
    const path = join(roots[0], "User", "globalStorage", "state.vscdb");
    const writer = writerOn(path);
    const put = (key, value) => writer.prepare("INSERT INTO cursorDiskKV VALUES (?, ?)").run(key, JSON.stringify(value));
    const known = fingerprints(cursor, roots);
    put("composerData:new", { fullConversationHeadersOnly: [{ bubbleId: "1" }] });
    put("bubbleId:new:1", { type: 1, text: "Only in the log." });
    const bytes = () => Buffer.concat([readFileSync(path), readFileSync(`${path}-wal`)]);
    const before = bytes();

    writer.exec("BEGIN IMMEDIATE");
    expect(changed(cursor, roots, known)).toEqual(["new"]);
    expect(humanMessages(cursor.read(cursor.list(roots).refs.find(({ id }) => id === "new")).session)).toEqual([
      "Only in the log.",
    ]);
    writer.exec("COMMIT");
    expect(bytes().equals(before)).toBe(true);
    expect(writer.prepare("PRAGMA wal_checkpoint(TRUNCATE)").get().busy).toBe(0);

    const again = fingerprints(cursor, roots);
    put("bubbleId:sub:b8", { type: 2, text: "The subagent's reply, rewritten." });
    expect(changed(cursor, roots, again)).toEqual(["split"]);
  });

  it("notices an OpenCode part that changed while its session's time did not", () => {
    const opencode = sourceNamed("opencode");
    const roots = [fixture("opencode/version-1")];
    const known = fingerprints(opencode, roots);
    writerOn(join(roots[0], "opencode.db")).exec("UPDATE part SET time_updated = time_updated + 1 WHERE session_id = 'ses_c'");
    expect(changed(opencode, roots, known)).toEqual(["ses_c"]);
  });
});

describe("long lines", () => {
  it("keeps a Claude Code failure whose flag comes after a long output", () => {
    const result = { type: "tool_result", content: `${"log ".repeat(200_000)}the cause`, is_error: true };
    const line = { type: "user", message: { role: "user", content: [result] }, uuid: "2" };
    const [{ turns }] = readStore(claude, [writeFile(join(scratchFolder(), "s.jsonl"), jsonLines([line]))]).sessions;
    expect(turns).toMatchObject([{ text: expect.stringMatching(/the cause$/), metadata: { failed: true } }]);
  });

  it("keeps the words beside a Codex image, and not the history that compaction repeats", () => {
    const image = `data:image/png;base64,${"A".repeat(400_000)}`;
    const event = (payload) => ({ type: "event_msg", payload });
    const lines = [
      { type: "session_meta", payload: { id: "s" } },
      event({ type: "user_message", images: [image], message: "Match this design." }),
      {
        type: "compacted",
        payload: { replacement_history: [{ role: "user", content: [{ text: "Match this design." }, { image }] }] },
      },
      event({ type: "user_message", message: `${image.slice(0, 40_000)} is the logo` }),
    ];
    const { sessions } = readStore(sourceNamed("codex"), [writeFile(join(scratchFolder(), "r.jsonl"), jsonLines(lines))]);
    expect(humanMessages(sessions[0]).map((text) => text.slice(-11))).toEqual(["his design.", "is the logo"]);
  });
});

it("gives an old Codex fork's copies the keys of the originals, though their times differ", () => {
  const [parent, fork] = readStore(sourceNamed("codex"), [fixture("codex/fork-and-subagent")]).sessions;
  expect(fork.turns[0].at).not.toBe(parent.turns[0].at);
  expect(fork.turns[0]).toMatchObject({ text: parent.turns[0].text, key: "a" });
  expect(parent.turns[0].key).toBe("a");
});
