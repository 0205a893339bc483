// What the rest of Lerim may expect of either engine.
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { scratchStore } from "../../test/support/engine.js";
import { scopeOf } from "../core/scope.js";
import { addSpend, spendSince } from "./queue/spend.js";
import { listScopes, saveScope } from "./scopes.js";
import { listSessions, saveSessionHeader } from "./sessions/sessions.js";
import { runAndRollBack } from "./store.js";

const TEXTS = [
  "Migrations are run by the release job.",
  "The job that runs a migration is in deploy/release.sh",
  "结算服务必须重试三次",
  "Call parseInvoiceTotal at the Café, it's & | ! <-> :* fine",
  "release release release release",
];
const header = (session_id, more = {}) => {
  return { session_id, scope_id: "s", agent: "a", profile: "p", captured_at: "2026", content_hash: "h", ...more };
};

async function indexed() {
  const store = await scratchStore();
  const entries = TEXTS.map((text, at) => ({ id: 2 ** 40 + at, scope: at === 1 ? "scope_b" : "scope_a", text }));
  await store.transaction((writing) => writing.keywords.add("passages", entries));
  const places = (ids) => ids.map((id) => id - 2 ** 40);
  return {
    store,
    holding: async (terms, more = {}) => places(await store.keywords.holding("passages", { terms, limit: 10, ...more })),
    match: async (terms, more = {}) =>
      places((await store.keywords.match("passages", { terms, limit: 10, ...more })).map(({ id }) => id)),
  };
}

describe("the keyword index", () => {
  it("finds stems, phrases, names, accents and CJK, latest first, within scopes", async () => {
    const { holding } = await indexed();
    expect(await holding(["migrating", "jobs"])).toEqual([1, 0]);
    expect(await holding(["release"], { limit: 2 })).toEqual([4, 1]);
    expect(await holding(["release job"])).toEqual([0]);
    expect(await holding(["deploy/release.sh"])).toEqual([1]);
    expect(await holding(["invoice", "cafe", "parseinvoicetotal"])).toEqual([3]);
    expect([await holding(["重试"]), await holding(["次"])]).toEqual([[2], [2]]);
    expect(await holding(["job"], { scopes: ["scope_b", "scope_c"] })).toEqual([1]);
    expect(await holding(["job"], { scopes: [] })).toEqual([]);
    expect(await holding(["job", "migrati"], { unfinished: true })).toEqual([1, 0]);
    expect(await holding(["rele"], { unfinished: true })).toEqual([4, 1, 0]);
  });

  it("takes no term for syntax", async () => {
    const { holding, match } = await indexed();
    for (const term of ["it's &", "fine:*", '"fine" |', "!fine", "(fine\\"]) expect(await holding([term]), term).toEqual([3]);
    for (const term of ["&", "'", "<->", "x".repeat(5000)])
      expect([await holding([term]), await match([term])]).toEqual([[], []]);
  });

  it("ranks what holds more and rarer terms first, and forgets what is replaced or removed", async () => {
    const { store, match } = await indexed();
    expect((await match(["deploy", "release", "job"])).slice(0, 2)).toEqual([1, 0]);
    await store.keywords.add("passages", [{ id: 2 ** 40 + 1, scope: "scope_b", text: "Something else" }]);
    await store.keywords.remove("passages", [2 ** 40 + 4]);
    expect(await match(["deploy", "release", "job"])).toEqual([0]);
    await store.keywords.clear("passages");
    expect(await match(["release", "something"])).toEqual([]);
  });
});

describe("the tables", () => {
  it("sort text by its bytes, count past 32 bits, and take an empty list or a NUL in a query", async () => {
    const store = await scratchStore();
    for (const name of ["b", "B", "_a", "a"]) await saveScope(store, scopeOf("custom", name));
    expect((await listScopes(store)).map(({ name }) => name)).toEqual(["B", "_a", "a", "b"]);
    for (const _ of [1, 2]) await addSpend(store, "m", { calls: 1, input_tokens: 2 ** 31, output_tokens: 0 });
    expect(await spendSince(store)).toEqual({ calls: 2, input_tokens: 2 ** 32, output_tokens: 0 });
    for (const filter of [{ keys: [] }, { sessionId: "\0" }, { scopes: ["\0"] }])
      expect(await listSessions(store, filter, { limit: 1 })).toEqual([]);
  });

  it("give a later row a higher key than one that was chosen", async () => {
    const store = await scratchStore();
    await saveSessionHeader(store, header("kept", { key: 70 }));
    await store.reserveKey("sessions", 70);
    await store.reserveKey("sessions", 3);
    expect(await saveSessionHeader(store, header("next"))).toBe(71);
  });
});

describe("a transaction", () => {
  it("keeps nothing if it fails, though an inner one had ended", async () => {
    const store = await scratchStore();
    await runAndRollBack(store, (outer) => outer.transaction((inner) => saveScope(inner, scopeOf("custom", "x")), "x"));
    expect(await listScopes(store)).toEqual([]);
  });

  it("is alone within its scope, and alone in the store if it names none", async () => {
    const store = await scratchStore();
    const open = [];
    const clashes = [];
    const work = (within) =>
      store.transaction(async () => {
        clashes.push(...open.filter((other) => other === within || !other || !within));
        open.push(within);
        await sleep(20);
        open.splice(open.indexOf(within), 1);
      }, within);
    await Promise.all(["a", "a", "b", undefined, "b", "a", undefined, "c"].map(work));
    expect(clashes).toEqual([]);
  });
});
