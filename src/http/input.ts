import type { HonoRequest } from "hono";
import { decodeText } from "../core/decode.js";
import { LerimError } from "../core/errors.js";
import { isObject, type JsonObject, tryJson } from "../core/json.js";
import { Refusal } from "./errors.js";
import type { Arguments } from "./routes.js";

const BOOLEANS = new Map([
  ["true", true],
  ["1", true],
  ["false", false],
  ["0", false],
]);

/** The arguments in a request's query or body, and in its path. Unknown names are dropped; the operation validates the values. */
export async function readArguments(request: HonoRequest, { properties }: Arguments): Promise<JsonObject> {
  const sent = request.method === "POST" ? await readBody(request) : fromQuery(request.query(), properties);
  const given = Object.entries({ ...sent, ...(request.param() as JsonObject) });
  return Object.fromEntries(given.filter(([key, value]) => Object.hasOwn(properties, key) && value !== null));
}

export async function readBody(request: HonoRequest): Promise<JsonObject> {
  const text = decodeText(new Uint8Array(await request.arrayBuffer()), "The body");
  if (text === "") return {};
  if (!/^application\/json\b/i.test(request.header("content-type") ?? ""))
    throw new Refusal(415, "The body must be JSON. Send the header Content-Type: application/json");
  const body = tryJson(text);
  if (isObject(body)) return body;
  throw new LerimError("usage", 'The body is not a JSON object. Send the arguments by name, as in {"limit": 5}.');
}

function fromQuery(query: Record<string, string>, properties: Arguments["properties"]): JsonObject {
  const typed = Object.entries(query).map(([key, text]) => {
    const type = properties[key]?.type;
    if (text === "") return [key, null];
    return [
      key,
      type === "integer" || type === "number" ? Number(text) : type === "boolean" ? (BOOLEANS.get(text) ?? text) : text,
    ];
  });
  return Object.fromEntries(typed);
}
