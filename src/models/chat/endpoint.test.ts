import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import * as z from "zod";
import { completion, configuredModel, modelServer, question } from "../../../test/support/model-server.js";
import { scratchEnvironment } from "../../../test/support/scratch.js";
import { providerOf } from "./providers.js";

const KEY = "made-up-key";
const refusal = (status, message, headers) => ({ status, headers, body: { type: "error", error: { type: "error", message } } });

async function served(script, agent = {}, extract = "") {
  const server = await modelServer(script);
  const provider = agent.provider ?? "mine";
  const env = scratchEnvironment({ vars: { [providerOf(provider).key]: KEY } });
  const chosen = agent.provider ? agent : { provider, model: "m" };
  return { ...server, model: configuredModel({ ...chosen, api_base: server.url }, { env, extract }) };
}

describe("a request", () => {
  it.each([
    ["openai", "gpt-6-luna"],
    ["openrouter", "openai/gpt-6-luna"],
    ["minimax", "MiniMax-M3.1-Flash"],
    ["zai", "glm-5.3-flash"],
    ["opencode_go", "glm-5.3-flash"],
  ])("to %s is for its cheap model, at low effort, with room to reason", async (provider, name) => {
    const { model, requests } = await served(() => completion(), { provider });
    expect(await model.ask(question())).toEqual({ quote: "ok" });
    expect(requests[0].body).toMatchObject({ model: name, reasoning_effort: "low", max_tokens: 32_000 });
    expect(requests[0].headers).toMatchObject({
      authorization: `Bearer ${KEY}`,
      "user-agent": expect.stringMatching(/^lerim\//),
    });
    expect("x-opencode-session" in requests[0].headers).toBe(provider === "opencode_go");
  });

  it("to Anthropic is too, and takes the settings", async () => {
    const content = [{ type: "text", text: '{"quote":"ok"}' }];
    const body = { type: "message", content, stop_reason: "end_turn", usage: { input_tokens: 9, output_tokens: 3 } };
    const { model, requests } = await served(
      () => ({ body }),
      { provider: "anthropic" },
      'effort = "high"\noutput_tokens = 50000',
    );
    const asked = question();
    expect(await model.ask(asked)).toEqual({ quote: "ok" });
    expect(requests[0].body).toMatchObject({ model: "claude-haiku-5-5", output_config: { effort: "high" }, max_tokens: 50_000 });
    expect([requests[0].headers["x-api-key"], asked.used]).toEqual([KEY, [{ input_tokens: 9, output_tokens: 3 }]]);
  });

  it("to Z.ai does not go to the Coding Plan's address", async () => {
    expect(providerOf("zai").url).not.toContain("coding");
  });

  it("asks for strict JSON only with a schema that strict mode takes", async () => {
    const { model, requests } = await served(() => completion());
    await model.ask(question());
    await model.ask(
      question("Hello.", z.object({ quote: z.string(), more: z.array(z.object({ id: z.string().optional() })).optional() })),
    );
    expect(requests.map(({ body }) => body.response_format.json_schema.strict)).toEqual([true, false]);
  });

  it("leaves out what the server turns down, and remembers that", async () => {
    const { model, requests } = await served(({ body }) => {
      if (body.reasoning_effort) return refusal(400, '"m" does not support thinking');
      if (body.max_tokens) return refusal(400, "max_tokens is too large: 32000. This model supports at most 16384.");
      return body.response_format.json_schema ? refusal(400, "This response_format type is unavailable now") : completion();
    });
    expect([await model.ask(question()), await model.ask(question())]).toEqual([{ quote: "ok" }, { quote: "ok" }]);
    expect(requests).toHaveLength(5);
  });

  it("waits for as long as timeout_seconds says, whatever fetch would", async () => {
    const { model, url } = await served(() => sleep(2500, completion()));
    await fetch("data:,");
    const slot = Symbol.for("undici.globalDispatcher.1");
    const usual = globalThis[slot];
    globalThis[slot] = new usual.constructor({ headersTimeout: 1 });
    onTestFinished(() => void Reflect.set(globalThis, slot, usual));
    const [plain, asked] = await Promise.all([fetch(url).catch(({ cause }) => cause.code), model.ask(question())]);
    expect([plain, asked]).toEqual(["UND_ERR_HEADERS_TIMEOUT", { quote: "ok" }]);

    const hung = await served(() => new Promise(() => {}), {}, "timeout_seconds = 1");
    await expect(hung.model.ask(question())).rejects.toThrow("did not answer in 1 s");
    expect(hung.requests).toHaveLength(1);
  });
});

describe("a reply", () => {
  it.each([
    ['I should quote.</think>\n{"quote":"ok"}', "ok"],
    ['<think>Perhaps {"quote":"no"}, or </think>.</think>\n```json\n{"quote":"ok"}\n```', "ok"],
    ['{"quote":"<think>a</think> b"}', "<think>a</think> b"],
    ['So.</think>{"quote":"strip </think> first"}', "strip </think> first"],
  ])("is read without its reasoning: %j", async (content, quote) => {
    const { model } = await served(() => completion(content));
    expect(await model.ask(question())).toEqual({ quote });
  });

  it.each([
    [completion("", { finish_reason: "length" }), "output_tokens"],
    [completion('{"quote":"o', { finish_reason: "length" }), "output_tokens"],
    [completion('<think>Perhaps {"quote":"no"}'), "JSON asked for"],
    [completion('{"other":1}'), "JSON asked for"],
  ])("that is useless is still counted (%#)", async (reply, says) => {
    const [{ model }, asked] = [await served(() => reply), question()];
    await expect(model.ask(asked)).rejects.toMatchObject({ code: "model_reply_invalid", message: expect.stringContaining(says) });
    expect(asked.used).toEqual([{ input_tokens: 100, output_tokens: 7 }]);
  });

  it("to a prompt that the server cut is not believed", async () => {
    const { model } = await served(() => completion(undefined, { prompt_tokens: 4096 }));
    await expect(model.ask(question("word ".repeat(12_000)))).rejects.toMatchObject({
      code: "model_unavailable",
      message: expect.stringContaining("read only 4096 tokens"),
    });
    expect(await model.ask(question("word ".repeat(4000)))).toEqual({ quote: "ok" });
  });
});

describe("an error", () => {
  it.each([
    ["balance is too low", refusal(400, "Your credit balance is too low to access the API.")],
    ["usage limits", refusal(400, "You have reached your specified API usage limits.")],
    ["not a valid model", refusal(400, "m is not a valid model ID")],
    ["Insufficient credits", { body: { error: { code: 402, message: "Insufficient credits" } } }],
    ["Provider disconnected", { body: { choices: [{ error: { message: "Provider disconnected" }, message: { content: "" } }] } }],
    [
      "1008 insufficient balance",
      { body: { choices: null, base_resp: { status_code: 1008, status_msg: "insufficient balance" } } },
    ],
    ["overloaded", refusal(529, "Busy", { "retry-after": "0" })],
    ["Bad key [key]). Set LERIM_MODEL_API_KEY", refusal(401, `Bad key ${KEY}`)],
    ["Correct its address", { body: "<html>Sign in to the guest network</html>" }],
  ])("of the account or the server stops the run, and says %j", async (says, reply) => {
    const error = await (await served(() => reply)).model.ask(question()).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: "model_unavailable", message: expect.stringContaining(says) });
    expect(error.message).not.toContain("request_chars");
  });

  it.each([
    ["request_chars", refusal(400, "prompt is too long: 210000 tokens > 200000 maximum")],
    ["request_chars", refusal(400, "the request exceeds the available context size, try increasing it")],
    ["request_chars", { status: 413, body: "<html>413</html>" }],
    ["request_chars", { body: { error: { message: "Provider returned error", metadata: { raw: "context_length_exceeded" } } } }],
    ["flagged", refusal(403, "Your input was flagged for violence")],
    ["sensitive", { body: { base_resp: { status_code: 1026, status_msg: "input new_sensitive" } } }],
  ])("of one request does not, and says %j (%#)", async (says, reply) => {
    const { model, requests } = await served(() => reply);
    await expect(model.ask(question())).rejects.toMatchObject({
      code: "model_reply_invalid",
      message: expect.stringContaining(says),
    });
    expect(requests).toHaveLength(1);
  });

  it("with a short Retry-After is tried again after it", async () => {
    const { model, requests } = await served((_, count) =>
      count > 1 ? completion() : refusal(429, "Slow", { "retry-after": "3" }),
    );
    expect(await model.ask(question())).toEqual({ quote: "ok" });
    expect(requests[1].at - requests[0].at).toBeGreaterThan(2900);
  });

  it.each(["120", new Date(Date.now() + 3_600_000).toUTCString()])("with a long one is not (%#)", async (after) => {
    const { model, requests } = await served(() => refusal(429, "Slow", { "retry-after": after }));
    for (const _ of [1, 2]) await expect(model.ask(question())).rejects.toThrow(/wait of \d{3,} s/);
    expect(requests).toHaveLength(1);
  });
});

it.each(["gpt-oss:120b-cloud", "glm-5:cloud"])("takes %s for remote, under any provider's name", (model) => {
  expect(configuredModel({ provider: "ollama", model }).remote).toBe(true);
  expect(configuredModel({ provider: "mine", model, api_base: "http://localhost:11434" }).remote).toBe(true);
  expect(configuredModel({ provider: "ollama", model: "cloud-helper:8b" }).remote).toBe(false);
});
