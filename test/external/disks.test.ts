// Real file systems, mounted in a namespace of the test's own. That needs Linux.
import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { RULE, said } from "../support/full-home.js";
import { writeClaudeSession } from "../support/histories.js";
import { CLI, machine } from "../support/lerim.js";

/** Runs shell lines in which `lerim` is the program, and gives each one's exit status and output. */
function onOwnMounts(lerim, lines: string[]) {
  const script = [`lerim() { "$NODE" "$CLI" "$@"; }`, ...lines.map((line) => `{ ${line}; } 2>&1; echo "§$?§"`)].join("\n");
  const env = { ...lerim.env, PATH: process.env.PATH, NODE: process.execPath, CLI };
  const { stdout, stderr } = spawnSync("unshare", ["--map-root-user", "--mount", "sh", "-c", script], {
    env,
    cwd: lerim.home,
    encoding: "utf8",
  });
  expect(stderr).toBe("");
  return [...stdout.matchAll(/([^§]*)§(\d+)§\n/g)].map(([, output, status]) => ({ status: Number(status), output }));
}

it.each([0, 64, 400])("fails clearly with %d KB of disk left, and finishes once there is room", (left) => {
  const lerim = machine();
  mkdirSync(join(lerim.home, ".lerim"));
  const filler = (id) => Array.from({ length: 30_000 }, (_, at) => `${id}w${at}`).join(" ");
  for (const id of ["a", "b", "c"]) writeClaudeSession(lerim.home, [...said(RULE), { assistant: filler(id) }], { id });
  const [mounted, first, , full, backup, , again, listed, checked] = onOwnMounts(lerim, [
    "mount -t tmpfs -o size=24m none .lerim",
    "lerim ingest --run-id a",
    `head -c ${left}K /dev/zero > .lerim/spare; cat /dev/zero > .lerim/ballast; rm .lerim/spare`,
    "lerim ingest",
    "lerim backup",
    "rm .lerim/ballast",
    "lerim retry --all; lerim ingest",
    "lerim session list --json",
    "lerim doctor --json; ls .lerim/backups",
  ]);
  expect([mounted.status, first.status, again.status]).toEqual([0, 0, 0]);
  for (const refused of [full, backup])
    expect(refused).toEqual({ status: 1, output: expect.stringMatching(/Free some disk space/i) });
  expect(JSON.parse(listed.output).total).toBe(3);
  expect(checked.output).not.toMatch(/store_damaged|unfinished/);
});

it("names a read-only home, and keeps hooks quiet there", () => {
  const lerim = machine();
  writeClaudeSession(lerim.home, said(RULE), { id: "one" });
  lerim.json(["ingest"]);
  const [mounted, hook, ...writes] = onOwnMounts(lerim, [
    "mount --bind .lerim .lerim && mount -o remount,ro,bind .lerim",
    "echo '{}' | lerim hook session-start --agent claude",
    "lerim ingest",
    "lerim forget --session one --yes",
    "lerim project exclude /work",
  ]);
  expect([mounted.status, hook.status]).toEqual([0, 0]);
  for (const refused of writes)
    expect(refused).toEqual({ status: 1, output: expect.stringMatching(/writable|be read and written/) });
  expect(lerim.records()).toHaveLength(1);
});
