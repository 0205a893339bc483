import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { type Environment, pathVariable } from "../../core/environment.js";
import { LerimError } from "../../core/errors.js";
import { asObject, asText, type JsonObject, mapTexts, objectsIn, tryJson } from "../../core/json.js";
import type { Outcome } from "../../runtime/watchdog.js";
import { type Choice, type Dialect, exitReason, type Program, type Reply } from "./dialect.js";
import { isStrict, jsonSchemaOf, jsonText, systemWithSchema } from "./json-reply.js";

const CHEAP_MODEL = "gpt-6-luna";
const FEATURES = [
  ...["hooks", "memories", "plugins", "apps", "goals", "multi_agent", "multi_agent_v2", "fast_mode"],
  ...["shell_tool", "shell_snapshot", "code_mode", "code_mode_only", "view_image", "image_generation", "sleep_tool"],
];
const SETTINGS = {
  notify: "[]",
  developer_instructions: '""',
  project_doc_max_bytes: "0",
  web_search: '"disabled"',
  approval_policy: '"never"',
  "agents.enabled": "false",
  "skills.include_instructions": "false",
  include_environment_context: "false",
  include_permissions_instructions: "false",
  include_collaboration_mode_instructions: "false",
};
/** Codex has no setting for its `exec` and `apply_patch` tools, so they are turned off in the model's catalogue entry. */
const WITHOUT_TOOLS = {
  tool_mode: null,
  apply_patch_tool_type: null,
  experimental_supported_tools: [],
  supports_search_tool: false,
};
/** In a Codex prompt, `$name` attaches that skill's file, so `$` is sent as its JSON escape and restored in the reply. */
const DOLLAR = "\\u0024";

export const codex: Dialect = {
  command: "codex",
  keyVariable: "CODEX_API_KEY",

  async payer({ run, env }) {
    const provider = asText(userConfig(env).model_provider) ?? "openai";
    if (provider !== "openai") return `The provider that Codex is set up with (${provider}) bills you.`;
    const { status, stdout, stderr } = await run(["login", "status"]);
    if (status !== 0) return undefined;
    return /ChatGPT/.test(stdout + stderr)
      ? "Your ChatGPT plan pays: each request counts against its limits."
      : "The API key that Codex is signed in with pays, by the token.";
  },

  async ask(program, question, choice) {
    const { run, file } = program;
    const [disabled, { model, catalogue }] = await Promise.all([featuresOff(program), chooseModel(program, choice)]);
    const schema = jsonSchemaOf(question);
    const flags = [
      ...["exec", "--json", "--ephemeral", "--skip-git-repo-check", "-s", "read-only", "--model", model, ...disabled],
      ...["-c", await serversOff(program, disabled)],
      ...(isStrict(schema) ? ["--output-schema", file("schema.json", JSON.stringify(schema))] : []),
    ];
    let settings = Object.entries({
      ...SETTINGS,
      model_reasoning_effort: JSON.stringify(choice.effort),
      model_instructions_file: JSON.stringify(file("system.txt", systemWithSchema(question))),
      ...(catalogue && { model_catalog_json: JSON.stringify(file("models.json", JSON.stringify(catalogue))) }),
    });
    const prompt = question.prompt.replace(/\$(?=[\w:-])/g, DOLLAR);
    for (;;) {
      const outcome = await run([...flags, ...settings.flatMap(([key, value]) => ["-c", `${key}=${value}`])], prompt);
      // Codex exits before any request if its version lacks a setting, so drop that setting and try again.
      const unknown = /unknown configuration field `([^`]+)`/.exec(outcome.stderr)?.[1];
      const known = settings.filter(([key]) => key !== unknown && !key.startsWith(`${unknown}.`));
      if (outcome.status === 0 || known.length === settings.length) return readEvents(outcome);
      settings = known;
    }
  },
};

/** The `--disable` flags for the features that this version of Codex has, since an unknown feature name is fatal. */
async function featuresOff(program: Program): Promise<string[]> {
  const lines = (await listing(program, ["features", "list"])).split("\n");
  const known = lines.map((line) => line.split(" ")[0]);
  return FEATURES.filter((feature) => known.includes(feature)).flatMap((feature) => ["--disable", feature]);
}

/**
 * A setting that disables each MCP server by name, since `--ignore-user-config` would drop the user's provider too. It is a TOML
 * inline table, because a server's name may contain a dot.
 */
async function serversOff(program: Program, disabled: string[]): Promise<string> {
  const servers = objectsIn(tryJson(await listing(program, ["mcp", "list", "--json", ...disabled])));
  return `mcp_servers={${servers.map(({ name }) => `${JSON.stringify(name)}={enabled=false}`).join(",")}}`;
}

async function listing({ run }: Program, args: string[]): Promise<string> {
  const outcome = await run(args);
  const reason = exitReason(outcome);
  if (!reason) return outcome.stdout;
  throw new LerimError("model_unavailable", `codex ${args[0]} list failed (${reason}). Update Codex, or mend its config.toml.`);
}

/**
 * Defaults to the cheap model, unless the user has a custom provider and a model that Codex does not list: such a provider may
 * not offer the cheap one.
 */
async function chooseModel({ run, env }: Program, choice: Choice): Promise<{ model: string; catalogue?: JsonObject }> {
  const models = objectsIn(asObject(tryJson((await run(["debug", "models"])).stdout)).models);
  const entryOf = (name: string): JsonObject | undefined => models.find(({ slug }) => slug === name);
  const { model: usual, model_provider = "openai" } = userConfig(env);
  const foreign = model_provider !== "openai" && typeof usual === "string" && !entryOf(usual) ? usual : undefined;
  const model = choice.model ?? foreign ?? CHEAP_MODEL;
  const entry = entryOf(model);
  return { model, catalogue: entry && { models: [{ ...entry, ...WITHOUT_TOOLS }] } };
}

function userConfig(env: Environment): JsonObject {
  const path = join(pathVariable(env, "CODEX_HOME") ?? join(env.home, ".codex"), "config.toml");
  try {
    return parse(new TextDecoder().decode(readFileSync(path)));
  } catch {
    // There is none, or Codex itself will report what is wrong with it.
    return {};
  }
}

function readEvents(outcome: Outcome): Reply {
  const events = objectsIn(outcome.stdout.split("\n").map(tryJson));
  const message = events.map(({ item }) => asObject(item)).findLast(({ type }) => type === "agent_message");
  const usage = asObject(events.findLast((event) => event.usage)?.usage);
  const failure = asText(asObject(events.findLast(({ type }) => type === "turn.failed")?.error).message);
  return {
    answer: mapTexts(tryJson(jsonText(asText(message?.text) ?? "")), (text) => text.replaceAll(DOLLAR, "$")),
    usage: { input_tokens: Number(usage.input_tokens) || 0, output_tokens: Number(usage.output_tokens) || 0 },
    failure: failure ?? exitReason(outcome),
  };
}
