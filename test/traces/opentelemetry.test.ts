import { gzipSync } from "node:zlib";
import { ROOT_CONTEXT, trace } from "@opentelemetry/api";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { expect, it, vi } from "vitest";
import { onPostgres } from "../support/engine.js";
import { keepRunning, quietMachine, serve } from "../support/served.js";

const SECRET = "sk-ant-api03-Zq8vN2xLk4Tp7Rw1Yb6Hc9Jd3Fg5Ms0AeUiOoPlKjHgFdSaQwErTyUiOp";
const PREFERENCE = "Please always contact me by text message, never by phone.";
const SAID = [`My key is ${SECRET}`, "Noted.", PREFERENCE, "I will.", "Thanks.", "Goodbye."];

async function desk() {
  const lerim = quietMachine();
  const { token } = lerim.json(["token", "create", "desk", "--access", "submit", "--scope", "domain:support"]);
  const server = await serve(lerim);
  if (onPostgres) keepRunning(lerim, ["worker"]);
  const url = `${server.url}/v1/traces`;
  const headers = { authorization: `Bearer ${token}` };
  const operate = async (name, input = {}) => (await server.call(`/api/operations/${name}`, input)).body;
  return {
    ...lerim,
    operate,
    owner: server.token,
    post: (body, more = {}) =>
      fetch(url, { method: "POST", body, headers: { ...headers, "content-type": "application/json", ...more } }),
    async send(spans, Exporter = ProtobufExporter, options = {}) {
      const exporter = new Exporter({ url, headers, ...options });
      const result = await new Promise((done) => exporter.export(spans, done));
      await exporter.shutdown();
      return result.error?.code;
    },
    /** Each session's id and turns, once no submission waits. */
    async sessions() {
      const isIdle = async () => expect((await operate("traceSubmissions")).status_counts.submitted).toBeUndefined();
      await vi.waitFor(isIdle, { timeout: 60_000, interval: 200 });
      const { rows } = await operate("sessionList", { scope: "all" });
      const shown = await Promise.all(rows.map(({ session_id }) => operate("sessionShow", { session_id })));
      return Object.fromEntries(shown.map(({ session_id, turns }) => [session_id, turns.map(({ text }) => text)]));
    },
  };
}

/** One request's spans from the real SDK: a call to a model, whose last message is its reply, and then the root. */
function spansOf(said, rootAttributes = {}, resource = {}, startTime = new Date()) {
  const finished = new InMemorySpanExporter();
  const spanProcessors = [new SimpleSpanProcessor(finished)];
  const tracer = new BasicTracerProvider({ resource: resourceFromAttributes(resource), spanProcessors }).getTracer("test");
  const messages = said.map((content, at) => ({ role: at % 2 ? "assistant" : "user", parts: [{ type: "text", content }] }));
  const attributes = {
    "gen_ai.operation.name": "chat",
    "gen_ai.input.messages": JSON.stringify(messages.slice(0, -1)),
    "gen_ai.output.messages": JSON.stringify(messages.slice(-1)),
    "http.request.header.cookie": ["unread-attribute"],
  };
  const root = tracer.startSpan("request", { attributes: rootAttributes, startTime });
  tracer.startSpan("chat", { attributes, startTime }, trace.setSpan(ROOT_CONTEXT, root)).end();
  root.end();
  return finished.getFinishedSpans();
}

it("makes one redacted session of spans that come late, twice and out of order, in either encoding", async () => {
  const lerim = await desk();
  const ids = { "session.id": "t-1", "user.id": "ann@example.com" };
  const [first, second, third] = [2, 4, 6].map((end) =>
    spansOf(SAID.slice(0, end), ids, {}, new Date(Date.now() - 9000 + end * 1000)),
  );
  await lerim.send([second[0]]);
  await lerim.send([third[1]], JsonExporter, { compression: "gzip" });
  await lerim.send([second[1], second[0]], ProtobufExporter, { compression: "gzip" });
  await lerim.send([third[0]], JsonExporter);
  const whole = { "t-1": [expect.stringMatching(/^My key is \[REDACTED/), ...SAID.slice(1)] };
  expect(await lerim.sessions()).toEqual(whole);

  await lerim.send([...first, ...third]);
  expect(await lerim.sessions()).toEqual(whole);
  expect((await lerim.operate("brief", { scope: "domain:support", user_id: "ann@example.com" })).content).toContain(
    "text message",
  );
  expect((await lerim.operate("brief", { scope: "domain:support" })).content).not.toContain("text message");
  for (const text of [SECRET, "unread-attribute"]) expect(lerim.storedBytes()).not.toContain(text);
});

it("follows a conversation that has no id by its history, and one that replays none by its id", async () => {
  const lerim = await desk();
  await lerim.send([
    ...spansOf(["Hi.", "Hello.", "A lamp.", "Yes?"]),
    ...spansOf(["Hi.", "Hello."], {}, {}, new Date(Date.now() - 5000)),
  ]);
  await lerim.send(spansOf(["Hi.", "Hello.", "A kettle.", "Oh?"]));
  for (const [at, reply] of ["Sure?", "Done."].entries()) {
    await lerim.send(spansOf(["Yes.", reply], { "gen_ai.conversation.id": 7 }, {}, new Date(Date.now() - 5000 + at * 1000)));
    await lerim.sessions();
  }
  expect(
    Object.values(await lerim.sessions())
      .map(String)
      .sort(),
  ).toEqual(["Hi.,Hello.,A kettle.,Oh?", "Hi.,Hello.,A lamp.,Yes?", "Yes.,Sure?,Yes.,Done."]);
});

it("keeps out what was forgotten or said in a pause, though later spans replay it", async () => {
  const lerim = await desk();
  const ids = (name) => ({ "session.id": name, "user.id": name });
  const [erased, dropped] = [
    spansOf([PREFERENCE, "I will."], ids("a")),
    spansOf(["My parcel is at the wrong depot.", "Sorry."], ids("b")),
  ];
  await lerim.send([...erased, ...dropped]);
  await lerim.sessions();
  await lerim.operate("forget", { user_id: "a", yes: true });
  await lerim.operate("forget", { session: "b", yes: true });
  // With no root span it would wait in the inbox for minutes.
  await lerim.send([Object.create(erased[0], { attributes: { value: { ...erased[0].attributes, "user.id": "a" } } })]);
  expect(lerim.storedBytes()).not.toContain("text message");
  await lerim.send([...erased, ...spansOf(["My parcel is at the wrong depot.", "Sorry.", "Well?", "Soon."], ids("b"))]);
  await lerim.send(spansOf([PREFERENCE, "I will.", "Thanks.", "Goodbye."], ids("a")));
  await lerim.sessions();

  lerim.json(["pause"]);
  const paused = [spansOf(["Off the record.", "Yes."], ids("c")), spansOf(["Off the record.", "No."], ids("d"))];
  await lerim.send(paused[0]);
  lerim.json(["resume"]);
  await lerim.send([...paused[1], ...spansOf(["Off the record.", "Yes.", "Now?", "Now."], ids("c"))]);

  expect(await lerim.sessions()).toEqual({ a: ["Thanks.", "Goodbye."], c: ["Now?", "Now."] });
  await vi.waitFor(() => expect(lerim.storedBytes()).not.toMatch(/text message|wrong depot|Off the record/), { timeout: 20_000 });
});

it("keeps to the token's scopes, and refuses what it cannot read", async () => {
  const lerim = await desk();
  const [own, foreign] = [spansOf(["Hi.", "Hello."]), spansOf(["Sell.", "No."], {}, { "lerim.scope": "domain:sales" })];
  expect(await lerim.send(foreign)).toBe(403);
  expect(await lerim.send([...foreign, ...own])).toBeUndefined();
  const headers = { authorization: `Bearer ${lerim.owner}`, "lerim-scope": "domain:lab", "lerim-profile": "research" };
  await lerim.send(spansOf(["Always cite the primary source.", "I will."]), ProtobufExporter, { headers });
  expect(Object.values(await lerim.sessions()).flat()).toEqual(expect.not.arrayContaining(["Sell."]));
  expect((await lerim.operate("brief", { scope: "domain:lab" })).content).toContain("primary source");

  const protobuf = { "content-type": "application/x-protobuf" };
  const refusals = [
    lerim.post("{}", { authorization: "Bearer wrong" }),
    lerim.post("[1]"),
    lerim.post(Buffer.from([0x0a, 0x7f, 0x01]), protobuf),
    lerim.post("{}", { "content-type": "text/plain" }),
    lerim.post("{}", { "content-encoding": "gzip" }),
    lerim.post(gzipSync(Buffer.alloc(33 * 1024 * 1024)), { ...protobuf, "content-encoding": "gzip" }),
  ];
  expect((await Promise.all(refusals)).map(({ status }) => status)).toEqual([401, 400, 400, 415, 400, 413]);
  const silent = { traceId: "a1", spanId: "b2", attributes: [{ key: "gen_ai.operation.name", value: { stringValue: "chat" } }] };
  const reply = await lerim.post(JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans: [silent, {}] }] }] }));
  expect((await reply.json()).partialSuccess).toEqual({
    rejectedSpans: "1",
    errorMessage: expect.stringContaining("message content"),
  });
});
