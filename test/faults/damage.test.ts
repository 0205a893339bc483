import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { RULE, said, withStore } from "../support/full-home.js";
import { writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { writeFile } from "../support/scratch.js";

function learnt() {
  const lerim = machine();
  writeClaudeSession(lerim.home, said(RULE), { id: "one" });
  lerim.json(["ingest"]);
  return { ...lerim, store: join(lerim.home, ".lerim", "lerim.db") };
}

it.each([
  ["cut to nothing", ({ store }) => truncateSync(store, 0), "lerim restore"],
  ["cut in its header", ({ store }) => truncateSync(store, 60), "lerim restore"],
  ["cut in half", ({ store }) => truncateSync(store, readFileSync(store).length / 2), "lerim restore"],
  [
    "from a newer version",
    ({ home }) => withStore(home, (db) => db.exec("insert into migrations values (999, '')")),
    "Upgrade Lerim",
  ],
])("refuses a store that is %s, and leaves it as it is", (_, harm, remedy) => {
  const lerim = learnt();
  harm(lerim);
  const before = readFileSync(lerim.store);
  for (const command of ["status", "ingest", "backup", "doctor"]) {
    const { status, stdout, stderr } = lerim.run([command]);
    expect([status, stdout + stderr], command).toEqual([1, expect.stringContaining(remedy)]);
  }
  expect(readFileSync(lerim.store).equals(before)).toBe(true);
});

it.each([400, -400])("goes on after the clock was %d days out", (days) => {
  const lerim = learnt();
  const script = `const Real = Date, skew = ${days * 86_400_000};
    globalThis.Date = class extends Real {
      constructor(...given) { super(...(given.length > 0 ? given : [Real.now() + skew])); }
      static now() { return Real.now() + skew; }
    };`;
  const jumped = { env: { NODE_OPTIONS: `--require ${JSON.stringify(writeFile(join(lerim.home, "clock.cjs"), script))}` } };
  writeClaudeSession(lerim.home, said("Always use pnpm for the wombatine packages."), { id: "two" });
  lerim.json(["ingest", "--no-extract"], jumped);
  lerim.json(["forget", "--session", "one", "--yes"], jumped);
  const later = lerim.json(["backup"], jumped).path;
  expect(later).not.toContain(new Date().toISOString().slice(0, 10));

  expect(lerim.json(["ingest", "--force"])).toMatchObject({ extracted_sessions: 1, queue_health: { degraded: false } });
  lerim.json(["curate"], jumped);
  expect(lerim.records().map(({ body }) => body)).toEqual([expect.stringContaining("wombatine")]);
  expect(lerim.storedBytes()).not.toContain("quokkafig");
});
