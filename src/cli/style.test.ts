import { expect, it } from "vitest";
import { table } from "./style.js";

it("aligns columns by the width that a terminal gives each character", () => {
  const rows = [
    ["日本語", 1],
    ["cafe\u0301", 22],
    ["\u001b[1mbold\u001b[0m", 3],
  ];
  expect(table(["Name", "N"], rows).split("\n").slice(1)).toEqual([
    "日本語   1",
    "cafe\u0301    22",
    "\u001b[1mbold\u001b[0m     3",
  ]);
});
