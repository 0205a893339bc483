import { cpSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { applicationData } from "../../src/core/environment.js";
import { openSqlite } from "../../src/runtime/sqlite.js";
import { git, repository, writeClaudeSession } from "../support/histories.js";
import { jsonLines, scratchEnvironment, writeFile } from "../support/scratch.js";
import { laptop, REMOTES, teamServer } from "../support/team.js";
import { ran, workshop } from "../support/workshop.js";

const VAT = "Always round VAT per line, never on the total.";
const CARDS = "Never print the card number on a receipt.";
const ACME = "git@git.example:acme/kiosk.git";
const pushed = (url) => ran("git push -u origin HEAD", `To ${url}\n * [new branch]      HEAD -> topic`);
const linked = (repository) => ({ type: "pr-link", message: undefined, prUrl: `https://git.example/${repository}/pull/7` });
const committed = (id) => ran('git commit -m "Tidy"', `[topic ${id}] Tidy\n 1 file changed`);
const logged = (id) => ran("git log --oneline -3", `${id} Tidy\n0a0a0a0 Start`);

describe("one folder, two repositories", () => {
  it.each([
    ["with remotes", ACME, "git@git.example:zenith/kiosk.git"],
    ["the second with none", ACME, undefined],
    ["with none", undefined, undefined],
  ])("are two projects: %s", async (_, first, second) => {
    const shop = workshop();
    const cwd = shop.repository("code/kiosk", first);
    await shop.say({ a: { cwd, text: VAT } });
    rmSync(cwd, { recursive: true });
    shop.repository("code/kiosk", second);
    expect(await shop.brief(cwd)).not.toContain(VAT);
    await shop.say({ b: { cwd, text: CARDS } });
    expect(await shop.groups()).toEqual(["a", "b"]);
    expect(await shop.rules(cwd)).toEqual([CARDS]);
    expect(new Set(await shop.names()).size).toBe(2);
    await expect(shop.act("recordsList", { project: "kiosk" })).rejects.toThrow("Several projects");
  });

  it("do not share the first one's team", async () => {
    const [server, shop] = [await teamServer(), laptop("api", REMOTES[0])];
    await shop.act("login", { url: server.url, token: await server.token("first") });
    await shop.say(VAT);
    await shop.act("share");
    rmSync(shop.cwd, { recursive: true });
    repository(shop.cwd, "git@git.example:zenith/api.git");
    await shop.say(CARDS, { at: "2026-03-05T10:00:00Z" });
    await shop.act("remember", { body: "Always deploy from the release branch." });
    await shop.sync();
    expect(await shop.bodies()).toContain(CARDS);
    expect(await server.bodies()).toEqual([VAT]);
  });

  it("each keep the sessions that were not read before the swap", async () => {
    const shop = workshop();
    const cwd = shop.repository("code/kiosk", ACME);
    await shop.say({ a: { cwd } });
    shop.write({ late: { cwd }, other: { cwd, lines: pushed("git@git.example:third/kiosk.git"), at: "2025-01-01T10:00:00Z" } });
    rmSync(cwd, { recursive: true });
    await new Promise((resolve) => setTimeout(resolve, 20));
    shop.repository("code/kiosk", "git@git.example:zenith/kiosk.git");
    await shop.say({ b: { cwd } });
    expect(await shop.groups()).toEqual(["a late", "b", "other"]);
  });
});

describe("a repository keeps its memory", () => {
  it("when its remote changes, or it is cloned afresh", async () => {
    const shop = workshop();
    const cwd = shop.repository("kiosk", "git@git.example:starters/kiosk.git");
    await shop.say({ a: { cwd, text: VAT } });
    git(cwd, "remote", "set-url", "origin", ACME);
    await shop.say({ b: { cwd }, starter: { cwd: shop.repository("next", "git@git.example:starters/other.git") } });
    rmSync(cwd, { recursive: true });
    await shop.say({
      c: { cwd: shop.repository("kiosk", ACME) },
      d: { cwd: shop.repository("again", "git@git.example:starters/kiosk.git") },
    });
    expect(await shop.groups()).toEqual(["a b c", "d", "starter"]);
  });

  it("when its folder is renamed and it has no remote, though a copy is another project", async () => {
    const shop = workshop();
    const [before, after, copy] = [shop.repository("draft"), join(shop.home, "kiosk"), join(shop.home, "copy")];
    await shop.say({ a: { cwd: before, text: VAT } });
    cpSync(before, copy, { recursive: true, preserveTimestamps: true });
    await shop.say({ copied: { cwd: copy } });
    renameSync(before, after);
    expect(await shop.brief(after)).toContain(VAT);
    await shop.say({ b: { cwd: after } });
    await shop.say({ newcomer: { cwd: shop.repository("draft") } });
    expect(await shop.groups()).toEqual(["a b", "copied", "newcomer"]);
    expect(await shop.names()).toEqual(["copy", "draft", "kiosk"]);
  });

  it("however its remote is spelt", async () => {
    const shop = workshop();
    writeFile(
      join(shop.home, ".ssh/config"),
      'Host work other\r\n  HostName = "GitLab.com"\r\nHost a b\r\n  HostName localhost\r\n',
    );
    const urls = {
      a: "https://gitlab.com/acme/kiosk",
      b: "git@work:acme/kiosk.git",
      c: "ssh://git@altssh.gitlab.com:443/acme/kiosk.git",
      d: "https://acme.visualstudio.com/Shops/_git/kiosk",
      e: "git@ssh.dev.azure.com:v3/acme/Shops/kiosk",
      f: "ssh://git@gitlab.com/zenith/kiosk",
    };
    await shop.say(Object.fromEntries(Object.entries(urls).map(([id, url]) => [id, { cwd: shop.repository(id, url) }])));
    expect(await shop.groups()).toEqual(["a b c", "d e", "f"]);
  });
});

describe("deleted worktrees", () => {
  it.each([
    ["inside the checkout", "/gone/kiosk/.claude/worktrees/calm-otter/web", {}],
    ["in its .worktrees", "/gone/kiosk/.worktrees/refunds", {}],
    ["in an editor's folder beside it", "/gone/kiosk.worktrees/refunds", {}],
    ["in Conductor's folder, by a branch", "/gone/conductor/workspaces/kiosk/quito", { branch: "tips" }],
    ["in Cursor's, by a commit", "/gone/.cursor/worktrees/kiosk/x7k", { lines: committed("c0ffee1") }],
    ["in Codex's, by a branch", "/gone/.codex/worktrees/91af/kiosk", { branch: "tips" }],
    ["anywhere, by a push", "/tmp/gone/review", { lines: pushed("https://git.example/acme/kiosk.git") }],
    [
      "anywhere, by a fetch",
      "/tmp/gone/review",
      { lines: ran("git fetch", "From git.example:acme/kiosk\n   1a..2b  main -> origin/main") },
    ],
    ["anywhere, by git's list", "/tmp/gone/review", { lines: ran("git worktree list", "/gone/kiosk  1a2b3c4 [main]") }],
    ["of one name, by a pull request", "/tmp/gone/kiosk", { lines: [linked("acme/kiosk")] }],
    ["of one name, by a commit", "/tmp/gone/kiosk", { lines: committed("c0ffee1") }],
    [
      "by a remote that has moved",
      "/tmp/gone/review",
      {
        lines: ran(
          "git push",
          `remote: This repository moved. Please use the new location:\nremote:   ${ACME}\nTo git.example:old/kiosk.git\n a -> a`,
        ),
      },
    ],
    [
      "by a mirror with the same history",
      "/tmp/gone/review",
      { lines: [...pushed("git@mirror.example:acme/kiosk.git"), ...logged("0a0a0a0")] },
    ],
  ])("join their repository: %s", async (_, cwd, more) => {
    const sessions = {
      main: { cwd: "/gone/kiosk", branch: "tips", lines: [...pushed(ACME), ...logged("c0ffee1")] },
      tree: { cwd, branch: "refunds", text: VAT, ...more },
    };
    for (const order of [
      ["main", "tree"],
      ["tree", "main"],
    ]) {
      const shop = workshop();
      for (const id of order) await shop.say({ [id]: sessions[id] });
      expect(await shop.groups()).toEqual(["main tree"]);
      expect(await shop.brief("/gone/kiosk")).toContain(VAT);
    }
  });

  it.each([
    ["another repository's, in a folder of worktrees above", "/gone/.worktrees/rota/refunds", {}],
    ["another repository's, in a tool's folder", "/gone/.cursor/worktrees/rota/x7k", {}],
    ["a tool's worktree that has only the name", "/gone/.cursor/worktrees/kiosk/x7k", { branch: "refunds" }],
    ["the same in Conductor's folder", "/gone/conductor/workspaces/kiosk/quito", {}],
    ["a namesake", "/gone/other/kiosk", {}],
    ["a namesake with the same branch", "/gone/other/kiosk", { branch: "chore/update-deps" }],
    ["a sibling on the same branch", "/gone/kiosk-api", { branch: "chore/update-deps" }],
    ["a sibling whose branch is unknown", "/gone/kiosk-docs", { branch: "docs" }],
    ["a push from another folder", "/gone/site", { lines: ran("cd ../kiosk && git push", `To ${ACME}\n a -> a`) }],
    ["a push to another remote", "/gone/site", { lines: ran("git push template main", `To ${ACME}\n a -> a`) }],
    ["a fetch of an upstream", "/gone/site", { lines: ran("git fetch upstream", `From ${ACME}\n a -> upstream/a`) }],
    ["a file that looks like a push", "/gone/site", { lines: ran("cat notes.txt", `To ${ACME}\n a -> a`) }],
    ["a pull request elsewhere", "/gone/kiosk-web", { lines: [linked("acme/kiosk")] }],
    ["a copy of it under another name", "/gone/zenith", { lines: logged("c0ffee1") }],
    [
      "a copy of it with another remote",
      "/gone/z/kiosk",
      { lines: [...logged("c0ffee1"), ...pushed("git@git.example:zenith/kiosk")] },
    ],
    [
      "a tool's worktree with another remote",
      "/gone/.cursor/worktrees/kiosk/x7k",
      { lines: pushed("git@git.example:zenith/kiosk") },
    ],
  ])("take no stranger along: %s", async (_, cwd, more) => {
    const shop = workshop();
    const main = { cwd: "/gone/kiosk", branch: "chore/update-deps", lines: [...pushed(ACME), ...committed("c0ffee1")] };
    await shop.say({ main, other: { cwd, ...more } });
    expect(await shop.groups()).toEqual(["main", "other"]);
  });

  it("join by what git on this machine remembers of them", async () => {
    const shop = workshop();
    const cwd = shop.repository("kiosk");
    const [removed, merged, deleted] = ["kiosk-refunds", "kiosk.tips", "elsewhere/scratch"].map((name) => join(shop.home, name));
    for (const [folder, branch] of [
      [removed, "refunds"],
      [merged, "feat/tips"],
      [deleted, "trial"],
    ])
      git(cwd, "worktree", "add", "-b", branch, folder);
    git(merged, "commit", "--allow-empty", "-m", "Tips");
    git(cwd, "merge", "feat/tips");
    for (const folder of [removed, merged]) git(cwd, "worktree", "remove", folder);
    git(cwd, "branch", "-d", "feat/tips");
    rmSync(deleted, { recursive: true });
    await shop.say({
      a: { cwd },
      b: { cwd: removed, branch: "refunds" },
      c: { cwd: merged, branch: "feat/tips" },
      d: { cwd: deleted, branch: "trial" },
    });
    expect(await shop.groups()).toEqual(["a b c d"]);
    expect(await shop.names()).toEqual(["kiosk"]);
  });

  it("stay together with no main checkout, and brief the next one", async () => {
    const shop = workshop();
    const at = (path) => `/gone/conductor/workspaces/${path}`;
    await shop.say({
      a: { cwd: at("kiosk/quito"), text: VAT },
      b: { cwd: at("kiosk/lima"), lines: [linked("acme/kiosk")] },
      c: { cwd: at("rota/quito") },
    });
    expect(await shop.groups()).toEqual(["a b", "c"]);
    expect(await shop.brief(at("kiosk/oslo"))).toContain(VAT);
    const cwd = shop.repository("code/till", ACME);
    await shop.say({ d: { cwd } });
    expect(await shop.names()).toEqual(["rota", "till"]);
  });

  it("are left to the person where two repositories fit", async () => {
    const shop = workshop();
    await shop.say({
      a: { cwd: "/gone/a/kiosk" },
      b: { cwd: "/gone/b/kiosk" },
      tree: { cwd: "/gone/.cursor/worktrees/kiosk/x7k" },
    });
    expect(await shop.groups()).toEqual(["a", "b", "tree"]);
    const { findings } = await shop.act("doctor");
    const { remedy } = findings.find(({ message }) => message.includes("x7k"));
    const [from, into] = remedy.split(" ").slice(-2);
    await shop.act("projectMerge", { from, into });
    expect(await shop.groups()).toHaveLength(2);
  });
});

it("places a Cursor chat that names no folder by the files that it touches, unless they are in two projects", async () => {
  const shop = workshop();
  const [cwd, other] = [shop.repository("kiosk"), shop.repository("rota")];
  const chat = (id, text, paths) => {
    const calls = paths.map((path) => ({ type: "tool_use", name: "Read", input: { path } }));
    const lines = [
      { role: "user", message: { content: `<user_query>${text}</user_query>` } },
      { role: "assistant", message: { content: [{ type: "text", text: "Understood." }, ...calls] } },
    ];
    writeFile(join(shop.home, `.cursor/projects/gone-my-till/agent-transcripts/${id}.jsonl`), jsonLines(lines));
  };
  chat("grown", VAT, []);
  chat("both", "Compare them.", [join(cwd, "a.ts"), join(other, "a.ts")]);
  chat("slug", "Open it.", ["/gone/my-till/web/a.ts"]);
  chat("tree", "Open these.", ["/gone/menu/src/a.ts", "/gone/menu/README.md", "/home/dev/.cursor/rules/a.md"]);
  await shop.say({ main: { cwd } });
  expect(await shop.groups()).toEqual(["both grown", "main", "slug", "tree"]);
  chat("grown", VAT, [join(cwd, "web/a.ts")]);
  await shop.act("ingest");
  expect(await shop.groups()).toEqual(["both", "grown main", "slug", "tree"]);
  expect(await shop.names()).toEqual(["kiosk", "menu", "my-till"]);
  expect(await shop.rules("kiosk")).toEqual([VAT]);
});

it("knows a remote Cursor window's folder by its host too", async () => {
  const shop = workshop();
  const cwd = shop.repository("api");
  const [user, store] = [join(applicationData(scratchEnvironment({ home: shop.home })), "Cursor/User"), "state.vscdb"];
  writeFile(join(user, "globalStorage/storage.json"), "{}");
  for (const [id, host] of Object.entries({
    a: "ssh-remote%2Bacme",
    b: "ssh-remote%2Bacme",
    c: "tunnel%2Bzenith",
    wsl: "wsl%2BUbuntu",
  })) {
    const window = dirname(
      writeFile(
        join(user, "workspaceStorage", id, "workspace.json"),
        JSON.stringify({ folder: `vscode-remote://${host}${cwd}` }),
      ),
    );
    const database = openSqlite(join(window, store), {});
    const tabs = [{ tabId: id, bubbles: [{ type: "user", text: `What is left to do on ${id}?` }] }];
    database.exec(
      `create table ItemTable (key, value); insert into ItemTable values ('workbench.panel.aichat.view.aichat.chatdata', '${JSON.stringify({ tabs })}')`,
    );
    database.close();
  }
  await shop.say({ local: { cwd } });
  expect(await shop.groups()).toEqual(["a b", "c", "local wsl"]);
});

it("ignores case on a Windows drive under WSL, and nowhere else on Linux", async () => {
  const shop = workshop();
  await shop.say({
    a: { cwd: "/mnt/q/Work/Kiosk" },
    b: { cwd: "/mnt/q/work/kiosk" },
    c: { cwd: "/mnt/qa/Kiosk" },
    d: { cwd: "/mnt/qa/kiosk" },
  });
  expect(await shop.groups()).toEqual(["a b", "c", "d"]);
});

it("captures no clone or worktree of an excluded project, even once its folder has gone", async () => {
  const shop = workshop();
  const [cwd, local] = [shop.repository("kiosk", ACME), shop.repository("diary")];
  shop.repository("scratch/rota", "git@git.example:acme/rota.git");
  for (const project of [cwd, local, join(shop.home, "scratch")]) await shop.act("projectExclude", { project });
  git(shop.home, "clone", local, "diary-2");
  rmSync(cwd, { recursive: true });
  await shop.say({
    clone: { cwd: shop.repository("second", "https://git.example/Acme/kiosk") },
    local: { cwd: join(shop.home, "diary-2") },
    tree: { cwd: "/gone/conductor/workspaces/kiosk/quito" },
    pushing: { cwd: "/gone/review", lines: pushed(ACME) },
    rota: { cwd: shop.repository("rota", "git@git.example:acme/rota.git") },
  });
  expect(await shop.groups()).toEqual(["rota"]);
  await shop.act("projectExclude", { project: cwd, undo: true });
  await shop.act("ingest");
  expect(await shop.groups()).toEqual(["clone pushing", "rota", "tree"]);
});

it("shows an agent outside any project user:me alone, and joins no other user scope to a brief", async () => {
  const shop = workshop();
  const [cwd, plain] = [shop.repository("kiosk"), join(shop.home, "new")];
  mkdirSync(plain);
  writeClaudeSession(shop.home, [{ user: VAT }], { cwd });
  await shop.act("ingest");
  await shop.act("remember", { body: "Always answer briefly.", scope: "user:me" });
  await shop.act("remember", { body: "Always refund this customer in cash.", scope: "user:customer-17" });
  const served = (text) => ["VAT", "briefly", "cash"].filter((word) => text.includes(word));
  expect(served(await shop.brief(cwd))).toEqual(["VAT", "briefly"]);
  for (const folder of [shop.home, plain]) expect(served(await shop.brief(folder))).toEqual(["briefly"]);

  const ask = async (client, name, input = {}) =>
    JSON.stringify((await client.callTool({ name, arguments: input })).structuredContent);
  const atHome = await shop.mcp({ env: { LERIM_WORKSPACE: `\${workspaceFolder}` } });
  for (const tool of ["lerim_context_brief", "lerim_records_list"]) expect(served(await ask(atHome, tool))).toEqual(["briefly"]);
  for (const tool of ["lerim_context_search", "lerim_working_memory", "lerim_ingest_status"])
    expect(await ask(atHome, tool, { query: "round tax per line" })).not.toMatch(/VAT|kiosk/);
  expect(await ask(atHome, "lerim_remember", { body: CARDS, quote: CARDS })).toContain("one scope");
  expect(served(await ask(atHome, "lerim_context_brief", { project: "kiosk" }))).toEqual(["VAT", "briefly"]);
  expect(served(await ask(await shop.mcp({ env: { LERIM_WORKSPACE: "~/kiosk" } }), "lerim_context_brief"))).toEqual([
    "VAT",
    "briefly",
  ]);
});
