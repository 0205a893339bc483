import { asArray, asObject, asText, isObject, objectsIn, tryJson } from "../../core/json.js";
import { type Dialect, exitReason } from "./dialect.js";
import { jsonSchemaOf } from "./json-reply.js";

export const claudeCode: Dialect = {
  command: "claude",
  keyVariable: "ANTHROPIC_API_KEY",

  async payer({ run }) {
    const status = asObject(tryJson((await run(["auth", "status"])).stdout));
    if (!status.loggedIn) return undefined;
    if (status.authMethod === "third_party") return `Your ${status.apiProvider} account pays.`;
    if (status.apiKeySource) return `The API key that Claude Code is set up with (${status.apiKeySource}) pays, by the token.`;
    if (status.authMethod !== "claude.ai") return "The account of the token that Claude Code is set up with pays.";
    return `Your Claude plan (${asText(status.subscriptionType) ?? "signed in"}) pays: each request counts against its limits.`;
  },

  async ask({ run, file }, question, { model = "haiku", effort }) {
    // These go in --settings, because `env` in the user's settings would override both real variables and flags.
    const env = {
      // Otherwise `@path` in the prompt attaches that file, even with no tools.
      CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
      CLAUDE_CODE_DISABLE_ADVISOR_TOOL: "1",
      CLAUDE_CODE_EFFORT_LEVEL: effort,
    };
    const args = [
      // Safe mode keeps the user's gateway and credentials, and loads none of their hooks, skills or instructions.
      ...["-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"],
      ...["--settings", file("run.json", JSON.stringify({ env, fastMode: false })), "--model", model],
      ...["--system-prompt-file", file("system.txt", question.system)],
      ...["--output-format", "json", "--json-schema", JSON.stringify(jsonSchemaOf(question), withOptionalKeys)],
    ];
    // A prompt that starts with a slash is taken for a command.
    const outcome = await run(args, `Input:\n${question.prompt}`);
    // With `verbose` in the user's settings, the result is the last of a list of events.
    const result = objectsIn([tryJson(outcome.stdout)].flat()).findLast(({ type }) => type === "result") ?? {};
    // Unlike `usage`, `modelUsage` covers every request of the run.
    const models = objectsIn(Object.values(asObject(result.modelUsage)));
    const tokens = (...keys: string[]): number =>
      models.flatMap((usage) => keys.map((key) => Number(usage[key]) || 0)).reduce((sum, count) => sum + count, 0);
    const said = asText(asArray(result.errors).join("; ")) ?? asText(result.result) ?? asText(result.subtype);
    return {
      answer: result.structured_output,
      usage: {
        input_tokens: tokens("inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens"),
        output_tokens: tokens("outputTokens"),
      },
      failure: (result.is_error ? said : undefined) ?? exitReason(outcome),
      badReply:
        result.subtype === "error_max_structured_output_retries" ||
        ["refusal", "max_tokens"].includes(String(result.stop_reason)),
    };
  },
};

/**
 * Makes the keys of array items optional. Claude Code validates the whole reply, so one item that omits a null key would fail it
 * all.
 */
function withOptionalKeys(key: string, value: unknown): unknown {
  return key === "items" && isObject(value) ? { ...value, required: undefined } : value;
}
