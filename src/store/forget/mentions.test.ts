import { expect, it } from "vitest";
import { scratchStore } from "../../../test/support/engine.js";
import { hashPhrase, phraseEraser } from "../../core/forgetting/phrases.js";
import { mentioning } from "./mentions.js";

/** Gives the places in the list of those texts that the database takes for a mention of a phrase. */
async function holding(texts) {
  const store = await scratchStore();
  const usual = { turn: 1, speaker: "tool", actor: "tool", state: "live", fingerprint: "f" };
  const rows = texts.map((text, session_key) => ({ ...usual, session_key, text }));
  await store.transaction((writing) => writing.insertMany("turns", rows));
  return async (...phrases) => (await mentioning(store, "sessions", phrases)).sort((a, b) => a - b);
}

it("finds a phrase whatever its case, spacing and punctuation, and passes over other texts", async () => {
  const found = await holding([
    "Never deploy on Fridays.",
    "so: **NEVER** deploy,\non fridays!",
    "Deploy on Mondays, never later.",
    "请注意不要在周五部署",
    "Jamais à l’ÉTÉ",
    '{"note": "jamais \\u00e0 l\\u2019\\u00e9t\\u00e9"}',
  ]);
  expect(await found("never deploy on fridays")).toEqual([0, 1, 5]);
  expect(await found("不要在周五部署", "jamais à l'été")).toEqual([3, 4, 5]);
  expect(await found()).toEqual([]);
  expect(await found(...Array.from({ length: 2000 }, (_, at) => `never ${at}`), "never later")).toContain(2);
});

it("misses no capital of any script", async () => {
  const letters = Array.from({ length: 0x1f000 }, (_, code) => String.fromCodePoint(code));
  const texts = letters.filter((letter) => /\p{L}/u.test(letter) && letter.toLowerCase() !== letter).map((one) => `x${one} y`);
  const found = await holding(texts);
  for (const [at, text] of texts.entries()) {
    expect(phraseEraser([hashPhrase(text.toLowerCase())])(text)).toBe("[forgotten]");
    expect(await found(text.toLowerCase()), text).toContain(at);
  }
});
