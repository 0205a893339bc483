import { readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { repository, writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { jsonLines, writeFile } from "../support/scratch.js";
import { team } from "../support/team.js";

const GUIDANCE = "Never mock the till in checkout tests.";
const FACT = "The label printer only accepts jobs over the loading dock's network.";
const topicFile = (type, text, more = "") => `---\nname: a note\ndescription: Shop lore\ntype: ${type}\n${more}---\n\n${text}\n`;

function shop() {
  const lerim = machine();
  const cwd = repository(join(lerim.home, "my.shop"));
  const memoryOf = (folder) => join(lerim.home, ".claude", "projects", folder.replace(/[^a-z\d]/gi, "-"), "memory");
  const note = (name, text, folder = cwd) => writeFile(join(memoryOf(folder), name), text);
  const ingest = () => lerim.json(["ingest"]);
  const bodies = () => lerim.records().map(({ body }) => body);
  let conversations = 0;
  function injected(agent, prompt?) {
    const input = JSON.stringify({ session_id: `now-${++conversations}`, cwd, prompt });
    const { stdout } = lerim.run(["hook", prompt ? "prompt" : "session-start", "--agent", agent], { input });
    return stdout ? JSON.parse(stdout).hookSpecificOutput.additionalContext : "";
  }
  return { ...lerim, cwd, note, ingest, bodies, injected };
}

describe("Claude Code's memory notes", () => {
  it("are served to other agents as its notes, guidance in the brief and the rest by topic", async () => {
    const lerim = shop();
    lerim.note("MEMORY.md", "- [Till](till.md) — no mocks for the till\n- [Printer](printer.md) — network");
    const path = lerim.note("till.md", topicFile("feedback", `${GUIDANCE}\n\n**Why:** A mock hid a rounding fault.`));
    utimesSync(path, new Date("2026-02-05T12:00:00Z"), new Date("2026-02-05T12:00:00Z"));
    lerim.note("printer.md", topicFile("project", FACT));
    lerim.ingest();

    expect(lerim.bodies().sort()).toEqual([GUIDANCE, `Shop lore: ${FACT}`]);
    const guidance = lerim.records().find(({ body }) => body === GUIDANCE);
    expect(guidance).toMatchObject({ kind: "fact", origin: "note", scope_label: "my.shop", why: "A mock hid a rounding fault." });
    expect(lerim.json(["why", guidance.record_id]).sources[0].turns[0].text).toContain(guidance.evidence[0].quote);
    const brief = lerim.injected("codex");
    expect(brief).toContain(`- (claude's note) ${GUIDANCE} (2026-02-05)`);
    expect(brief).not.toContain("printer");
    const question = "why does the label printer refuse jobs on this network?";
    expect(lerim.injected("codex", question)).toContain(FACT);
    expect(lerim.injected("claude") + lerim.injected("claude", question)).toBe("");

    const found = async (name) => {
      const client = await lerim.mcp({ name, cwd: lerim.cwd });
      const { structuredContent } = await client.callTool({
        name: "lerim_context_search",
        arguments: { query: "label printer" },
      });
      const brief = await client.callTool({ name: "lerim_context_brief", arguments: {} });
      const { rows, excerpts } = structuredContent as { rows: { note_of }[]; excerpts: { note_of }[] };
      return [[...rows, ...excerpts].map(({ note_of }) => note_of), JSON.stringify(brief).includes(GUIDANCE)];
    };
    expect(await found("codex-mcp-client")).toEqual([["claude", "claude"], true]);
    expect(await found("claude-code")).toEqual([[], false]);

    expect(lerim.json(["session", "list"]).total).toBe(0);
    expect(lerim.json(["context", "records", "--kind", "episode"]).rows).toEqual([]);
    expect(lerim.json(["working-memory", "show"], { cwd: lerim.cwd }).content).not.toContain("till");
    expect(lerim.json(["learn", "next"], { cwd: lerim.cwd }).text).toContain("A mock hid a rounding fault.");
  });

  it("are followed as they change, go and come back, and are not opened while they stand", () => {
    const lerim = shop();
    const path = lerim.note("MEMORY.md", `- ${GUIDANCE}\n- ${FACT}`);
    const time = new Date("2026-02-05T12:00:00Z");
    utimesSync(path, time, time);
    lerim.ingest();
    const kept = lerim.records().find(({ body }) => body === GUIDANCE);

    writeFile(path, readFileSync(path, "utf8").replace("dock", "ramp"));
    utimesSync(path, time, time);
    lerim.ingest();
    expect(lerim.bodies()).toContain(FACT);

    writeFile(path, `- ${GUIDANCE}\n- The label printer now works on every network.`);
    lerim.ingest();
    expect(lerim.bodies().sort()).toEqual([GUIDANCE, "The label printer now works on every network."]);
    expect(lerim.records()).toContainEqual(kept);

    rmSync(path);
    lerim.ingest();
    expect(lerim.bodies()).toEqual([]);
    expect(lerim.json(["search", "label printer"]).excerpts).toEqual([]);
    writeFile(path, `- ${GUIDANCE}`);
    lerim.ingest();
    expect(lerim.bodies()).toEqual([GUIDANCE]);
  });

  it("give way to a person's rule, and take a small share of a brief", () => {
    const lerim = shop();
    writeClaudeSession(lerim.home, [{ user: "Never push directly to main." }], { cwd: lerim.cwd });
    const many = Array.from({ length: 60 }, (_, at) => `- Always weigh batch b${at} before it leaves the kitchen.`);
    lerim.note("MEMORY.md", [...many, "- Always push directly to main."].join("\n"));
    lerim.ingest();
    lerim.json(["curate"]);
    const lines = lerim.injected("codex").split("\n");
    const notes = lines.filter((line) => line.includes("claude's note"));
    expect(lines.filter((line) => line.includes("main"))).toEqual([
      expect.stringMatching(/^- Never push directly to main\. \(2026/),
    ]);
    expect(notes.length).toBeGreaterThan(3);
    expect(notes.join("\n").length).toBeLessThanOrEqual(1000);
    expect(lines.indexOf(notes[0])).toBeGreaterThan(lines.findIndex((line) => line.includes("main")));
  });

  it("do not swallow the same rule when a person says it", () => {
    const lerim = shop();
    lerim.note("MEMORY.md", "- Never push directly to main.");
    lerim.ingest();
    writeClaudeSession(lerim.home, [{ user: "Never push directly to main." }], { cwd: lerim.cwd });
    lerim.ingest();
    expect(lerim.injected("claude")).toContain("- Never push directly to main.");
    expect(lerim.injected("codex")).not.toContain("claude's note");
  });

  it("keep out secrets, excluded projects, pauses and what was forgotten", () => {
    const lerim = shop();
    const token = `ghp_${"k3Y9".repeat(9)}`;
    const other = repository(join(lerim.home, "client"));
    lerim.json(["project", "exclude", other]);
    lerim.note("MEMORY.md", "- The client's ledger closes on Mondays.", other);
    const lines = [
      `- ${GUIDANCE}`,
      `- ${FACT}`,
      `- The deploy token is ${token}`,
      "<private>\n- I nap at noon.\n- So call later.\n</private>",
    ];
    const path = lerim.note("MEMORY.md", lines.join("\n"));
    lerim.ingest();
    expect(lerim.bodies().sort()).toEqual([GUIDANCE, FACT]);

    lerim.json(["forget", "--record", lerim.records().find(({ body }) => body === FACT).record_id, "--yes"]);
    lerim.json(["pause"]);
    lines.push("- The takeover talks start in spring.");
    writeFile(path, lines.join("\n"));
    lerim.json(["resume"]);
    lerim.ingest();
    writeFile(path, [...lines, "- Flour arrives on Thursdays at dawn."].join("\n"));
    lerim.ingest();
    expect(lerim.bodies().sort()).toEqual(["Flour arrives on Thursdays at dawn.", GUIDANCE]);
    const stored = lerim.storedBytes();
    for (const text of [token, "ledger", "call later", "takeover", "loading dock"]) expect(stored).not.toContain(text);
  });
});

it("reads Codex's and Gemini's notes, each into its project or the person's own scope", () => {
  const lerim = shop();
  const depot = repository(join(lerim.home, "depot"));
  const group = (cwd, title, section, text) =>
    `# Task Group: ${title}\nscope: Anything\napplies_to: cwd=${cwd}; reuse_rule=here\n\n## Task 1: Done\n\n### keywords\n\n- one, two, three, four\n\n## ${section}\n\n- ${text} [Task 1]\n`;
  writeFile(join(lerim.home, ".codex", "sessions", "history.jsonl"), jsonLines([]));
  writeFile(
    join(lerim.home, ".codex", "memories", "MEMORY.md"),
    group(lerim.cwd, "Labels", "Reusable knowledge", FACT) +
      group(depot, "Vans", "User preferences", "Always load the vans by route."),
  );
  writeFile(
    join(lerim.home, ".codex", "memories", "memory_summary.md"),
    "v1\n\n## User Profile\n\nRuns a shop and a depot.\n\n## User preferences\n\n- Prefer short commit subjects.\n",
  );
  writeFile(join(lerim.home, ".gemini", "tmp", "depot", ".project_root"), depot);
  writeFile(join(lerim.home, ".gemini", "tmp", "depot", "memory", "MEMORY.md"), "\ufeff- Bay four floods in heavy rain.\r\n");
  writeFile(
    join(lerim.home, ".gemini", "GEMINI.md"),
    "Be terse in all your replies.\n\n## Gemini Added Memories\n- The user prefers metric units.\n",
  );
  lerim.ingest();
  expect(
    lerim
      .records()
      .map(({ source_name, scope_label, body, applies }) => [source_name, scope_label, body, !!applies.always])
      .sort(),
  ).toEqual([
    ["codex", "depot", "Vans: Always load the vans by route.", true],
    ["codex", "me", "Prefer short commit subjects.", true],
    ["codex", "my.shop", `Labels: ${FACT}`, false],
    ["gemini", "depot", "Bay four floods in heavy rain.", false],
    ["gemini", "me", "The user prefers metric units.", true],
  ]);
});

it("sends no note to a team, even with the conversations", async () => {
  const { server, a, syncAll } = await team();
  writeFile(join(a.home, ".claude", "projects", a.cwd.replace(/[^a-z\d]/gi, "-"), "memory", "MEMORY.md"), `- ${FACT}`);
  await a.say("Never delete rows from the invoices table.");
  await a.act("share", { conversations: true });
  await syncAll();
  expect(await a.bodies()).toContain(FACT);
  expect(await server.bodies()).toEqual(["Never delete rows from the invoices table."]);
  expect(server.storedBytes()).not.toContain("printer");
});
