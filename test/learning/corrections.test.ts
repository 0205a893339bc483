import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { loadConfig } from "../../src/core/config/config.js";
import type { Change } from "../../src/core/record.js";
import { openStore } from "../../src/store/open.js";
import { applyChanges } from "../../src/store/records/record-changes.js";
import { corrector, JEST, MOCHA, NPM, PNPM, VITEST } from "../support/corrector.js";
import { scratchEnvironment, writeFile } from "../support/scratch.js";

describe("a verdict on a conflict", () => {
  it.each([
    ["prefer", [JEST, MOCHA]],
    ["both", [JEST, MOCHA, VITEST]],
  ])("%s settles the named pair alone, and undo opens it again", async (verdict, left) => {
    const { act, add, bodies, state } = await corrector();
    const [jest, vitest, mocha] = [await add(JEST), await add(VITEST), await add(MOCHA)];
    const before = await state();
    await expect(act("review", { verdict, record_id: jest })).rejects.toThrow(/conflicts with .* and .* Name one/);
    const { record, change_set } = await act("review", { verdict, record_id: jest, other_id: vitest });
    expect([await bodies(), record.conflicts_with]).toEqual([left, [mocha]]);
    await expect(act("review", { verdict, record_id: jest, other_id: vitest })).rejects.toThrow("in no conflict with");
    await act("undo", { record_id: change_set });
    expect(await state()).toEqual(before);
    await expect(act("undo", { record_id: change_set })).rejects.toThrow("undone already");
  });

  it("is void once the preferred record is marked wrong, so restoring that one asks again", async () => {
    const { act, add } = await corrector();
    const [jest, vitest] = [await add(JEST), await add(VITEST)];
    await act("review", { verdict: "prefer", record_id: vitest });
    await act("review", { verdict: "reject", record_id: vitest });
    expect((await act("review", { verdict: "accept", record_id: vitest })).effects).toMatchObject([
      { effect: "flagged", record_id: jest },
    ]);
  });
});

describe("a correction that displaces a record", () => {
  it.each(["edit", "review"] as const)("by %s says so beforehand, and is undone whole", async (name) => {
    const { act, add, suggest, bodies, state } = await corrector();
    // The edited record is the older one, and still has the last word.
    const old = await add("Always install with a lock file.");
    const pnpm = await add(PNPM);
    const input = name === "edit" ? { record_id: old, body: NPM } : { record_id: await suggest(NPM), verdict: "accept" };
    const before = await state();
    const effects = [{ effect: "replaced", record_id: pnpm, body: PNPM, by: { body: NPM } }];
    for (const holding of [{ dry_run: true }, { only_affecting: [] }]) {
      expect(await act(name, { ...input, ...holding })).toMatchObject({ applied: false, change_set: null, effects });
      expect(await state()).toEqual(before);
    }
    for (const named of [undefined, input.record_id]) {
      expect(await act(name, { ...input, only_affecting: [pnpm] })).toMatchObject({ applied: true, effects });
      expect(await bodies()).not.toContain(PNPM);
      expect((await act("undo", { record_id: named })).effects).toMatchObject([{ effect: "restored", record_id: pnpm }]);
      expect(await state()).toEqual(before);
    }
  });

  it("names a record that gives way only for a period, and when it no longer does", async () => {
    const { act, add, asAgent, cwd, state } = await corrector();
    const pnpm = await add(PNPM);
    const { record_id } = await asAgent("remember", { body: NPM, project: cwd, until: "2999-01-01" });
    const before = await state();
    const effects = [{ effect: "overridden", record_id: pnpm, by: { record_id } }];
    expect(await act("review", { verdict: "accept", record_id, only_affecting: [] })).toMatchObject({ applied: false, effects });
    await act("review", { verdict: "accept", record_id });
    expect((await state()).brief).not.toContain(PNPM);
    expect((await act("edit", { record_id, archive: true, dry_run: true })).effects).toMatchObject([{ effect: "released" }]);
    await act("undo");
    expect(await state()).toEqual(before);
  });

  it("keeps both if the displaced record is the one named", async () => {
    const { act, add, bodies } = await corrector();
    const pnpm = await add(PNPM);
    await add(NPM);
    await act("undo", { record_id: pnpm });
    await act("curate");
    expect(await bodies()).toEqual([NPM, PNPM]);
  });

  it("is not undone beneath a later change, which it names", async () => {
    const { act, add, state } = await corrector();
    const [pnpm, npm] = [await add(PNPM), await add(NPM)];
    const { change_set } = await act("review", { verdict: "reject", record_id: npm });
    await act("edit", { record_id: pnpm, body: "Always use pnpm 9." });
    const before = await state();
    await expect(act("undo", { record_id: change_set })).rejects.toThrow(`Undo that first: lerim undo ${pnpm}`);
    expect(await state()).toEqual(before);
  });

  it("leaves no record replaced by one that was forgotten since", async () => {
    const { act, add, bodies } = await corrector();
    await add(PNPM);
    const npm = await add(NPM);
    const { change_set } = await act("review", { verdict: "reject", record_id: npm });
    await act("forget", { record: npm, yes: true });
    await act("undo", { record_id: change_set });
    expect(await bodies()).toEqual([PNPM]);
  });
});

describe("marking a replacement wrong", () => {
  it("serves the old record, and undo serves the new one alone", async () => {
    const { act, say, cwd, bodies } = await corrector();
    await say({ one: { cwd, text: PNPM }, two: { cwd, text: NPM } });
    const [{ record_id }] = (await act("recordsBrowse")).rows;
    expect((await act("review", { verdict: "reject", record_id })).effects).toMatchObject([{ effect: "restored", body: PNPM }]);
    expect(await bodies()).toEqual([PNPM]);
    await act("undo", { record_id });
    expect(await bodies()).toEqual([NPM]);
  });

  it("brings nothing back where it has itself been replaced", async () => {
    const { act, add, bodies } = await corrector();
    await add(PNPM);
    const npm = await add(NPM);
    await add("Always use yarn, never npm.");
    await act("review", { verdict: "reject", record_id: npm });
    expect(await bodies()).toEqual(["Always use yarn, never npm."]);
  });
});

it("undoes all that one curation changed, and the next leaves it so", async () => {
  const { act, add, bodies, home, env, run } = await corrector();
  const SQUASH = "Always squash commits.";
  const { scope_id } = (await act("why", { record_id: await add(PNPM) })).record;
  await add(SQUASH);
  // Written straight to the store, as an import does, so that nothing has compared them yet.
  const uncompared = [NPM, SQUASH].map((body, at): Change => {
    const said = { valid_from: new Date().toISOString(), source_name: null, source_profile: "coding", evidence: [] };
    const record = { record_id: `rec_${at}`, scope_id, title: body, body, ...said };
    return { type: "create", reason: "Imported.", record: { ...record, kind: "preference", status: "active", origin: "manual" } };
  });
  const store = await openStore(loadConfig(scratchEnvironment({ home, vars: env })));
  await applyChanges(store, uncompared).finally(() => store.close());
  const before = await bodies();

  const { change_set, curate_metrics } = await act("curate");
  expect(curate_metrics).toMatchObject({ merged: 1, superseded: 1 });
  expect(await bodies()).toEqual([SQUASH, NPM]);
  expect(run(["undo", "--dry-run"]).stdout).toContain(`Would be served again: ${PNPM}`);
  await act("undo", { record_id: change_set });
  expect(await bodies()).toEqual(before);
  expect(await act("curate")).toMatchObject({ events: [], change_set: null });
  await expect(act("undo", { record_id: change_set })).rejects.toThrow("undone already");
});

it("makes one change of a request that is sent twice at once", async () => {
  const { act, suggest, state } = await corrector();
  const record_id = await suggest(PNPM);
  const before = await state();
  for (const [name, input] of [
    ["edit", { body: "Always use pnpm 9." }],
    ["edit", { archive: true }],
    ["review", { verdict: "accept" }],
    ["review", { verdict: "reject" }],
  ] as const) {
    const made = await Promise.all([1, 2].map(() => act(name, { record_id, ...input })));
    expect(made.filter(({ change_set }) => change_set)).toHaveLength(1);
    await act("undo", { record_id });
    expect(await state()).toEqual(before);
  }
});

it("gives back a dispute, a stale mark and a guard with the verdict that ended them", async () => {
  const { act, asAgent, add, cwd, state } = await corrector();
  const file = writeFile(join(cwd, "src/tax.ts"), "");
  const record_id = await add("Never edit src/tax.ts by hand.");
  await act("guard", { record_id, files: ["src/tax.ts"] });
  await asAgent("feedback", { record_id, signal: "wrong" });
  rmSync(file);
  const before = await state();
  expect(before).toMatchObject({ waiting: { disputed: [record_id], stale: [record_id] }, guards: [{ files: ["src/tax.ts"] }] });
  for (const verdict of ["accept", "reject"]) {
    await act("review", { verdict, record_id });
    expect((await state()).waiting).toMatchObject({ disputed: [], stale: [] });
    await expect(asAgent("undo")).rejects.toThrow("Only a person");
    await act("undo");
    expect(await state()).toEqual(before);
  }
});

it("restores what is served after any sequence of corrections, undone in reverse", async () => {
  const { act, asAgent, add, suggest, say, cwd, state } = await corrector();
  const words = [PNPM, NPM, JEST, VITEST, MOCHA, "Always squash commits.", "Never squash commits."];
  await say({ a: { cwd, text: PNPM }, b: { cwd, text: "Always squash commits." }, c: { cwd, text: "Never squash commits." } });
  const disputed = await add(JEST);
  await asAgent("feedback", { record_id: disputed, signal: "wrong" });
  await act("guard", { record_id: await add(VITEST), commands: ["jest"] });
  await add(MOCHA);
  await suggest(NPM);
  const start = await state();
  const kinds = ["accept", "reject", "prefer", "both", "reword", "archive", "pin", "move", "narrow", "date", "remember"] as const;
  const step = fc.record({ kind: fc.constantFrom(...kinds), pick: fc.nat(99), body: fc.constantFrom(...words) });
  let displacements = 0;

  const undoneInReverse = fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 7 }), fc.boolean(), async (steps, byId) => {
    const made = [];
    let before = start;
    for (const { kind, pick, body } of steps) {
      const { conflicts } = before.waiting;
      const record_id = before.ids[pick % before.ids.length];
      const [one, other_id] = conflicts[pick % conflicts.length] ?? [];
      const calls = {
        accept: ["review", { verdict: kind, record_id }],
        reject: ["review", { verdict: kind, record_id }],
        prefer: one && ["review", { verdict: kind, record_id: one, other_id }],
        both: one && ["review", { verdict: kind, record_id: one, other_id }],
        reword: ["edit", { record_id, body }],
        archive: ["edit", { record_id, archive: true }],
        pin: before.records.some((row) => row.record_id === record_id && row.status === "active") && [
          "edit",
          { record_id, pin: true },
        ],
        move: ["edit", { record_id, scope: "user:me" }],
        narrow: ["edit", { record_id, always: false, commands: ["make"] }],
        date: ["edit", { record_id, body, until: "2999-01-01" }],
        remember: ["remember", { body, project: cwd }],
      };
      const { change_set, effects = [] } = calls[kind] ? await act(...calls[kind]) : {};
      if (!change_set) continue;
      displacements += effects.length;
      made.push({ change_set, before });
      before = await state();
    }
    for (const { change_set, before } of made.reverse()) {
      await act("undo", byId ? { record_id: change_set } : {});
      const { ids: _ids, ...served } = before;
      expect(await state()).toMatchObject(served);
    }
  });
  await fc.assert(undoneInReverse, { seed: 7, numRuns: 12, endOnFailure: true });
  expect(displacements).toBeGreaterThan(5);
});
