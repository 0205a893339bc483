import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { seededRandom } from "../../bench/synthetic.js";
import { scratchStore } from "../../test/support/engine.js";
import { nearestBySign } from "./search/vector-math.js";

const bitsOf = (word) => (word >>> 0).toString(2).replaceAll("0", "").length;

describe("the vector index", () => {
  it("scans signs as a plain count of differing bits would", () => {
    const words = fc.int32Array({ minLength: 12, maxLength: 12 });
    const property = fc.property(fc.array(words), words, fc.integer({ min: 1, max: 8 }), (vectors, query, limit) => {
      const distance = (id) => vectors[id].reduce((sum, word, at) => sum + bitsOf(word ^ query[at]), 0);
      const block = { ids: Float64Array.from(vectors.keys()), signs: Int32Array.from(vectors.flatMap((one) => [...one])) };
      const expected = [...vectors.keys()].sort((a, b) => distance(a) - distance(b)).slice(0, limit);
      expect(nearestBySign([block], query, limit)).toEqual(expected);
    });
    fc.assert(property, { seed: 1 });
  });

  it("finds each vector within its scope across blocks, until it is removed", async () => {
    const store = await scratchStore();
    const random = seededRandom(1);
    const entries = Array.from({ length: 2500 }, (_, at) => ({
      id: 2 ** 40 + at,
      scope: at % 10 === 0 ? "few" : "many",
      vector: Float32Array.from({ length: 100 }, () => (random() < 0.5 ? -0.1 : 0.1)),
    }));
    for (const part of [entries.slice(0, 700), entries.slice(700)])
      await store.transaction((writing) => writing.vectors.add("passages", part));
    const cosineOf = async ({ id, vector }, scopes) =>
      (await store.vectors.similar("passages", { vector, scopes, limit: 3, also: [] })).get(id);

    for (const at of [0, 1, 1201, 2499]) expect(await cosineOf(entries[at], [entries[at].scope])).toBeCloseTo(1);
    expect(await cosineOf(entries[1], ["few"])).toBeUndefined();
    await store.vectors.remove("passages", [entries[1201].id]);
    expect(await cosineOf(entries[1201])).toBeUndefined();
    expect(await cosineOf(entries[1202])).toBeCloseTo(1);
  });
});
