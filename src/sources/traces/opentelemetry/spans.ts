import { asObject, asText, isObject, type JsonObject, objectsIn } from "../../../core/json.js";
import { firstOf, idIn } from "../fields.js";

/** An OpenTelemetry span or log record, whichever exporter wrote it. */
export interface Span {
  trace?: string;
  id?: string;
  parent?: string;
  start: unknown;
  attributes: JsonObject;
  events: { name: string; fields: JsonObject }[];
}

const CONTAINERS = [
  "resourceSpans",
  "resource_spans",
  "batches",
  "scopeSpans",
  "scope_spans",
  "instrumentationLibrarySpans",
  "resourceLogs",
  "scopeLogs",
  "logRecords",
  "spans",
  "data",
  "trace",
  "traces",
  "result",
];
const PATH_DEPTH = 12;

/** The spans in an OTLP, Tempo, Jaeger, Zipkin, Phoenix or SDK export. */
export function spansIn(value: unknown): Span[] {
  if (Array.isArray(value)) return value.flatMap(spansIn);
  if (!isObject(value)) return [];
  const ids = { ...asObject(value.context ?? value.spanContext), ...value };
  const trace = idIn(ids, ["traceId", "traceID", "trace_id", "context.trace_id"]);
  const listed = value.attributes ?? value.tags ?? attributeTree(value, "attributes") ?? (value.eventName ? [] : undefined);
  if (trace === undefined || listed === undefined || value.spans) return CONTAINERS.flatMap((key) => spansIn(value[key]));

  const attributes = attributesOf(listed);
  const events = objectsIn(value.events ?? value.logs).map((event) => {
    const fields = attributesOf(event.attributes ?? event.fields);
    return { name: asText(event.name ?? fields.event) ?? "", fields };
  });
  const logged = asText(value.eventName ?? attributes["event.name"]);
  if (logged) events.push({ name: logged, fields: asObject(plain(value.body)) });
  return [
    {
      trace,
      id: idIn(ids, ["spanId", "spanID", "span_id", "context.span_id", "id"]),
      parent:
        idIn(value, ["parentSpanId", "parent_span_id", "parent_id", "parentId"]) ??
        idIn(asObject(value.parent ?? objectsIn(value.references)[0]), ["span_id", "spanID"]),
      start: firstOf(value, [
        "startTimeUnixNano",
        "start_time_unix_nano",
        "startTime",
        "start_time",
        "timeUnixNano",
        "timestamp",
      ]),
      attributes,
      events,
    },
  ];
}

/** An attribute, whether it is one value, nested objects, or spread over keys such as `name.0.role`. */
export function attribute(attributes: JsonObject, name: string): unknown {
  const nested = name.split(".").reduce<unknown>((inner, key) => asObject(inner)[key], attributes);
  return attributes[name] ?? nested ?? attributeTree(attributes, name);
}

function attributeTree(attributes: JsonObject, name: string): unknown {
  const entries = Object.entries(attributes).filter(([key]) => key.startsWith(`${name}.`));
  return entries.length > 0
    ? treeOf(entries.map(([key, value]) => [key.slice(name.length + 1).split(".", PATH_DEPTH), value]))
    : undefined;
}

function treeOf(entries: [string[], unknown][]): unknown {
  const branches = new Map<string, [string[], unknown][]>();
  for (const [[key, ...rest], value] of entries) {
    if (key === undefined) return value;
    const branch = branches.get(key) ?? [];
    branches.set(key, branch);
    branch.push([rest, value]);
  }
  const tree = Object.fromEntries([...branches].map(([key, branch]) => [key, treeOf(branch)]));
  return [...branches.keys()].every((key) => /^\d+$/.test(key)) ? Object.values(tree) : tree;
}

export function attributesOf(listed: unknown): JsonObject {
  return Array.isArray(listed)
    ? Object.fromEntries(objectsIn(listed).map(({ key, value }) => [asText(key), plain(value)]))
    : asObject(listed);
}

/** The value inside OTLP's typed wrapper. */
function plain(value: unknown): unknown {
  if (!isObject(value)) return value;
  if (value.kvlistValue) return attributesOf(asObject(value.kvlistValue).values);
  if (value.arrayValue) return objectsIn(asObject(value.arrayValue).values).map(plain);
  return Object.values(value)[0];
}
