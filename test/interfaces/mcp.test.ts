import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { schemaOf } from "../../src/mcp/tool-schema.js";
import { TOOLS } from "../../src/mcp/tools.js";
import { repository, writeClaudeSession } from "../support/histories.js";
import { CLI, machine } from "../support/lerim.js";
import { scratchFolder } from "../support/scratch.js";

const RULE = "Never run migrations against staging on Fridays.";

describe("the MCP server", () => {
  it("gives a real client the project's memory, whole in both the text and the structured part", async () => {
    const lerim = machine();
    const cwd = repository(join(scratchFolder(), "shop"));
    writeClaudeSession(lerim.home, [{ user: RULE }], { cwd });
    writeClaudeSession(lerim.home, [{ user: "Never run migrations without a backup." }], { cwd: "/work/other" });
    lerim.json(["ingest"]);
    const client = await lerim.mcp({ cwd });
    const call = async (name, input = {}) => {
      const { content, structuredContent } = await client.callTool({ name, arguments: input });
      expect(JSON.parse(content[0].text)).toEqual(structuredContent);
      return structuredContent;
    };

    expect(await call("lerim_context_brief", { project: null })).toMatchObject({
      project: "shop",
      content: expect.stringContaining(RULE),
    });
    expect((await call("lerim_working_memory")).content).toContain(RULE);
    const { rows } = await call("lerim_context_search", { query: "migrations", limit: 1_000_000 });
    expect(rows).toMatchObject([{ body: RULE, sources: ["fts"] }]);
    expect(rows[0]).not.toHaveProperty("evidence");
    const { record_id } = rows[0];
    expect((await call("lerim_record_get", { record_id })).record.evidence).toMatchObject([{ quote: RULE, speaker: "user" }]);
    expect((await call("lerim_records_list")).total).toBe(1);
    expect((await call("lerim_records_list", { scope: "all" })).total).toBe(2);
    expect((await call("lerim_context_feedback", { record_id, signal: "correct" })).confidence).toBe(0.65);
    expect(await call("lerim_ingest_status")).toMatchObject({ connected_agents: ["claude"], projects: [{ name: "shop" }] });
    expect(await call("lerim_context_search", { query: " " })).toEqual({ error: true, message: "query_required" });
    expect((await client.callTool({ name: "lerim_context_search", arguments: { query: "" } })).isError).toBe(true);
    expect((await client.callTool({ name: "lerim_context_brief", arguments: { project: "nope" } })).isError).toBe(true);
  });

  it("lists its tools in under 8 KB, each saying when to call it", async () => {
    const { tools } = await (await machine().mcp()).listTools();
    expect(Buffer.byteLength(JSON.stringify({ tools }))).toBeLessThan(8000);
    for (const { description } of tools) expect(description).toMatch(/^Call /);
    for (const { annotations } of tools) expect(annotations.openWorldHint).toBe(false);
  });

  it("lists the schemas that its operations have now", async () => {
    const { tools } = await (await machine().mcp()).listTools();
    expect(tools.map(({ inputSchema }) => inputSchema)).toEqual(TOOLS.map(schemaOf));
  });

  it("writes only JSON-RPC, answers every request, and ends with its stdin", async () => {
    const { env, home } = machine();
    const server = spawn(process.execPath, [CLI, "mcp"], { cwd: home, env: { ...env, LERIM_LOG_LEVEL: "DEBUG" } });
    const replies = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
    const message = (id, method, params) => Buffer.from(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    const reply = async () => JSON.parse((await replies.next()).value);
    const search = (id, input) => message(id, "tools/call", { name: "lerim_context_search", arguments: input });

    server.stdin.write(
      message(1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "raw", version: "0" } }),
    );
    expect(await reply()).toMatchObject({ jsonrpc: "2.0", id: 1, result: { serverInfo: { name: "lerim" } } });
    const split = search(2, { query: "结算服务 größe" });
    const middle = split.indexOf("算") + 1;
    server.stdin.write(split.subarray(0, middle));
    await sleep(50);
    server.stdin.write(split.subarray(middle));
    expect(await reply()).toMatchObject({ id: 2, result: { structuredContent: { query: "结算服务 größe" } } });
    server.stdin.write(Buffer.concat([Buffer.from("not json\n"), search(3, { query: 7, limit: "many" })]));
    expect(await reply()).toMatchObject({ id: 3, result: { isError: true } });
    server.stdin.write(search(4, { query: "still here" }));
    expect(await reply()).toMatchObject({ id: 4, result: { structuredContent: { rows: [] } } });

    server.stdin.end();
    expect(await once(server, "exit")).toEqual([0, null]);
    expect((await replies.next()).done).toBe(true);
  });
});
