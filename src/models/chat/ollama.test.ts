import { expect, it } from "vitest";
import { completion, configuredModel, modelServer, question } from "../../../test/support/model-server.js";

const facts = (name, length) => ({
  details: {},
  model_info: { "general.architecture": name, [`${name}.context_length`]: length },
});
const ANSWER = { message: { content: '{"quote":"ok"}' }, done_reason: "stop", prompt_eval_count: 900, eval_count: 5 };

async function ollama(shown, answered = { body: ANSWER }) {
  const { url, requests } = await modelServer(({ url }) => (url === "/api/show" ? shown : answered));
  return { requests, model: configuredModel({ provider: "ollama", model: "m", api_base: `${url}/v1` }) };
}

it.each([
  ["qwen3", 131_072, { think: false, options: { num_ctx: 32_768 } }],
  ["gptoss", 20_000, { think: "low", options: { num_ctx: 20_000 } }],
])("asks %s for a context that holds the prompt, as far as the model has one", async (name, length, sent) => {
  const [{ model, requests }, asked] = [await ollama({ body: facts(name, length) }), question("word ".repeat(12_000))];
  expect(await model.ask(asked)).toEqual({ quote: "ok" });
  expect(requests[1]).toMatchObject({ url: "/api/chat", body: { ...sent, truncate: false, format: { type: "object" } } });
  expect(asked.used).toEqual([{ input_tokens: 900, output_tokens: 5 }]);
});

it.each([
  { status: 400, body: { error: "the input length exceeds the context length" } },
  { body: { ...ANSWER, prompt_eval_count: 4096 } },
  { body: { ...ANSWER, done_reason: "length" } },
])("believes no answer to a prompt that did not fit (%#)", async (reply) => {
  const { model } = await ollama({ body: facts("llama", 4096) }, reply);
  await expect(model.ask(question())).rejects.toMatchObject({
    code: "model_reply_invalid",
    message: expect.stringContaining("request_chars"),
  });
});

it("sends nothing to a forwarded model until the caller knows that it is remote", async () => {
  const { model, requests } = await ollama({ body: { remote_host: "https://models.example:443" } });
  await expect(model.ask(question("Private words."))).rejects.toMatchObject({ code: "model_unavailable" });
  const confirmed = await model.confirmed();
  expect([model.remote, confirmed.remote]).toEqual([false, true]);
  expect(requests.map(({ raw }) => raw).join()).not.toContain("Private");
  expect((await confirmed.billing()).payer).toContain("Ollama's cloud");
  expect(await confirmed.ask(question())).toEqual({ quote: "ok" });
});

it.each([
  [{ status: 404, body: { error: "model 'm' not found" } }, "ollama pull m"],
  [{ status: 500, headers: { "retry-after": "0" }, body: { error: "broken" } }, "broken"],
])("sends nothing where the model cannot be looked up (%#)", async (shown, says) => {
  const { model, requests } = await ollama(shown);
  await expect((await model.confirmed()).ask(question())).rejects.toThrow(says);
  expect(requests.filter(({ url }) => url !== "/api/show")).toEqual([]);
});

it("speaks OpenAI's protocol to an address that serves only that", async () => {
  const { model, requests } = await ollama({ status: 404, body: "404 page not found" }, completion());
  expect(await model.ask(question())).toEqual({ quote: "ok" });
  expect(requests[1].url).toBe("/v1/chat/completions");
});
