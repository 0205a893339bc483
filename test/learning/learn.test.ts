import { utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { learnPrompt } from "../../src/core/reading/learn-prompt.js";
import { claudeLines, claudePath, repository, writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { adding } from "../support/reader.js";
import { jsonLines, writeFile } from "../support/scratch.js";

const TASKS = ["Fix the login form", "Add paging to orders", "Speed up the export", "Rename the cart table", "Tidy the footer"];
const HABIT = adding("Open every pull request as a draft.", ["open it as a draft", "open it as a draft"], {
  applies: { always: true },
});
const TRAP = "The export times out because the proxy closes idle requests.";

function shop() {
  const lerim = machine();
  const cwd = repository(join(lerim.home, "shop"));
  for (const [day, task] of TASKS.entries()) {
    const said = [{ user: `${task}, then make a pull request, open it as a draft` }, { assistant: day === 2 ? TRAP : "Done." }];
    writeClaudeSession(lerim.home, said, { cwd, at: `2026-03-0${day + 1}T10:00:00Z` });
  }
  lerim.json(["ingest"]);
  const start = (session_id) =>
    JSON.parse(
      lerim.run(["hook", "session-start", "--agent", "claude"], { input: JSON.stringify({ session_id, cwd }) }).stdout || "{}",
    );
  return { ...lerim, cwd, start };
}

it("reads a project through the command line, briefs only what applies always, and undoes it", () => {
  const lerim = shop();
  const [{ cwd }, before] = [lerim, lerim.records().map(({ record_id }) => record_id)];
  const { page, instructions, pages_left, tokens_left } = lerim.json(["learn", "next"], { cwd });
  expect([instructions.includes('"op": "add"'), pages_left, tokens_left > 1000]).toEqual([true, 0, true]);

  expect(lerim.run(["learn", "submit", page, "-"], { input: "Sorry, I cannot." })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("still unread"),
  });
  expect(lerim.json(["learn", "next", "--project", "shop"]).page).toBe(page);
  const changes = [
    HABIT,
    adding(TRAP, [TRAP], { kind: "fact", applies: { files: ["src/export/**"] } }),
    adding("Invented.", ["Invented words."]),
  ];
  const reply = writeFile(
    join(lerim.home, "reply.json"),
    `\ufeff${JSON.stringify({ changes }, null, 2).replaceAll("\n", "\r\n")}`,
  );
  expect(lerim.json(["learn", "submit", page, reply])).toMatchObject({ applied: 2, refused: [{ index: 2 }] });
  expect(lerim.json(["learn", "next"], { cwd }).page).toBeNull();

  const brief = lerim.start("new").hookSpecificOutput.additionalContext;
  expect(brief).toContain("- Open every pull request as a draft. (2026-03-05) [rec_");
  expect(brief).not.toContain("proxy");
  expect(lerim.json(["search", "export proxy"], { cwd }).rows).toMatchObject([{ applies: { files: ["src/export/**"] } }]);
  expect(lerim.json(["learn", "status"])).toMatchObject({
    unread: [],
    readings: [{ reader: "agent", finished_at: expect.any(String) }],
  });

  expect(lerim.json(["undo"]).change_set.kept).toEqual([]);
  expect([lerim.records().map(({ record_id }) => record_id), lerim.json(["status"]).unread_sessions]).toEqual([before, 5]);
});

it("reads a project through MCP, and shows nothing that was forgotten since the page was planned", async () => {
  const lerim = shop();
  const client = await lerim.mcp({ cwd: lerim.cwd });
  const call = async (name, input = {}) => (await client.callTool({ name, arguments: input })).structuredContent;
  expect((await call("lerim_learn_next")).text).toContain("Tidy the footer");
  lerim.json(["forget", "--session", lerim.json(["session", "list"]).rows[0].session_id, "--yes"]);
  const { page, text } = await call("lerim_learn_next");
  expect(text).not.toContain("Tidy the footer");
  expect(await call("lerim_learn_submit", { page, changes: JSON.stringify([HABIT]) })).toMatchObject({
    applied: 1,
    pages_left: 0,
  });
  expect(await call("lerim_learn_submit", { page: "page_0", changes: [] })).toMatchObject({ error: true, type: "not_found" });
});

it("tells the person, and not the model, at most once a week that much is unread", () => {
  const lerim = shop();
  expect(lerim.run(["status"]).stdout).toContain("5 conversations of shop are unread");
  const { systemMessage, ...forModel } = lerim.start("first");
  expect([systemMessage.includes("/lerim-learn"), JSON.stringify(forModel).includes("unread")]).toEqual([true, false]);
  expect(lerim.start("second").systemMessage).toBeUndefined();
  const lastWeek = new Date(Date.now() - 8 * 86_400_000);
  utimesSync(join(lerim.home, ".lerim", "unread-notice"), lastWeek, lastWeek);
  expect(lerim.start("third").systemMessage).toContain("unread");
});

it("keeps the notice for a person who will see it, and spells the command as their client does", () => {
  const lerim = shop();
  const notice = (command, agent, more, env) => {
    const input = JSON.stringify({ session_id: JSON.stringify([agent, more]), cwd: lerim.cwd, ...more });
    return JSON.parse(lerim.run(["hook", command, "--agent", agent, "--json"], { input, env }).stdout).systemMessage;
  };
  expect([
    notice("session-start", "claude", {}, { CLAUDE_CODE_ENTRYPOINT: "sdk-cli" }),
    notice("prompt", "pi", { prompt: "Hello", shows_messages: false }),
    notice("prompt", "gemini", { prompt: learnPrompt() }),
    notice("session-start", "codex", {}),
  ]).toEqual([undefined, undefined, undefined, expect.stringContaining("type $lerim-learn")]);
});

it("offers the reading as an MCP prompt, and fits each page to a client that it does not know", async () => {
  const lerim = shop();
  const long = ["\\", '"', "速", "😀"].map((one) => ({ user: `see ${one}${one} and `.repeat(120) }));
  writeClaudeSession(
    lerim.home,
    Array.from({ length: 8 }, (_, at) => long.map(({ user }) => ({ user: `Step ${at}: ${user}` }))).flat(),
    { cwd: lerim.cwd },
  );
  lerim.json(["ingest"]);
  const client = await lerim.mcp({ cwd: lerim.cwd });
  expect((await client.getPrompt({ name: "lerim_learn" })).messages[0].content.text).toContain("lerim_learn_next");
  const sizes = [];
  for (let left = 1; left > 0; ) {
    const { content, structuredContent } = await client.callTool({ name: "lerim_learn_next", arguments: {} });
    sizes.push(Buffer.byteLength(content[0].text));
    await client.callTool({ name: "lerim_learn_submit", arguments: { page: structuredContent.page, changes: [] } });
    left = structuredContent.pages_left;
  }
  expect([sizes.length > 3, sizes.filter((size) => size > 18_000)]).toEqual([true, []]);
});

it("learns what was said before a bare /lerim-learn, and nothing after it", () => {
  const lerim = machine();
  const [before, after] = ["Never deploy on Fridays.", "Always squash commits before you merge."];
  const cwd = repository(join(lerim.home, "shop"));
  const lines = claudeLines(
    [{ user: before }, { assistant: "Noted." }, { user: learnPrompt() }, { assistant: "CALL" }, { user: after }],
    { id: "reading", cwd },
  );
  lines[3].message.content = [{ type: "tool_use", id: "call", name: "mcp__lerim__lerim_learn_next", input: {} }];
  writeFile(claudePath(lerim.home, "reading"), jsonLines(lines));
  lerim.json(["ingest"]);
  expect(lerim.records().map(({ body }) => body)).toEqual([before]);
});
