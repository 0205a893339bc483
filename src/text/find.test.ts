import { expect, it } from "vitest";
import { finderIn } from "./find.js";

const TEXTS = [
  "We concatenate the cache keys.",
  "The cat sat. Keys for the cache are cached.",
  "We decided on caching\nkeys in loadCartTotal, for the Café.",
  "キャッシュを消してください。Use C++ or a => b.",
];

function marked(query: string) {
  const { spans, isScattered } = finderIn(TEXTS)(query);
  const hits = [...spans].map(([at, found]) => found.map((span) => TEXTS[at].slice(...span)).join("|"));
  return isScattered ? ["scattered", ...hits] : hits;
}

it.each([
  ["cat", ["cat"]],
  ["cache key", ["cache keys", "caching\nkeys"]],
  ["deciding", ["decided"]],
  ["the concat", ["scattered", "concatenate|the"]],
  ["we concat", ["We concatenate"]],
  ["keys decide", ["scattered", "decided|keys"]],
  ["cart", ["loadCartTotal"]],
  ["LOADCARTTOTAL", ["loadCartTotal"]],
  ["cafe", ["Café"]],
  ["消して", ["消して"]],
  ["c++", ["C++"]],
  ["=>", ["=>"]],
  ["atena", []],
  [" ", []],
])("finds %j", (query, hits) => {
  expect(marked(query)).toEqual(hits);
});
