import { appendFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { WORTH_A_THREAD } from "../../src/ingest/capture/read-ahead.js";
import { claudeLines, claudePath, git, repository, writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { PNG_IN_BASE64, writeRolloutOfImages } from "../support/rollout.js";
import { jsonLines, scratchFolder, writeFile } from "../support/scratch.js";

const RULE = "Never run migrations against staging on Fridays, because nobody is on call.";
const OTHER_RULE = "From now on always use pnpm in this repo, never npm.";
const prompts = (session) => session.turns.filter((turn) => turn.speaker === "user").map((turn) => turn.text);
const chatter = (count, from = 0) =>
  Array.from({ length: count }, (_, at) =>
    at % 2 ? { assistant: `It has ${from + at} lines.` } : { user: `how long is f${from + at}.ts?` },
  );

describe("capture", () => {
  it("finds the decision at the end of a rollout full of images, and keeps no image", () => {
    const lerim = machine();
    writeRolloutOfImages(lerim.home, 20e6, RULE);
    lerim.json(["ingest"]);
    expect(lerim.records()).toMatchObject([{ evidence: [{ quote: RULE }] }]);
    expect(lerim.storedBytes()).not.toContain(PNG_IN_BASE64);
  });

  it("splits on LF alone, reports a garbage line, and reads a torn line once it is whole", () => {
    const lerim = machine();
    const [first, second, last] = claudeLines([{ user: "one\u2028two" }, { assistant: "Fine." }, { user: RULE }], {
      id: "framing",
    }).map((line) => JSON.stringify(line));
    const path = writeFile(
      claudePath(lerim.home, "framing"),
      `\ufeff${first}\r\n{garbage\r\n\r\n${second}\r\n${last.slice(0, 60)}`,
    );
    expect(lerim.json(["ingest"]).warnings).toMatchObject([{ code: "invalid_json_line", line: 2, path }]);
    expect(prompts(lerim.json(["session", "show", "framing"]))).toEqual(["one\u2028two"]);

    appendFileSync(path, `${last.slice(60)}\r\n`);
    lerim.json(["ingest"]);
    lerim.json(["ingest"]);
    expect(prompts(lerim.json(["session", "show", "framing"]))).toEqual(["one\u2028two", RULE]);
  });

  it("follows a session as it grows, and reads one that was rewritten from its start", () => {
    const lerim = machine();
    const start = [{ user: RULE }, { assistant: "Noted." }, ...chatter(198)];
    writeClaudeSession(lerim.home, start, { id: "growing" });
    lerim.json(["ingest"]);
    const [before] = lerim.records();

    writeClaudeSession(lerim.home, [...start, ...chatter(4, 500), { user: OTHER_RULE }], { id: "growing" });
    expect(lerim.json(["ingest"])).toMatchObject({ extracted_sessions: 1, records_created: 1, records_updated: 0 });
    expect(lerim.json(["ingest"])).toMatchObject({ indexed_sessions: 0, extracted_sessions: 0, skipped_sessions: 1 });
    expect(lerim.json(["ingest", "--force"])).toMatchObject({ extracted_sessions: 1, records_created: 0, records_updated: 0 });
    expect(lerim.json(["query", "records", "count", "--kind", "episode", "--status", "all"]).count).toBe(1);

    writeClaudeSession(lerim.home, [{ user: "start over" }], { id: "growing" });
    lerim.json(["ingest"]);
    expect(lerim.json(["session", "show", "growing"]).turns).toMatchObject([{ turn: 206, text: "start over" }]);
    expect(lerim.records()).toHaveLength(2);
    expect(lerim.records()).toContainEqual(before);
  });

  it.each(["parent", "fork"])("counts copied history once when the %s is read first", (first) => {
    const lerim = machine();
    const parent = claudeLines([{ user: RULE }, { assistant: "Noted." }], { id: "parent" });
    const own = claudeLines([{ user: OTHER_RULE }, { assistant: "Will do." }], { id: "fork", at: "2026-03-04T10:00:00Z" });
    own[0].parentUuid = parent[1].uuid;
    const files = { parent, fork: [...parent.map((line) => ({ ...line, sessionId: "fork" })), ...own] };
    for (const id of first === "parent" ? ["parent", "fork"] : ["fork", "parent"]) {
      writeFile(claudePath(lerim.home, id), jsonLines(files[id]));
      lerim.json(["ingest"]);
    }
    const cited = lerim.records().map(({ evidence }) => evidence.map(({ session_id, quote }) => [session_id, quote]));
    expect(cited.sort()).toEqual([[["fork", OTHER_RULE]], [["parent", RULE]]]);
    expect(prompts(lerim.json(["session", "show", "fork"]))).toEqual([OTHER_RULE]);
    expect(prompts(lerim.json(["session", "show", "fork", "--all-turns"]))).toEqual([RULE, OTHER_RULE]);
    expect(lerim.json(["search", "staging Fridays"]).excerpts).toMatchObject([{ session_id: "parent" }]);
  });

  it("makes one project of a repository's folders, worktrees and clones, and another of its namesake", () => {
    const lerim = machine();
    const root = scratchFolder();
    const shop = repository(join(root, "a", "shop"), "git@example.com:acme/shop.git");
    mkdirSync(join(shop, "packages", "web"), { recursive: true });
    git(shop, "worktree", "add", join(root, "linked"));
    const folders = {
      root: shop,
      web: join(shop, "packages", "web"),
      deleted: join(shop, "gone", "away"),
      worktree: join(root, "linked"),
      clone: repository(join(root, "copy"), "https://someone:hunter2@example.com/Acme/shop"),
      namesake: repository(join(root, "b", "shop")),
    };
    for (const [id, cwd] of Object.entries(folders)) writeClaudeSession(lerim.home, [{ user: `hello from ${id}` }], { id, cwd });
    lerim.json(["ingest"]);

    const { namesake, ...same } = Object.fromEntries(
      lerim.json(["session", "list"]).rows.map((row) => [row.session_id, row.project_id]),
    );
    expect(Object.keys(same)).toHaveLength(5);
    expect(new Set(Object.values(same)).size).toBe(1);
    expect(namesake).not.toBe(same.root);
    expect(lerim.json(["context-brief", "status"], { cwd: folders.worktree }).project_id).toBe(same.root);
    expect(lerim.storedBytes()).not.toContain("hunter2");
  });

  it("joins a sub-folder to its repository when neither is on this machine, whichever comes first", () => {
    const lerim = machine();
    writeClaudeSession(lerim.home, [{ user: RULE, gitBranch: "main" }], { cwd: "/gone/shop/api/billing" });
    lerim.json(["ingest"]);
    writeClaudeSession(lerim.home, [{ user: "hello", gitBranch: "main" }], { cwd: "/gone/shop" });
    writeClaudeSession(lerim.home, [{ user: "what is in here?" }], { cwd: "/gone" });
    lerim.json(["ingest"]);
    expect(lerim.json(["project", "list"]).map(({ path }) => path)).toEqual(["/gone", "/gone/shop"]);
    expect(lerim.json(["search", "migrations", "--project", "shop"])).toMatchObject({ rows: [{}], excerpts: [{ text: RULE }] });
  });

  it("learns the same from a history that is long enough for threads as from one taken in small parts", () => {
    const edit = { type: "tool_use", id: "t1", name: "Write", input: { file_path: "/work/shop/CLAUDE.md", content: RULE } };
    const run = { type: "tool_use", id: "t2", name: "Bash", input: { command: "ls" } };
    const cited = ({ session_id, turn, speaker }) => `${session_id} ${turn} ${speaker}`;
    const [atOnce, inParts] = [Infinity, 20].map((part) => {
      const lerim = machine();
      for (let at = 0; at < WORTH_A_THREAD + 2; at++) {
        const said = [...chatter(2), { assistant: [run] }, { user: at % 2 ? RULE : OTHER_RULE }, { assistant: [edit] }];
        writeClaudeSession(lerim.home, said, { id: `s${at}`, cwd: `/work/shop${at}` });
        if ((at + 1) % part === 0) lerim.json(["ingest"]);
      }
      lerim.json(["ingest"]);
      const { rows } = lerim.json(["query", "records", "list", "--limit", "200"]);
      return rows.map(({ kind, status, body, evidence }) => [kind, status, body, evidence.map(cited)].join(" | ")).sort();
    });
    expect(atOnce).toContain(`constraint | active | ${RULE} | s1 4 user`);
    expect(atOnce).toEqual(inParts);
  });

  it("keeps records and quotes when the client deletes its transcript", () => {
    const lerim = machine();
    const path = writeClaudeSession(lerim.home, [{ user: RULE }, { assistant: "Noted." }], { id: "deleted" });
    lerim.json(["ingest"]);
    expect(lerim.json(["session", "show", "deleted"]).source_gone).toBe(false);
    rmSync(path);
    lerim.json(["ingest"]);
    const { record_id } = lerim.records()[0];
    expect(lerim.json(["why", record_id]).sources).toMatchObject([
      { quote: RULE, source_gone: true, turns: [{ text: RULE }, {}] },
    ]);
    expect(lerim.run(["why", record_id]).stdout).toContain("deleted its transcript");
  });

  it("works from a home with a space and accents, and reads both spellings of a Windows path as one", () => {
    const lerim = machine(join(scratchFolder(), "Zoë Ångström"));
    writeClaudeSession(lerim.home, [{ user: RULE }], { cwd: "C:\\Users\\A B\\app" });
    writeClaudeSession(lerim.home, [{ user: OTHER_RULE }], { cwd: "c:/Users/A B/app" });
    lerim.json(["ingest"]);
    expect(lerim.json(["project", "list"])).toMatchObject([{ name: "app", path: "C:\\Users\\A B\\app" }]);
    expect(lerim.records("--project", "c:/users/a b/app/")).toHaveLength(2);
  });
});
