import { join } from "node:path";
import { expect, it } from "vitest";
import { underProfile } from "../../src/core/redaction/personal.js";
import { redact } from "../../src/core/redaction/redact.js";
import { toolCall } from "../../src/sources/tool-turns.js";
import { writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { writeFile } from "../support/scratch.js";

const chat = (content) => JSON.stringify({ messages: [{ role: "customer", content }] });
const submit = async (lerim, trace_text, more = {}) =>
  (await lerim.mcp()).callTool({
    name: "lerim_trace_submit",
    arguments: { trace_text, scope_type: "domain", scope: "desk", ...more },
  });

it.each([
  ["a <private>b</private> c <PRIVATE>d\ne</Private> f", "a [private] c [private] f"],
  ["a <private>b <private>c</private> d</private> e", "a [private] e"],
  ["a <private>b", "a [private]"],
  ["a</private> b", "[private] b"],
  ["a &lt;private&gt;b&lt;/private&gt; c", "a [private] c"],
  ["private int a; <privateKey> <private/>", "private int a; <privateKey> <private/>"],
])("reads the private tags in %j", (text, kept) => expect(redact(text)).toBe(kept));

it("keeps a line out that an edit adds inside a private block", () => {
  const block = (lines) => `<private>\n${lines}\n</private>`;
  const edit = { file_path: "CLAUDE.md", old_string: block("one"), new_string: `${block("one\nhushword")}\nUse tabs.` };
  expect(toolCall("Edit", edit, null).text).toMatch(/^(?![\s\S]*hushword)[\s\S]*Use tabs/);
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

it("masks personal details, and leaves order numbers, dates and versions", () => {
  const masked = (text) => underProfile({ mask_personal: true }, () => redact(text));
  const details = {
    email: ["jo.o'neil+shop@mail.example.co.uk", "jürgen@müller.example"],
    phone: [
      "+44 20 7946 0958",
      "+14155550132",
      "(415) 555-0132",
      "415.555.0132",
      "06 39 98 12 34",
      "030/23125123",
      "07700900123",
    ],
    card: ["4111 1111 1111 1111", "5555-5555-5555-4444", "378282246310005"],
  };
  for (const [kind, values] of Object.entries(details))
    for (const value of values) expect(masked(`It is ${value}.`)).toBe(`It is [REDACTED:${kind}].`);
  const plain = "Order 4111111111111112 of 2026-03-02 10:00:15, 02.03.2026, #0123456789, 10.20.30.40, react@18.2.0, 1,250.00 €";
  expect(masked(plain)).toBe(plain);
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
