import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** The model's text, or an HTTP status to fail with. */
type Reply = string | number;

/** A model provider on loopback that speaks OpenAI's and Anthropic's protocols, and keeps every request. */
export async function scriptedProvider(script: (turns, request) => Reply | Promise<Reply>) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const raw = await text(incoming);
    const body = JSON.parse(raw);
    const asked = body.messages.at(-1).content;
    const lines = (typeof asked === "string" ? asked : asked[0].text).split("\n");
    const turns = lines.flatMap(
      (line) => /^(?<from>person|agent|note|outsider|unvouched)[^:]*: (?<text>.*)/.exec(line)?.groups ?? [],
    );
    const request = { raw, body, turns, headers: incoming.headers, url: incoming.url };
    requests.push(request);
    const reply = await script(turns, request);
    response.setHeader("content-type", "application/json").setHeader("retry-after-ms", "1");
    if (typeof reply === "number")
      return response.writeHead(reply).end(JSON.stringify({ error: { message: "Scripted refusal" } }));
    const block = body.tools
      ? { type: "tool_use", id: "call", name: body.tools[0].name, input: JSON.parse(reply) }
      : { type: "text", text: reply };
    const anthropic = {
      type: "message",
      content: [block],
      stop_reason: "end_turn",
      usage: { input_tokens: 1000, output_tokens: 50 },
    };
    const openai = {
      choices: [{ message: { role: "assistant", content: reply }, finish_reason: "stop" }],
      usage: { prompt_tokens: 1000, completion_tokens: 50 },
    };
    return response.end(JSON.stringify(incoming.url.endsWith("/messages") ? anthropic : openai));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

/** A reader's reply that adds a constraint for each body, which is also its quote unless others follow it. */
export function addsRules(...rules: (string | string[])[]) {
  const changes = rules.map((rule) => {
    const [body, ...quotes] = [rule].flat();
    const evidence = (quotes.length > 0 ? quotes : [body]).map((quote) => ({ quote }));
    return {
      op: "add",
      id: null,
      kind: "constraint",
      body,
      evidence,
      applies: { always: true, files: [], commands: [], errors: [] },
    };
  });
  return JSON.stringify({ changes });
}

/** Keeps each turn by a person that starts with "Never". */
export function keepsRules(turns) {
  return addsRules(...turns.filter(({ from, text }) => from === "person" && text.startsWith("Never")).map(({ text }) => text));
}
