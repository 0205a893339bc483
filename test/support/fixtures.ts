import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { SOURCES } from "../../src/sources/index.js";

export const FIXTURES = resolve(import.meta.dirname, "../../fixtures");

/** Each folder under `fixtures/<client>/`, with the source that reads it. */
export const FIXTURE_STORES = SOURCES.flatMap((source) =>
  readdirSync(join(FIXTURES, source.id)).map((name) => ({
    name: `${source.id}/${name}`,
    source,
    folder: join(FIXTURES, source.id, name),
  })),
);

export function filesIn(folder, pattern) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.filter((name) => pattern.test(name) && name !== "expected.json").map((name) => join(folder, name));
}

export function valuesIn(path) {
  const text = readFileSync(path, "utf8");
  const documents = path.endsWith(".json") ? [text] : text.split("\n").filter((line) => line.endsWith("}"));
  return documents.map((document) => JSON.parse(document));
}
