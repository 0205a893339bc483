// Holds the source to the import table in docs/architecture.md.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";

const BASE = ["core", "text", "runtime"];
const WRITE_PATH = [...BASE, "sources", "models", "store", "curate", "learn"];
const FEATURES = ["ingest", "recall", "forget", "transfer", "improve", "team", "connect", "verify", "background"];
const ALLOWED = {
  core: [],
  text: ["core"],
  runtime: ["core"],
  sources: BASE,
  curate: BASE,
  models: BASE,
  store: BASE,
  connect: BASE,
  learn: [...BASE, "curate", "models", "store"],
  ingest: WRITE_PATH,
  forget: [...WRITE_PATH, "ingest"],
  transfer: [...WRITE_PATH, "ingest", "forget"],
  team: [...WRITE_PATH, "forget"],
  recall: [...BASE, "curate", "store", "models"],
  improve: [...BASE, "curate", "store", "learn", "connect", "recall"],
  background: [...BASE, "models", "store"],
  verify: [...BASE, "connect", "background"],
  operations: [...WRITE_PATH, ...FEATURES],
  hooks: [...BASE, "connect", "background", "store", "recall", "learn"],
  cli: [...BASE, "operations", "hooks", "mcp", "http"],
  mcp: [...BASE, "operations", "background"],
  http: [...BASE, "operations", "mcp"],
  client: ["operations"],
  "ai-sdk": ["client"],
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
