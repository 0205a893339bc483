import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { COMMANDS, EVERYDAY } from "../../src/cli/commands/index.js";
import { repository, writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";

const listed = (help: string) => [...help.matchAll(/^ {2}([a-z][\w-]*) /gm)].map(([, name]) => name);

it("shows the everyday commands in one screen, and the rest on request", () => {
  const lerim = machine();
  const { stdout } = lerim.run(["--help"]);
  expect([listed(stdout), stdout.split("\n").length <= 24]).toEqual([EVERYDAY, true]);
  expect(listed(lerim.run(["help", "--all"]).stdout)).toEqual(Object.values(COMMANDS).flatMap(Object.keys));
  expect(lerim.run(["help", "memory", "reset"]).stdout).toContain("--relearn");
});

it("alone, says what it knows of the project and what to do next", () => {
  const lerim = machine();
  const cwd = repository(join(lerim.home, "shop"));
  expect(lerim.json([], { cwd }).next).toMatchObject([{ command: "lerim init" }]);
  expect(existsSync(join(lerim.home, ".lerim", "lerim.db"))).toBe(false);
  writeClaudeSession(lerim.home, [{ user: "Never edit the generated files by hand." }, { assistant: "Done." }], { cwd });
  lerim.json(["ingest"]);
  expect(lerim.run([], { cwd }).stdout).toMatch(
    /^shop: 1 record from 1 session.*Never edit the generated.*\/lerim-learn .*1 unread session/s,
  );
  expect(lerim.json([])).toMatchObject({ project: null, brief: "" });
});
