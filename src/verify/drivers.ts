import { asObject, asText, type JsonObject, objectsIn } from "../core/json.js";

export const PROBE_TOOL = "lerim_context_brief";

/** What a client's headless run reported. */
export interface Observation {
  session?: string | undefined;
  /** The name of a tool that the client called. Failed calls are left out where the event shows the outcome. */
  tool?: string | undefined;
  reply?: string | undefined;
}

/** How to run one client without its terminal interface. */
export interface Driver {
  client: string;
  program: string;
  /** The client's command that shows Lerim's MCP entry, what it must print, and whether it also connects to the server. */
  listing: { args: string[]; shows: RegExp; connects: boolean };
  /**
   * The arguments to run one turn, with the prompt on stdin and events on stdout. They approve only the probe's read-only tool.
   */
  turn(budgetUsd: number): string[];
  observe(event: JsonObject): Observation;
  /** The settings, by path in a scratch home, and the variables that point the client at a scripted model. */
  scripted(url: string, project: string): { files: Record<string, string | JsonObject>; vars: Record<string, string> };
}

export const DRIVERS: Driver[] = [
  {
    client: "claude-code",
    program: "claude",
    listing: { args: ["mcp", "get", "lerim"], shows: /Status: \S+ Connected/, connects: true },
    turn: (budget) => [
      ...["-p", "--output-format", "stream-json", "--verbose", "--max-budget-usd", String(budget)],
      ...["--allowedTools", `mcp__lerim__${PROBE_TOOL}`],
    ],
    observe: (event) => ({
      session: asText(event.session_id),
      tool: asText(objectsIn(asObject(event.message).content).find((block) => block.type === "tool_use")?.name),
      reply: event.type === "result" ? asText(event.result) : undefined,
    }),
    scripted: (url, project) => ({
      files: { ".claude.json": { hasCompletedOnboarding: true, projects: { [project]: { hasTrustDialogAccepted: true } } } },
      vars: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: "scripted",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        ENABLE_TOOL_SEARCH: "false",
      },
    }),
  },
  {
    client: "codex",
    program: "codex",
    listing: { args: ["mcp", "get", "lerim"], shows: /enabled: true/, connects: false },
    // Codex starts a turn without waiting for servers that are not required.
    turn: () => ["exec", "--json", "--skip-git-repo-check", "-s", "read-only", "-c", "mcp_servers.lerim.required=true", "-"],
    observe(event) {
      const item = event.type === "item.completed" ? asObject(event.item) : {};
      return {
        session: asText(event.thread_id),
        tool: item.type === "mcp_tool_call" && item.status === "completed" ? asText(item.tool) : undefined,
        reply: item.type === "agent_message" ? asText(item.text) : undefined,
      };
    },
    scripted: (url) => ({
      files: {
        ".codex/config.toml": [
          'model = "scripted"',
          'model_provider = "scripted"',
          "features = { plugins = false, apps = false }",
          "analytics = { enabled = false }",
          "[model_providers.scripted]",
          'name = "scripted"',
          `base_url = "${url}/v1"`,
          'wire_api = "responses"\n',
        ].join("\n"),
      },
      vars: {},
    }),
  },
  {
    client: "gemini-cli",
    program: "gemini",
    listing: { args: ["mcp", "list"], shows: /lerim: .* - Connected/, connects: true },
    turn: () => ["-o", "stream-json", "--allowed-tools", `mcp_lerim_${PROBE_TOOL}`, "-p", ""],
    observe: (event) => ({
      session: asText(event.session_id),
      tool: event.type === "tool_use" ? asText(event.tool_name) : undefined,
      reply: event.type === "message" && event.role === "assistant" ? asText(event.content) : undefined,
    }),
    scripted: (url, project) => ({
      files: {
        ".gemini/settings.json": {
          security: { auth: { selectedType: "gemini-api-key" } },
          privacy: { usageStatisticsEnabled: false },
        },
        ".gemini/trustedFolders.json": { [project]: "TRUST_FOLDER" },
      },
      vars: {
        GOOGLE_GEMINI_BASE_URL: url,
        GEMINI_API_KEY: "scripted",
        GEMINI_MODEL: "gemini-2.5-flash",
        GEMINI_CLI_NO_RELAUNCH: "true",
      },
    }),
  },
  {
    client: "opencode",
    program: "opencode",
    listing: { args: ["mcp", "list"], shows: /lerim connected/, connects: true },
    turn: () => ["run", "--format", "json", "--title", "Lerim probe"],
    observe(event) {
      const part = asObject(event.part);
      return {
        session: asText(event.sessionID),
        tool: asObject(part.state).status === "completed" ? asText(part.tool) : undefined,
        reply: event.type === "text" ? asText(part.text) : undefined,
      };
    },
    scripted: (url) => ({
      files: {
        ".config/opencode/opencode.json": {
          $schema: "https://opencode.ai/config.json",
          model: "scripted/scripted",
          provider: {
            scripted: {
              npm: "@ai-sdk/openai-compatible",
              options: { baseURL: `${url}/v1`, apiKey: "scripted" },
              models: { scripted: { limit: { context: 200_000, output: 8000 } } },
            },
          },
        },
      },
      // Without `npm_config_offline`, OpenCode spends minutes installing a package for plugins, which Lerim's plugin does not
      // use.
      vars: { OPENCODE_DISABLE_MODELS_FETCH: "1", npm_config_offline: "true", OPENCODE_DISABLE_AUTOUPDATE: "1" },
    }),
  },
  {
    client: "pi",
    program: "pi",
    listing: { args: ["mcp", "list"], shows: /lerim: connected/, connects: true },
    turn: () => ["--mode", "json", "-p"],
    observe(event) {
      const message = event.type === "message_end" ? asObject(event.message) : {};
      return {
        session: event.type === "session" ? asText(event.id) : undefined,
        tool: event.type === "tool_execution_end" && !event.isError ? asText(event.toolName) : undefined,
        reply:
          message.role === "assistant"
            ? objectsIn(message.content)
                .map((block) => asText(block.text) ?? "")
                .join("")
            : undefined,
      };
    },
    scripted: (url) => ({
      files: {
        ".pi/agent/models.json": {
          providers: {
            scripted: { baseUrl: `${url}/v1`, api: "openai-completions", apiKey: "scripted", models: [{ id: "scripted" }] },
          },
        },
        ".pi/agent/settings.json": { defaultProvider: "scripted", defaultModel: "scripted" },
      },
      vars: { PI_OFFLINE: "1" },
    }),
  },
];
