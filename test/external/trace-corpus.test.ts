import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { readTraceFile, readTraceText } from "../../src/sources/traces/read.js";
import { normalisedText } from "../../src/sources/traces/shapes/normalised.js";
import { shared } from "../support/shared.js";

const expectations = JSON.parse(readFileSync(shared("corpus/traces/expected.json"), "utf8"));

it.each(Object.entries(expectations))("%s reads as expected, and so does its normalised copy", (file, expected) => {
  const { sessions, warnings } = readTraceFile(shared("corpus/traces", file));
  const counts = sessions.map(({ turns }) =>
    ["user", "assistant"].map((who) => turns.filter(({ speaker }) => speaker === who).length),
  );
  const opening = sessions[0].turns.find(({ speaker }) => speaker === "user").text;

  expect(warnings).toEqual([]);
  expect(counts).toEqual(expected.per_session ?? [[expected.human, expected.assistant]]);
  expect(opening.slice(0, expected.first_human.length)).toBe(expected.first_human);
  expect(readTraceText(sessions.map(normalisedText).join("")).sessions).toEqual(sessions);
});
