import { expect, it, vi } from "vitest";
import { scratchStore } from "../../../test/support/engine.js";
import { scopeOf } from "../../core/scope.js";
import { capture } from "../../ingest/capture/capture.js";
import { fillVectors } from "../../ingest/vectors.js";
import { saveScope } from "../scopes.js";
import { countWaitingForVectors } from "../search/indexes.js";

const TURNS = 100;

/** A store whose turns wait for vectors, and a way to embed them with a model that first runs `meanwhile`. */
async function waiting() {
  const [store, scope, seen] = [await scratchStore(), scopeOf("domain", "desk"), []];
  await saveScope(store, scope);
  const turns = Array.from({ length: TURNS }, (_, at) => ({ speaker: "user", actor: "user", text: `Order ${at}.`, at: null }));
  const placement = { scope_id: scope.scope_id, agent: "a", profile: "support", source_path: null, forks: false };
  await capture(store, { id: "s", cwd: null, startedAt: null, turns }, placement);
  async function fill(meanwhile = async () => {}) {
    async function embed(texts) {
      seen.push(...texts);
      await meanwhile();
      return texts.map(() => new Float32Array(384).fill(384 ** -0.5));
    }
    let total = 0;
    for await (const count of fillVectors(store, { model: "m", embed })) total += count;
    return total;
  }
  /** Starts a process whose first batch takes until it is released. */
  async function slow() {
    const held = [];
    const done = fill(() => new Promise((release) => held.push(release)));
    await vi.waitFor(() => expect(held).toHaveLength(1), { timeout: 60_000 });
    return { done, release: held[0] };
  }
  const vectors = async () =>
    (await store.vectors.similar("passages", { vector: new Float32Array(384).fill(0.05), limit: 1000, also: [] })).size;
  return { store, seen, fill, slow, vectors };
}

it("gives those who embed at the same time different batches", async () => {
  const { store, seen, fill, slow } = await waiting();
  const first = await slow();
  const second = await fill();
  first.release();
  expect([await first.done, second]).toEqual([32, TURNS - 32]);
  expect([seen.length, new Set(seen).size]).toEqual([TURNS, TURNS]);
  expect(await countWaitingForVectors(store)).toEqual({ records: 0, passages: 0 });
});

it("takes over a batch whose claim has run out, and stores it once", async () => {
  const { store, fill, slow, vectors } = await waiting();
  const frozen = await slow();
  await store.db.updateTable("locks").set({ expires_at: "2000" }).execute();
  expect(await fill()).toBe(TURNS);
  frozen.release();
  await frozen.done;
  expect(await vectors()).toBe(TURNS);
});

it("frees at once a batch on which the model failed", async () => {
  const { fill } = await waiting();
  await expect(fill(() => Promise.reject(new Error("No memory.")))).rejects.toThrow("No memory.");
  expect(await fill()).toBe(TURNS);
});
