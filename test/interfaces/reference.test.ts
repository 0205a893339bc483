// The CLI, MCP and HTTP references are written from the code. After a change, run: npm run docs
import type { Command } from "commander";
import { expect, it } from "vitest";
import { buildProgram } from "../../src/cli/program.js";
import { argumentsOf, NAMED_ROUTES, OPERATION_ROUTES, operationOf } from "../../src/http/routes.js";
import { schemaOf } from "../../src/mcp/tool-schema.js";
import { TOOLS } from "../../src/mcp/tools.js";
import { levelFor } from "../../src/operations/framework/permit.js";

const GENERATED = "<!-- Generated from the code by `npm run docs`. -->";

function table(heading: string[], rows: string[][]) {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return rows.length > 0 ? [[line(heading), `|${"---|".repeat(heading.length)}`, ...rows.map(line)].join("\n")] : [];
}

function describeCommand(command: Command, parents: string): string[] {
  const name = `${parents} ${command.name()}`;
  const words = command.registeredArguments.map((one) => {
    const word = one.name() + (one.variadic ? "..." : "");
    return [one.required ? `<${word}>` : `[${word}]`, one.description];
  });
  const rows = [
    ...words,
    ...command.options.filter(({ hidden }) => !hidden).map(({ flags, description }) => [flags, description]),
  ];
  const own = [
    `## \`${[name, ...words.map(([word]) => word)].join(" ")}\``,
    command.description(),
    ...table(
      ["Argument", "Meaning"],
      rows.map(([flags, meaning]) => [`\`${flags}\``, meaning]),
    ),
  ];
  return [
    ...(command.commands.length === 0 || rows.length > 0 ? own : []),
    ...command.commands.flatMap((child) => describeCommand(child, name)),
  ];
}

it("has a current CLI reference", async () => {
  const program = await buildProgram(() => true);
  const page = [
    "# CLI reference",
    GENERATED,
    "Every command takes `--json`, in any position, and then prints one JSON value on stdout. A failure goes to stderr, and " +
      "with `--json` also prints `{error, message, type}`. Exit codes: 0 done, 1 failed, 2 bad usage; `ingest` adds 3 (some " +
      "sessions failed) and 4 (another ingest is running, with `--no-wait`).",
    ...program.commands.flatMap((command) => describeCommand(command, "lerim")),
  ];
  await expect(`${page.join("\n\n")}\n`).toMatchFileSnapshot("../../docs/cli.md");
});

it("has a current MCP reference", async () => {
  const tools = TOOLS.flatMap((tool) => {
    const { properties, required } = schemaOf(tool);
    const rows = Object.entries(properties).map(([name, { type, enum: choices }]) => [
      `\`${name}\`${required.includes(name) ? " (required)" : ""}`,
      Array.isArray(choices) ? choices.join(", ") : String(type),
      tool.operation().input.shape[name]?.description ?? "",
    ]);
    return [`## \`${tool.name}\``, tool.description, ...table(["Argument", "Type", "Meaning"], rows)];
  });
  const page = [
    "# MCP reference",
    GENERATED,
    "`lerim mcp`, or `lerim-mcp`, serves these tools on stdin and stdout. A result is the same JSON in its text and in its " +
      "structured part, since clients differ in which one they show the model. Without `scope` or `project`, a tool sees the " +
      "project of the server's working folder (or of `LERIM_WORKSPACE`, which Cursor's entry sets) and `user:me`; outside any project, `user:me` alone.",
    ...tools,
  ];
  await expect(`${page.join("\n\n")}\n`).toMatchFileSnapshot("../../docs/mcp.md");
});

it("has a current HTTP reference", async () => {
  const named = NAMED_ROUTES.map((route) => [
    `\`${route.method} ${route.path}\``,
    `[\`${route.name}\`](#${route.name.toLowerCase()})`,
    route.summary ?? (route.background ? 'Answers `{status: "started", job_id}` at once, unless `blocking` is true.' : ""),
  ]);
  const operations = OPERATION_ROUTES.flatMap((route) => {
    const { properties, required } = argumentsOf(route);
    const rows = Object.entries(properties).map(([name, { type, enum: choices, description = "" }]) => [
      `\`${name}\`${required.includes(name) ? " (required)" : ""}`,
      Array.isArray(choices) ? choices.join(", ") : String(type),
      String(description),
    ]);
    const operation = operationOf(route);
    const token = `A [token](tokens.md) needs ${levelFor(operation)} access${operation.scopeSafe ? "" : " to all scopes"}.`;
    const limit = ` ${token}${operation.personOnly ? " `server-token` is not enough." : ""}`;
    return [`### \`${route.name}\``, operation.summary + limit, ...table(["Argument", "Type", "Meaning"], rows)];
  });
  const page = [
    "# HTTP reference",
    GENERATED,
    "[The server](server.md) takes these routes, and describes them as OpenAPI 3.1 at `GET /api/openapi.json`. Every route but " +
      "`GET /api/health` and `GET /api/ready` needs `Authorization: Bearer TOKEN`. Arguments go in the query of a GET and in the JSON body of a POST. " +
      "A result is what the command prints with `--json`; a failure is `{error, type}` with a status of 400 or more. " +
      "`POST /v1/traces` takes [OpenTelemetry](opentelemetry.md).",
    "## Named routes",
    ...table(["Route", "Operation", "Difference"], named),
    "## Operations",
    "Each is at `POST /api/operations/NAME`.",
    ...operations,
  ];
  await expect(`${page.join("\n\n")}\n`).toMatchFileSnapshot("../../docs/http.md");
});
