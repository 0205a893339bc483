// Values that one engine or the other refuses, wherever a file can put them. None may cost more than its own line or session.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { loadConfig } from "../../src/core/config/config.js";
import { digest } from "../../src/core/hash.js";
import { runAndRollBack } from "../../src/store/store.js";
import { importLines } from "../../src/transfer/import-lines.js";
import { scratchStore } from "../support/engine.js";
import { claudeLines, claudePath } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { jsonLines, scratchEnvironment, writeFile } from "../support/scratch.js";

/** It does not compress, so no index entry holds it. */
const LONG = Array.from({ length: 200 }, (_, at) => digest(String(at))).join("");
const TEXTS = { nul: "a\0b", surrogate: "a\ud800b", long: LONG, late: "+275760-09-13T00:00:00Z" };
const NUMBERS = { largest: Number.MAX_SAFE_INTEGER, tiny: Number.MIN_VALUE, zero: 0 };

const EXPORT = readFileSync(join(import.meta.dirname, "../../fixtures/released/format-2/export.jsonl"), "utf8");
const lines = () => EXPORT.trim().split("\n").map(JSON.parse);
const first = (type, test = () => true) => lines().find((line) => line.type === type && test(line));

/** One line of each type, of which the later ones rest on the earlier. */
function sample() {
  const record = first("record", ({ evidence, feedback }) => evidence.length > 0 && feedback.length > 0);
  const { session, record_id } = record;
  const other = { ...first("record"), record_id: "rec_other", evidence: [], feedback: [] };
  return [
    first("scope"),
    first("session", (line) => line.session === session),
    first("turn", (line) => line.session === session),
    { ...first("job"), session, status: "pending" },
    { ...record, evidence: record.evidence.slice(0, 1), versions: record.versions.slice(0, 1) },
    other,
    { ...first("conflict"), record_id, other_id: other.record_id },
    { ...first("proposal"), record_id },
    { ...first("submission"), manifest: { ...first("submission").manifest, status: "submitted" } },
    first("tombstone"),
  ];
}

/** Each copy of a value that has one odd leaf, and the way to that leaf. */
function* variants(value, path) {
  if (value !== null && typeof value === "object") {
    for (const [key, item] of Object.entries(value))
      for (const [where, odd] of variants(item, `${path}.${key}`))
        yield [where, Object.assign(structuredClone(value), { [key]: odd })];
  } else for (const [name, odd] of Object.entries(typeof value === "number" ? NUMBERS : TEXTS)) yield [`${path} ${name}`, odd];
}

async function importer() {
  const [store, config] = [await scratchStore(), loadConfig(scratchEnvironment())];
  const into = (target, values) =>
    importLines(
      target,
      config,
      values.map((value) => ({ value, place: "It" })),
    );
  return { take: (values) => into(store, values), attempt: (values) => runAndRollBack(store, (trial) => into(trial, values)) };
}

it("imports or skips a line with an odd value in any field", async () => {
  const { take, attempt } = await importer();
  const whole = sample();
  const aborted = [];
  for (const [at, line] of whole.entries()) {
    const session = ["turn", "job", "record"].includes(line.type) ? whole.slice(1, Math.min(at, 3)) : [];
    for (const [where, odd] of variants(line, line.type))
      await attempt([...session, odd]).catch(({ message }) => aborted.push(`${where}: ${message}`));
    if (line.type !== "session" && line.type !== "turn") expect((await take([...session, line])).problems).toEqual([]);
  }
  expect(aborted).toEqual([]);
});

it("imports a record with more words than an index entry holds, and reports one whose history was renumbered", async () => {
  const { take } = await importer();
  const [scope, , , , , record] = sample();
  const body = Array.from({ length: 16_000 }, (_, at) => `${"ж".repeat(40)}${at}`).join(" ");
  expect((await take([scope, { ...record, body }])).added.records).toBe(1);
  const [version] = record.versions;
  const versions = [
    ...record.versions.map((one) => ({ ...one, version_no: one.version_no + 1 })),
    { ...version, version_id: "v" },
  ];
  expect((await take([{ ...record, versions }])).problems).toEqual([expect.stringContaining("both here and there")]);
});

it("ingests sessions with odd values in their ids, folders, times and words, and then finds them unchanged", () => {
  const lerim = machine();
  for (const [name, odd] of Object.entries(TEXTS)) {
    const said = claudeLines([{ user: `Never ship ${name} ${odd} on Fridays.`, gitBranch: odd }], {
      id: odd,
      cwd: `/work/${odd}`,
    });
    writeFile(claudePath(lerim.home, name), jsonLines([...said, { ...said[0], uuid: "next", timestamp: odd }]));
    const message = { type: "user_message", message: `Always test ${name} ${odd} first.` };
    const rollout = [
      { timestamp: odd, type: "session_meta", payload: { id: odd, cwd: `/work/${odd}`, timestamp: odd } },
      { timestamp: odd, type: "event_msg", payload: message },
    ];
    writeFile(join(lerim.home, ".codex/sessions/2026/03/03", `rollout-${name}.jsonl`), jsonLines(rollout));
  }
  const sessions = 2 * Object.keys(TEXTS).length;
  expect(lerim.json(["ingest"])).toMatchObject({ indexed_sessions: sessions, extracted_sessions: sessions });
  expect(lerim.json(["ingest"])).toMatchObject({ indexed_sessions: 0 });
  expect(lerim.json(["status"]).queue).toMatchObject({ pending: 0, failed: 0, done: sessions });
});
