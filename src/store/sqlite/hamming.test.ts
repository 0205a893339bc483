import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { inJavaScript, inWebAssembly } from "./hamming.js";

const bitsOf = (words: Int32Array): string[] => [...words].flatMap((word) => [...(word >>> 0).toString(2).padStart(32, "0")]);

describe.each([
  ["WebAssembly", inWebAssembly()],
  ["JavaScript", inJavaScript],
])("distances in %s", (_, measure) => {
  it("are the numbers of bits that differ, at any width", () => {
    const cases = fc.integer({ min: 1, max: 8 }).chain((units) => {
      const vector = fc.int32Array({ minLength: 4 * units, maxLength: 4 * units });
      return fc.tuple(vector, fc.array(vector));
    });
    fc.assert(
      fc.property(cases, ([query, vectors]) => {
        const asked = bitsOf(query);
        const expected = vectors.map((vector) => bitsOf(vector).filter((bit, at) => bit !== asked[at]).length);
        expect([...measure(Int32Array.from(vectors.flatMap((vector) => [...vector])), query)]).toEqual(expected);
      }),
      { seed: 1 },
    );
  });

  it("cover a full block of long vectors", () => {
    expect([...measure(new Int32Array(1024 * 48).fill(-1), new Int32Array(48))]).toEqual(Array(1024).fill(1536));
  });
});
