import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import type { Context, HonoRequest } from "hono";
import { decodeText } from "../../core/decode.js";
import { LerimError } from "../../core/errors.js";
import { asObject, isObject, type JsonObject, tryJson } from "../../core/json.js";
import { LIMITS, megabytes } from "../../core/limits.js";
import type { Caller } from "../../operations/framework/contract.js";
import { permitOperation } from "../../operations/framework/permit.js";
import { receiveExport, spansSubmit } from "../../operations/traces/spans.js";
import { type Failure, Refusal } from "../errors.js";
import { decodeRequest, encodeResponse, encodeStatus } from "./protobuf.js";

export const OTLP_PATH = "/v1/traces";

const PROTOBUF = "application/x-protobuf";

/** OTLP over HTTP. The reply is in the request's own encoding. */
export async function receiveSpans(c: Context, caller: Caller): Promise<Response> {
  permitOperation(spansSubmit, caller);
  const defaults = { scope: c.req.header("lerim-scope"), source_profile: c.req.header("lerim-profile") };
  const { rejected, message } = await receiveExport(await readRequest(c.req), defaults, caller);
  if (isProtobuf(c.req)) return c.body(encodeResponse(rejected, message), 200, { "Content-Type": PROTOBUF });
  return c.json(message ? { partialSuccess: { rejectedSpans: String(rejected), errorMessage: message } } : {});
}

export function otlpFailure(c: Context, { status, body, headers }: Failure): Response {
  if (isProtobuf(c.req)) return c.body(encodeStatus(body.error), status, { ...headers, "Content-Type": PROTOBUF });
  return c.json({ ...body, message: body.error }, status, headers);
}

async function readRequest(request: HonoRequest): Promise<JsonObject> {
  if (!isProtobuf(request) && mediaType(request) !== "application/json")
    throw new Refusal(415, `The body must be OTLP. Send the header Content-Type: ${PROTOBUF}, or application/json`);
  const bytes = await unpacked(Buffer.from(await request.arrayBuffer()), request.header("content-encoding"));
  if (isProtobuf(request)) return decodeRequest(bytes);
  const body = tryJson(decodeText(bytes, "The body"));
  if (isObject(body) && (Array.isArray(body.resourceSpans) || Object.keys(body).length === 0)) return body;
  throw new LerimError(
    "input_invalid",
    "The body is not an OTLP trace request, which has resourceSpans. Send other traces to /api/traces",
  );
}

async function unpacked(bytes: Buffer, encoding = "identity"): Promise<Buffer> {
  if (encoding.toLowerCase() === "identity") return bytes;
  if (encoding.toLowerCase() !== "gzip") throw new Refusal(415, "The body's compression is not gzip. Use gzip, or none.");
  try {
    return await promisify(gunzip)(bytes, { maxOutputLength: LIMITS.submissionBytes });
  } catch (cause) {
    if (asObject(cause).code !== "ERR_BUFFER_TOO_LARGE")
      throw new LerimError("input_invalid", "The body is not whole gzip. Send it again.", { cause });
    throw new LerimError(
      "limit_exceeded",
      `The body unpacks to more than ${megabytes(LIMITS.submissionBytes)}. Send smaller batches.`,
    );
  }
}

function isProtobuf(request: HonoRequest): boolean {
  return mediaType(request) === PROTOBUF;
}

function mediaType(request: HonoRequest): string | undefined {
  return request.header("content-type")?.split(";", 1)[0]?.trim().toLowerCase();
}
