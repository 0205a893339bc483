import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { repository, writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { scratchFolder } from "../support/scratch.js";

const RULE = "Never run migrations against staging on Fridays.";

function taught(...statements) {
  const lerim = machine();
  for (const user of statements) writeClaudeSession(lerim.home, [{ user }, { assistant: "Noted." }]);
  lerim.json(["ingest"]);
  return lerim;
}

describe("search", () => {
  it("takes any query as text", () => {
    const lerim = taught(
      "Never import from src/a.ts directly.",
      "Never hide ERR_OSSL_EVP_UNSUPPORTED with the legacy provider flag.",
    );
    for (const query of ['foo" AND (bar', "C++", "a:b", "-x", "NEAR", "*", "", "scope: x", "lorem ipsum ".repeat(1700)]) {
      expect(lerim.json(["search", query]).rows, query.slice(0, 20)).toEqual([]);
    }
    expect(lerim.json(["search", "src/a.ts"]).rows).toMatchObject([{ body: expect.stringContaining("src/a.ts") }]);
    expect(lerim.json(["search", "ERR_OSSL_EVP_UNSUPPORTED"]).rows).toMatchObject([
      { body: expect.stringContaining("ERR_OSSL") },
    ]);
    expect(lerim.run(["search", "a".repeat(32_001)])).toMatchObject({ status: 2, stderr: expect.stringContaining("32000") });
  });

  it("finds questions and Chinese with no embedding model", () => {
    const chinese = "结算服务的retry次数必须是三次";
    const lerim = taught(RULE, chinese);
    for (const query of ["staging migration", "when can I run a migration on staging?"]) {
      expect(lerim.json(["search", query]).rows).toMatchObject([{ body: RULE }]);
    }
    for (const query of ["次数", "结算服务", "retry"]) {
      expect(lerim.json(["search", query]).excerpts).toMatchObject([{ text: chinese }]);
    }
  });

  it("sees only the current project unless asked, and says where the rest is from", () => {
    const lerim = machine();
    const [shop, blog, fresh] = ["shop", "blog", "fresh"].map((name) => repository(join(scratchFolder(), name)));
    writeClaudeSession(lerim.home, [{ user: "From now on always use tabs for indentation." }], { cwd: shop });
    writeClaudeSession(lerim.home, [{ user: "From now on always use spaces for indentation." }], { cwd: blog });
    lerim.json(["ingest"]);
    const labels = (args, cwd) => {
      const { rows, excerpts } = lerim.json(["search", "indentation", ...args], { cwd });
      return [...rows, ...excerpts].map(({ scope_label }) => scope_label).sort();
    };
    expect(labels([], shop)).toEqual(["shop", "shop"]);
    expect(labels([], fresh)).toEqual([]);
    expect(labels(["--project", "blog"], shop)).toEqual(["blog", "blog"]);
    expect(labels(["--scope", "all"], shop)).toEqual(["blog", "blog", "shop", "shop"]);
    expect(lerim.json(["context-brief"], { cwd: shop }).content).not.toContain("spaces");
    expect(lerim.json(["context-brief"]).content).toContain("(project:blog)");
    expect(lerim.run(["search", "x", "--project", "blgo"], { cwd: shop }).status).toBe(1);
    expect(lerim.run(["search", "x", "--scope", "everything"]).status).toBe(2);
  });
});

describe("records", () => {
  it("lists and counts by Python Lerim's filters", () => {
    const lerim = taught(RULE);
    const count = (...args) => lerim.json(["query", ...args]).count;
    expect(count("records", "count", "--created-until", "2026-03-03")).toBe(1);
    expect(count("records", "count", "--created-since", "4 March 2026")).toBe(0);
    expect(count("records", "count", "--valid-at", "2026-03-02")).toBe(0);
    expect(count("records", "count", "--status", "ALL")).toBe(2);
    expect(count("versions", "count")).toBe(2);
    expect(count("sessions", "count")).toBe(1);
    expect(lerim.json(["query", "records", "list", "--include-total"])).toMatchObject({
      total: 1,
      projects_used: ["shop"],
      scope: "all",
    });
    expect(lerim.run(["query", "records", "list", "--valid-at", "01/02/2026"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("--valid-at"),
    });
    expect(lerim.run(["query", "sessions", "list", "--kind", "fact"]).status).toBe(2);
  });

  it("moves confidence with feedback, and goes on serving a rule that only an agent has called wrong", () => {
    const lerim = taught(RULE);
    const { record_id } = lerim.records()[0];
    expect(lerim.json(["context-brief"]).content).toContain(`${RULE} (2026-03-03) [${record_id}]`);
    expect(["used", "wrong", "wrong", "wrong"].map((signal) => lerim.json(["feedback", record_id, signal]).confidence)).toEqual([
      0.55, 0.3, 0.05, 0,
    ]);
    expect(lerim.json(["context-brief"]).content).toContain(RULE);
    expect(lerim.json(["why", record_id])).toMatchObject({ versions: [{ change_kind: "create" }], feedback: { length: 4 } });
    expect(lerim.run(["feedback", "rec_nope", "used"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("record_not_found:rec_nope"),
    });
  });

  it("shows where work stopped, and writes either document to a file on request", () => {
    const lerim = taught(RULE);
    expect(lerim.json(["working-memory", "show"]).content).toContain("last words: Noted.");
    expect(lerim.json(["context-brief", "path"]).exists).toBe(false);
    const { status, current_file } = lerim.json(["context-brief", "refresh"]);
    expect([status, lerim.json(["context-brief", "refresh"]).status]).toEqual(["generated", "skipped"]);
    expect(readFileSync(current_file, "utf8")).toContain(RULE);
  });
});
