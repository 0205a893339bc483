// What was released keeps working. CONTRIBUTING.md says how to write these fixtures again.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { buildProgram } from "../../src/cli/program.js";
import * as client from "../../src/client.js";
import { ROUTES } from "../../src/http/routes.js";
import * as library from "../../src/index.js";
import { schemaOf } from "../../src/mcp/tool-schema.js";
import { TOOLS } from "../../src/mcp/tools.js";
import { MIGRATIONS } from "../../src/store/migrations.js";
import { fullHome } from "../support/full-home.js";
import { machine } from "../support/lerim.js";
import { writeFile } from "../support/scratch.js";

const RELEASED = resolve(import.meta.dirname, "../../fixtures/released");
const CURRENT = `format-${MIGRATIONS.length}`;
const FORMATS = readdirSync(RELEASED).filter((name) => name.startsWith("format-"));
const linesOf = (text: string) => text.trim().split("\n");

it("has a store of the current format among the fixtures", async () => {
  if (process.env.LERIM_PIN === "store") {
    const lerim = await fullHome();
    const folder = join(RELEASED, CURRENT);
    writeFile(join(folder, "lerim.db.gz"), gzipSync(readFileSync(join(lerim.json(["backup"]).path, "lerim.db"))));
    writeFile(join(folder, "export.jsonl"), lerim.run(["export"]).stdout);
  }
  expect(existsSync(join(RELEASED, CURRENT, "lerim.db.gz")), "Run: npm run pin:store").toBe(true);
});

const storeIn = (format: string) => gunzipSync(readFileSync(join(RELEASED, format, "lerim.db.gz")));

function opened(format: string) {
  const lerim = machine();
  writeFile(join(lerim.home, ".lerim", "lerim.db"), storeIn(format));
  return lerim;
}

it("opens each released store whole, and imports each released export", () => {
  for (const format of FORMATS) {
    const file = join(RELEASED, format, "export.jsonl");
    const [store, imported] = [opened(format), machine()];
    imported.json(["import", file]);
    const memory = (text: string) =>
      linesOf(text)
        .map((line) => JSON.parse(line))
        .filter(({ type }) => type !== "submission")
        .slice(1);
    for (const lerim of [store, imported]) {
      expect(memory(lerim.run(["export"]).stdout), format).toMatchObject(memory(readFileSync(file, "utf8")));
      const { rows, excerpts } = lerim.json(["search", "quokkafig"]);
      expect([rows.length, excerpts.length]).toEqual([1, 1]);
      lerim.json(["forget", "--record", rows[0].record_id, "--yes"]);
    }
  }
});

it.each(FORMATS)("applies a new redaction pattern to a backup in %s, and leaves it in that format", (format) => {
  const lerim = opened(CURRENT);
  const backup = writeFile(join(lerim.json(["backup"]).path, "lerim.db"), storeIn(format));
  expect(lerim.storedBytes()).toContain("quokkafig");
  writeFile(join(lerim.home, ".lerim", "config.toml"), '[redaction]\npatterns = ["quokkafig"]\n');
  const { stdout, stderr } = lerim.run(["ingest"]);
  expect(stdout + stderr).not.toContain("backup");
  expect(readFileSync(backup, "latin1")).not.toContain("quokkafig");
  expect(readFileSync(backup, "latin1").includes("session_backlog")).toBe(format === CURRENT);
});

function commandsOf(command, parents: string): string[] {
  const name = `${parents} ${command.name()}`.trim();
  const parts = [
    ...command.registeredArguments.map((_, at) => `argument ${at + 1}`),
    ...command.options.flatMap(({ long, short }) => [long, short]),
  ];
  return [
    name,
    ...parts.filter(Boolean).map((part) => `${name} ${part}`),
    ...command.commands.flatMap((child) => commandsOf(child, name)),
  ];
}

function keysOf(value: unknown, path: string): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => keysOf(item, `${path}[]`));
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => [`${path}.${key}`, ...keysOf(item, `${path}.${key}`)]);
}

function jsonKeys(): string[] {
  const lerim = opened(CURRENT);
  const trace = writeFile(join(lerim.home, "trace.txt"), "user: Hello\nassistant: Hi");
  const { record_id } = lerim.records().find(({ body }) => body.includes("quokkafig"));
  const words = { ID: record_id, TRACE: trace, EXPORT: join(RELEASED, CURRENT, "export.jsonl") };
  const commands = [
    ...["status", "context records", "query records list", "query versions list", "query sessions list", "query records count"],
    ...[
      "search quokkafig",
      "answer quokkafig",
      "why ID",
      "session list",
      "session show s0",
      "scope list",
      "project list",
      "unscoped",
    ],
    ...[
      "queue --status done",
      "profile list",
      "profile show coding",
      "connect list --all",
      "connect doctor cursor",
      "review list",
    ],
    ...["context-brief", "working-memory"].flatMap((name) =>
      ["refresh", "show", "status", "path"].map((verb) => `${name} ${verb}`),
    ),
    ...[
      "feedback ID used",
      "remember Squash --project shop",
      "edit ID --title New",
      "undo ID",
      "curate",
      "ingest",
      "import EXPORT",
    ],
    ...["trace import TRACE", "trace submissions", "connect cursor --mode mcp --dry-run", "export --output out", "backup"],
    ...["restore --yes", "forget --session s1 --yes", "memory reset --all --yes"],
  ];
  return commands.flatMap((command) =>
    keysOf(lerim.json(command.split(" ").map((word) => words[word] ?? word)), `json ${command}: `),
  );
}

function mcpSchemas(): string[] {
  return TOOLS.flatMap((tool) => {
    const { properties, required } = schemaOf(tool);
    const facts = Object.entries(properties).flatMap(([name, { type, enum: choices = [] }]) =>
      [type, ...(required.includes(name) ? [] : ["optional"]), ...choices.map((choice) => `= ${choice}`)].map(
        (fact) => `${name} ${fact}`,
      ),
    );
    return [`mcp ${tool.name}`, ...facts.map((fact) => `mcp ${tool.name} ${fact}`)];
  });
}

it("still has every command, flag, JSON key, MCP argument, route and export that was pinned", async () => {
  const { bin, exports } = JSON.parse(readFileSync(resolve(import.meta.dirname, "../../package.json"), "utf8"));
  const surface = new Set([
    ...commandsOf(await buildProgram(() => true), ""),
    ...jsonKeys(),
    ...mcpSchemas(),
    ...ROUTES.map(({ method, path }) => `route ${method} ${path}`),
    ...[client, client.connectLerim({ token: "t" })].flatMap(Object.keys).map((name) => `export client ${name}`),
    ...[bin, exports, library, library.openLerim()].flatMap(Object.keys).map((name) => `export ${name}`),
  ]);
  const path = join(RELEASED, "surface.txt");
  if (process.env.LERIM_PIN === "surface") writeFile(path, `${[...surface].sort().join("\n")}\n`);
  expect(linesOf(readFileSync(path, "utf8")).filter((line) => !surface.has(line))).toEqual([]);
});
