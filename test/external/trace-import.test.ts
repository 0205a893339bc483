import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { shared } from "../support/shared.js";
import { library } from "../support/traces.js";

it.each(["coding", "workflows"])("imports every labelled %s session, in its own format", async (set) => {
  const { lerim } = library();
  for (const line of readFileSync(shared("eval", set, "labels.jsonl"), "utf8")
    .trim()
    .split("\n")) {
    const { id, file, profile, format } = JSON.parse(line);
    const result = await lerim.traceImport({ path: shared("eval", set, file), source_profile: profile, scope: `custom:${id}` });
    expect(result, id).toMatchObject({ status: "imported", shape: set === "coding" ? format : "messages" });
  }
});

it("finds all the corpus's sessions in a trace folder", async () => {
  const { lerim } = library();
  const expected = Object.values(JSON.parse(readFileSync(shared("corpus/traces/expected.json"), "utf8")));
  await lerim.projectAdd({ path: shared("corpus/traces"), type: "custom" });
  expect(await lerim.ingest({ agent: "custom" })).toMatchObject({ code: 0 });
  const { rows } = await lerim.sessionList({ limit: 1000 });
  const traces = rows.filter(({ source_trace_ref }) => !/(?:SOURCES\.md|expected\.json)$/.test(source_trace_ref));
  expect(traces).toHaveLength(expected.reduce((sum, { sessions }) => sum + sessions, 0));
});
