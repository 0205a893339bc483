import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { repository, writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { writeFile } from "../support/scratch.js";

function shop() {
  const lerim = machine(undefined, { PATH: process.env.PATH });
  const cwd = repository(join(lerim.home, "shop"));
  function commit(day, files) {
    for (const [path, text] of Object.entries(files)) text === null ? rmSync(join(cwd, path)) : writeFile(join(cwd, path), text);
    const env = { ...lerim.env, GIT_COMMITTER_DATE: `${day}T12:00:00Z` };
    execFileSync("git", ["add", "-A"], { cwd, env });
    execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.test", "commit", "-qm", "Change"], { cwd, env });
  }
  function teach(...rules) {
    for (const user of rules) writeClaudeSession(lerim.home, [{ user }], { cwd, at: "2026-03-03T10:00:00Z" });
    lerim.json(["ingest"]);
  }
  const reasons = () =>
    lerim
      .records()
      .flatMap(({ stale }) => stale ?? [])
      .sort();
  return { ...lerim, commit, teach, reasons };
}

it("flags what had left the repository before the record was learnt, and nothing that it never had or dropped on purpose", () => {
  const { commit, teach, reasons, records } = shop();
  commit("2026-03-01", {
    "api/src/retry.ts": "withBackoff(); oldLogger();",
    "api/jobs/a.ts": "parseOrder();",
    "NEWS.md": "withBackoff",
  });
  commit("2026-03-04", { "api/src/retry.ts": "withBackoff();" });
  commit("2026-06-01", { "api/src/retry.ts": null, "api/jobs/a.ts": null, "lib/a.ts": "parseOrder();" });
  teach(
    "Always wrap payment calls in withBackoff.",
    "Never import src/retry.ts from tests.",
    "Always put cron work under jobs/ here.",
    "Always validate carts with parseOrder.",
    "We switched from oldLogger to Pino.",
    "Never create notes/todo.md or use left_pad.",
  );
  expect(records()).toHaveLength(6);
  expect(reasons()).toEqual(["jobs/ no longer exists", "src/retry.ts no longer exists", "withBackoff is no longer in the code"]);
});

it("follows the repository from one ingest to the next, until a person says that the record holds", () => {
  const { commit, teach, reasons, json } = shop();
  commit("2026-06-01", { "a.ts": "withBackoff();" });
  teach("Always wrap payment calls in withBackoff.");
  const after = (text) => {
    commit("2026-06-02", { "a.ts": text });
    teach();
    return reasons().length;
  };
  expect([after("withBackoffs();"), after("x = withBackoff;"), after("retry();")]).toEqual([1, 0, 1]);
  expect(json(["context-brief"]).content).toContain("(Possibly stale: withBackoff is no longer in the code)");
  json(["review", "accept", json(["review", "list"]).stale[0].record_id]);
  expect(after("retry(2);")).toBe(0);
});
