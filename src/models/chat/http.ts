import { setTimeout as sleep } from "node:timers/promises";
import { LerimError } from "../../core/errors.js";
import { asObject, asText, objectsIn, tryJson } from "../../core/json.js";
import { fetchWithProxy } from "../../runtime/fetch.js";
import { quoted, requestFault, SHORTEN } from "./failure.js";
import type { Provider } from "./providers.js";

/** A model behind an HTTP address. */
export interface Endpoint {
  provider: Provider;
  url: string;
  model: string;
  key: string | undefined;
  keyHint: string;
  remote: boolean;
  effort: string;
  outputTokens: number;
  seconds: number;
}

/** An error from the server, as an HTTP error status or in the body of a 200. */
export class Refusal extends LerimError {
  readonly status: number;
  readonly reason: string;

  constructor(endpoint: Endpoint, status: number, reason: string) {
    const { code, message } = explain(endpoint, status, reason);
    super(code, message);
    this.status = status;
    this.reason = reason;
  }
}

const DEFAULT_WAIT_MS = 2000;
const LONGEST_WAIT_MS = 60_000;

/** By address and model, a long Retry-After that is in force. Until it ends, requests fail without being sent. */
const backoffs = new Map<string, { until: number; refusal: LerimError }>();

export function fault(code: "model_unavailable" | "model_reply_invalid", { url }: Endpoint, text: string): LerimError {
  return new LerimError(code, `The model at ${new URL(url).origin} ${text}`);
}

export function unfinished(endpoint: Endpoint): LerimError {
  const remedy = "Raise [extract] output_tokens, or lower request_chars.";
  return fault("model_reply_invalid", endpoint, `stopped before it had finished its reply. ${remedy}`);
}

export function notJson(endpoint: Endpoint, reply: string): LerimError {
  return fault("model_reply_invalid", endpoint, `did not reply with the JSON asked for: "${quoted(reply, endpoint.key)}"`);
}

/** Sends a request and returns the body. A 408, 429 or 5xx is retried once, if the server's Retry-After is short. */
export async function send(endpoint: Endpoint, url: string, init: RequestInit, mayRetry = true): Promise<string> {
  const target = `${endpoint.url} ${endpoint.model}`;
  const backoff = backoffs.get(target);
  if (backoff && Date.now() < backoff.until) throw backoff.refusal;
  const { status, headers, body } = await exchange(endpoint, url, init);
  const reason = reasonIn(body) ?? (status < 300 ? undefined : body);
  if (reason === undefined) return body;

  const refusal = new Refusal(endpoint, status, reason);
  if (refusal.code === "model_reply_invalid" || !(status === 408 || status === 429 || status >= 500)) throw refusal;
  const wait = retryAfter(headers);
  if (wait > Math.min(LONGEST_WAIT_MS, endpoint.seconds * 1000)) {
    const held = new LerimError("model_unavailable", `${refusal.message} It asks for a wait of ${Math.ceil(wait / 1000)} s.`);
    backoffs.set(target, { until: Date.now() + wait, refusal: held });
    throw held;
  }
  if (!mayRetry) throw refusal;
  await sleep(wait);
  return send(endpoint, url, init, false);
}

async function exchange(
  endpoint: Endpoint,
  url: string,
  init: RequestInit,
): Promise<{ status: number; headers: Headers; body: string }> {
  // AbortSignal.timeout would not keep the process alive, and a dropped connection can leave nothing else that does.
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), endpoint.seconds * 1000);
  try {
    const response = await fetchWithProxy(url, { ...init, signal: deadline.signal });
    return { status: response.status, headers: response.headers, body: await response.text() };
  } catch (error) {
    if (error instanceof LerimError) throw new LerimError("model_unavailable", error.message);
    const code = asText(asObject(asObject(error).cause).code);
    const problem = deadline.signal.aborted
      ? `did not answer in ${endpoint.seconds} s. Check it, or raise [extract] timeout_seconds.`
      : `cannot be reached${code ? ` (${code})` : ""}. Start it, or correct its address.`;
    throw fault("model_unavailable", endpoint, problem);
  } finally {
    clearTimeout(timer);
  }
}

/** OpenRouter puts an error inside a 200, or inside its choice; MiniMax puts one in `base_resp`. */
function reasonIn(body: string): string | undefined {
  const json = asObject(tryJson(body));
  const [base, error] = [asObject(json.base_resp), json.error || objectsIn(json.choices)[0]?.error];
  if (base.status_code) return `${base.status_code} ${asText(base.status_msg) ?? ""}`;
  if (!error) return undefined;
  const { message, metadata } = asObject(error);
  const parts = [asText(error) ?? asText(message) ?? JSON.stringify(error), asText(asObject(metadata).raw)];
  return parts.filter(Boolean).join(": ");
}

function retryAfter(headers: Headers): number {
  const [milliseconds, after] = [headers.get("retry-after-ms") ?? "", headers.get("retry-after") ?? ""];
  const waits = [Number.parseFloat(milliseconds), Number.parseFloat(after) * 1000, Date.parse(after) - Date.now()];
  return Math.max(0, waits.find(Number.isFinite) ?? DEFAULT_WAIT_MS);
}

function explain(endpoint: Endpoint, status: number, reason: string): LerimError {
  const said = `answered ${status < 300 ? "with an error" : status} (${quoted(reason, endpoint.key)}).`;
  const unavailable = (remedy: string): LerimError => fault("model_unavailable", endpoint, `${said} ${remedy}`);
  if (status === 413) return fault("model_reply_invalid", endpoint, `${said} ${SHORTEN}`);
  if (status === 429) return unavailable("A rate limit or your quota is reached: try again later.");
  const ofRequest = requestFault(fault("model_reply_invalid", endpoint, said).message, reason);
  if (ofRequest) return ofRequest;
  if (status === 401 || status === 403) return unavailable(endpoint.keyHint);
  if (status === 408 || status >= 500) return unavailable("It is overloaded or failing: try again later.");
  return unavailable(`Check the account's balance and limits, and that it offers ${endpoint.model}.`);
}
