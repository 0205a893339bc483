import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, it } from "vitest";
import { writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { scratchFolder } from "../support/scratch.js";

const RELEASED = resolve(import.meta.dirname, "../../fixtures/released");
const onFile = () => machine(scratchFolder(), { LERIM_DATABASE_URL: "" });

it.each(readdirSync(RELEASED).filter((name) => name.startsWith("format-")))(
  "moves a home of %s there and back, whole",
  (format) => {
    const [laptop, team, back] = [onFile(), machine(), onFile()];
    laptop.json(["import", "-"], { input: readFileSync(join(RELEASED, format, "export.jsonl")) });
    const exported = laptop.run(["export"]).stdout;
    const linesOf = (lerim) =>
      lerim
        .run(["export"])
        .stdout.trim()
        .split("\n")
        .map((line) => JSON.parse(line));

    expect(team.json(["import", "-"], { input: exported }).added).toMatchObject({ sessions: 4, submissions: 1 });
    expect(linesOf(team)).toEqual(linesOf(laptop));
    expect(team.run(["import", "-"], { input: exported }).stdout).toBe("Nothing in it was new.\n");
    const found = (lerim) => lerim.run(["search", "quokkafig", "--json"]).stdout.replace(/("score": ?\d+\.\d{3})\d+/g, "$1");
    expect(found(team)).toEqual(found(laptop));
    expect(found(team)).toContain("staging on Fridays");
    back.json(["import", "-"], { input: team.run(["export"]).stdout });
    expect(linesOf(back)).toEqual(linesOf(laptop));

    writeClaudeSession(team.home, [{ user: "Always tag a release before deploying it." }]);
    expect(team.json(["ingest"]).records_created).toBe(1);
  },
);

it("says, when it forgets in the database, that the home which was moved there still has the text", () => {
  const lerim = machine();
  const own = { env: { LERIM_DATABASE_URL: "" } };
  writeClaudeSession(lerim.home, [{ user: "Never run quokkafig migrations on Fridays." }], { id: "one" });
  lerim.json(["ingest"], own);
  lerim.json(["import", "-"], { input: lerim.run(["export"], own).stdout });
  const forget = ["forget", "--session", "one", "--yes"];
  expect(lerim.json(forget).notes).toContainEqual(expect.stringContaining("lerim.db"));
  lerim.json(forget, own);
  expect(lerim.storedBytes()).not.toContain("quokkafig");
});
