import { appendFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { jsonLines, scratchFolder, writeFile } from "../../test/support/scratch.js";
import { LIMITS } from "../core/limits.js";
import { parseJsonLines, readJsonLines } from "./json-lines.js";

const file = (content) => writeFile(join(scratchFolder(), "log.jsonl"), content);

it("splits on line feeds only, reports garbage, and reads a torn last line once it is whole", () => {
  const path = file('{"a":"x\u2028y"}\r\nsecret garbage\r\n{"b":1}\r\n{"c":');
  const warnings = [];
  expect([...readJsonLines(path, { warnings })]).toEqual([{ a: "x\u2028y" }, { b: 1 }]);
  expect(warnings).toMatchObject([{ code: "invalid_json_line", line: 2, path }]);
  expect(warnings[0].message).not.toContain("secret");
  appendFileSync(path, "2}\r\n");
  expect([...readJsonLines(path, { warnings: [] })]).toEqual([{ a: "x\u2028y" }, { b: 1 }, { c: 2 }]);
});

it("gives the same values wherever the chunks are cut", () => {
  const property = fc.property(fc.array(fc.string({ unit: "grapheme" })), fc.integer({ min: 1, max: 40 }), (values, size) => {
    const bytes = Buffer.from(jsonLines(values));
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
      bytes.subarray(index * size, (index + 1) * size),
    );
    expect([...parseJsonLines(chunks, { warnings: [] })]).toEqual(values);
  });
  fc.assert(property, { seed: 7 });
});

it("skips and reports a line past the limit, unless the reader turned it down", () => {
  const path = file(jsonLines([1, "x".repeat(LIMITS.lineBytes), "y".repeat(600_000), 2]));
  const warnings = [];
  expect([...readJsonLines(path, { warnings })].map((value) => value.length ?? value)).toEqual([1, 600_000, 2]);
  expect(warnings).toMatchObject([{ code: "line_too_long", line: 2 }]);
  expect([...readJsonLines(path, { warnings, skip: (_, whole) => !whole })]).toEqual([1, 2]);
  expect(warnings).toHaveLength(1);
});
