import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { expect, it } from "vitest";
import { loadConfig } from "../../src/core/config/config.js";
import { scopeOf } from "../../src/core/scope.js";
import { openStore } from "../../src/store/open.js";
import { claudeLines, claudePath } from "../support/histories.js";
import { adding } from "../support/reader.js";
import { jsonLines, scratchEnvironment, writeFile } from "../support/scratch.js";
import { ran, workshop } from "../support/workshop.js";

const VAT = "Always round VAT per line, never on the total.";
const CARDS = "Never print the card number on a receipt.";
const DRAFTS = "Open every pull request as a draft.";
const [OLD, NEW] = ["/gone/till", "/gone/kiosk"];
const merging = { from: "till", into: "kiosk" };

async function inStore(shop, work) {
  const store = await openStore(loadConfig(scratchEnvironment({ home: shop.home, vars: shop.env })));
  return work(store).finally(() => store.close());
}

it("carries everything of a project, serves nothing twice, and is undone whole", async () => {
  const shop = workshop();
  await shop.say({ a: { cwd: OLD, text: VAT }, b: { cwd: OLD, text: CARDS }, c: { cwd: NEW, text: VAT } });
  await shop.say({
    d: { cwd: OLD, text: "Fix the tips, and open it as a draft" },
    e: { cwd: NEW, text: "Add paging, then open it as a draft" },
  });
  for (const [project, quote] of [
    ["till", "Fix the tips, and open it as a draft"],
    ["kiosk", "Add paging, then open it as a draft"],
  ]) {
    const { page } = await shop.act("learnNext", { project });
    expect(
      await shop.act("learnSubmit", { page, changes: [adding(DRAFTS, [quote], { applies: { always: true } })] }),
    ).toMatchObject({ applied: 1 });
  }
  await shop.say({ f: { cwd: OLD } });
  await shop.act("learnNext", { project: "till" });
  await shop.brief(OLD);

  expect(await shop.act("projectMerge", { ...merging, dry_run: true })).toMatchObject({ sessions: 4 });
  expect(await shop.names()).toEqual(["kiosk", "till"]);
  const { from } = await shop.act("projectMerge", merging);
  expect(await shop.groups()).toEqual(["a b c d e f"]);
  expect(await shop.rules("kiosk")).toEqual([VAT, CARDS, DRAFTS]);
  expect((await shop.act("search", { query: "card number receipt", project: "kiosk" })).excerpts).toMatchObject([
    { session_id: "b" },
  ]);
  expect(await shop.brief(OLD)).toContain(DRAFTS);
  await inStore(shop, async ({ db }) => {
    const tables = (await db.introspection.getTables()).filter(({ columns }) => columns.some(({ name }) => name === "scope_id"));
    expect(tables.length).toBeGreaterThan(10);
    for (const { name } of tables) {
      const { rows } = await sql`select * from ${sql.table(name)} where scope_id = ${from.project_id}`.execute(db);
      expect([name, rows]).toEqual([name, []]);
    }
    expect(JSON.stringify(await db.selectFrom("versions").select("state").execute())).not.toContain(from.project_id);
    expect(await db.selectFrom("readings").selectAll().execute()).toHaveLength(2);
  });

  await shop.say({ g: { cwd: OLD, text: "Never open the cash drawer from a test." }, h: { cwd: NEW } });
  expect(await shop.names()).toEqual(["kiosk"]);
  await shop.act("projectUnmerge");
  expect(await shop.groups()).toEqual(["a b d f g", "c e h"]);
  expect(await shop.rules("till")).toEqual([VAT, "Never open the cash drawer from a test.", CARDS, DRAFTS]);
  expect(await shop.rules("kiosk")).toEqual([VAT, DRAFTS]);
  await shop.act("learnUndo", { project: "till" });
  expect([await shop.rules("till"), await shop.rules("kiosk")].map((rules) => rules.includes(DRAFTS))).toEqual([false, true]);
  await expect(shop.act("projectUnmerge")).rejects.toThrow("no merge");
});

it("lets the later of two opposite rules stand", async () => {
  const shop = workshop();
  const later = "Always use spaces to indent code in this repository, not tabs.";
  await shop.say({ a: { cwd: NEW, text: "Always use tabs to indent code in this repository." }, b: { cwd: OLD, text: later } });
  await shop.act("projectMerge", merging);
  expect(await shop.rules("kiosk")).toEqual([later]);
});

it("does not repeat a merge of its own that was undone, and undoes merges from the outside in", async () => {
  const shop = workshop();
  const tree = "/gone/till.worktrees/x7k";
  await shop.say({ main: { cwd: OLD }, tree: { cwd: tree }, other: { cwd: NEW } });
  await shop.act("projectMerge", merging);
  await expect(shop.act("projectUnmerge", { merge: tree })).rejects.toThrow("Undo that first");
  await shop.act("projectUnmerge", { merge: "till" });
  await shop.act("projectUnmerge", { merge: tree });
  await shop.say({ again: { cwd: tree, branch: "tips" } });
  expect(await shop.groups()).toEqual(["again tree", "main", "other"]);
  expect((await shop.act("doctor")).findings.filter(({ code }) => code.startsWith("project"))).toEqual([]);
});

it("keeps both of two traces with one id", async () => {
  const shop = workshop();
  await shop.say({ a: { cwd: OLD }, b: { cwd: NEW } });
  for (const [scope, content] of [
    ["till", VAT],
    ["kiosk", CARDS],
  ]) {
    const file = writeFile(join(shop.home, `${scope}.json`), JSON.stringify([{ role: "user", content }]));
    shop.json(["trace", "import", file, "--scope", scope, "--session-id", "ticket-1"]);
  }
  await shop.act("projectMerge", merging);
  expect(await shop.groups()).toEqual([expect.stringMatching(/^a b ticket-1 ticket-1-\w+$/)]);
  await shop.act("projectUnmerge");
  expect(await shop.groups()).toEqual(["a ticket-1", "b ticket-1"]);
});

it("keeps forgotten what was forgotten before it, and forgets a merged project whole", async () => {
  const shop = workshop();
  await shop.say({ a: { cwd: OLD, text: "The quokka ledger is wrong." }, b: { cwd: OLD, text: CARDS }, c: { cwd: NEW } });
  await shop.act("forget", { session: "a", yes: true });
  await shop.act("projectMerge", merging);
  appendFileSync(
    claudePath(shop.home, "a"),
    jsonLines(claudeLines([{ user: "More on the quokka.", uuid: "later" }], { id: "a", cwd: OLD })),
  );
  await shop.act("ingest");
  expect(await shop.groups()).toEqual(["b c"]);
  await shop.act("forget", { project: "kiosk", yes: true });
  expect(shop.storedBytes()).not.toMatch(/quokka|card number|\/gone\/till/);
});

it("repairs a store that an earlier release split", async () => {
  const shop = workshop();
  await shop.say({
    a: { cwd: NEW, text: VAT },
    b: { cwd: "/gone/review", text: VAT },
    c: { cwd: "/gone/kiosk.worktrees/x", text: CARDS },
  });
  await shop.act("projectUnmerge");
  // As the migration leaves such a store: no clues, and the transcripts to be read again.
  await inStore(shop, async ({ db }) => {
    await db.deleteFrom("project_clues").execute();
    await db.updateTable("scopes").set({ label: "kiosk" }).where("name", "=", NEW).execute();
    await sql`insert into project_clues select 'pending', 'unindexed', scope_id from scopes`.execute(db);
  });
  expect(await shop.brief(NEW)).toContain(VAT);
  const lines = ran("git remote -v", "origin\tgit@git.example:acme/kiosk.git (fetch)");
  for (const [id, cwd] of [
    ["a", NEW],
    ["b", "/gone/review"],
  ])
    appendFileSync(claudePath(shop.home, id), jsonLines(claudeLines(lines, { id, cwd, at: "2026-04-01T10:00:00Z" })));
  await shop.act("ingest");
  expect(await shop.groups()).toEqual(["a b c"]);
  expect(await shop.rules("kiosk")).toEqual([VAT, CARDS]);
});

it("joins the projects of an export that are one folder in two spellings", async () => {
  const shop = workshop();
  const lines = ["/mnt/q/Work/Till", "/mnt/q/work/till"].map((name) => ({
    type: "scope",
    ...scopeOf("project", name),
    basis: "folder",
  }));
  shop.run(["import", "-"], { input: jsonLines([{ type: "lerim-export", format: 1 }, ...lines]) });
  expect(await shop.names()).toHaveLength(2);
  await shop.say({ a: { cwd: NEW } });
  expect((await shop.names()).map((name) => name.toLowerCase()).sort()).toEqual(["kiosk", "till"]);
});

it("refuses to merge away a project that a token names", async () => {
  const shop = workshop();
  await shop.say({ a: { cwd: OLD }, b: { cwd: NEW } });
  await shop.act("tokenCreate", { name: "bot", access: "read", scopes: ["project:till"] });
  await expect(shop.act("projectMerge", merging)).rejects.toThrow("named by a token");
  await shop.say({ tree: { cwd: "/gone/till.worktrees/x7k" } });
  expect(await shop.groups()).toEqual(["a", "b", "tree"]);
});
