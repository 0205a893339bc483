import { join } from "node:path";
import { expect, it } from "vitest";
import { writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { writeFile } from "../support/scratch.js";

const chat = (content) => JSON.stringify({ messages: [{ role: "customer", content }] });
const submit = async (lerim, trace_text, more = {}) =>
  (await lerim.mcp()).callTool({
    name: "lerim_trace_submit",
    arguments: { trace_text, scope_type: "domain", scope: "desk", ...more },
  });

it("stores no private text, by any way in", async () => {
  const lerim = machine();
  const long = `<private>${"hushword ".repeat(3000)}</private>`;
  writeClaudeSession(lerim.home, [
    { user: "Fix the login. <private>My hushword is here.</private> Then deploy." },
    { assistant: [{ type: "tool_use", id: "t", name: "Bash", input: { command: `echo ${long}` } }] },
    { user: [{ type: "tool_result", tool_use_id: "t", is_error: true, content: `failed ${long}` }] },
    { user: "Also <private>hushword, never closed" },
    { type: "custom-title", customTitle: "Fix the hushword login" },
  ]);
  lerim.json(["ingest"]);
  await submit(lerim, chat("Hello <private>hushword</private>"));
  await submit(lerim, "user: Hi <private>hushword\nhushword</private> there\nassistant: Hello");
  const { record_id } = lerim.json(["remember", "Use tabs <private>hushword</private>", "--in", "domain:desk"]);
  lerim.json(["feedback", record_id, "used", "--note", "<private>hushword"]);
  expect(lerim.storedBytes()).toContain("Then deploy.");
  expect(lerim.storedBytes()).not.toContain("hushword");
});

it("applies the user's own patterns, also across a cut, and refuses a broken one", () => {
  const lerim = machine();
  const config = (pattern) => writeFile(join(lerim.home, ".lerim", "config.toml"), `[redaction]\npatterns = ['${pattern}']\n`);
  config("(?i)badge-\\d{12}");
  // Enough sessions for another thread to read them.
  for (let copy = 0; copy < 50; copy++) writeClaudeSession(lerim.home, [{ user: `Is badge-771100000042 in room ${copy}?` }]);
  writeClaudeSession(lerim.home, [
    { user: "Mine is BADGE-771100000042." },
    { assistant: [{ type: "tool_use", id: "t", name: "Bash", input: { command: `${"x ".repeat(74)}badge-771100000042 go` } }] },
  ]);
  lerim.json(["ingest"]);
  lerim.json(["remember", "Ask badge-771100000042 first", "--in", "domain:desk"]);
  expect(lerim.storedBytes()).toContain("Mine is [REDACTED:custom].");
  expect(lerim.storedBytes()).not.toMatch(/badge-7711/i);
  config("badge(");
  expect(lerim.run(["ingest"])).toMatchObject({ status: 1, stderr: expect.stringContaining("pattern 1 of [redaction]") });
});

it.each([
  ["support", false],
  ["compliance", false],
  ["coding", true],
])("under the profile %s, an address is kept: %s", async (source_profile, kept) => {
  const lerim = machine();
  const text = "Write to marta@example.com about it.";
  await submit(lerim, chat(text), { source_profile });
  lerim.json(["project", "add", join(writeFile(join(lerim.home, "desk", "a"), ""), ".."), "--source-profile", source_profile]);
  writeClaudeSession(lerim.home, [{ user: text }], { cwd: join(lerim.home, "desk") });
  lerim.json(["ingest"]);
  expect(lerim.json(["session", "list"]).rows).toHaveLength(2);
  expect(lerim.storedBytes().includes("marta@")).toBe(kept);
});
