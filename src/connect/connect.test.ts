import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { scratchEnvironment, scratchFolder, writeFile } from "../../test/support/scratch.js";
import { shellCommand, shellWords, stableNodePath } from "../runtime/launcher.js";
import { CLIENTS, clientNamed, isInstalled } from "./clients.js";
import { connectHooks, connectServer, disconnect } from "./connect.js";
import { inspectClient } from "./inspect.js";

const launcher = { node: "/opt/node/bin/node", script: "/opt/lerim/dist/cli.js" };
const read = (path) => readFileSync(path, "utf8");
const requestIn = (env, more = {}) => ({ env, launcher, dryRun: false, ...more });
const filesUnder = (folder) => readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());

describe("connecting", () => {
  it("leaves a linked, private, commented config as it found it", () => {
    const env = scratchEnvironment();
    const original = `{
  // mine
  "mcpServers": { "docs": { "command": "docs-mcp" } },
  "hooks": {
    "BeforeAgent": [
      { "hooks": [{ "type": "command", "command": "other-tool hook prompt --agent gemini" }] } // theirs
    ]
  }
}`;
    const target = writeFile(join(env.home, "dotfiles", "gemini.json"), original);
    chmodSync(target, 0o600);
    const link = join(env.home, ".gemini", "settings.json");
    mkdirSync(join(env.home, ".gemini"));
    symlinkSync(target, link);
    const [client, request] = [clientNamed("Gemini"), requestIn(env)];

    const first = [connectServer(client, request), connectHooks(client, request)];
    const second = [connectServer(client, request), connectHooks(client, request)];
    expect([...first, ...second].map(({ status }) => status)).toEqual([
      "installed",
      "installed",
      "already_configured",
      "already_configured",
    ]);
    expect(read(target).match(/cli\.js hook prompt/g)).toHaveLength(1);
    expect(read(first[0].backup_path)).toBe(original);
    expect(statSync(first[0].backup_path).mode & 0o777).toBe(0o600);

    disconnect(client, "mcp", request);
    disconnect(client, "hooks", request);
    expect(read(target)).toBe(original);
    expect(lstatSync(link).isSymbolicLink()).toBe(true);
    expect(statSync(target).mode & 0o777).toBe(0o600);
    expect(readdirSync(join(env.home, "dotfiles"))).toEqual(["gemini.json"]);
  });

  it.each(CLIENTS.filter(({ places }) => !places[0].manual))(
    "$id: previews, creates, and takes everything out again",
    (client) => {
      const env = scratchEnvironment();
      expect(connectServer(client, requestIn(env, { dryRun: true }))).toMatchObject({
        status: "would_create",
        diff: expect.stringMatching(/^\+.*\/opt\/node\/bin\/node/m),
      });
      connectHooks(client, requestIn(env, { dryRun: true, trustHooks: true }));
      expect(readdirSync(env.home)).toEqual([]);
      expect(isInstalled(client, env)).toBe(false);

      connectServer(client, requestIn(env));
      connectHooks(client, requestIn(env, { trustHooks: true }));
      expect(inspectClient(client, requestIn(env)).files.filter(({ configured }) => !configured)).toEqual([]);

      disconnect(client, "hooks", requestIn(env));
      disconnect(client, "mcp", requestIn(env));
      expect(filesUnder(env.home).filter((name) => !/\.lerim-backup-|^\.lerim\//.test(name))).toEqual([]);
    },
  );

  it("follows the clients' variables, and finds those files again without them", () => {
    const away = scratchFolder();
    const vars = { CLAUDE_CONFIG_DIR: join(away, "claude"), CODEX_HOME: join(away, "codex"), XDG_CONFIG_HOME: join(away, "xdg") };
    const env = scratchEnvironment({ vars });
    const clients = ["claude", "codex", "opencode", "goose"].map(clientNamed);
    for (const connect of [connectServer, connectHooks]) for (const client of clients) connect(client, requestIn(env));
    expect(readdirSync(env.home)).toEqual([".lerim"]);
    expect(filesUnder(away).sort()).toEqual([
      "claude/.claude.json",
      "claude/settings.json",
      "codex/config.toml",
      "codex/hooks.json",
      "xdg/goose/config.yaml",
      "xdg/opencode/opencode.json",
      "xdg/opencode/plugins/lerim.js",
    ]);

    for (const part of ["hooks", "mcp"]) for (const client of clients) disconnect(client, part, requestIn({ ...env, vars: {} }));
    expect(filesUnder(away)).toEqual([]);
  });

  it.each([
    ["darwin", "claude-desktop", [], ["Library/Application Support/Claude/claude_desktop_config.json"]],
    [
      "win32",
      "claude-desktop",
      ["AppData/Local/Packages/Claude_x1"],
      ["AppData/Local/Packages/Claude_x1/LocalCache/Roaming/Claude/claude_desktop_config.json"],
    ],
    ["win32", "goose", [], ["AppData/Roaming/Block/goose/config/config.yaml"]],
    ["darwin", "zed", [], [".config/zed/settings.json"]],
    ["linux", "openclaw", [".clawdbot"], [".clawdbot/openclaw.json"]],
    ["linux", "hermes", [".hermes/profiles/work"], [".hermes/config.yaml", ".hermes/profiles/work/config.yaml"]],
    [
      "linux",
      "vscode",
      [".config/VSCodium/User/profiles/-4f"],
      [".config/VSCodium/User/mcp.json", ".config/VSCodium/User/profiles/-4f/mcp.json"],
    ],
    [
      "linux",
      "cline",
      [".config/Cursor/User/globalStorage/saoudrizwan.claude-dev"],
      [
        ".cline/data/settings/cline_mcp_settings.json",
        ".config/Cursor/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
      ],
    ],
  ])("finds the files of %s's %s", (platform, name, folders, expected) => {
    const env = scratchEnvironment({ platform });
    for (const folder of folders) mkdirSync(join(env.home, folder), { recursive: true });
    const { files } = connectServer(clientNamed(name), requestIn(env));
    expect(files.map(({ path }) => path)).toEqual(expected.map((path) => join(env.home, path)));
  });

  it("keeps what the user changed after connecting, and a map that was theirs", () => {
    const env = scratchEnvironment();
    const path = writeFile(join(env.home, ".cursor", "mcp.json"), '{"mcpServers": {}}');
    connectServer(clientNamed("cursor"), requestIn(env));
    writeFile(path, read(path).replace("{", '{"later": 1, '));
    disconnect(clientNamed("cursor"), "mcp", requestIn(env));
    expect(JSON.parse(read(path))).toEqual({ later: 1, mcpServers: {} });
  });

  it("keeps a file that it did not make, and a backup of an entry that the user added to", () => {
    const env = scratchEnvironment();
    const theirs = writeFile(join(env.home, ".codex", "config.toml"), '[mcp_servers.lerim]\ncommand = "python"\n');
    expect(read(disconnect(clientNamed("codex"), "mcp", requestIn(env)).backup_path)).toContain("python");
    expect(read(theirs)).toBe("");

    const ours = connectServer(clientNamed("kiro"), requestIn(env)).config_path;
    writeFile(ours, read(ours).replace('"command"', '"timeout": 9, "command"'));
    expect(read(disconnect(clientNamed("kiro"), "mcp", requestIn(env)).backup_path)).toContain("timeout");
  });

  it("updates the entry that Python Lerim put in a second file beside opencode.jsonc", () => {
    const env = scratchEnvironment();
    writeFile(join(env.home, ".config", "opencode", "opencode.jsonc"), "{ // mine\n}");
    const second = writeFile(
      join(env.home, ".config", "opencode", "opencode.json"),
      '{"mcp": {"lerim": {"command": ["python"]}}}',
    );
    expect(connectServer(clientNamed("opencode"), requestIn(env))).toMatchObject({ status: "updated", config_path: second });
  });

  it("replaces an entry for a remote server only when forced", () => {
    const env = scratchEnvironment();
    const path = writeFile(join(env.home, ".cursor", "mcp.json"), '{"mcpServers": {"lerim": {"url": "https://team.example"}}}');
    expect(connectServer(clientNamed("cursor"), requestIn(env)).message).toContain("--force");
    connectServer(clientNamed("cursor"), requestIn(env, { force: true }));
    expect(JSON.parse(read(path)).mcpServers.lerim).toEqual({
      env: { LERIM_WORKSPACE: `\${workspaceFolder}` },
      command: launcher.node,
      args: [launcher.script, "mcp"],
    });
  });

  it("refuses a file that is not UTF-8, and keeps other servers' keys out of a diff", () => {
    const env = scratchEnvironment();
    const path = writeFile(join(env.home, ".codex", "config.toml"), Buffer.from("# caf\xe9\n", "latin1"));
    expect(connectServer(clientNamed("codex"), requestIn(env))).toMatchObject({
      status: "failed",
      message: expect.stringContaining("UTF-8"),
    });
    writeFile(path, '[mcp_servers.a.env]\nAPI_KEY = "made-up-4f9a8b7c6d"\n');
    expect(connectServer(clientNamed("codex"), requestIn(env, { dryRun: true })).diff).not.toContain("4f9a8b7c6d");
  });

  it("never makes Codex trust a hook unless asked", () => {
    const env = scratchEnvironment();
    expect(connectHooks(clientNamed("codex"), requestIn(env)).notes.join()).toContain("--trust-hooks");
    expect(existsSync(join(env.home, ".codex", "config.toml"))).toBe(false);
    connectHooks(clientNamed("codex"), requestIn(env, { trustHooks: true }));
    expect(connectHooks(clientNamed("codex"), requestIn(env)).notes).toEqual([]);
  });

  it("moves entries and hooks to a new Node, and keeps the LERIM_HOME that they carry", () => {
    const env = scratchEnvironment();
    const client = clientNamed("claude");
    for (const each of [
      { ...launcher, home: "/data/my lerim" },
      { ...launcher, node: "/new/node" },
    ]) {
      connectServer(client, requestIn(env, { launcher: each }));
      connectHooks(client, requestIn(env, { launcher: each }));
    }
    expect(JSON.parse(read(join(env.home, ".claude.json"))).mcpServers.lerim).toMatchObject({
      command: "/new/node",
      env: { LERIM_HOME: "/data/my lerim" },
    });
    expect(JSON.parse(read(join(env.home, ".claude", "settings.json"))).hooks.Stop).toEqual([
      {
        hooks: [
          expect.objectContaining({
            command: `/new/node ${launcher.script} hook session-end --agent claude --lerim-home '/data/my lerim'`,
          }),
        ],
      },
    ]);
  });
});

describe("the launcher", () => {
  const words = ["/Users/Zoë O'Neil/no de", '$HOME `id` "x"', "plain"];

  it("quotes for the shell", () => {
    const printed = execFileSync("/bin/sh", ["-c", `printf '%s\\n' ${shellCommand(words, "posix")}`], { encoding: "utf8" });
    expect(printed.trimEnd().split("\n")).toEqual(words);
    expect(shellCommand(["C:/Program Files/node.exe", "C:/O'Neil/cli.js"], "powershell")).toBe(
      "& 'C:/Program Files/node.exe' 'C:/O''Neil/cli.js'",
    );
    for (const shell of ["posix", "powershell", "either"]) expect(shellWords(shellCommand(words, shell))).toEqual(words);
  });

  it("writes one line for both Git Bash and PowerShell", () => {
    const printed = execFileSync("/bin/sh", ["-c", `printf '%s\\n' ${shellCommand(words, "either")}`], { encoding: "utf8" });
    expect(printed.trimEnd().split("\n")).toEqual(words);
    expect(shellCommand(["C:/Program Files (x86)/node.exe", "C:/O'Neil/cli.js", "hook"], "either")).toBe(
      `C:/Program' 'Files' ('x86')'/node.exe C:/O"'"Neil/cli.js hook`,
    );
  });

  it.each([
    ["brew/Cellar/node/24.1.0/bin/node", "brew/opt/node/bin/node"],
    ["fnm/node-versions/v24.1.0/installation/bin/node", "fnm/aliases/default/bin/node"],
    ["mise/installs/node/24.1.0/bin/node", "mise/installs/node/latest/bin/node"],
    ["opt/node-v24.1.0-linux-x64/bin/node", "on-path/node"],
  ])("prefers a link that outlives %s", (installed, lasting) => {
    const root = scratchFolder();
    const env = scratchEnvironment({ vars: { PATH: `${join(root, "other")}:${join(root, "on-path")}` } });
    const node = writeFile(join(root, installed), "");
    writeFile(join(root, "other", "node"), "");
    expect(stableNodePath(env, node)).toBe(node);
    mkdirSync(join(root, lasting, ".."), { recursive: true });
    symlinkSync(node, join(root, lasting));
    expect(stableNodePath(env, node)).toBe(join(root, lasting));
  });
});
