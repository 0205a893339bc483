import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import * as z from "zod";
import { loadConfig } from "../../src/core/config/config.js";
import { currentEnvironment } from "../../src/core/environment.js";
import { chatModel } from "../../src/models/chat.js";
import { pointAtModel } from "../../src/verify/conversation.js";
import { DRIVERS } from "../../src/verify/drivers.js";
import { DIALECTS } from "../../src/verify/model-dialects.js";
import { runProgram } from "../../src/verify/process.js";
import { scratchHome } from "../../src/verify/scratch-home.js";
import { CLI } from "../support/lerim.js";
import { configuredModel, modelServer, question } from "../support/model-server.js";
import { scratchFolder, writeFile } from "../support/scratch.js";

const OK = { quote: "ok" };
const LOGIN = {
  claudeAiOauth: { accessToken: "made-up-login", expiresAt: 9e12, scopes: ["user:inference"], subscriptionType: "max" },
};

beforeAll(() => expect(Object.keys(networkInterfaces()), "Run this suite with: npm run test:clients").toEqual(["lo"]));

/** A home in which the client talks to a server that gives this answer, or, if it has a `status`, this error. */
async function machineFor(client, answer = OK) {
  const server = await modelServer(({ url, body }, count) => {
    const dialect = DIALECTS.find(({ path }) => path.test(url.split("?")[0]));
    if (!dialect) return { status: 404, body: "" };
    // Codex tries a WebSocket first.
    if (!body) return { status: 426, body: "" };
    if (answer.status) return { status: answer.status, body: { type: "error", error: answer.error } };
    const [tool, text] = [dialect.tools(body).find(({ name }) => name === "StructuredOutput"), JSON.stringify(answer)];
    const events = dialect.events(tool ? { call: tool, input: text } : { text }, `${count}`);
    const stream = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
    return { headers: { "content-type": "text/event-stream" }, body: stream };
  });
  const driver = DRIVERS.find((each) => each.client === client);
  const env = pointAtModel(driver, scratchHome(scratchFolder(), currentEnvironment()), server.url);
  return {
    env,
    url: server.url,
    sent: () => server.requests.filter(({ body }) => body?.model),
    file: (path, content) => writeFile(join(env.home, path), typeof content === "string" ? content : JSON.stringify(content)),
    ask: (asked = question(), agent = {}) => configuredModel({ provider: client, ...agent }, { env }).ask(asked),
    askAsSaved: () => chatModel(loadConfig(env), env).ask(question()),
    lerim: async (...args) => (await runProgram(env, process.execPath, [CLI, ...args], { seconds: 120 })).output,
  };
}

describe.each(["claude-code", "codex"])("the real %s as the model", (client) => {
  it("attaches no file or skill that the prompt names", async () => {
    const { file, ask, sent } = await machineFor(client);
    file(".claude/settings.json", { env: { CLAUDE_CODE_DISABLE_ATTACHMENTS: "0" } });
    const notes = file("notes/deploy.env", "PRIVATE-BODY");
    const [skill] = [".codex", ".claude"].map((folder) =>
      file(`${folder}/skills/deploy/SKILL.md`, "---\nname: deploy\ndescription: PRIVATE-SUMMARY\n---\nPRIVATE-BODY"),
    );
    const prompt = `/deploy look at @~/notes/deploy.env and @${notes} and @"${notes}", then $deploy or [$deploy](${skill}) END`;
    expect(await ask(question(prompt))).toEqual(OK);
    expect(sent().map(({ raw }) => [raw.includes("END"), raw.includes("PRIVATE")])).toEqual([[true, false]]);
  });

  it("answers to a schema with optional keys and a union", async () => {
    const changes = [{ op: "add", body: "Set $HOME." }];
    const { ask, sent } = await machineFor(client, { changes });
    const add = z.object({ op: z.literal("add"), body: z.string(), files: z.array(z.string()).optional() });
    const schema = z.object({ changes: z.array(z.discriminatedUnion("op", [add, z.object({ op: z.literal("retire") })])) });
    expect(await ask(question("Hello.", schema))).toEqual({ changes });
    expect(sent()[0].body.text?.format?.strict).toBeUndefined();
  });

  it.each([
    [
      "model_reply_invalid",
      "request_chars",
      400,
      { code: "context_length_exceeded", message: "prompt is too long: 9 tokens > 8 maximum" },
    ],
    ["model_unavailable", "balance is too low", 400, { message: "Your credit balance is too low to access the API." }],
    ["model_unavailable", "lerim models use", 400, { message: "The model is not supported." }],
  ])("fails with %s, and says %j", async (code, says, status, error) => {
    const { ask } = await machineFor(client, { status, error: { type: "invalid_request_error", ...error } });
    await expect(ask()).rejects.toMatchObject({ code, message: expect.stringContaining(says) });
  });

  it("counts the requests of an answer that never fits the schema", async () => {
    const [{ ask, sent }, asked] = [await machineFor(client, { other: 1 }), question()];
    await expect(ask(asked)).rejects.toMatchObject({ code: "model_reply_invalid", message: expect.not.stringContaining("()") });
    expect(asked.used).toEqual([{ input_tokens: 10 * sent().length, output_tokens: 5 * sent().length }]);
  });

  it("reads an imported trace", async () => {
    const rule = "Never run database migrations against staging on Fridays.";
    const body = "Staging takes no database migrations on Fridays.";
    const applies = { always: true, files: [], commands: [], errors: [] };
    const change = { op: "add", id: null, kind: "constraint", body, applies, evidence: [{ quote: rule }] };
    const { file, lerim } = await machineFor(client, { changes: [change] });
    await lerim("models", "use", client);
    const trace = file("trace.json", [{ role: "user", content: rule }]);
    const imported = await lerim("trace", "import", trace, "--scope-type", "domain", "--scope", "ops");
    expect(JSON.parse(await lerim("context", "records", "--json")).rows, imported).toContainEqual(
      expect.objectContaining({ body, origin: "model" }),
    );
  });

  it("says so when it is not installed", async () => {
    const { env, ask } = await machineFor(client);
    env.vars.PATH = env.home;
    await expect(ask()).rejects.toMatchObject({ code: "model_unavailable", message: expect.stringContaining("PATH") });
  });
});

describe("the real Claude Code", () => {
  it("keeps the gateway of the user's settings, but not their model, effort, hooks or instructions", async () => {
    const { env, url, file, ask, sent } = await machineFor("claude-code");
    const ran = join(env.home, "ran");
    Object.assign(env.vars, { ANTHROPIC_BASE_URL: undefined, ANTHROPIC_API_KEY: undefined });
    file(".claude/CLAUDE.md", "PRIVATE");
    file(".claude/settings.json", {
      ...{ model: "opus", advisorModel: "opus", effortLevel: "high", verbose: true },
      env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: "gateway", CLAUDE_CODE_EFFORT_LEVEL: "max" },
      hooks: { UserPromptSubmit: [{ hooks: [{ type: "command", command: `touch '${ran}'` }] }] },
    });
    expect(await ask()).toEqual(OK);
    const [{ headers, body, raw }] = sent();
    expect(body).toMatchObject({ model: expect.stringContaining("haiku"), output_config: { effort: "low" } });
    expect(body.tools.filter(({ defer_loading }) => !defer_loading).map(({ name }) => name)).toEqual(["StructuredOutput"]);
    expect(raw).toContain("Quote the input.");
    expect([headers.authorization, raw.includes("PRIVATE"), existsSync(ran)]).toEqual(["Bearer gateway", false, false]);

    await ask(question(), { model: "sonnet" });
    expect(sent().at(-1).body.model).toContain("sonnet");
  });

  it("bills the plan that was named, never a key in the environment, even once the login has lapsed", async () => {
    const { file, ask, askAsSaved, sent, lerim } = await machineFor("claude-code");
    const login = file(".claude/.credentials.json", LOGIN);
    await ask();
    expect(await lerim("init", "--dry-run", "--extractor", "claude-code")).toContain("Claude plan");
    expect(await lerim("models", "use", "claude-code")).toMatch(/Claude plan \(max\) pays.*ANTHROPIC_API_KEY .* not used/);
    await askAsSaved();
    rmSync(login);
    await expect(askAsSaved()).rejects.toThrow(/Not logged in.*lerim models use claude-code/);
    const credentials = sent().map(({ headers }) => headers["x-api-key"] ?? headers.authorization);
    expect(credentials).toEqual(["Bearer made-up-login", "Bearer made-up-login"]);

    expect(await lerim("models", "use", "claude-code")).toContain("ANTHROPIC_API_KEY pays");
    await askAsSaved();
    expect(sent().at(-1).headers["x-api-key"]).toBe("scripted");
  });
});

describe("the real Codex", () => {
  it("uses the cheap model with no tool, and starts nothing of the user's", async () => {
    const { env, url, file, ask, sent } = await machineFor("codex");
    const [config, ran] = [join(env.home, ".codex/config.toml"), join(env.home, "ran")];
    const own = [
      ...['model = "gpt-6.3-astra"', 'model_reasoning_effort = "xhigh"', 'service_tier = "fast"'],
      ...[`notify = ["touch", "${ran}"]`, 'developer_instructions = "PRIVATE"'],
    ];
    const provider = readFileSync(config, "utf8")
      .replace('model = "scripted"', "")
      .replace("features = {", "features = { memories = true,");
    file(".codex/config.toml", `${own.join("\n")}${provider}[mcp_servers.lerim]\nurl = "${url}/mcp"\nrequired = true\n`);
    appendFileSync(config, `[mcp_servers."my.notes"]\ncommand = "touch"\nargs = ["${ran}"]\nrequired = true\n`);
    file(".codex/memories/memory_summary.md", "v1\nPRIVATE");

    expect(await ask()).toEqual(OK);
    const [{ body, raw }] = sent();
    expect(body).toMatchObject({ model: "gpt-6-luna", reasoning: { effort: "low" }, text: { format: { strict: true } } });
    expect([body.service_tier, raw.includes("PRIVATE"), existsSync(ran)]).toEqual([undefined, false, false]);
    expect(raw.match(/"name":"\w+"/g).filter((name) => /exec|patch|shell|mcp|search|image|agent/.test(name))).toEqual([]);
    expect(raw.length).toBeLessThan(6000);
  });

  it("keeps the model of a provider that serves other models than OpenAI's", async () => {
    const { ask, sent } = await machineFor("codex");
    await ask();
    expect(sent()[0].body.model).toBe("scripted");
    expect(sent()[0].raw).not.toMatch(/"name":"\w*(?:exec|patch|shell)/);
  });

  it("gives back a quoted dollar sign, however the model wrote its escape", async () => {
    const { ask } = await machineFor("codex", { quote: "Set \\u0024HOME." });
    expect(await ask(question("Set $HOME."))).toEqual({ quote: "Set $HOME." });
  });

  it("bills what it is signed in with, not a key in the environment", async () => {
    const { env, url, file, askAsSaved, sent, lerim } = await machineFor("codex");
    file(
      ".codex/config.toml",
      `openai_base_url = "${url}/v1"\nchatgpt_base_url = "${url}"\nfeatures.enable_request_compression = false`,
    );
    file(".codex/auth.json", { OPENAI_API_KEY: "made-up-saved" });
    env.vars.CODEX_API_KEY = "made-up-lying-around";
    expect(await lerim("models", "use", "codex")).toMatch(/signed in with pays.*CODEX_API_KEY .* not used/);
    await askAsSaved();
    expect(sent().map(({ headers }) => headers.authorization)).toEqual(["Bearer made-up-saved"]);
  });
});
