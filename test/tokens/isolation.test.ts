// Every route and tool of every operation is called on two stores that differ only in scopes that the token does not cover.
import { isDeepStrictEqual } from "node:util";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, it, onTestFinished } from "vitest";
import { OPERATION_ROUTES, type OperationName, ROUTES } from "../../src/http/routes.js";
import { TOOLS } from "../../src/mcp/tools.js";
import { OPERATIONS } from "../../src/operations/index.js";
import { CASES, type Case } from "./cases.js";
import { headersOf, linesOf, type ServedStore, twoStores } from "./stores.js";

const PROJECT = "project:github.com/acme/shop";
const cases = Object.entries(CASES) as [OperationName, Case][];

type Answer = { door: string; outcome: string; text: string };

/** A new token, and a function that calls an operation with it by each of its routes and tools. */
async function holder({ server, ask }: ServedStore, access: string, ...scopes: string[]) {
  const name = `${access}-${scopes.length}-${scopes[0].slice(0, 3)}`;
  const { token } = await ask("tokenCreate", { name, access, scopes });
  const headers = headersOf(token);
  const client = new Client({ name: "test", version: "0" });
  await client.connect(new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { requestInit: { headers } }));
  onTestFinished(() => client.close());
  return async (operation: OperationName, input: Record<string, unknown>) => {
    const answers: Answer[] = [];
    for (const { method, path, fixed } of ROUTES.filter((route) => route.name === operation)) {
      // Such a route would use up the jobs before the calls that name one.
      if (fixed?.all && !input.all && Object.keys(input).length > 0) continue;
      const filled = path.replace(/:(\w+)/g, (_, key) => String(input[key] ?? "none"));
      const query = new URLSearchParams(input as Record<string, string>);
      const sent = method === "GET" ? server.call(`${filled}?${query}`, undefined, headers) : server.call(filled, input, headers);
      const { status, body } = await sent;
      answers.push({ door: `${method} ${path}`, outcome: status === 200 ? "done" : body.type, text: JSON.stringify(body) });
    }
    for (const { name } of TOOLS.filter((tool) => tool.operation() === OPERATIONS[operation])) {
      const { isError, structuredContent, content } = await client.callTool({ name, arguments: input });
      answers.push({ door: name, outcome: isError ? structuredContent.type : "done", text: content[0].text });
    }
    return answers;
  };
}

/** Without the clock, random ids, the numbers that a store gives its sessions, and the size of what a hook injected. */
function comparable(answers: Answer[]) {
  return answers.map((answer) => ({
    ...answer,
    text: answer.text
      .replace(/\b(erasure|rec|ver|fb|feed|page|read|fix|undo)_[\da-f]{12}\b/g, "$1")
      .replace(/(?!2026-03)\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*Z?/g, "now")
      .replace(/("(?:session_key|key|characters|\w*age_seconds)":)\d+/g, "$10")
      .replace(/("\w*(?:trace|manifest)_path":)"[^"]*"/g, "$1null")
      .replace(/\d\.\d{4,}/g, (score) => Number(score).toFixed(2)),
  }));
}

/** All that the owner can see of a store, a row each. */
async function rowsOf({ lerim, ask }: ServedStore) {
  const listed = [await ask("injectionList", {}), await ask("traceSubmissions", { limit: 500 })];
  const setUp = { tokens: await ask("tokenList", {}), settings: await ask("settingsShow", {}) };
  const exported = linesOf(lerim.run(["export"]).stdout).filter(({ type }) => type !== "lerim-export");
  return [
    ...exported,
    ...listed.flatMap(({ rows }) => rows).map(({ session_key: _joined, ...row }) => row),
    { type: "set-up", ...setUp },
  ];
}

it("has a case for every operation that is served", () => {
  expect(Object.keys(CASES).sort()).toEqual(OPERATION_ROUTES.map(({ name }) => name));
});

it("keeps every operation to its token's access and scopes", async () => {
  const { alone, crowded, homes } = await twoStores();
  const foreign = crowded.targets[1];
  const pair = async (access: string, ...scopes: string[]) =>
    Promise.all([holder(alone, access, ...scopes), holder(crowded, access, ...scopes)]);
  const [readers, admins] = [await pair("read", PROJECT), await pair("admin", PROJECT, "domain:shop")];
  const [readAll, writeAll] = [await holder(crowded, "read", "all"), await holder(crowded, "write", "all")];
  const submitAll = await holder(crowded, "submit", "all");
  const before = await rowsOf(crowded);
  const ownRows = await rowsOf(alone);

  async function expectRefused(call: typeof readAll, name: OperationName, inputs: Record<string, unknown>[]) {
    for (const input of inputs)
      for (const { door, outcome } of await call(name, input)) expect.soft(outcome, `${name} by ${door}`).toBe("forbidden");
  }

  async function expectAlike([inAlone, inCrowded]: typeof readers, name: OperationName, { inputs }: Case) {
    let served = false;
    const tried = new Set<string>();
    for (const [here, there] of [
      [foreign, foreign],
      [alone.targets[0], crowded.targets[0]],
    ]) {
      for (const [at, input] of inputs(there).entries()) {
        const about = `${name} ${JSON.stringify(input)}`;
        if (tried.has(about)) continue;
        tried.add(about);
        const [expected, answers] = await Promise.all([inAlone(name, inputs(here)[at]), inCrowded(name, input)]);
        expect.soft(comparable(answers), about).toEqual(comparable(expected));
        for (const { outcome, text } of answers) {
          served ||= outcome === "done";
          expect.soft(outcome, `${about}: ${text}`).not.toBe("failed");
          for (const home of homes) expect.soft(text, about).not.toContain(home);
          if (!JSON.stringify(input).includes("zebra")) expect.soft(text, about).not.toContain("zebra");
        }
      }
    }
    // Two refusals are alike too, and prove nothing.
    expect.soft(served, `${name} was served`).toBe(true);
  }

  for (const [name, one] of cases) {
    const own = one.inputs?.(crowded.targets[0]) ?? [{}];
    if (!one.inputs) await expectRefused(admins[1], name, own);
    if (one.needs !== "read") await expectRefused(readAll, name, own);
    if (one.needs === "write" || one.needs === "admin") await expectRefused(submitAll, name, own);
    if (one.needs === "admin") await expectRefused(writeAll, name, own);
    if (one.needs === "read" && one.inputs) for (const tokens of [readers, admins]) await expectAlike(tokens, name, one);
  }
  await expectRefused(writeAll, "forget", [
    { scope: "domain:shop", yes: true },
    { project: "shop", yes: true },
  ]);
  expect(await rowsOf(crowded)).toEqual(before);

  for (const [name, one] of cases) if (one.needs !== "read" && one.inputs) await expectAlike(admins, name, one);
  // By now the token has forgotten its own scopes whole, which must leave exactly the rows of the others.
  const [kept, keptAlone] = [await rowsOf(crowded), await rowsOf(alone)];
  const isMemory = ({ type }: { type?: string }) => !["tombstone", "erasure", "end", "set-up"].includes(type);
  expect(kept.at(-1)).toEqual(before.at(-1));
  expect(keptAlone.filter(isMemory)).toEqual([]);
  expect(kept.filter(isMemory).filter((row) => !before.some((old) => isDeepStrictEqual(old, row)))).toEqual([]);
  expect(kept.filter(isMemory)).toHaveLength(before.filter(isMemory).length - ownRows.filter(isMemory).length);
}, 600_000);
