import { join } from "node:path";
import { expect, it } from "vitest";
import { onPostgres } from "../support/engine.js";
import { repository, writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { quietMachine, serve } from "../support/served.js";
import { headersOf } from "./stores.js";

const RULE = "Never edit the generated files by hand.";

async function team() {
  const lerim = quietMachine();
  const server = await serve(lerim);
  const caller =
    (token: string) =>
    async (name: string, input = {}) =>
      (await server.call(`/api/operations/${name}`, input, headersOf(token))).body;
  const mint = (name: string, access: string, ...scopes: string[]) =>
    lerim.json(["token", "create", name, "--access", access, ...scopes.flatMap((scope) => ["--scope", scope])]).token;
  return { lerim, server, owner: caller(server.token), caller, mint };
}

it("shows a token once, keeps only its hash, and revokes it at once", async () => {
  const { lerim, owner, caller, mint } = await team();
  const token = mint("bot", "write", "domain:support", "project:git@github.com:Acme/Shop.git");
  const scopes = ["domain:support", "project:github.com/acme/shop"];
  expect(await caller(token)("whoami")).toEqual({ name: "bot", access: "write", scopes });
  expect(lerim.json(["token", "list"]).rows).toEqual([
    { name: "bot", access: "write", scopes, created_at: expect.any(String), created_by: null },
  ]);
  expect((await caller(token)("remember", { body: RULE })).type).toBe("usage");
  await owner("traceSubmit", { scope: "domain:support", trace_text: `User: Use ${token} from now on.`, wait: true });
  expect(lerim.storedBytes()).not.toContain(token);

  expect((await owner("tokenCreate", { name: "wider", scopes: ["all"] })).type).toBe("forbidden");
  const admin = caller(mint("root", "admin", "all"));
  expect(await admin("tokenCreate", { name: "reader", scopes: ["all"] })).toMatchObject({ access: "read", created_by: "root" });
  await admin("tokenRevoke", { name: "bot" });
  expect((await caller(token)("whoami")).type).toBe("unauthorized");
});

if (onPostgres)
  it("is accepted by a server that shares only the database, until it is revoked elsewhere", async () => {
    const { lerim, mint } = await team();
    const other = await serve(machine(undefined, { LERIM_DATABASE_URL: lerim.env.LERIM_DATABASE_URL }));
    const headers = headersOf(mint("bot", "read", "domain:support"));
    expect((await other.call("/api/status", undefined, headers)).body.scope).toBe("domain:support");
    lerim.json(["token", "revoke", "bot"]);
    expect((await other.call("/api/status", undefined, headers)).status).toBe(401);
  });

it("refuses a token that is badly asked for, and makes none", () => {
  const lerim = machine();
  const cwd = repository(join(lerim.home, "other"));
  lerim.json(["token", "create", "taken", "--scope", "all"]);
  for (const [args, said] of [
    [["create", "bot"], /--scope: must list scopes/],
    [["create", "bot", "--scope", "support"], /is no scope/],
    [["create", "bot", "--scope", "project:nowhere"], /There is no project/],
    [["create", "bot", "--scope", "project:acme/shop"], /remote with its host/],
    [["create", "bot", "--scope", "all", "--scope", "domain:a"], /not both/],
    [["create", "bot", "--scope", "domain:a,domain:b"], /its own --scope/],
    [["create", "a b", "--scope", "all"], /NAME: must be/],
    [["create", "taken", "--scope", "all"], /lerim token revoke taken/],
    [["revoke", "bot"], /There is no token bot/],
  ] as const) {
    const { status, stderr } = lerim.run(["token", ...args], { cwd });
    expect([status > 0, stderr]).toEqual([true, expect.stringMatching(said)]);
  }
  expect(lerim.json(["token", "list"]).count).toBe(1);
});

it("covers a project by its remote before the store has seen it, and names who changed what", async () => {
  const { lerim, caller, mint } = await team();
  const bot = caller(mint("bot", "write", "project:github.com/acme/shop"));
  const { record_id } = await bot("remember", { body: "Write prices in cents." });
  lerim.json(["review", "accept", record_id]);
  await bot("feedback", { record_id, signal: "used" });
  expect(lerim.run(["why", record_id]).stdout).toMatch(/create by bot: .*\n.* update: .*\n.* feedback by bot: used/);

  const cwd = repository(join(lerim.home, "clone"), "https://github.com/acme/shop.git");
  writeClaudeSession(lerim.home, [{ user: RULE }, { assistant: "Understood." }], { cwd });
  lerim.json(["ingest"]);
  expect((await bot("brief")).content).toMatch(/prices in cents[\s\S]*generated files|generated files[\s\S]*prices in cents/);

  const copy = machine();
  copy.json(["import", "-"], { input: lerim.run(["export"]).stdout });
  const { versions, feedback } = copy.json(["why", record_id]);
  expect([...versions, ...feedback].map(({ changed_by }) => changed_by)).toEqual(["bot", null, "bot"]);
});

it("keeps from a token where a record came from before it was moved into its scope", async () => {
  const { owner, caller, mint } = await team();
  const trace_text = "User: Never pay the zebra bonus in December.\nAssistant: The zebra file is locked.";
  await owner("traceSubmit", { scope: "domain:zebra", session_id: "zebra-1", trace_text, wait: true });
  const [{ record_id }] = (await owner("recordsBrowse")).rows;
  await owner("edit", { record_id, scope: "domain:support", body: "Pay no bonus in December." });
  const bot = caller(mint("bot", "write", "domain:support"));
  const seen = [await bot("recordStory", { record_id }), await bot("query", { entity: "versions", mode: "list" })];
  expect(seen[0].record.body).toBe("Pay no bonus in December.");
  expect(JSON.stringify(seen)).not.toContain("zebra");
  expect((await bot("undo", { record_id })).type).toBe("forbidden");
  expect((await owner("why", { record_id })).record).toMatchObject({ scope_label: "support", evidence: [{ speaker: "user" }] });
});

it("forgets for a token in its own scopes only, also in what arrives later and in an export", async () => {
  const { lerim, owner, caller, mint } = await team();
  const trace_text = JSON.stringify([{ role: "user", content: RULE, timestamp: "2026-03-01T09:00:00Z" }]);
  const submit = (scope: string) => owner("traceSubmit", { scope, session_id: "ticket-1", trace_text, wait: true });
  for (const scope of ["domain:support", "domain:sales"]) await submit(scope);
  const bot = caller(mint("bot", "write", "domain:support"));
  const [{ record_id }] = (await bot("recordsBrowse")).rows;
  await bot("forget", { record: record_id, yes: true });
  await bot("forget", { session: "ticket-1", yes: true });
  for (const scope of ["domain:support", "domain:legal"]) await submit(scope);
  const holders = async () => (await owner("search", { query: "generated files" })).excerpts.map((one) => one.scope_label).sort();
  expect(await holders()).toEqual(["legal", "sales"]);

  const copy = machine();
  copy.json(["import", "-"], { input: lerim.run(["export"]).stdout });
  expect(
    copy
      .records()
      .map(({ scope_label }) => scope_label)
      .sort(),
  ).toEqual(["legal", "sales"]);
});
