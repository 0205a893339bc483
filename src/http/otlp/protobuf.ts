import { PbfReader, PbfWriter } from "pbf";
import { decodeText } from "../../core/decode.js";
import { LerimError } from "../../core/errors.js";
import { asArray, type JsonObject } from "../../core/json.js";
import { LIMITS } from "../../core/limits.js";

type MessageName =
  "Request" | "ResourceSpans" | "Resource" | "ScopeSpans" | "Span" | "Event" | "KeyValue" | "Value" | "List" | "Map";
type Field = [name: string, type: MessageName | keyof typeof SCALARS, repeated?: "repeated"];

const SCALARS = {
  string: (reader: PbfReader) => decodeText(bytesOf(reader), "A span"),
  id: (reader: PbfReader) => Buffer.from(bytesOf(reader)).toString("hex"),
  time: (reader: PbfReader) => reader.readFixed64(),
  integer: (reader: PbfReader) => reader.readVarint(true),
  double: (reader: PbfReader) => reader.readDouble(),
  boolean: (reader: PbfReader) => reader.readBoolean(),
};

/** The fields of opentelemetry-proto's ExportTraceServiceRequest that Lerim reads, by number, under their names in OTLP's JSON. */
const MESSAGES: Record<MessageName, Record<number, Field>> = {
  Request: { 1: ["resourceSpans", "ResourceSpans", "repeated"] },
  ResourceSpans: { 1: ["resource", "Resource"], 2: ["scopeSpans", "ScopeSpans", "repeated"] },
  Resource: { 1: ["attributes", "KeyValue", "repeated"] },
  ScopeSpans: { 2: ["spans", "Span", "repeated"] },
  Span: {
    1: ["traceId", "id"],
    2: ["spanId", "id"],
    4: ["parentSpanId", "id"],
    7: ["startTimeUnixNano", "time"],
    9: ["attributes", "KeyValue", "repeated"],
    11: ["events", "Event", "repeated"],
  },
  Event: { 2: ["name", "string"], 3: ["attributes", "KeyValue", "repeated"] },
  KeyValue: { 1: ["key", "string"], 2: ["value", "Value"] },
  Value: {
    1: ["stringValue", "string"],
    2: ["boolValue", "boolean"],
    3: ["intValue", "integer"],
    4: ["doubleValue", "double"],
    5: ["arrayValue", "List"],
    6: ["kvlistValue", "Map"],
  },
  List: { 1: ["values", "Value", "repeated"] },
  Map: { 1: ["values", "KeyValue", "repeated"] },
};

/** Decodes an export request into OTLP's JSON form. A span that cannot be decoded is left empty, so that the rest are kept. */
export function decodeRequest(bytes: Uint8Array): JsonObject {
  try {
    return decode("Request", bytes, 0);
  } catch (cause) {
    throw new LerimError(
      "input_invalid",
      "The body is not an OTLP trace request in protobuf. Send it with an OTLP/HTTP exporter.",
      { cause },
    );
  }
}

/** An ExportTraceServiceResponse, which is empty unless it has a `partial_success`. */
export function encodeResponse(rejected: number, message: string): Uint8Array<ArrayBuffer> {
  const writer = new PbfWriter();
  if (message) writer.writeBytesField(1, numberAndText(rejected, message));
  return Uint8Array.from(writer.finish());
}

/** A google.rpc.Status, whose code OTLP does not use. */
export function encodeStatus(message: string): Uint8Array<ArrayBuffer> {
  return numberAndText(0, message);
}

function decode(name: MessageName, bytes: Uint8Array, depth: number): JsonObject {
  if (depth > LIMITS.nesting) throw new RangeError("It nests too deeply.");
  const reader = new PbfReader(bytes);
  const message = reader.readFields((number, fields: JsonObject) => {
    const [key, type, repeated] = MESSAGES[name][number] ?? [];
    if (!key || !type) return;
    const value =
      type in SCALARS ? SCALARS[type as keyof typeof SCALARS](reader) : inner(type as MessageName, bytesOf(reader), depth + 1);
    fields[key] ??= repeated ? [] : value;
    if (repeated) asArray(fields[key]).push(value);
  }, {});
  if (reader.pos !== bytes.length) throw new RangeError("It ends early.");
  return message;
}

function inner(name: MessageName, bytes: Uint8Array, depth: number): JsonObject {
  try {
    return decode(name, bytes, depth);
  } catch (error) {
    if (name === "Span") return {};
    throw error;
  }
}

/** Reads a length-delimited field, checking its wire type and length because pbf checks neither. */
function bytesOf(reader: PbfReader): Uint8Array {
  const bytes = reader.type === 2 ? reader.readBytes() : undefined;
  if (!bytes || reader.pos > reader.length) throw new RangeError("A field is damaged.");
  return bytes;
}

function numberAndText(number: number, text: string): Uint8Array<ArrayBuffer> {
  const writer = new PbfWriter();
  writer.writeVarintField(1, number);
  writer.writeStringField(2, text);
  return Uint8Array.from(writer.finish());
}
