import { asObject, asText, isObject, type JsonObject } from "../../../core/json.js";
import { decoded, firstOf } from "../fields.js";

/** A piece of a message's content, whichever API wrote it. Reasoning and media have no part. */
export type Part =
  | { type: "text"; text: string }
  | { type: "call"; name: string; input: unknown }
  | { type: "result"; name?: string; text: string; failed: boolean };

const NOT_TEXT =
  /reasoning|thinking|thought|image|audio|video|file|document|blob|uri|^source|^step-|^data-|^system-prompt|token_budget/;
const RESULT = /(?:tool|function|call)[_-](?:result|response|output|return)$/;
const CALL = /(?:tool[_-]use|[_-]call)$/;
const NAME_KEYS = ["name", "toolName", "tool_name", "function_name", "tool.name", "tool"];
const INPUT_KEYS = ["arguments", "args", "input", "tool.args", "tool_input", "parameters", "action"];
const OUTPUT_KEYS = ["content", "output", "result", "response", "errorText"];
export const TOOL_KEYS = [...NAME_KEYS, ...INPUT_KEYS, ...OUTPUT_KEYS];

export function partsOf(content: unknown): Part[] {
  if (Array.isArray(content)) return content.flatMap(partsOf);
  if (isObject(content)) return blockParts(content);
  return content === undefined || content === null ? [] : [{ type: "text", text: String(content) }];
}

/** Whether an item with no role is a tool call or its result, as in the Responses API. */
export function isToolItem(item: JsonObject): boolean {
  const type = asText(item.type)?.toLowerCase() ?? "";
  return (
    RESULT.test(type) ||
    (CALL.test(type) && firstOf(item, NAME_KEYS) !== undefined) ||
    /_(?:search|computer|shell)_call$/.test(type)
  );
}

export function callPart(call: JsonObject): Part {
  const fields = isObject(call.function) ? call.function : call;
  return {
    type: "call",
    name: asText(firstOf(fields, NAME_KEYS)) ?? asText(call.type) ?? "tool",
    input: decoded(firstOf(fields, INPUT_KEYS)),
  };
}

/** A tool's output as text. */
export function outputText(output: unknown): string {
  if (Array.isArray(output)) return output.map(outputText).filter(Boolean).join("\n");
  if (!isObject(output)) return String(output ?? "");
  if (NOT_TEXT.test(asText(output.type) ?? "")) return "";
  return asText(output.text) ?? (output.type === "text" ? asText(output.value) : undefined) ?? JSON.stringify(output);
}

export function hasFailed(result: JsonObject): boolean {
  return result.is_error === true || result.isError === true || /error|fail/.test(asText(result.status ?? result.state) ?? "");
}

function blockParts(block: JsonObject): Part[] {
  const type = asText(block.type ?? block.part_kind)?.toLowerCase() ?? "";
  const call = firstOf(block, ["functionCall", "function_call", "toolUse"]);
  const result = firstOf(block, ["functionResponse", "function_response", "toolResult"]);
  if (isObject(call)) return [callPart(call)];
  if (isObject(result) || RESULT.test(type)) return [resultPart(isObject(result) ? result : block)];
  if (CALL.test(type) && firstOf(block, ["output", "result"]) !== undefined)
    return [callPart(block), resultPart({ ...block, content: null })];
  if (CALL.test(type) || (type === "" && ("tool.name" in block || "toolName" in block))) return [callPart(block)];
  if (type.startsWith("tool-") || type === "dynamic-tool") {
    const use = {
      name: type.startsWith("tool-") && !block.toolInvocation ? String(block.type).slice(5) : undefined,
      ...asObject(block.toolInvocation ?? block),
    };
    return [callPart(use), resultPart(use)];
  }
  if (NOT_TEXT.test(type) || block.thought === true) return [];
  const text = firstOf(block, ["text", "content", "parts", "refusal"]);
  if (text !== undefined) return partsOf(isObject(text) && "value" in text ? text.value : text);
  const holdsData =
    type === "" &&
    Object.keys(block).length > 0 &&
    !Object.keys(block).some((key) => /^(?:text|inline_?data|file_?data|image|reasoningContent)$/i.test(key));
  return holdsData ? [{ type: "text", text: JSON.stringify(block) }] : [];
}

function resultPart(result: JsonObject): Part {
  const name = asText(firstOf(result, NAME_KEYS));
  return { type: "result", name, text: outputText(firstOf(result, OUTPUT_KEYS)), failed: hasFailed(result) };
}
