import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { grantFor } from "../../src/operations/framework/grants.js";
import { perform } from "../../src/operations/framework/operation.js";
import { OPERATIONS } from "../../src/operations/index.js";
import { corrector, NPM, PNPM } from "../support/corrector.js";
import { onSqlite } from "../support/engine.js";
import { scratchEnvironment, writeFile } from "../support/scratch.js";

const ZEBRA = "Never deploy the zebracorn service on Fridays.";
const PUSH = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "git push origin main" } };
const RESUME = { prompt: "Continue where we left off." };

/** A brief with two rules, and a handoff that holds a cut of a long prompt. */
async function servedOnce() {
  const shop = await corrector();
  const { say, cwd, hook, act } = shop;
  const long = `Look into the quaggamark ledger, ${"and then go through each of its many entries, ".repeat(10)}please.`;
  await say({ first: { cwd, text: PNPM }, rule: { cwd, text: ZEBRA }, work: { cwd, text: long } });
  await hook("session-start", { session_id: "new" });
  expect(await hook("prompt", { session_id: "new", ...RESUME })).toContain("quaggamark");
  const texts = async () => (await act("injectionList")).rows.map(({ text }) => text).join("\n");
  expect(await texts()).toMatch(/quaggamark.*zebracorn/s);
  const configure = (text: string) => writeFile(join(shop.home, ".lerim/config.toml"), text);
  return { ...shop, texts, configure, zebra: (await act("recordsBrowse", { q: "zebracorn" })).rows[0].record_id };
}

describe("the list of injections", () => {
  it("gives each text as it was served, with its project and its cause, whatever becomes of the records", async () => {
    const { act, add, say, hook, cwd } = await corrector();
    const pnpm = await add(PNPM);
    await add("Refunds above 500 EUR need a supervisor's approval.", { by_topic: true });
    const push = await add("Run the linter before a push.", { commands: ["make", "git push"] });
    const prompt = "Do refunds above 500 EUR need a supervisor's approval?";
    const served = [await hook("session-start", { session_id: "s" }), await hook("prompt", { session_id: "s", prompt })];
    served.push(await hook("tool", { session_id: "s", ...PUSH }));
    await act("guard", { record_id: push });
    served.push(await hook("tool", { session_id: "s", ...PUSH }));
    await act("edit", { record_id: pnpm, body: NPM });
    await say({ s: { cwd, text: prompt, lines: [{ assistant: "Yes." }, { user: "Thanks." }] } });

    const rows = (await act("injectionList")).rows.reverse();
    expect(rows.map(({ text }) => text)).toEqual(served);
    const conditions = [{ record_id: push, condition: "command git push" }];
    expect(rows).toMatchObject([
      { event: "start", scope_label: "shop", prompt: null, text: expect.stringContaining(PNPM) },
      { event: "prompt", prompt: { turn: 1, text: prompt } },
      { event: "tool", cause: { tool: "Bash", conditions } },
      { event: "tool", cause: { refused: push, conditions } },
    ]);
  });

  it("has a brief that an agent fetched through MCP, unless it was a customer's, and forgets its lines", async () => {
    const { act, add, mcp, cwd } = await corrector();
    const [zebra] = [await add(ZEBRA), await add(PNPM)];
    const client = await mcp({ cwd, name: "Some Editor" });
    const fetchBrief = async (input = {}) =>
      (await client.callTool({ name: "lerim_context_brief", arguments: input })).structuredContent.content;
    const text = await fetchBrief();
    expect(await fetchBrief({ user_id: "ann" })).toContain(PNPM);
    expect((await act("injectionList")).rows).toMatchObject([{ event: "mcp", agent: "Some Editor", scope_label: "shop", text }]);

    await act("forget", { record: zebra, yes: true });
    const [after] = (await act("injectionList")).rows;
    expect(after.text).toContain(PNPM);
    expect(after.text).not.toContain("zebracorn");
  });

  it("keeps no words of a prompt, and hides the person's own lines from a project's token", async () => {
    const { act, add, say, hook, cwd, home, env, storedBytes } = await corrector();
    await say({ first: { cwd, text: PNPM } });
    const own = await add("Call me zebracorn.", { project: undefined, scope: "user:me" });
    expect(await hook("prompt", { prompt: "What does the quaggamark do?" }, "gemini")).toContain("zebracorn");
    expect(storedBytes()).not.toContain("quaggamark");
    await act("edit", { record_id: own, body: "Call me Sam.", project: cwd });
    const machine = scratchEnvironment({ home, vars: env });
    const grant = await grantFor((await act("tokenCreate", { name: "bot", scopes: ["project:shop"] })).token, machine);
    const seen = JSON.stringify(await perform(OPERATIONS.injectionList, {}, { env: machine, grant }));
    expect([seen.includes(PNPM), seen.includes("zebracorn")]).toEqual([true, false]);
  });
});

describe("served text", () => {
  it("loses a forgotten record's line, in any wording that it had, and keeps the others", async () => {
    const { act, hook, zebra, texts, storedBytes } = await servedOnce();
    await act("guard", { record_id: zebra, commands: ["git push"] });
    expect(await hook("tool", PUSH)).toContain("zebracorn");
    await act("edit", { record_id: zebra, body: "Never deploy on Fridays." });
    await act("forget", { record: zebra, yes: true });
    expect(await texts()).toMatch(/- \[forgotten\]/);
    expect(await texts()).toContain(PNPM);
    expect(storedBytes()).not.toContain("zebracorn");
  });

  it.each([
    [{ session: "work" }, /quaggamark/],
    [{ session: "rule" }, /zebracorn/],
    [{ project: "shop" }, /quaggamark|zebracorn/],
  ])("loses what it drew from %j", async (what, words) => {
    const { act, storedBytes } = await servedOnce();
    await act("forget", { ...what, yes: true });
    expect(storedBytes()).not.toMatch(words);
  });

  it("goes with a reset of the memory", async () => {
    const { act, storedBytes } = await servedOnce();
    await act("memoryReset", { all: true, yes: true });
    expect(storedBytes()).not.toMatch(/quaggamark|zebracorn/);
  });

  it("loses what a new redaction rule finds", async () => {
    const { act, configure, texts, storedBytes } = await servedOnce();
    configure('[redaction]\npatterns = ["quaggamark", "zebracorn"]\n');
    await act("ingest");
    expect(await texts()).toContain(PNPM);
    configure("");
    expect(storedBytes()).not.toMatch(/quaggamark|zebracorn/);
  });

  onSqlite("is forgotten and redacted in backups too", async () => {
    const { act, zebra, configure, storedBytes } = await servedOnce();
    await act("backup");
    await act("forget", { record: zebra, yes: true });
    configure('[redaction]\npatterns = ["quaggamark"]\n');
    await act("ingest");
    configure("");
    expect(storedBytes()).not.toMatch(/quaggamark|zebracorn/);
  });

  it("expires with the conversation that it quotes, and by itself after 30 days", async () => {
    const { act, configure, texts } = await servedOnce();
    configure("[retention]\nconversation_days = 60\n");
    await act("ingest");
    expect([(await texts()).includes("quaggamark"), (await texts()).includes(ZEBRA)]).toEqual([false, true]);
    configure("");
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 32 * 86_400_000 });
    onTestFinished(() => void vi.useRealTimers());
    await act("ingest");
    expect((await act("injectionList")).rows).toMatchObject([{ text: null }, { text: null, records: [{}, {}] }]);
  });
});

describe("the brief as of now", () => {
  it("is the hook's, for each agent and size, in a project and outside any", async () => {
    const { act, add, hook, cwd, home } = await corrector();
    for (let at = 0; at < 12; at++) await add(`Keep the table t${at} under ${at + 1}00 rows of kind k${at}.`);
    await add(PNPM);
    await add("Answer in English.", { project: undefined, scope: "user:me" });
    writeFile(join(cwd, "CLAUDE.md"), `- ${PNPM}\n`);
    const texts = new Set<string>();
    for (const brief_max_chars of [500, 900, 4000]) {
      await act("settingsChange", { brief_max_chars });
      for (const agent of ["claude", "codex"]) {
        const { text, sections } = await act("openingBrief", { project: cwd, agent });
        expect(await hook("session-start", {}, agent)).toBe(text);
        expect(sections.flatMap(({ records }) => records.map(({ record_id }) => record_id))).toEqual(text.match(/rec_\w+/g));
        texts.add(text);
      }
    }
    expect(texts.size).toBe(6);
    expect((await act("openingBrief", { scope: "all" })).text).toBe(await hook("session-start", { cwd: home }));
    await add("Greet each customer by name.", { project: undefined, scope: "domain:support" });
    const { content } = await act("brief", { scope: "domain:support" });
    expect(await act("openingBrief", { scope: "domain:support" })).toMatchObject({ agent: null, text: content });
    await expect(act("openingBrief", { agent: "emacs" })).rejects.toThrow("Give --agent one of: claude");
  });

  it("gives a pinned record room ahead of all others, until it is unpinned", async () => {
    const { act, add, suggest, hook } = await corrector();
    const fact = await add("The staging database is reset every night.", { kind: "fact", by_topic: true });
    for (let at = 0; at < 12; at++) await add(`Keep the table t${at} under ${at + 1}00 rows of kind k${at}.`);
    await act("settingsChange", { brief_max_chars: 900 });
    await act("edit", { record_id: fact, pin: true });
    expect((await hook("session-start")).split(fact)).toHaveLength(2);
    await act("edit", { record_id: fact, unpin: true });
    expect(await hook("session-start")).not.toContain(fact);
    await expect(act("edit", { record_id: await suggest(PNPM), pin: true })).rejects.toThrow("cannot be pinned");
  });
});

it("holds every kind of injection to the size setting, and refuses a size that clients would cut", async () => {
  const { act, add, hook, say, cwd, configure } = await servedOnce();
  const reasons = "because the auditors sample them each quarter and ask who signed, ".repeat(3);
  for (const sort of ["card", "cash", "voucher"])
    await add(`Refunds above 500 EUR by ${sort} need a supervisor's approval, ${reasons}for ${sort}.`, {
      by_topic: true,
      commands: ["refund"],
    });
  await act("guard", { record_id: await add(`Never push to main, ${reasons.repeat(3)}always.`), commands: ["git push"] });
  await say({
    last: { cwd, text: `Go over the ledger, ${reasons}`, lines: [{ assistant: reasons.repeat(3) }, { user: reasons }] },
  });
  const prompt = "Do refunds above 500 EUR need a supervisor's approval?";
  const lengths = async () => {
    const refund = { ...PUSH, tool_input: { command: "refund 7" } };
    const calls = [
      ["session-start"],
      ["prompt", { prompt }],
      ["prompt", RESUME],
      ["prompt", { prompt }, "gemini"],
      ["tool", refund],
      ["tool", PUSH],
    ];
    const texts = [];
    for (const call of calls) texts.push(await hook(...call));
    return texts.map((text) => text.length);
  };
  expect(Math.min(...(await lengths()))).toBeGreaterThan(500);
  await act("settingsChange", { brief_max_chars: 500 });
  expect(Math.max(...(await lengths()))).toBeLessThanOrEqual(500);
  for (const brief_max_chars of [499, 9501])
    await expect(act("settingsChange", { brief_max_chars })).rejects.toThrow(/at (least 500|most 9500)/);
  configure("[brief]\nmax_chars = 50000\n");
  expect((await act("settingsShow")).brief_max_chars).toBe(9500);
  expect((await act("status")).problems).toEqual([expect.stringContaining("hooks give at most 9500")]);
});

it("counts the same records in status and in the overview, and lists a project however old", async () => {
  const { act, add, say, cwd, repository } = await corrector();
  await say({
    old: { cwd: repository("attic"), text: ZEBRA, at: "2025-01-01T10:00:00Z" },
    one: { cwd, text: PNPM },
    two: { cwd, text: NPM },
  });
  await add("Close the shop on Sundays.", { from: "2999-01-01", project: undefined, scope: "user:me" });
  expect((await act("recordsBrowse")).total).toBe(2);
  const counts = { active_record_count: 3, served_record_count: 2, archived_record_count: 1, episode_count: 3 };
  expect(await act("status")).toMatchObject(counts);
  const scopes = [
    { label: "shop", records: 1, sessions: 2, unread_sessions: 2, learnt_lately: 1 },
    { label: "attic", records: 1, sessions: 1, learnt_lately: 0 },
  ];
  expect(await act("overview")).toMatchObject({ ...counts, scopes });
});
