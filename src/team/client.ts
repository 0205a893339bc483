import type * as z from "zod";
import { type ErrorCode, LerimError, messageOf } from "../core/errors.js";
import { asObject, asText, tryJson } from "../core/json.js";
import { cleanText } from "../core/redaction/sanitise.js";
import { oneLine, shorten } from "../core/text.js";
import { fetchWithProxy } from "../runtime/fetch.js";
import type { Membership } from "../runtime/membership.js";

const TIMEOUT_MS = 30_000;
const MOST_REPLY_BYTES = 4 * 1024 * 1024;
const CODES: Record<number, ErrorCode> = { 400: "input_invalid", 403: "forbidden", 404: "not_found", 413: "limit_exceeded" };

export type Server = Pick<Membership, "url" | "token">;

/** Validates and normalises a server's address. Errors never quote it, since it may contain a password. */
export function serverUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new LerimError("usage", "The address must start with https:// or http://, as in https://lerim.example.com");
  if (url.username || url.password || url.search || url.hash)
    throw new LerimError("usage", "The address must have no password, query or fragment. Give the token by itself.");
  return url.href.replace(/\/+$/, "");
}

export function isExposed(url: string): boolean {
  const { protocol, hostname } = new URL(url);
  return protocol === "http:" && !/^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
}

/** Runs an operation on the team's server, and checks its reply as strictly as the server checks requests. */
export async function callTeam<Reply>(server: Server, operation: string, input: object, reply: z.ZodType<Reply>): Promise<Reply> {
  const { url, token } = server;
  const { status, text } = await post(server, operation, input).catch((error: Error) => {
    const reason = error.name === "TimeoutError" ? `no answer in ${TIMEOUT_MS / 1000} s` : messageOf(error.cause ?? error);
    throw new LerimError("team_unavailable", `${url} could not be reached (${reason}). Check the address and the network.`);
  });
  if (status >= 300 && status < 400)
    throw new LerimError("team_unavailable", `${url} redirects, and the token is not sent on. Log in at the final address.`);
  if (status === 401)
    throw new LerimError("team_unavailable", `${url} does not accept the token. Get a new one, then run: lerim login ${url}`);
  const body = tryJson(text);
  const said = asText(asObject(body).error);
  if (status !== 200 && said) {
    const reason = shorten(oneLine(cleanText(said.replaceAll(token, "[token]"))), 500);
    throw new LerimError(CODES[status] ?? "team_unavailable", `${url} refused: ${reason}`);
  }
  const { data } = reply.safeParse(body);
  if (data && status === 200) return data;
  const remedy = "Check the address, and that both run the same version.";
  throw new LerimError("team_unavailable", `${url} did not answer as a Lerim server does (status ${status}). ${remedy}`);
}

async function post({ url, token }: Server, operation: string, input: object): Promise<{ status: number; text: string }> {
  const reply = await fetchWithProxy(`${url}/api/operations/${operation}`, {
    method: "POST",
    // No keep-alive: storing a page can take longer than the server's timeout for idle connections.
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json", connection: "close" },
    body: JSON.stringify(input),
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of reply.body ?? []) {
    bytes += chunk.length;
    if (bytes > MOST_REPLY_BYTES) return { status: reply.status, text: "" };
    chunks.push(chunk);
  }
  return { status: reply.status, text: Buffer.concat(chunks).toString() };
}
