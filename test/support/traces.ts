import { join } from "node:path";
import { vi } from "vitest";
import { openLerim } from "../../src/index.js";
import { engineVariables } from "./engine.js";
import { jsonLines, scratchFolder, writeFile } from "./scratch.js";

export const RULE = "Refunds above 500 EUR must always be approved by the billing team before we promise them.";

/** A support ticket in which `role` states a rule. */
export function ticket(role = "supervisor", rule = RULE, day = 10): string {
  const said = [
    ["customer", "I was charged twice."],
    ["agent", "I am preparing a refund."],
    [role, rule],
    ["agent", "Understood."],
  ];
  return jsonLines(said.map(([role, content], minute) => ({ role, content, timestamp: `2026-03-${day}T09:0${minute}:00Z` })));
}

/** Lerim as a library, with a home and a working folder of its own. */
export function library() {
  const cwd = scratchFolder();
  const home = join(scratchFolder(), ".lerim");
  // With a model at hand, every write would start an indexer that outlives the test.
  vi.stubEnv("LERIM_MODELS_DIR", undefined);
  for (const [name, value] of Object.entries(engineVariables(home))) vi.stubEnv(name, value);
  const lerim = openLerim({ home, cwd });
  vi.unstubAllEnvs();
  const write = (name: string, content: string | Buffer) => writeFile(join(cwd, name), content);
  const importText = (text: string, options = {}) =>
    lerim.traceImport({ path: write("trace", text), source_profile: "support", scope: "domain:support", ...options });
  const records = async (options = {}) => (await lerim.recordsList(options)).rows.filter(({ kind }) => kind !== "episode");
  return { lerim, home, cwd, write, importText, records };
}
