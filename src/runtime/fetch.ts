import type { Dispatcher } from "undici";
import { LerimError } from "../core/errors.js";

const LOOPBACK = /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])$/;

/** Proxy agents, by the values of HTTP_PROXY and HTTPS_PROXY that they were made for. */
const proxies = new Map<string, Dispatcher>();

/**
 * `fetch` that honours HTTP_PROXY, HTTPS_PROXY and NO_PROXY, which Node's own ignores. Loopback addresses are always reached
 * directly. The caller's signal is the only timeout: Node's 300 s limits on the headers and the body are turned off.
 */
export async function fetchWithProxy(url: string, init: RequestInit & { signal: AbortSignal }): Promise<Response> {
  const proxy = LOOPBACK.test(new URL(url).hostname) ? undefined : await proxyAgent();
  const dispatch: Dispatcher["dispatch"] = (options, handler) => {
    const chosen: Dispatcher = proxy ?? Reflect.get(globalThis, Symbol.for("undici.globalDispatcher.1"));
    return chosen.dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler);
  };
  return fetch(url, { ...init, dispatcher: { dispatch } } as RequestInit);
}

async function proxyAgent(): Promise<Dispatcher | undefined> {
  const [httpProxy, httpsProxy] = [proxyIn("HTTP_PROXY"), proxyIn("HTTPS_PROXY")];
  if (!httpProxy && !httpsProxy) return undefined;
  const { EnvHttpProxyAgent } = (await import("undici")).default;
  const key = `${httpProxy} ${httpsProxy}`;
  // Proxies commonly refuse a tunnel to any port but 443, so plain HTTP is forwarded without one.
  const agent = proxies.get(key) ?? new EnvHttpProxyAgent({ httpProxy, httpsProxy, proxyTunnel: false });
  proxies.set(key, agent);
  return agent;
}

/** The proxy's address in an environment variable. The error does not quote the value, since it may hold a password. */
function proxyIn(variable: string): string {
  const value = (process.env[variable.toLowerCase()] || process.env[variable] || "").trim();
  const address = value === "" || value.includes("://") ? value : `http://${value}`;
  if (address !== "" && !(URL.canParse(address) && /^https?:/i.test(address)))
    throw new LerimError(
      "config_invalid",
      `${variable} is not the address of an HTTP proxy. Set it like http://host:3128, or unset it.`,
    );
  return address;
}
