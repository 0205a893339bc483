import type { ContentfulStatusCode } from "hono/utils/http-status";
import { type ErrorCode, LerimError, messageOf } from "../core/errors.js";

const STATUSES: Record<ErrorCode, ContentfulStatusCode> = {
  usage: 400,
  input_invalid: 400,
  ambiguous: 400,
  forbidden: 403,
  not_found: 404,
  wrong_state: 409,
  limit_exceeded: 413,
  config_invalid: 500,
  source_unreadable: 500,
  model_reply_invalid: 502,
  store_unavailable: 503,
  team_unavailable: 503,
  model_unavailable: 503,
};

const REFUSALS = { 401: "unauthorized", 403: "forbidden", 415: "unsupported_media_type", 429: "rate_limited" } as const;

/** A request turned away before any operation ran. */
export class Refusal extends Error {
  readonly status: keyof typeof REFUSALS;
  readonly headers: Record<string, string>;

  constructor(status: keyof typeof REFUSALS, message: string, headers: Record<string, string> = {}) {
    super(message);
    this.status = status;
    this.headers = headers;
  }
}

export interface Failure {
  status: ContentfulStatusCode;
  body: { error: string; type: string };
  headers?: Record<string, string>;
}

export function failureOf(error: unknown): Failure {
  const message = messageOf(error);
  if (error instanceof Refusal)
    return { status: error.status, body: { error: message, type: REFUSALS[error.status] }, headers: error.headers };
  const code = error instanceof LerimError ? error.code : undefined;
  return { status: code ? STATUSES[code] : 500, body: { error: message, type: code ?? "failed" } };
}
