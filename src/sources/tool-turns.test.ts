import { expect, it } from "vitest";
import { toolCall, toolFailure } from "./tool-turns.js";

const PATCH =
  "*** Begin Patch\n*** Update File: src/a.ts\n+code\n*** Update File: AGENTS.md\n-Old rule.\n+New rule.\n*** End Patch";

it("gives a call one short line", () => {
  expect(toolCall("Bash", { command: "make\n  all" }, null).text).toBe("Bash make all");
  expect(toolCall("shell", '{"command":["ls","-l"]}', null).text).toBe("shell ls -l");
  expect(toolCall("Write", { file_path: "a.ts", content: "code" }, null)).toMatchObject({
    text: "Write a.ts",
    metadata: { tool: "Write" },
  });
  expect(toolCall("Bash", { command: "x ".repeat(5000) }, null).text.length).toBeLessThan(200);
});

it.each([
  ["an edit", { file_path: "AGENTS.md", old_string: "# Rules", new_string: "# Rules\nNew rule." }],
  ["a list of edits", { path: "AGENTS.md", edits: [{ oldText: "Old rule.", newText: "New rule." }] }],
  ["a bare patch", PATCH],
  ["a patch in a field", { patchText: PATCH }],
  ["a patch in a command", { command: ["apply_patch", PATCH] }],
])("keeps what %s adds to an instruction file", (_, input) => {
  const { text, metadata } = toolCall("edit", input, null);
  expect(text.split("\n").slice(1)).toEqual(["New rule."]);
  expect(metadata).toMatchObject({ file: "AGENTS.md", instruction_edit: true });
});

it("keeps both ends of a failure, and no part of a secret that a cut would split", () => {
  const { text } = toolFailure("Bash", `${"a ".repeat(143)}ghp_${"Zx9".repeat(12)} ${"b ".repeat(5000)}the end`, null);
  expect(text).toMatch(/^a a .*the end$/s);
  expect(text).not.toContain("Zx9");
  expect(text.length).toBeLessThan(700);
});

it("keeps a line out that an edit adds inside a private block", () => {
  const block = (lines) => `<private>\n${lines}\n</private>`;
  const edit = { file_path: "CLAUDE.md", old_string: block("one"), new_string: `${block("one\nhushword")}\nUse tabs.` };
  expect(toolCall("Edit", edit, null).text).toMatch(/^(?![\s\S]*hushword)[\s\S]*Use tabs/);
});
