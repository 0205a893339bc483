import { createHash } from "node:crypto";
import { chmodSync, cpSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { machine } from "../support/lerim.js";
import { shared } from "../support/shared.js";

const EXPECTED = JSON.parse(readFileSync(shared("corpus/python-home/expected.json"), "utf8"));
const filesOf = (folder) => (readdirSync(folder, { recursive: true }) as string[]).map((name) => join(folder, name));
const hashes = (paths) =>
  paths.map((path) => statSync(path).isFile() && createHash("sha256").update(readFileSync(path)).digest("hex"));
const tally = (rows, key) =>
  Object.fromEntries(rows.map((row) => [row[key], rows.filter((other) => other[key] === row[key]).length]));

/** Lerim gives times to the millisecond, and JSON columns as text. */
function comparable(row) {
  const value = (key, given) =>
    given === null
      ? null
      : /_at$|^valid_/.test(key)
        ? Math.round(Date.parse(given.replace(/(\.\d{3})\d+/, "$1")))
        : /_refs$|_payload$/.test(key) && typeof given === "string"
          ? JSON.parse(given)
          : given;
  return Object.fromEntries(Object.entries(row).map(([key, given]) => [key, value(key, given)]));
}

describe.each(["v0.4", "v0.3.0"])("the home of Python Lerim %s", (version) => {
  it.each([".lerim", "old-home"])("comes over whole from %s, and is left as it was", (place) => {
    const [expected, lerim] = [EXPECTED[version], machine()];
    const home = join(lerim.home, place);
    cpSync(shared("corpus/python-home", version), home, { recursive: true });
    const files = filesOf(home);
    for (const path of [home, ...files]) chmodSync(path, 0o700);
    const before = hashes(files);

    const imported = place === ".lerim" ? lerim.json(["init", "--yes", "--skip-model"]).imported : lerim.json(["import", home]);
    const { records, record_versions: versions, record_feedback: feedback = 0 } = expected.row_counts;
    expect(imported).toMatchObject({ problems: [], added: { records, versions, feedback, scopes: 3 } });
    const list = (...args) => lerim.json(["query", ...args, "--limit", "100"]).rows;
    const rows = list("records", "list", "--status", "all").filter(({ origin }) => origin === "import");
    const [allVersions, current] = [list("versions", "list"), list("records", "list").map(({ record_id }) => record_id)];
    expect(tally(rows, "kind")).toEqual(expected.records_by_kind);
    for (const { label, current: isCurrent, versions, feedback, ...record } of expected.records) {
      expect(comparable(rows.find((row) => row.record_id === record.record_id)), label).toMatchObject(comparable(record));
      expect(current.includes(record.record_id), label).toBe(isCurrent);
      const own = allVersions.filter((row) => row.record_id === record.record_id).sort((a, b) => a.version_no - b.version_no);
      expect(own.map(comparable), label).toMatchObject(versions.map(comparable));
      if (feedback)
        expect(lerim.json(["why", record.record_id]).feedback.map(comparable)).toMatchObject(feedback.map(comparable));
    }
    const labelOf = ({ record_id }) => expected.records.find((record) => record.record_id === record_id)?.label;
    for (const [day, labels] of Object.entries(expected.shop_labels_valid_at))
      expect(list("records", "list", "--project", "shop", "--valid-at", day).map(labelOf).sort()).toEqual(labels);
    expect(list("records", "list", "--in", "domain:support")).toHaveLength(expected.current_by_scope["domain:support"]);
    expect(rows.filter(({ evidence }) => evidence.length > 0)).toHaveLength(22);

    expect(lerim.json(["connect", "list", "--all"]).platforms.map(({ name }) => name)).toEqual(expected.platforms);
    expect(
      lerim
        .json(["project", "list"])
        .map(({ name }) => name)
        .sort(),
    ).toEqual(["ledger", "shop"]);
    if (version === "v0.4") expect(lerim.json(["profile", "show", "bookkeeping"]).source).toBe("custom");
    const submissions = lerim.json(["trace", "submissions"]).rows;
    expect(submissions).toMatchObject(expected.submissions.map(({ session_id, status }) => ({ session_id, status })));
    if (place === "old-home") {
      expect(lerim.json(["queue"]).queue).toMatchObject(expected.catalog.jobs);
      expect(lerim.json(["trace", "retry", submissions[0].trace_path]).status).toBe("imported");
      expect(lerim.json(["trace", "retry", submissions[1].trace_path]).status).toBe("duplicate_skipped");
      expect(filesOf(home)).toEqual(files);
    }
    expect(lerim.run(["import", home]).stdout).toContain("Nothing in it was new.");
    expect(hashes(files)).toEqual(before);
  });
});
