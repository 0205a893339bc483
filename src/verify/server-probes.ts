import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { Environment } from "../core/environment.js";
import { asObject, type JsonObject, objectsIn } from "../core/json.js";
import { VERSION } from "../core/version.js";
import { currentLauncher } from "../runtime/launcher.js";
import { DISABLE_VARIABLE } from "../runtime/pause.js";
import { PROBE_TOOL } from "./drivers.js";
import type { VerifyOptions } from "./options.js";
import { NOT_ASKED_FOR, type Probe, type RunProbe, requiring, skip, type Verdict } from "./probe.js";
import { syntheticTrace } from "./synthetic-trace.js";

const EXPECTED_TOOLS = [PROBE_TOOL, "lerim_context_search", "lerim_records_list", "lerim_ingest_status", "lerim_trace_submit"];
const SERVER = { id: "lerim-mcp", name: "Lerim's MCP server", setting: "scratch" } as const;

interface Server {
  tools(): Promise<string[]>;
  /** A failed call has `error` set. */
  call(name: string, input: JsonObject): Promise<JsonObject>;
}

/** Levels 4 to 6: runs a real MCP client against the server, launched with the same command as in a client's config. */
export async function probeServer(scratch: Environment, real: Environment, options: VerifyOptions, run: RunProbe): Promise<void> {
  const seconds = options.stdio_timeout_seconds;
  const probe = (
    name: Probe,
    wanted: boolean,
    check: () => Promise<Verdict>,
    subject: Parameters<RunProbe>[1] = SERVER,
  ): Promise<unknown> => run(name, subject, () => (wanted ? check() : skip(NOT_ASKED_FOR)));

  await probe("stdio_mcp_tools_list", !options.skip_stdio_tools_list, () => withServer(scratch, seconds, listsTools));
  const project = options.context_project;
  await probe(
    "stdio_mcp_context_brief_call",
    !options.skip_stdio_context_tool_call,
    () => withServer(project ? real : scratch, seconds, (server) => answersBrief(server, project)),
    project ? { ...SERVER, setting: "live" } : SERVER,
  );
  await probe("stdio_mcp_trace_submit_duplicate", !options.skip_stdio_trace_submit, () =>
    withServer(scratch, seconds, skipsDuplicate),
  );
  await probe("stdio_mcp_trace_submit_extraction", options.include_stdio_trace_submit_extraction, () =>
    withServer(scratch, options.stdio_extraction_timeout_seconds, extracts),
  );
}

async function listsTools(server: Server): Promise<Verdict> {
  const tools = await server.tools();
  const missing_tools = EXPECTED_TOOLS.filter((name) => !tools.includes(name));
  return requiring(
    { "Tools are missing.": missing_tools.length === 0 },
    { facts: { tools, expected_tools: EXPECTED_TOOLS, missing_tools } },
  );
}

async function answersBrief(server: Server, project: string | undefined): Promise<Verdict> {
  const { error, message, content, project_id } = await server.call(PROBE_TOOL, project ? { project } : {});
  return requiring(
    { "The call failed.": !error, "The answer is not a project's brief.": typeof content === "string" && Boolean(project_id) },
    {
      facts: { tool: PROBE_TOOL, is_error: Boolean(error), content_chars: String(content ?? "").length },
      output: String(message ?? ""),
    },
  );
}

async function skipsDuplicate(server: Server): Promise<Verdict> {
  const submission = {
    trace_text: syntheticTrace("Thanks, that is all."),
    source_name: "verify",
    session_id: "verify-duplicate",
  };
  const first = await server.call("lerim_trace_submit", submission);
  const second = await server.call("lerim_trace_submit", submission);
  return requiring(
    {
      "The first submission was not imported.": !first.error && first.status !== "duplicate_skipped",
      "The second submission was not skipped.": second.status === "duplicate_skipped",
    },
    {
      facts: { result_status: second.status, scope_type: second.scope_type },
      output: String(first.message ?? second.message ?? ""),
    },
  );
}

async function extracts(server: Server): Promise<Verdict> {
  const trace_text = syntheticTrace("Never run database migrations against staging on Fridays.");
  const result = await server.call("lerim_trace_submit", { trace_text, source_name: "verify", session_id: "verify-extraction" });
  // List every status: records from a trace that an agent submitted are only suggested.
  const rows = objectsIn((await server.call("lerim_records_list", { source_session_id: result.session_id, status: "all" })).rows);
  const durable = rows.filter(({ kind }) => kind !== "episode");
  const facts = {
    episode_record_count: rows.length - durable.length,
    durable_record_count: durable.length,
    records_created: result.records_created,
  };
  return requiring(
    { "The submission failed.": !result.error, "No record holds the trace's rule.": JSON.stringify(durable).includes("Fridays") },
    { facts, output: String(result.message ?? "") },
  );
}

async function withServer(env: Environment, seconds: number, check: (server: Server) => Promise<Verdict>): Promise<Verdict> {
  const { node, script } = currentLauncher(env);
  // Keep the server from starting a background ingest.
  const vars = { ...(env.vars as Record<string, string>), [DISABLE_VARIABLE]: "1" };
  const client = new Client({ name: "lerim-verify", version: VERSION });
  const limit = { timeout: seconds * 1000 };
  try {
    await client.connect(
      new StdioClientTransport({ command: node, args: [script, "mcp"], cwd: env.cwd, env: vars, stderr: "ignore" }),
      limit,
    );
    return await check({
      tools: async () => (await client.listTools(undefined, limit)).tools.map(({ name }) => name),
      async call(name, input) {
        const { isError, content, structuredContent } = await client.callTool({ name, arguments: input }, limit);
        return { ...asObject(structuredContent), ...(isError && { error: true, message: objectsIn(content)[0]?.text }) };
      },
    });
  } finally {
    await client.close();
  }
}
