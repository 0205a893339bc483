import { type JsonObject, objectsIn } from "../core/json.js";

export interface Tool {
  name: string;
  namespace?: string;
}

/** A scripted reply. A call's `input` is JSON or, with `script`, the JavaScript through which Codex's own models call tools. */
export type Reply = { text: string } | { call: Tool; input?: string; script?: boolean };

/** One provider's streaming API, as far as an agent client needs it for a turn with tool calls. */
export interface Dialect {
  path: RegExp;
  tools(request: JsonObject): Tool[];
  toolResults(request: JsonObject): unknown[];
  events(reply: Reply, id: string): JsonObject[];
}

const anthropic: Dialect = {
  path: /\/messages$/,
  tools: (request) => named(request.tools),
  toolResults: (request) =>
    objectsIn(request.messages)
      .flatMap((message) => objectsIn(message.content))
      .filter((block) => block.type === "tool_result"),
  events(reply, id) {
    const usage = { input_tokens: 10, output_tokens: 5 };
    const [content_block, delta, stop_reason] =
      "call" in reply
        ? [
            { type: "tool_use", id: `toolu_${id}`, name: reply.call.name, input: {} },
            { type: "input_json_delta", partial_json: reply.input ?? "{}" },
            "tool_use",
          ]
        : [{ type: "text", text: "" }, { type: "text_delta", text: reply.text }, "end_turn"];
    return [
      {
        type: "message_start",
        message: { id: `msg_${id}`, type: "message", role: "assistant", model: "scripted", content: [], usage },
      },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage },
      { type: "message_stop" },
    ];
  },
};

const responses: Dialect = {
  path: /\/responses$/,
  tools: (request) =>
    objectsIn(request.tools).flatMap((tool) =>
      tool.type === "namespace" ? named(tool.tools).map((inner) => ({ ...inner, namespace: String(tool.name) })) : named([tool]),
    ),
  toolResults: (request) => objectsIn(request.input).filter((item) => String(item.type).endsWith("_call_output")),
  events(reply, id) {
    const item =
      "call" in reply
        ? {
            ...(reply.script
              ? { type: "custom_tool_call", input: reply.input }
              : { type: "function_call", arguments: reply.input ?? "{}" }),
            call_id: `call_${id}`,
            ...reply.call,
          }
        : { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text: reply.text }] };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id, usage: { input_tokens: 10, output_tokens: 5, total_tokens: 15 } } },
    ];
  },
};

const chatCompletions: Dialect = {
  path: /\/chat\/completions$/,
  tools: (request) => named(objectsIn(request.tools).map((tool) => tool.function)),
  toolResults: (request) => objectsIn(request.messages).filter((message) => message.role === "tool"),
  events(reply, id) {
    const [delta, finish_reason] =
      "call" in reply
        ? [
            {
              tool_calls: [
                { index: 0, id, type: "function", function: { name: reply.call.name, arguments: reply.input ?? "{}" } },
              ],
            },
            "tool_calls",
          ]
        : [{ content: reply.text }, "stop"];
    const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };
    return [
      { id, model: "scripted", choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
      { id, model: "scripted", choices: [{ index: 0, delta: {}, finish_reason }], usage },
    ];
  },
};

const gemini: Dialect = {
  path: /:(?:streamG|g)enerateContent$/,
  tools: (request) => objectsIn(request.tools).flatMap((tool) => named(tool.functionDeclarations)),
  toolResults: (request) =>
    objectsIn(request.contents)
      .flatMap((content) => objectsIn(content.parts))
      .filter((part) => part.functionResponse),
  events(reply) {
    const part =
      "call" in reply ? { functionCall: { name: reply.call.name, args: JSON.parse(reply.input ?? "{}") } } : { text: reply.text };
    const usageMetadata = { promptTokenCount: 10, candidatesTokenCount: 5, totalTokenCount: 15 };
    return [{ candidates: [{ index: 0, content: { role: "model", parts: [part] }, finishReason: "STOP" }], usageMetadata }];
  },
};

export const DIALECTS = [anthropic, responses, chatCompletions, gemini];

function named(tools: unknown): Tool[] {
  return objectsIn(tools).map((tool) => ({ name: String(tool.name) }));
}
