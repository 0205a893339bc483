import { isIP } from "node:net";
import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { LerimError } from "../core/errors.js";
import { megabytes } from "../core/limits.js";
import { Refusal } from "./errors.js";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]", "::1"];
const MINUTE = 60_000;

export const SECURITY_HEADERS = {
  "Content-Security-Policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; " +
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  "Cache-Control": "no-store",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
  "X-Frame-Options": "DENY",
};

export function isLoopback(host: string): boolean {
  return LOOPBACK.includes(host);
}

/** Refuses requests from another site's pages: checks Origin against cross-origin calls, and Host against DNS rebinding. */
export function sameSiteOnly(listening: string, allowed: string[]): MiddlewareHandler {
  const names = new Set([...LOOPBACK, listening, ...allowed].map((name) => name.toLowerCase()));
  return (c, next) => {
    const host = c.req.header("host")?.toLowerCase() ?? "";
    const name = host.replace(/:\d+$/, "");
    // DNS rebinding needs a host name, so a server that is open to the network accepts any IP address as the Host.
    const isOwnAddress = !isLoopback(listening) && isIP(name.replace(/^\[|\]$/g, "")) !== 0;
    if (!names.has(name) && !isOwnAddress)
      throw new Refusal(403, "This server does not answer to that Host. To allow the name, add it to server.allowed_hosts.");
    const origin = c.req.header("origin")?.toLowerCase();
    if (origin !== undefined && origin !== `http://${host}` && origin !== `https://${host}`)
      throw new Refusal(403, "Pages from another Origin may not call this server. Call it from a program instead.");
    return next();
  };
}

/** A fixed-window rate limiter. The function that it returns throws a 429 once a key passes `perMinute`; 0 means no limit. */
export function rateLimiter(perMinute: number, remedy: string): (key: string) => void {
  const counts = new Map<string, number>();
  let ends = 0;
  return (key) => {
    if (Date.now() >= ends) {
      counts.clear();
      ends = Date.now() + MINUTE;
    }
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    if (perMinute === 0 || count <= perMinute) return;
    const seconds = Math.ceil((ends - Date.now()) / 1000);
    throw new Refusal(429, `More than ${perMinute} requests in a minute. Wait ${seconds} s, ${remedy}.`, {
      "Retry-After": String(seconds),
    });
  };
}

export function bodyOfAtMost(maxSize: number): MiddlewareHandler {
  return bodyLimit({
    maxSize,
    onError: () => {
      throw new LerimError("limit_exceeded", `The request's body is larger than ${megabytes(maxSize)}. Send less at a time.`);
    },
  });
}
