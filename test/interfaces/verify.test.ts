import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { SOURCES } from "../../src/sources/index.js";
import { supportTable } from "../../src/verify/support-table.js";
import { machine } from "../support/lerim.js";
import { writeFile } from "../support/scratch.js";

const read = (...path) => readFileSync(join(...path), "utf8");
const NO_SERVER = ["--skip-stdio-tools-list", "--skip-stdio-context-tool-call", "--skip-stdio-trace-submit"];

/** Runs verify with only these shell scripts on PATH. */
function verify(flags, programs = {}) {
  const { home, run } = machine();
  for (const [name, body] of Object.entries(programs))
    chmodSync(writeFile(join(home, "bin", name), `#!/bin/sh\n${body}\n`), 0o755);
  writeFile(join(home, ".kiro", "settings", "mcp.json"), "{");
  const folder = join(home, "report");
  const { status } = run(["verify", "--output-dir", folder, ...flags], { env: { PATH: join(home, "bin") } });
  const report = JSON.parse(read(folder, "report.json"));
  const statuses = (level) => report.details.filter((row) => row.level === level).map((row) => row.status);
  return { home, folder, status, report, statuses };
}

describe("lerim verify", () => {
  it("passes levels 1 to 6 with no client, and claims nothing above them", () => {
    const { home, folder, status, report, statuses } = verify(["--include-stdio-trace-submit-extraction", "--scripted-model"]);
    expect(report.failures).toEqual([]);
    expect([status, report.overall_status]).toEqual([0, "partial"]);
    expect(new Set(report.skipped.map(({ level }) => level))).toEqual(new Set([7, 8, 9]));
    expect([4, 5, 6].flatMap(statuses)).toEqual(["pass", "pass", "pass", "pass"]);
    expect(new Set([7, 8, 9].flatMap(statuses))).toEqual(new Set(["skip"]));
    expect(supportTable(report, [])).not.toMatch(/scripted|live/);
    expect(
      read(folder, "details.jsonl")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    ).toEqual(report.details);
    expect(existsSync(join(home, ".lerim"))).toBe(false);
  });

  it("passes a level that one installed client has passed, unless a client that was named is missing", () => {
    const codex = { codex: "echo 'enabled: true'" };
    expect(verify(["--include-installed-client-probes"], codex).report).toMatchObject({ overall_status: "pass", skipped: [] });
    const flags = [...NO_SERVER, "--include-installed-client-probes", "--installed-client-targets", "codex,pi"];
    expect(verify(flags, codex).report.skipped).toMatchObject([{ level: 7 }]);
  });

  it("makes no live call without the flag", () => {
    const { home, report, statuses } = verify([...NO_SERVER, "--include-tool-call-probes"], { claude: ': > "$HOME/called"' });
    expect(statuses(8)).toEqual(["skip", "skip", "skip"]);
    expect(existsSync(join(home, "called"))).toBe(false);
    expect(report.overall_status).toBe("partial");
  });

  it("fails a client that only says the marker, and calls one that wants a login blocked", () => {
    const { status, statuses } = verify([...NO_SERVER, "--include-tool-call-probes", "--allow-live-client-tool-calls"], {
      claude: `echo '{"type":"result","result":"LERIM_MCP_TOOL_CALL_ACCEPTED"}'`,
      gemini: "echo 'Please log in' >&2; exit 41",
    });
    expect([status, ...statuses(8)]).toEqual([1, "fail", "blocked", "skip"]);
  });

  it("writes neither paths, nor clients' output, nor which clients are set up", () => {
    const flags = [...NO_SERVER, "--include-real-doctor", "--include-installed-client-probes"];
    const { home, folder, status, report } = verify(flags, { codex: "echo 'enabled: true'", pi: "echo private-output" });
    expect(status).toBe(1);
    expect(report.summary.installed_client_status_counts).toEqual({ pass: 1, fail: 1, skip: 3, blocked: 0 });
    expect(report.failures.map(({ target }) => target)).toEqual(["<client>", "<client>"]);
    const written = ["report.json", "report.md", "details.jsonl"].map((name) => read(folder, name)).join();
    for (const secret of [home, "private-output"]) expect(written).not.toContain(secret);
  });
});

it("has a support table that is generated from the committed report (npm run support-table)", async () => {
  const docs = join(import.meta.dirname, "../..", "docs");
  const table = supportTable(
    JSON.parse(read(docs, "verification", "report.json")),
    SOURCES.map(({ id }) => id),
  );
  const page = read(docs, "agents.md").replace(
    /(?<=<!-- support table -->\n).*?(?=<!-- end of support table -->)/s,
    `\n${table}\n\n`,
  );
  expect(page).toContain(table);
  await expect(page).toMatchFileSnapshot(join(docs, "agents.md"));
});
