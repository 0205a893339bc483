import { asObject, type JsonObject } from "../core/json.js";
import type { Operation, ResultOf } from "../operations/framework/contract.js";
import { OPERATIONS } from "../operations/index.js";

export type OperationName = keyof typeof OPERATIONS;

export interface Route<Name extends OperationName = OperationName> {
  method: "GET" | "POST";
  /** A `:name` in it is the operation's argument of that name. */
  path: string;
  name: Name;
  /** Replaces the operation's summary in the OpenAPI document, for a route that returns something other than its result. */
  summary?: string;
  /** Arguments that the path implies. */
  fixed?: JsonObject;
  /** The route starts the operation and answers at once with a job id, unless `blocking` is sent. */
  background?: boolean;
  reply?(result: ResultOf<(typeof OPERATIONS)[Name]>): object;
}

/** Paths that Python Lerim's clients call, and short ones for search and traces. */
export const NAMED_ROUTES: Route[] = [
  route("GET", "/api/status", "status"),
  route("GET", "/api/live", "status", {
    summary: "The queue and the latest runs.",
    reply: ({ timestamp, queue, queue_health, latest_ingest, latest_curate }) => ({
      timestamp,
      queue,
      queue_health,
      latest_ingest,
      latest_curate,
    }),
  }),
  route("GET", "/api/connect", "status", {
    summary: "The agents whose sessions are captured.",
    reply: ({ platforms }) => ({ platforms }),
  }),
  route("GET", "/api/project/list", "projectList", { reply: (projects) => ({ projects }) }),
  route("POST", "/api/project/remove", "projectRemoveByName"),
  route("GET", "/api/unscoped", "unscoped"),
  route("GET", "/api/logs", "logs"),
  route("GET", "/api/jobs/queue", "queue"),
  route("POST", "/api/jobs/retry-all", "retry", { fixed: { all: true } }),
  route("POST", "/api/jobs/skip-all", "skip", { fixed: { all: true } }),
  route("POST", "/api/jobs/:run_id/retry", "retry"),
  route("POST", "/api/jobs/:run_id/skip", "skip"),
  route("GET", "/api/records/filters", "recordFilters"),
  route("GET", "/api/records/:record_id", "why", {
    summary: "A record, with its versions.",
    reply: ({ record, versions }) => ({ ...record, versions }),
  }),
  route("GET", "/api/records/:record_id/feedback", "why", {
    summary: "The feedback on a record.",
    reply: ({ record, feedback }) => ({ record_id: record.record_id, rows: feedback, count: feedback.length }),
  }),
  route("POST", "/api/records/:record_id/feedback", "feedback"),
  route("POST", "/api/answer", "answer"),
  route("POST", "/api/query", "query"),
  route("POST", "/api/ingest", "ingest", { background: true }),
  route("POST", "/api/curate", "curate", { background: true }),
  route("GET", "/api/clinic", "clinic"),
  route("POST", "/api/graph/query", "graph"),
  route("GET", "/api/search", "search"),
  route("POST", "/api/search", "search"),
  route("POST", "/api/traces", "traceSubmit"),
];

/** A route for each operation except those with `host` access. */
export const OPERATION_ROUTES: Route[] = (Object.keys(OPERATIONS) as OperationName[])
  .filter((name) => OPERATIONS[name].access !== "host")
  .sort()
  .map((name) => route("POST", `/api/operations/${name}`, name));

export const ROUTES: Route[] = [...NAMED_ROUTES, ...OPERATION_ROUTES];

export function operationOf({ name }: Route): Operation {
  return OPERATIONS[name];
}

export interface Arguments {
  properties: Record<string, JsonObject>;
  required: string[];
}

/** What a caller may send, as JSON Schema. */
export function argumentsOf(chosen: Route): Arguments {
  const schema = operationOf(chosen).input.toJSONSchema({ io: "input", unrepresentable: "any" });
  const open = Object.entries(schema.properties ?? {}).filter(([key]) => !(key in (chosen.fixed ?? {})));
  const blocking = { type: "boolean", default: false, description: "Wait, and give the result" };
  return {
    properties: {
      ...Object.fromEntries(open.map(([key, field]) => [key, asObject(field)])),
      ...(chosen.background && { blocking }),
    },
    required: schema.required ?? [],
  };
}

function route<Name extends OperationName>(
  method: Route["method"],
  path: string,
  name: Name,
  more: Partial<Route<Name>> = {},
): Route {
  if (OPERATIONS[name].access === "host") throw new Error(`${name} touches the host, so it cannot be a route.`);
  return { method, path, name, ...more } as Route;
}
