import { existsSync, readdirSync, readFileSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { MIGRATIONS } from "../../src/store/migrations.js";
import { openSqliteStore } from "../../src/store/sqlite/open.js";
import { TABLE_EXPORT_POLICY } from "../../src/store/transfer/export-rows.js";
import { fullHome, memoryOf, RULE, said, withStore } from "../support/full-home.js";
import { writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { writeFile } from "../support/scratch.js";

function smallHome() {
  const lerim = machine();
  writeClaudeSession(lerim.home, said(RULE), { id: "one" });
  lerim.json(["ingest"]);
  return lerim;
}

it("says of every table whether an export holds it", () => {
  const tables = withStore(smallHome().home, (db) => db.prepare("select name from sqlite_master where type = 'table'").all());
  const isIndex = /^sqlite_|^(?:records|passages)_(?:words|vectors|blocks)/;
  const names = tables.map(({ name }) => name).filter((name) => !isIndex.test(name));
  expect(names.sort()).toEqual(Object.values(TABLE_EXPORT_POLICY).flat().sort());
});

describe("export and import", () => {
  it("lose nothing, and a second import changes nothing", async () => {
    const [from, to] = [await fullHome(), machine()];
    const memory = memoryOf(from.home);
    for (const table of TABLE_EXPORT_POLICY.exported) expect(memory[table], table).not.toEqual([]);
    const exported = from.run(["export"]).stdout;

    expect(to.json(["import", "-"], { input: exported }).added).toMatchObject({ sessions: 4, submissions: 1 });
    expect(memoryOf(to.home)).toEqual(memory);
    expect(to.json(["why", from.record_id])).toEqual(from.json(["why", from.record_id]));
    expect(to.json(["search", "quokkafig"])).toMatchObject({ rows: [{ record_id: from.record_id }], excerpts: [{ text: RULE }] });
    for (const lerim of [to, from]) {
      expect(lerim.run(["import", "-"], { input: exported }).stdout).toBe("Nothing in it was new.\n");
      expect(lerim.run(["export"]).stdout).toBe(exported);
    }

    from.json(["edit", from.record_id, "--title", "Later"]);
    expect(to.json(["import", "-"], { input: from.run(["export"]).stdout }).records_updated).toBe(1);
    expect(memoryOf(to.home)).toEqual(memoryOf(from.home));
  });

  it.each(["--record", "--session"])("do not bring back what %s forgot", (flag) => {
    const lerim = smallHome();
    const file = lerim.json(["export", "--output", "all.jsonl"]).path;
    const other = machine();
    other.json(["import", file]);
    lerim.json(["forget", flag, flag === "--record" ? lerim.records()[0].record_id : "one", "--yes"]);
    expect(lerim.json(["import", file]).forgotten).toBeGreaterThan(0);
    expect(lerim.storedBytes()).not.toContain("quokkafig");
    other.json(["import", "-"], { input: lerim.run(["export"]).stdout });
    expect(other.storedBytes()).not.toContain("quokkafig");
  });

  it("go past a bad line, and name it and a missing end", () => {
    const lines = smallHome().run(["export"]).stdout.trim().split("\n");
    const hostile = { type: "submission", path: "../../outside.json", manifest: {}, payload: "" };
    const input = [lines[0], "{oops", JSON.stringify(hostile), ...lines.slice(1, -1)].join("\r\n");
    const lerim = machine();
    const { status, stdout } = lerim.run(["import", "-"], { input });
    expect(status).toBe(1);
    expect(stdout).toMatch(/Line 2 is not JSON[\s\S]*cut short[\s\S]*Line 3 was skipped \(path/);
    expect(lerim.records()).toHaveLength(1);
    expect(lerim.run(["import", "-"], { input: '{"role":"user"}' }).stderr).toContain("lerim trace import");
    expect(lerim.run(["import", "-"], { input: '{"type":"lerim-export","format":99}' }).stderr).toContain("Upgrade Lerim");
  });
});

describe("backups", () => {
  it("restore all of the memory and the submissions, under a running server", async () => {
    const lerim = await fullHome();
    const client = await lerim.mcp();
    const found = async () =>
      (await client.callTool({ name: "lerim_records_list", arguments: { scope: "all" } })).structuredContent.total;
    const [exported, before, { path }] = [lerim.run(["export"]).stdout, await found(), lerim.json(["backup", "elsewhere"])];
    writeClaudeSession(lerim.home, said("Always use pnpm for the wombatine packages."));
    lerim.json(["ingest"]);
    expect(await found()).toBe(before + 1);
    expect(lerim.run(["restore", path]).status).toBe(2);

    const { previous } = lerim.json(["restore", path, "--yes"]).restored;
    expect([await found(), lerim.run(["export"]).stdout]).toEqual([before, exported]);
    lerim.json(["restore", previous, "--yes"]);
    expect(await found()).toBe(before + 1);
    const fresh = machine();
    fresh.json(["restore", path, "--yes"]);
    expect(fresh.run(["export"]).stdout).toBe(exported);
    expect(statSync(join(path, "lerim.db")).mode & 0o077).toBe(0);
  });

  it("forget with the store, whether they are Lerim's own or restored from elsewhere", () => {
    const lerim = smallHome();
    const [own, outside] = [lerim.json(["backup"]).path, lerim.json(["backup", "elsewhere"]).path];
    expect(lerim.run(["restore", own, "--yes"]).stdout).toMatch(/^Restored 1 session.*\nWhat it replaced/);
    expect(lerim.json(["forget", "--record", lerim.records()[0].record_id, "--yes"]).backups_cleaned).toBe(2);
    expect(lerim.run(["restore", own, "--yes"]).stdout).toContain("stays forgotten");
    expect(lerim.storedBytes()).not.toContain("quokkafig");
    for (const path of [own, outside]) expect(lerim.json(["restore", path, "--yes"]).restored.sessions).toBe(1);
    expect(lerim.storedBytes()).not.toContain("quokkafig");
    expect(readFileSync(join(outside, "lerim.db"), "latin1")).toContain("quokkafig");
  });

  it("replace a damaged store, which is kept, and a damaged one replaces nothing", () => {
    const lerim = smallHome();
    const broken = lerim.json(["backup", "broken"]).path;
    truncateSync(join(broken, "lerim.db"), 20_000);
    expect(lerim.run(["restore", broken, "--yes"])).toMatchObject({ status: 1, stderr: expect.stringContaining(broken) });
    lerim.json(["backup"]);
    truncateSync(join(lerim.home, ".lerim", "lerim.db"), 20_000);
    const { previous } = lerim.json(["restore", "--yes"]).restored;
    expect(statSync(join(previous, "lerim.db")).size).toBe(20_000);
    expect(lerim.records()).toHaveLength(1);
  });

  it("come before a migration, which applies whole or not at all", async () => {
    const lerim = smallHome();
    const [path, backups] = [join(lerim.home, ".lerim", "lerim.db"), join(lerim.home, ".lerim", "backups")];
    const upgrade = (statements) => openSqliteStore(path, { migrations: [...MIGRATIONS, () => statements] });
    expect(existsSync(backups)).toBe(false);
    await expect(upgrade("delete from records; not sql")).rejects.toThrow();
    expect(lerim.records()).toHaveLength(1);

    await (await upgrade("delete from records")).close();
    const other = machine();
    other.json(["restore", join(backups, readdirSync(backups).sort().at(-1)), "--yes"]);
    expect(other.records()).toHaveLength(1);
  });
});

it("names the file that it cannot write, and leaves an earlier export alone", () => {
  const lerim = smallHome();
  const earlier = writeFile(join(lerim.home, "earlier"), "kept");
  expect(lerim.run(["export", "--output", join(earlier, "below")])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("cannot be written"),
  });
  expect(readFileSync(earlier, "utf8")).toBe("kept");
});
