import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { connectLerim } from "../../src/client.js";
import { quietMachine, serve } from "../support/served.js";
import { RULE, ticket } from "../support/traces.js";

const inRepository = (path) => resolve(import.meta.dirname, "../..", path);

async function desk() {
  const lerim = quietMachine();
  const { token } = lerim.json(["token", "create", "desk", "--access", "write", "--scope", "domain:support"]);
  return { ...lerim, token, url: (await serve(lerim)).url };
}

/** Every request reaches the server. The first reply to each is dropped, and the second becomes a 503. */
async function lossy(url) {
  const seen = [];
  const proxy = createServer(async (request, response) => {
    const body = await text(request);
    const headers = { authorization: request.headers.authorization, "content-type": "application/json" };
    const reply = await fetch(url + request.url, { method: "POST", headers, body });
    seen.push(body);
    const times = seen.filter((other) => other === body).length;
    if (times === 1) response.destroy();
    else response.writeHead(times === 2 ? 503 : reply.status, { "retry-after": "0" }).end(await reply.text());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close().closeAllConnections());
  return { url: `http://127.0.0.1:${proxy.address().port}`, seen };
}

it("submits, searches, briefs and gives feedback, each once though replies are lost", async () => {
  const { url, token, json } = await desk();
  const proxy = await lossy(url);
  const lerim = connectLerim({ url: `${proxy.url}/`, token });
  expect(await lerim.submitTrace(ticket(), { source_profile: "support", wait: true })).toMatchObject({ records_created: 1 });
  const [record] = (await lerim.search("who approves refunds?")).rows;
  expect((await lerim.brief()).content).toContain(RULE);
  const { confidence } = await lerim.feedback(record.record_id, "correct");

  expect(proxy.seen).toHaveLength(12);
  expect(json(["trace", "submissions"]).status_counts).toEqual({ imported: 1 });
  expect(json(["why", record.record_id])).toMatchObject({ record: { confidence }, feedback: [{ changed_by: "desk" }] });
  expect(confidence).toBeGreaterThan(record.confidence);
});

it("keeps, lists, answers from and erases one customer's memory", async () => {
  const { url, token } = await desk();
  const [lerim, ann] = [connectLerim({ url, token, scope: "domain:support" }), { user_id: "ann" }];
  const table = `Fall;Wer;Inhalt\n7;customer;Hallo.\n7;supervisor;${RULE}`;
  const { submitted_trace_path } = await lerim.submitTrace(table, { ...ann, columns: "session=Fall,role=Wer,text=Inhalt" });
  await expect
    .poll(() => lerim.submission(submitted_trace_path, ann), { timeout: 60_000 })
    .toEqual({ status: "imported", session_ids: ["7"], records_created: 1, failure: null });
  await expect(lerim.submission(submitted_trace_path, { user_id: "bo" })).rejects.toMatchObject({ type: "not_found" });
  await lerim.remember("Ann prefers replies in Spanish.", ann);
  expect((await lerim.listRecords({ ...ann, kind: "preference" })).rows).toMatchObject([ann]);
  expect((await lerim.answer("Are replies in Spanish?", ann)).answer).toContain("Spanish");

  await expect(lerim.forget({ user_id: undefined })).rejects.toMatchObject({ type: "usage" });
  await lerim.forget(ann);
  const { content } = await lerim.brief(ann);
  expect([content.includes(RULE), content.includes("Spanish")]).toEqual([true, false]);
});

it("fails with a type and a status", async () => {
  const { url, token } = await desk();
  const lerim = connectLerim({ url, token });
  const failure = (call) => call.then(undefined, ({ type, status }) => [type, status]);
  expect(await failure(connectLerim({ url, token: "wrong" }).brief())).toEqual(["unauthorized", 401]);
  expect(await failure(lerim.search("x", { scope: "domain:sales" }))).toEqual(["forbidden", 403]);
  expect(await failure(lerim.submitTrace({ note: 1 }, { wait: true }))).toEqual(["not_found", 200]);
  expect(await failure(connectLerim({ url: (await lossy(url)).url, token, retries: 0 }).brief())).toEqual([
    "unreachable",
    undefined,
  ]);
  expect(() => connectLerim({ url: "localhost:8765", token })).toThrow("http://");
});

it("has an agent loop in the docs that tells one conversation what the last one learnt", async () => {
  const { url, token, records } = await desk();
  const [script, env] = [inRepository("docs/examples/agent-loop.mjs"), { LERIM_URL: url, LERIM_TOKEN: token }];
  const converse = (input) => execFileSync(process.execPath, [script], { input, env, encoding: "utf8" });
  expect(converse(`supervisor: ${RULE}\n`)).not.toContain(RULE);
  await expect.poll(records, { timeout: 60_000 }).toHaveLength(1);
  expect(converse("customer: Can I have a refund of 900 EUR?\n")).toContain(RULE);
  for (const example of [script, inRepository("clients/python/examples/agent_loop.py")])
    expect(readFileSync(inRepository("docs/clients.md"), "utf8")).toContain(readFileSync(example, "utf8"));
});
