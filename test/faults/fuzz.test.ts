import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, it } from "vitest";
import { loadConfig } from "../../src/core/config/config.js";
import { readProfileFile } from "../../src/core/config/profile-file.js";
import { sanitise } from "../../src/core/redaction/sanitise.js";
import { SOURCES } from "../../src/sources/index.js";
import { readTraceText } from "../../src/sources/traces/read.js";
import { redactPayload } from "../../src/sources/traces/submissions/redact-payload.js";
import { openStore } from "../../src/store/open.js";
import { runAndRollBack } from "../../src/store/store.js";
import { readExport } from "../../src/transfer/export-file.js";
import { importLines } from "../../src/transfer/import-lines.js";
import { pieces } from "../redaction/pieces.js";
import { scratchEnvironment, scratchFolder, writeFile } from "../support/scratch.js";
import { expectNoCrash, mutated } from "./mutate.js";
import { LONG } from "./processes.js";

const ROOT = resolve(import.meta.dirname, "../..");
const ROUNDS = LONG ? 100 : 8;
const SAMPLE_BYTES = 100_000;
const PATIENCE = { timeout: 1_800_000 };
const samplesIn = (folder: string) =>
  (readdirSync(folder, { recursive: true }) as string[])
    .map((name) => join(folder, name))
    .filter(
      (path) =>
        /\.(?:jsonl?|txt|md|ya?ml)$/.test(path) &&
        !/expected|README/.test(path) &&
        statSync(path).isFile() &&
        statSync(path).size < SAMPLE_BYTES,
    );

function fuzz(name: string, samples: string[], rounds: number, parse: (text: string, sample: string) => unknown) {
  const make = pieces(31);
  expect(samples.length).toBeGreaterThan(0);
  for (const path of samples) {
    const sample = readFileSync(path, "utf8");
    for (let round = 0; round < rounds; round++)
      expectNoCrash(() => parse(mutated(sample, make), path), `${path}, round ${round}`);
  }
  if (LONG) console.log("fuzz", name, samples.length * rounds);
}

it.each(SOURCES.filter(({ id }) => id !== "kilo").map((source) => [source.id, source]))(
  "reads a mutated store of %s",
  PATIENCE,
  (id, source) => {
    const root = scratchFolder();
    cpSync(join(ROOT, "fixtures", id), root, { recursive: true });
    const originals = new Map(samplesIn(root).map((path) => [path, readFileSync(path)]));
    fuzz(id, [...originals.keys()], ROUNDS, (text, path) => {
      writeFileSync(path, text);
      try {
        const folder = join(root, path.slice(root.length + 1).split(/[\\/]/)[0]);
        for (const ref of source.scan([folder]).refs)
          for (const session of [source.read(ref).session ?? []].flat()) sanitise(session);
      } finally {
        writeFileSync(path, originals.get(path));
      }
    });
  },
);

// LERIM_FUZZ_SAMPLES may name more folders of transcripts, such as your own, with colons between.
it("reads mutated traces and submissions", PATIENCE, () => {
  const own = ["fixtures", "docs/examples/traces"].flatMap((folder) => samplesIn(join(ROOT, folder)));
  const more = (process.env.LERIM_FUZZ_SAMPLES?.split(":") ?? []).flatMap((folder) => samplesIn(folder).slice(0, 40));
  fuzz("traces", [...own, ...more], LONG ? 20 : 4, (text) => readTraceText(redactPayload(text).text).sessions.map(sanitise));
});

it("reads mutated profiles", () => {
  const path = join(scratchFolder(), "profile.yaml");
  fuzz("profiles", samplesIn(join(ROOT, "docs/examples/profiles")), 10 * ROUNDS, (text) =>
    readProfileFile(writeFile(path, text)),
  );
});

it("imports mutated exports", PATIENCE, async () => {
  const config = loadConfig(scratchEnvironment());
  const [store, make] = [await openStore(config), pieces(34)];
  const sample = readFileSync(join(ROOT, "fixtures/released/format-1/export.jsonl"), "utf8");
  for (let round = 0; round < 5 * ROUNDS; round++) {
    const path = writeFile(join(config.dataDir, "export"), mutated(sample, make));
    const failure = await runAndRollBack(store, (trial) => importLines(trial, config, readExport(path, path, []))).then(
      () => undefined,
      (error) => error,
    );
    if (failure) expect(failure.name, `round ${round}: ${failure.stack}`).toBe("LerimError");
  }
  await store.close();
});
