import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, it, onTestFinished, vi } from "vitest";
import { CLI } from "../../test/support/lerim.js";
import { scratchFolder } from "../../test/support/scratch.js";
import { fetchWithProxy } from "./fetch.js";

/** A proxy on loopback that answers by itself, and notes what it was asked for. */
async function proxyAs(...variables) {
  const asked = [];
  const server = createServer(({ url }, response) => response.end(String(asked.push(url))));
  server.on("connect", ({ url }, socket) => {
    asked.push(`CONNECT ${url}`);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
    vi.unstubAllEnvs();
  });
  const host = `127.0.0.1:${server.address().port}`;
  for (const name of ["http_proxy", "https_proxy", "no_proxy"].flatMap((one) => [one, one.toUpperCase()]))
    vi.stubEnv(name, variables.includes(name) ? host : undefined);
  return { asked, host };
}
const get = async (url) => (await fetchWithProxy(url, { signal: AbortSignal.timeout(20_000) })).text();

it("goes through the proxy that the environment names, except to this machine", async () => {
  const { asked, host } = await proxyAs("http_proxy", "HTTPS_PROXY");
  await get("http://models.invalid/a");
  await expect(get("https://models.invalid/b")).rejects.toThrow();
  await get(`http://${host}/c`);
  expect(asked).toEqual(["http://models.invalid/a", "CONNECT models.invalid:443", "/c"]);
});

it("does so in the built program", async () => {
  const { asked, host } = await proxyAs();
  const env = { HOME: scratchFolder(), HTTPS_PROXY: `http://${host}`, HF_ENDPOINT: "https://hub.invalid" };
  await once(spawn(process.execPath, [CLI, "models", "pull"], { env, stdio: "ignore" }), "exit");
  expect(asked).toContain("CONNECT hub.invalid:443");
});

it("names a proxy variable that it cannot use, without its value", async () => {
  await proxyAs();
  vi.stubEnv("HTTPS_PROXY", "socks5://me:hunter2@127.0.0.1:1080");
  await expect(get("https://models.invalid/")).rejects.toThrow(/^HTTPS_PROXY is not the address of an HTTP proxy(?!.*hunter2)/);
});
