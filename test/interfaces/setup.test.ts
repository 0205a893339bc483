import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { openSqlite } from "../../src/runtime/sqlite.js";
import { writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { writeFile } from "../support/scratch.js";

const RULE = "Never run database migrations against staging on Fridays.";
const read = (path) => readFileSync(path, "utf8");
const listing = (home) => readdirSync(home, { recursive: true }).sort();

function usedMachine() {
  const lerim = machine();
  const { home } = lerim;
  const session = writeClaudeSession(home, [{ user: RULE }, { assistant: "Understood." }]);
  const configs = {
    [join(home, ".claude.json")]: '{"numStartups": 3}',
    [join(home, ".claude", "settings.json")]: '{\r\n  "model": "opus"\r\n}\r\n',
    [join(home, ".codex", "config.toml")]: '# mine\nmodel = "gpt-5"\n',
    [join(home, ".cursor", "hooks.json")]: '{"version": 1, "hooks": {"stop": [{"command": "./audit.sh"}]}}\n',
  };
  for (const [path, text] of Object.entries(configs)) writeFile(path, text);
  const findings = () => JSON.parse(lerim.run(["doctor", "--json"]).stdout).findings;
  return { ...lerim, session, configs, findings };
}

describe("lerim init", () => {
  it("changes nothing until it is told to", () => {
    const { home, run } = usedMachine();
    const before = listing(home);
    expect(run(["init", "--dry-run"]).stdout).toMatch(/claude: 1 session.*would update \S+config\.toml/s);
    expect(run(["init"])).toMatchObject({ status: 2, stderr: expect.stringContaining("--yes") });
    expect(listing(home)).toEqual(before);
  });

  it("learns, connects, and is undone by uninstall, which keeps the data", () => {
    const { home, run, json, records, configs } = usedMachine();
    expect(run(["init", "--yes"])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/--trust-hooks.*learnt 1 record.*Fridays/s),
    });
    expect(read(join(home, ".codex", "config.toml"))).not.toContain("trusted_hash");
    const connected = json(["connect", "list", "--mode", "mcp"]).filter(({ configured }) => configured);
    expect(connected.map(({ name }) => name)).toEqual(["claude-code", "codex", "cursor"]);
    json(["connect", "codex", "--mode", "plugin", "--trust-hooks"]);
    const skills = json(["skill", "install"]).files.map(({ path }) => path);
    expect(read(join(home, ".claude", "skills", "lerim", "SKILL.md"))).toMatch(/^---\nname: lerim\n/);

    writeFile(join(home, ".kiro", "settings", "mcp.json"), "{ broken, and not by us");
    json(["uninstall"]);
    expect(readdirSync(join(home, ".claude", "skills"))).toEqual([]);
    for (const [path, text] of Object.entries(configs)) expect(read(path)).toBe(text);
    expect([...skills, join(home, ".codex", "hooks.json"), join(home, ".cursor", "mcp.json")].filter(existsSync)).toEqual([]);
    expect(records()).toHaveLength(1);
  });

  it("connects the other agents when one's config is broken, and exits 1", () => {
    const { home, run } = usedMachine();
    const broken = writeFile(join(home, ".codex", "config.toml"), "[a");
    expect(run(["init", "--yes"])).toMatchObject({ status: 1, stdout: expect.stringContaining(`${broken} is not valid TOML`) });
    expect(read(join(home, ".claude.json"))).toContain("mcpServers");
  });
});

describe("/lerim-learn", () => {
  const command = (home) => join(home, ".claude", "commands", "lerim-learn.md");
  const skill = (home) => join(home, ".codex", "skills", "lerim-learn");

  it("comes with init, is named as each client spells it, and goes with uninstall", () => {
    const { home, json } = usedMachine();
    json(["init", "--dry-run"]);
    expect(existsSync(command(home))).toBe(false);
    const how = "type /lerim-learn in Claude Code or Cursor, or $lerim-learn in Codex CLI";
    expect([json(["init", "--yes"]).how_to_learn, json(["status"]).how_to_learn]).toEqual([how, how]);
    expect(readdirSync(skill(home)).sort()).toEqual(["SKILL.md", "agents"]);
    json(["uninstall"]);
    expect([command(home), skill(home)].filter(existsSync)).toEqual([]);
    expect(json(["status"]).how_to_learn).not.toContain("lerim-learn");
  });

  it("leaves a person's own command of that name as it is, whatever its encoding", () => {
    const { home, run, json } = usedMachine();
    const own = [
      writeFile(command(home), "Teach me."),
      writeFile(join(skill(home), "SKILL.md"), Buffer.from([0xff, 0xfe, 65, 0])),
    ];
    const bytes = own.map((file) => readFileSync(file));
    expect(run(["init", "--yes"])).toMatchObject({ status: 0, stdout: expect.stringContaining("/lerim-learn is your own") });
    expect(json(["status"]).how_to_learn).toBe("type /lerim-learn in Cursor");
    for (const args of [["skill", "install"], ["doctor", "--fix"], ["uninstall"]]) run(args);
    expect([own.map((file) => readFileSync(file)), readdirSync(skill(home))]).toEqual([bytes, ["SKILL.md"]]);
  });

  it("comes with the hooks that an earlier install lacks, all of which uninstall removes", () => {
    const { home, json } = usedMachine();
    const file = join(home, ".claude", "settings.json");
    json(["init", "--yes", "--trust-hooks"]);
    const current = JSON.parse(read(file));
    const { PreToolUse, PostToolUse, PostToolUseFailure, SubagentStart, ...hooks } = current.hooks;
    expect([PreToolUse, PostToolUse, PostToolUseFailure, SubagentStart].map(([{ matcher }]) => Boolean(matcher))).toEqual([
      true,
      true,
      false,
      false,
    ]);
    writeFile(file, JSON.stringify({ ...current, hooks }));
    expect(json(["doctor", "--fix"])).toMatchObject({ findings: [], fixed: [{ code: "entry_outdated" }] });
    expect(JSON.parse(read(file))).toEqual(current);
    json(["uninstall"]);
    expect(existsSync(file) ? read(file) : "").not.toContain("--agent");
  });

  it("is added to an earlier install by doctor --fix, with what its entries lack", () => {
    const { home, json } = usedMachine();
    mkdirSync(join(home, ".pi", "agent"), { recursive: true });
    json(["init", "--yes", "--trust-hooks"]);
    const files = [command(home), join(home, ".codex", "config.toml"), join(home, ".pi", "agent", "extensions", "lerim.js")];
    const [, config, plugin] = files;
    const current = read(plugin);
    rmSync(command(home));
    writeFile(config, read(config).replace(/\[mcp_servers.lerim.tools.*\n.*\n/, ""));
    writeFile(plugin, current.replace("systemMessage", "message"));
    const { findings, fixed } = json(["doctor", "--fix"]);
    expect([findings, fixed.map(({ code }) => code)]).toEqual([[], ["command_missing", "entry_outdated", "entry_outdated"]]);
    expect(files.map(read)).toEqual([
      expect.stringContaining("allowed-tools"),
      expect.stringContaining("output_token_limit"),
      current,
    ]);
  });
});

describe("lerim connect", () => {
  it("keeps Python Lerim's keys and exit codes", () => {
    const { home, run, json } = usedMachine();
    const config_path = join(home, ".codex", "config.toml");
    expect(json(["connect", "Codex_CLI", "--mode", "mcp"])).toMatchObject({
      ...{ name: "codex", display_name: "Codex CLI", config_path, status: "installed", installed: true, dry_run: false },
      backup_path: expect.stringMatching(/config\.toml\.lerim-backup-\d{14}$/),
    });
    expect(json(["connect", "doctor", "codex"])).toMatchObject({
      config_exists: true,
      detected: true,
      configured: true,
      parse_error: "",
    });
    expect(json(["connect", "--mode", "mcp", "--dry-run", "remove", "codex"]).status).toBe("would_remove");
    expect(json(["connect", "auto", "--mode", "mcp", "--dry-run"]).map(({ status }) => status)).toEqual([
      "would_update",
      "already_configured",
      "would_create",
    ]);
    expect(json(["connect", "goose", "--mode", "auto"]).adapters).toEqual([{ name: "goose", status: "unsupported_platform" }]);
    expect(Object.keys(json(["connect", "list", "--all"]))).toEqual(["platforms", "mcp_targets"]);
    expect(run(["connect", "emacs", "--mode", "mcp"]).status).toBe(2);
    expect(run(["connect", "hermes", "--mode", "plugin"]).status).toBe(1);

    writeFile(config_path, "[a");
    expect(run(["connect", "codex", "--mode", "mcp"]).status).toBe(1);
    const examined = run(["connect", "doctor", "codex", "--json"]);
    expect([examined.status, JSON.parse(examined.stdout).parse_error]).toEqual([1, expect.stringContaining("line 1")]);
  });
});

describe("lerim doctor", () => {
  it("repairs entries whose Node has gone or that start Python Lerim, but grants no trust", () => {
    const { home, json, run, findings } = usedMachine();
    json(["init", "--yes"]);
    const settings = join(home, ".claude", "settings.json");
    const working = read(settings);
    writeFile(settings, working.replaceAll(process.execPath, "/gone/node"));
    writeFile(
      join(home, ".cursor", "mcp.json"),
      '{"mcpServers": {"lerim": {"command": "python", "args": ["-m", "lerim.mcp_server"]}}}',
    );
    expect(findings().map(({ code }) => code)).toEqual(["launcher_gone", "hooks_untrusted", "python_entry"]);
    expect(run(["status"]).stdout).toMatch(/has hooks that start .* which is gone\. Run: lerim doctor --fix/);

    const { status, stdout } = run(["doctor", "--fix", "--json"]);
    expect(status).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({ fixed: { length: 2 }, findings: [{ remedy: expect.stringContaining("/hooks") }] });
    expect(read(settings)).toBe(working);
    json(["connect", "codex", "--mode", "plugin", "--trust-hooks"]);
    expect(json(["doctor"])).toMatchObject({ healthy: true, findings: [] });
    expect(json(["status"])).toMatchObject({ healthy: true, problems: [] });
  });

  it("finds silent capture, a stuck queue and an unreadable store", () => {
    const { home, json, run, findings, records } = usedMachine();
    json(["ingest", "--no-extract"]);
    const database = openSqlite(join(home, ".lerim", "lerim.db"));
    database.exec("update jobs set due_at = '2026-01-01T00:00:00.000Z'");
    database.close();
    utimesSync(writeClaudeSession(home, [{ user: "Never write a commit subject that is not imperative." }]), 1.7e9, 1.7e9);
    writeFile(join(home, ".local", "share", "opencode", "opencode.db"), "not a database".repeat(99));
    json(["connect", "opencode"]);
    expect(findings().map(({ code }) => code)).toEqual(["queue_stuck", "capture_silent", "source_unreadable"]);

    run(["doctor", "--fix"]);
    expect(findings().map(({ code }) => code)).toEqual(["source_unreadable"]);
    expect(records()).toHaveLength(2);
  });
});
