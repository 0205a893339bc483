import { expect, it } from "vitest";
import { scratchStore } from "../../../test/support/engine.js";
import { highest, lookUp } from "./keywords.js";
import { termsOf } from "./terms.js";

const WORDS = ["ledger", "invoice", "export", "replica", "currency", "rounding"];

it.each([
  "ledger invoice",
  "ledger invoice quokka",
  "ledger invoice export replica currency rounding",
  "zanzibar ledger invoice export replica",
])("reaches the oldest entry through common words, by %j", async (query) => {
  const store = await scratchStore();
  // Each later entry has one of the words, and a few of them the rare one too.
  const later = Array.from({ length: 15_000 }, (_, at) => `${WORDS[at % WORDS.length]} ${at % 101 === 0 ? "zanzibar" : ""}`);
  const entries = [`zanzibar ${WORDS.join(" ")}`, ...later].map((text, at) => ({ id: at + 1, scope: "shop", text }));
  await store.transaction((writing) => writing.keywords.add("records", entries));
  const { weights } = await lookUp(store, "records", termsOf(query), undefined, entries.length);
  expect(highest(weights, 1)).toEqual([1]);
});
