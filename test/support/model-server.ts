import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import * as z from "zod";
import { loadConfig } from "../../src/core/config/config.js";
import { tryJson } from "../../src/core/json.js";
import { chatModel } from "../../src/models/chat.js";
import { scratchEnvironment, writeFile } from "./scratch.js";

/** A server on loopback that keeps each request, and gives the `{status, headers, body}` that the script returns. */
export async function modelServer(script) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const raw = await text(incoming);
    const request = { url: incoming.url, headers: incoming.headers, raw, body: tryJson(raw), at: Date.now() };
    requests.push(request);
    const { status = 200, headers, body } = await script(request, requests.length);
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** The model of a home whose `[roles.agent]` has these keys. */
export function configuredModel(agent, { env = scratchEnvironment(), extract = "" } = {}) {
  const keys = Object.entries(agent).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  writeFile(join(env.home, ".lerim", "config.toml"), `[roles.agent]\n${keys.join("")}[extract]\n${extract}`);
  return chatModel(loadConfig(env), env);
}

/** A question whose answer is `{quote}`, and the usage that it was told of. */
export function question(prompt = "Say something.", schema = z.object({ quote: z.string() })) {
  const used = [];
  return { system: "Quote the input.", prompt, schema, used, onUsage: async (usage) => void used.push(usage) };
}

/** A reply in OpenAI's protocol. */
export function completion(content = '{"quote":"ok"}', { finish_reason = "stop", prompt_tokens = 100 } = {}) {
  const choices = [{ message: { role: "assistant", content }, finish_reason }];
  return { body: { choices, usage: { prompt_tokens, completion_tokens: 7 } } };
}
