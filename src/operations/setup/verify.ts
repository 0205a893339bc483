import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { resolvePath } from "../../core/environment.js";
import { LerimError, messageOf } from "../../core/errors.js";
import { redact } from "../../core/redaction/redact.js";
import type { Probe, Row } from "../../verify/probe.js";
import { flag } from "../framework/inputs.js";
import { operation } from "../framework/operation.js";

const SHOWN_OUTPUT = 1500;

const seconds = (usual: number, what: string): z.ZodDefault<z.ZodNumber> =>
  z.number().positive().max(86_400).default(usual).describe(`Seconds to wait for ${what}`);
const names = (description: string): z.ZodOptional<z.ZodString> =>
  z.string().optional().describe(`${description}, separated by commas`);

const input = z
  .object({
    output_dir: z.string().optional().describe("Where to write the report. Default: a temporary folder"),
    scripted_model: flag("Levels 7 to 9 in a scratch home, against a local scripted model. Costs nothing"),
    include_real_doctor: flag("Level 3 on your own configs too"),
    include_stdio_trace_submit_extraction: flag("Level 6"),
    include_installed_client_probes: flag("Level 7, with your own configs"),
    include_tool_call_probes: flag("Levels 8 and 9, with your own configs and models"),
    allow_live_client_tool_calls: flag("Let levels 8 and 9 spend your budget"),
    installed_client_targets: names("The clients for level 7"),
    tool_call_targets: names("The clients for levels 8 and 9, and for a scripted run"),
    skip_stdio_tools_list: flag("Do not list the server's tools"),
    skip_stdio_context_tool_call: flag("Do not ask the server for a brief"),
    skip_stdio_trace_submit: flag("Leave out level 5"),
    context_project: z.string().optional().describe("Ask for this project's brief from your own store, not a scratch one"),
    stdio_timeout_seconds: seconds(30, "the server"),
    stdio_extraction_timeout_seconds: seconds(240, "extraction"),
    installed_client_timeout_seconds: seconds(60, "a client to list its servers"),
    tool_call_timeout_seconds: seconds(120, "a client's turn"),
    max_tool_call_budget_usd: z.number().positive().default(0.25).describe("The most that Claude Code may spend on its turn"),
  })
  .refine(
    (asked) => !(asked.scripted_model && asked.allow_live_client_tool_calls),
    "A run is scripted or live, not both. Drop one flag.",
  );

export const verify = operation({
  summary: "Prove the connection to each agent, level by level, and write a report.",
  access: "host",
  input,
  async run(asked, { env, onProgress }) {
    const [{ runProbes }, { buildReport, reportMarkdown }] = await Promise.all([
      import("../../verify/verify.js"),
      import("../../verify/report.js"),
    ]);
    const output_dir = asked.output_dir
      ? makeFolder(resolvePath(env, asked.output_dir))
      : mkdtempSync(join(tmpdir(), "lerim-report-"));
    const targets = {
      installed_client_targets: split(asked.installed_client_targets),
      tool_call_targets: split(asked.tool_call_targets),
    };
    const rows: Row[] = [];
    await runProbes(env, { ...asked, ...targets }, (row) => {
      rows.push(row);
      onProgress?.({ stage: `Verifying ${row.subject.name}`, done: 0, total: 0 });
    });

    const flags = Object.entries(asked).flatMap(([name, value]) => (value === true ? `--${name.replaceAll("_", "-")}` : []));
    const chosen: Probe[] = [];
    if (asked.installed_client_targets && !asked.scripted_model) chosen.push("real_installed_client_mcp_cli");
    if (asked.tool_call_targets) chosen.push("real_installed_client_tool_call", "real_installed_client_native_capture");
    const report = buildReport(rows, ["lerim verify", ...flags].join(" "), chosen);
    writeFileSync(join(output_dir, "report.json"), `${JSON.stringify(report, null, 2)}\n`);
    writeFileSync(join(output_dir, "report.md"), reportMarkdown(report));
    writeFileSync(join(output_dir, "details.jsonl"), report.details.map((detail) => `${JSON.stringify(detail)}\n`).join(""));

    // Diagnostics name clients and quote their output, so they go to the caller only and never into the report's files.
    const diagnostics = rows
      .filter(({ status }) => status === "fail" || status === "blocked")
      .map(({ probe, subject, status, message, output = "" }) => ({
        probe,
        target: subject.id,
        status,
        message,
        output: redact(output).slice(-SHOWN_OUTPUT),
      }));
    return { ...report, output_dir, diagnostics };
  },
});

function split(names: string | undefined): string[] | undefined {
  return names?.split(",").filter((name) => name.trim());
}

function makeFolder(path: string): string {
  try {
    mkdirSync(path, { recursive: true });
    return path;
  } catch (cause) {
    throw new LerimError("usage", `The report cannot go in ${path} (${messageOf(cause)}). Choose another folder.`, { cause });
  }
}
