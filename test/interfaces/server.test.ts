import { once } from "node:events";
import { rmSync, statSync } from "node:fs";
import { Agent, createServer, request } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, it, onTestFinished } from "vitest";
import { OPERATIONS } from "../../src/operations/index.js";
import { writeFile } from "../support/scratch.js";
import { keepsRules, scriptedProvider } from "../support/scripted-provider.js";
import { exampleMachine, keepRunning, quietMachine, serve } from "../support/served.js";

const PATIENT = { timeout: 90_000, interval: 300 };

it("lists an agent that was connected from a terminal as connected", async () => {
  const lerim = quietMachine();
  lerim.json(["connect", "claude-code", "--mode", "mcp"]);
  const { rows } = (await (await serve(lerim)).call("/api/operations/agentList", {})).body;
  expect(rows.flatMap(({ id, configured }) => (configured ? id : []))).toEqual(["claude-code"]);
});

it("refuses no token, a foreign Host and a foreign Origin", async () => {
  const lerim = quietMachine();
  const { url, token, call } = await serve(lerim);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  for (const path of ["/api/status", "/api/openapi.json", "/mcp", "/api/none"]) {
    expect((await call(path, undefined, { authorization: "" })).status).toBe(401);
    expect((await call(path, undefined, { authorization: `Bearer ${token}x` })).status).toBe(401);
  }
  for (const origin of ["https://example.test", "null", "http://127.0.0.1:1"])
    expect((await call("/api/query", {}, { origin })).status).toBe(403);
  const [reply] = await once(
    request(`${url}/api/status`, { headers: { host: "example.test", authorization: `Bearer ${token}` } }).end(),
    "response",
  );
  expect(reply.resume().statusCode).toBe(403);

  const allowed = await call("/api/status", undefined, { origin: url });
  expect(allowed.status).toBe(200);
  expect(allowed.headers.get("content-security-policy")).toContain("default-src 'none'");
  const file = join(lerim.home, ".lerim/server-token");
  expect(statSync(file).mode & 0o777).toBe(0o600);
  rmSync(file);
  expect((await call("/api/status")).status).toBe(401);
});

it("refuses bad bodies, large bodies and floods, and says why", async () => {
  const { call, asPerson } = await serve(quietMachine("requests_per_minute = 12\n"));
  expect((await call("/api/search", "{")).body.error).toContain("not a JSON object");
  expect((await call("/api/search", "{}", { "content-type": "text/plain" })).status).toBe(415);
  expect((await call("/api/search?query=a&limit=x")).body).toMatchObject({
    type: "usage",
    error: expect.stringContaining("limit"),
  });
  expect((await call("/api/ingest", { window: "soon" })).status).toBe(400);
  expect((await call("/api/records/rec_none")).status).toBe(404);
  expect((await call("/api/search", { query: "x".repeat(1_100_000) })).status).toBe(413);
  const flood = await Promise.all(Array.from({ length: 30 }, () => call("/api/logs")));
  expect(Number(flood.find(({ status }) => status === 429)?.headers.get("retry-after"))).toBeGreaterThan(0);
  expect((await call("/api/logs", undefined, await asPerson())).status).toBe(200);
});

it("takes a body of unstated length, up to the same limit", async () => {
  const { url, token } = await serve(quietMachine());
  const statusOf = async (body: string) => {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json", "transfer-encoding": "chunked" };
    const [reply] = await once(request(`${url}/api/operations/search`, { method: "POST", headers }).end(body), "response");
    return reply.resume().statusCode;
  };
  expect([await statusOf('{"query": "a"}'), await statusOf(""), await statusOf(" ".repeat(1_100_000))]).toEqual([200, 400, 413]);
});

it.each([
  { status: 413, path: "/api/search", header: {} },
  { status: 413, path: "/api/search", header: { "transfer-encoding": "chunked" } },
  { status: 401, path: "/api/search", header: { authorization: "Bearer wrong" } },
  { status: 404, path: "/api/nothing", header: {} },
  { status: 413, path: "/mcp", header: { "transfer-encoding": "chunked" }, bytes: 70_000_000 },
])("after refusing a body unread with $status, lets it end slowly and answers on that connection", async (refused) => {
  const { url, token } = await serve(quietMachine());
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  onTestFinished(() => agent.destroy());
  const half = Buffer.alloc(refused.bytes ?? 4_000_000, " ");
  const headers = {
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    ...("transfer-encoding" in refused.header ? {} : { "content-length": 2 * half.length }),
    ...refused.header,
  };
  const upload = request(url + refused.path, { agent, method: "POST", headers });
  upload.write(half);
  const [refusal] = await once(upload, "response");
  expect(refusal.statusCode).toBe(refused.status);
  await sleep(800);
  await once(upload.end(half), "finish");
  await once(refusal.resume(), "end");
  const [next] = await once(request(`${url}/api/health`, { agent }).end(), "response");
  expect([next.resume().statusCode, next.socket === upload.socket]).toEqual([200, true]);
});

it("mounts every operation but those that touch the host", async () => {
  const { call } = await serve(quietMachine());
  const { paths } = (await call("/api/openapi.json")).body;
  for (const [name, { access }] of Object.entries(OPERATIONS)) {
    expect(`/api/operations/${name}` in paths, name).toBe(access !== "host");
    if (access === "host") expect((await call(`/api/operations/${name}`, {})).status, name).toBe(404);
  }
  expect(paths["/api/search"].post.requestBody.content["application/json"].schema.required).toEqual(["query"]);
});

it("keeps Python Lerim's routes", async () => {
  const lerim = exampleMachine();
  const { call } = await serve(lerim);
  expect((await call("/api/health", undefined, { authorization: "" })).body.status).toBe("ok");
  expect((await call("/api/ingest", { blocking: true, agent: "claude", since: null })).body).toMatchObject({
    code: 0,
    indexed_sessions: 3,
  });
  expect((await call("/api/curate", {})).body).toMatchObject({ status: "started", mode: "async" });
  const { rows } = (await call("/api/query", { entity: "records", mode: "list", limit: 100 })).body;
  const { record_id, body } = rows.find(({ kind }) => kind !== "episode");
  expect((await call(`/api/records/${record_id}`)).body).toMatchObject({ record_id, versions: expect.any(Array) });
  expect((await call(`/api/records/${record_id}/feedback`, { signal: "used" })).body.confidence).toBeGreaterThan(0.5);
  expect((await call(`/api/records/${record_id}/feedback`)).body).toMatchObject({ record_id, count: 1 });
  expect((await call(`/api/search?query=${encodeURIComponent(body)}&limit=1`)).body.rows[0].record_id).toBe(record_id);
  expect((await call("/api/answer", { question: body })).body.answer).toContain(record_id);
  expect((await call("/api/project/list")).body.projects[0].name).toBe("bookshop");
  expect((await call("/api/jobs/queue?status=done&project=")).body.total).toBe(3);
  const { name, path } = lerim.json(["project", "add", ".codex"]);
  expect((await call("/api/project/remove", { name: path })).status).toBe(404);
  expect((await call("/api/project/remove", { name })).body).toMatchObject({ name, removed: true });
  const counted = async (q: string) =>
    (await call("/api/query", { entity: "records", mode: "count", kind: "decision", q })).body.count;
  expect([await counted("pnpm never"), await counted("pnpm zebra")]).toEqual([1, 0]);
  expect((await call("/api/records/filters")).body).toMatchObject({
    projects: expect.arrayContaining(["bookshop"]),
    agents: ["claude"],
  });
  expect((await call("/api/jobs/retry-all", "")).body.run_ids).toEqual([]);
});

it("takes traces over HTTP and MCP, many at once", async () => {
  const { url, token, call } = await serve(quietMachine());
  const trace = (n: number) =>
    JSON.stringify([{ role: "user", content: `From now on, always run linter${n} before you commit.` }]);
  const client = new Client({ name: "test", version: "0" });
  await client.connect(
    new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit: { headers: { authorization: `Bearer ${token}` } } }),
  );
  onTestFinished(() => client.close());
  const replies = await Promise.all(
    Array.from({ length: 12 }, async (_, n) => {
      const sent = { trace_text: trace(n), scope: `domain:team${n}` };
      return n % 2
        ? (await call("/api/traces", sent)).body
        : (await client.callTool({ name: "lerim_trace_submit", arguments: sent })).structuredContent;
    }),
  );
  expect(replies.map((reply) => reply.error)).toEqual(Array(12).fill(false));
  const found = await client.callTool({ name: "lerim_context_search", arguments: { query: "linter3", scope: "domain:team3" } });
  expect(JSON.stringify(found.structuredContent)).toContain("always run linter3");
});

it("extracts with a configured model, counts the spend, and gives its key to nobody", async () => {
  const key = "made-up-key-4711";
  const provider = await scriptedProvider(keepsRules);
  const lerim = quietMachine(`[roles.agent]\nprovider = "openai"\nmodel = "small"\napi_base = "${provider.url}"\n`);
  Object.assign(lerim.env, { OPENAI_API_KEY: key });
  const { call } = await serve(lerim);
  await call("/api/traces", {
    trace_text: JSON.stringify([{ role: "user", content: "Never ship on Fridays." }]),
    scope: "domain:ops",
  });
  expect(provider.requests[0].headers.authorization).toContain(key);
  expect((await call("/api/operations/spendList", {})).body.rows).toMatchObject([{ calls: 1, input_tokens: 1000 }]);
  for (const [name] of Object.entries(OPERATIONS).filter(([, { access }]) => access === "read")) {
    const { status, body } = await call(`/api/operations/${name}`, {});
    expect([200, 400], name).toContain(status);
    expect(JSON.stringify(body), name).not.toContain(key);
  }
});

it("takes the dashboard's word as a person's, and a link only once", async () => {
  const { call, link, asPerson } = await serve(quietMachine());
  const remember = async (body: string, headers = {}) =>
    (await call("/api/operations/remember", { body, scope: "user:me" }, headers)).body.status;
  expect(await remember("Answer in French.")).toBe("suggested");
  expect(await remember("Keep replies short.", await asPerson())).toBe("active");
  const pass = link().split("#pass=")[1];
  expect((await call("/api/status", undefined, { authorization: `Bearer ${pass}` })).status).toBe(401);
  expect((await call("/api/sign-in", { pass: pass.replace(/\d/, "9") })).status).toBe(401);
  expect((await call("/api/sign-in", { pass })).status).toBe(200);
  expect((await call("/api/sign-in", { pass })).status).toBe(401);
});

it("runs in the background, ingests by itself, and can be watched", async () => {
  const lerim = exampleMachine("");
  onTestFinished(() => void lerim.run(["down"]));
  const { url, pid } = lerim.json(["up", "--port", "0"]);
  const following = keepRunning(lerim, ["logs", "-f"]);
  expect(lerim.json(["up"])).toMatchObject({ status: "already_running", pid });
  await expect.poll(following.printed, PATIENT).toMatch(/Finished the ingest.*indexed_sessions=5[\s\S]*Finished the curate/);
  expect(following.printed().match(/Listening/g)).toHaveLength(1);
  expect(lerim.json(["logs", "--level", "ERROR", "--since", "1h"]).logs).toEqual([]);
  const live = keepRunning(lerim, ["status", "--live", "--interval", "0.2", "--json"]);
  await expect.poll(() => live.printed().split("\n").length, PATIENT).toBeGreaterThan(2);
  expect(JSON.parse(live.printed().split("\n")[0])).toMatchObject({
    server: { url },
    schedule: { ingest: { interval_minutes: 30 } },
  });
  expect(lerim.json(["down"]).status).toBe("stopped");
  await expect(fetch(`${url}/api/health`)).rejects.toThrow();
  expect(lerim.json(["down"]).status).toBe("not_running");
});

it("never adopts or stops what already holds its port", async () => {
  const lerim = quietMachine();
  const other = createServer((_request, response) => response.end('{"status":"ok"}')).listen(0, "127.0.0.1");
  onTestFinished(() => void other.close());
  await once(other, "listening");
  const { port } = other.address();
  for (const command of ["serve", "up", "dashboard"]) {
    const { status, stderr } = lerim.run([command, "--port", String(port)]);
    expect([status, stderr]).toEqual([1, expect.stringContaining(`Port ${port} on 127.0.0.1 is in use`)]);
  }
  const left = { url: `http://127.0.0.1:${port}`, pid: 2 ** 30, holder: "1@elsewhere", instance: "server_old" };
  writeFile(join(lerim.home, ".lerim/server.json"), JSON.stringify(left));
  await expect.poll(keepRunning(lerim, ["down"]).printed, PATIENT).toContain("No server was running");
});
