import {
  type CallToolResult,
  CLIENT_INFO_META_KEY,
  McpServer,
  type ServerContext,
  type StandardSchemaWithJSON,
} from "@modelcontextprotocol/server";
import { LerimError, messageOf } from "../core/errors.js";
import { asObject, asText, type JsonObject } from "../core/json.js";
import { LEARN_DESCRIPTION, learnPrompt } from "../core/reading/learn-prompt.js";
import { VERSION } from "../core/version.js";
import type { Caller } from "../operations/framework/contract.js";
import { perform } from "../operations/framework/operation.js";
import { LISTING, type Listed } from "./listing.precomputed.js";
import { TOOLS, type Tool } from "./tools.js";

const INSTRUCTIONS =
  "Lerim remembers rules, decisions and facts from earlier agent sessions, each backed by a quote. " +
  "Call lerim_context_brief when you start, and lerim_context_search before you decide something that may have been settled.";

/** Maps MCP client names to agent ids, for agents that keep their own memory notes and so need not be served those notes. */
const READERS = new Map<string | undefined, string>([
  ["claude-code", "claude"],
  ["codex-mcp-client", "codex"],
  ["gemini-cli-mcp-client", "gemini"],
]);

export function createServer(caller: Caller): McpServer {
  const server = new McpServer({ name: "lerim", version: VERSION }, { instructions: INSTRUCTIONS });
  for (const tool of TOOLS) {
    const { schema, readOnly } = LISTING[tool.name] as Listed;
    // The tools touch only Lerim's store. With these hints, Codex runs them without asking for approval each time.
    const annotations = {
      ...(readOnly ? { readOnlyHint: true } : { destructiveHint: false }),
      openWorldHint: false,
    };
    server.registerTool(
      tool.name,
      { description: tool.description, inputSchema: unenforcedSchema(schema), annotations },
      (input, context) => call(tool, input, schema.required, caller, clientName(server, context)),
    );
  }
  // Gemini CLI turns each prompt's name into a slash command and renames any command that clashes, so this is not `lerim-learn`.
  server.registerPrompt("lerim_learn", { description: LEARN_DESCRIPTION }, () => ({
    messages: [{ role: "user", content: { type: "text", text: learnPrompt() } }],
  }));
  return server;
}

/** From protocol version 2026-07-28 on, a client sends its name with each request instead of at initialisation. */
function clientName({ server }: McpServer, { mcpReq }: ServerContext): string | undefined {
  return asText(asObject(asObject(mcpReq.envelope)[CLIENT_INFO_META_KEY]).name) ?? server.getClientVersion()?.name;
}

async function call(
  tool: Tool,
  given: JsonObject,
  required: string[],
  caller: Caller,
  client: string | undefined,
): Promise<CallToolResult> {
  const blank = required.find((key) => typeof given[key] === "string" && given[key].trim() === "");
  if (blank) return { ...answer({ error: true, message: `${blank}_required` }), isError: true };
  try {
    const input = Object.fromEntries(tool.takes.map((key) => [key, given[key]]));
    const agent: Caller = { ...caller, byAgent: true, reader: READERS.get(client) };
    const result = await perform(tool.operation(), tool.adjust?.(input, client) ?? input, agent);
    // The agent gets its answer even if the store is locked or read-only.
    await tool.note?.(result, input, agent, client).catch(() => {});
    return answer(tool.reply?.(result) ?? result);
  } catch (error) {
    return {
      ...answer({ error: true, message: messageOf(error), type: error instanceof LerimError ? error.code : "failed" }),
      isError: true,
    };
  }
}

// Some clients show the model only the text, and others only the structured part, so both hold all of it.
function answer(result: object): CallToolResult {
  return { content: [{ type: "text", text: JSON.stringify(result) }], structuredContent: result as JsonObject };
}

// A schema that is advertised but not enforced: the operation validates its own input, with better messages than the SDK's.
function unenforcedSchema(schema: JsonObject): StandardSchemaWithJSON<JsonObject> {
  const jsonSchema = { input: () => schema, output: () => schema };
  return { "~standard": { version: 1, vendor: "lerim", validate: (value) => ({ value: asObject(value) }), jsonSchema } };
}
