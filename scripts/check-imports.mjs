// Holds the source to the import table in docs/architecture.md.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";

const WRITE_PATH = ["core", "sources", "extract", "curate", "models", "store"];
const ALLOWED = {
  core: [],
  sources: ["core"],
  extract: ["core", "models"],
  curate: ["core", "models"],
  models: ["core"],
  store: ["core"],
  ingest: WRITE_PATH,
  recall: ["core", "curate", "store", "models"],
  improve: ["core", "curate", "store"],
  connect: ["core"],
  team: ["core", "curate", "store", "ingest"],
  operations: [...WRITE_PATH, "ingest", "recall", "improve", "connect", "team"],
  cli: ["core", "operations", "mcp", "http"],
  mcp: ["core", "operations"],
  http: ["core", "operations", "mcp"],
  client: ["operations"],
  index: ["core", "operations"],
};

const source = resolve(process.argv[2] ?? join(import.meta.dirname, "..", "src"));
const folderOf = (path) =>
  relative(source, path)
    .split(sep)[0]
    .replace(/\.[jt]s$/, "");

const faults = readdirSync(source, { recursive: true })
  .filter((file) => file.endsWith(".ts") && !file.endsWith(".test.ts"))
  .flatMap((file) => {
    const path = join(source, file);
    const folder = folderOf(path);
    if (!ALLOWED[folder]) return [`${file} is in a folder that the table does not know`];
    return [...readFileSync(path, "utf8").matchAll(/\b(?:from|import)\s*\(?"([^"]+)"/g)].flatMap(([, name]) => {
      if (name === "kysely" && folder !== "store") return [`${file} imports kysely, but all SQL belongs in store`];
      const target = name.startsWith(".") ? folderOf(resolve(dirname(path), name)) : folder;
      return target === folder || target === ".." || ALLOWED[folder].includes(target) ? [] : [`${file} may not import ${name}`];
    });
  });

console.log(faults.length === 0 ? "Imports follow the table." : faults.join("\n"));
process.exitCode = faults.length === 0 ? 0 : 1;
