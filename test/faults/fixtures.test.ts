import { readFileSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { LerimError } from "../../src/core/errors.js";
import { FIXTURE_STORES, filesIn, valuesIn } from "../support/fixtures.js";
import { copyStore, readStore } from "../support/sources.js";

const withFiles = FIXTURE_STORES.filter(({ folder }) => filesIn(folder, /\.jsonl?$/).length > 0);

it.each(withFiles)("$name survives any value in any field", ({ source, folder }) => {
  const root = copyStore(folder);
  const files = filesIn(root, /\.jsonl?$/).map((path) => ({ path, values: valuesIn(path), text: readFileSync(path) }));
  const junk = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom(null, [], {}, [null], { toString: 1 }, "__proto__", -1, 1e308),
  );
  const property = fc.property(
    fc.constantFrom(...files),
    fc.integer({ min: 2, max: 25 }),
    fc.nat(24),
    junk,
    (file, step, offset, value) => {
      let position = offset;
      const mutate = (_, original) => (position++ % step === 0 && position < 500 ? structuredClone(value) : original);
      writeFileSync(file.path, file.values.map((line) => `${JSON.stringify(line, mutate)}\n`).join(""));
      try {
        for (const turn of readStore(source, [root]).sessions.flatMap(({ turns }) => turns)) expect(turn.text).toMatch(/\S/);
      } finally {
        writeFileSync(file.path, file.text);
      }
    },
  );
  fc.assert(property, { seed: 7, numRuns: 120 });
});

it.each(withFiles)("$name, cut short anywhere, gives turns or a clear error", ({ source, folder }) => {
  const root = copyStore(folder);
  const property = fc.property(fc.constantFrom(...filesIn(root, /\.jsonl?$/)), fc.nat(), (path, length) => {
    const whole = readFileSync(path);
    writeFileSync(path, whole.subarray(0, length % whole.length));
    for (const ref of source.scan([root]).refs) {
      try {
        expect(source.read(ref).warnings.every(({ path }) => path?.startsWith(root))).toBe(true);
      } catch (error) {
        expect(error).toBeInstanceOf(LerimError);
        expect(error.message).toContain("is not JSON");
      }
    }
    writeFileSync(path, whole);
  });
  fc.assert(property, { seed: 7, numRuns: 30 });
});
