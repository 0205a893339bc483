// Checks the source's imports against the table in docs/architecture.md, and checks that they have no cycle.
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
  background: [...WRITE_PATH, "ingest", "forget"],
  verify: [...BASE, "connect", "background"],
  operations: [...WRITE_PATH, ...FEATURES],
  hooks: [...BASE, "connect", "background", "store", "recall", "learn"],
  cli: [...BASE, "operations", "hooks", "mcp", "http"],
  mcp: [...BASE, "operations", "background"],
  http: [...BASE, "operations", "background", "mcp", "store"],
  client: ["operations"],
  "ai-sdk": ["client"],
  index: ["core", "operations"],
};

const source = resolve(process.argv[2] ?? join(import.meta.dirname, "..", "src"));
const folderOf = (path) =>
  relative(source, path)
    .split(sep)[0]
    .replace(/\.[jt]s$/, "");

const files = readdirSync(source, { recursive: true }).filter((file) => file.endsWith(".ts") && !file.endsWith(".test.ts"));
const texts = new Map(files.map((file) => [file, readFileSync(join(source, file), "utf8")]));
const namesIn = (file) => [...texts.get(file).matchAll(/\b(?:from|import)\s*\(?"([^"]+)"/g)].map(([, name]) => name);

function layerFaults(file) {
  const path = join(source, file);
  const folder = folderOf(path);
  if (!ALLOWED[folder]) return [`${file} is in a folder that the table does not know`];
  const asksEngine = /\bdatabaseUrl\b|store\.deliveries\b/.test(texts.get(file)) && !["store", "core"].includes(folder);
  return [
    ...(asksEngine ? [`${file} asks which database it has. Give the difference a name in store/traits.ts`] : []),
    ...namesIn(file).flatMap((name) => {
      if (name === "kysely" && folder !== "store") return [`${file} imports kysely, but all SQL belongs in store`];
      const target = name.startsWith(".") ? folderOf(resolve(dirname(path), name)) : folder;
      return target === folder || target === ".." || ALLOWED[folder].includes(target) ? [] : [`${file} may not import ${name}`];
    }),
  ];
}

const visited = new Set();

/** Finds import cycles by depth-first search. Type-only imports count too. */
function cyclesFrom(file, trail = []) {
  if (trail.includes(file)) return [`These import each other: ${trail.slice(trail.indexOf(file)).join(", ")}`];
  if (visited.has(file) || !texts.has(file)) return [];
  visited.add(file);
  const imported = namesIn(file).filter((name) => name.startsWith("."));
  return imported.flatMap((name) => cyclesFrom(join(dirname(file), name).replace(/\.js$/, ".ts"), [...trail, file]));
}

const faults = [...files.flatMap(layerFaults), ...files.flatMap((file) => cyclesFrom(file))];
console.log(faults.length === 0 ? "Imports follow the table." : faults.join("\n"));
process.exitCode = faults.length === 0 ? 0 : 1;
