import { cpSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { FIXTURES } from "../../test/support/fixtures.js";
import { scratchFolder } from "../../test/support/scratch.js";
import { sourceNamed } from "../../test/support/sources.js";

const CASES = [
  ...["claude/rewind-and-subagent", "codex/fork-and-subagent", "copilot/events", "gemini/log", "gemini/hashed-folder"],
  ...["letta-code/transcript", "pi/branches", "cursor/cli", "openclaw/files-and-database", "opencode/export", "cline/sessions"],
];
const RESAVINGS = {
  "CR line ends": (path) => writeFileSync(path, readFileSync(path, "utf8").replaceAll("\n", "\r")),
  "an upper-case extension": (path) =>
    renameSync(
      path,
      path.replace(/\.\w+$/, (extension) => extension.toUpperCase()),
    ),
};
// Clients look their own side files up by name.
const SIDE_FILE = /(?:expected|projects|meta|k1|session_index)\.jsonl?$/;

describe.each(Object.entries(RESAVINGS))("a transcript saved with %s", (_, resave) => {
  it.each(CASES)("reads the same: %s", (fixture) => {
    const source = sourceNamed(fixture.split("/")[0]);
    const root = scratchFolder();
    cpSync(join(FIXTURES, fixture), root, { recursive: true });
    const read = () =>
      source
        .scan([root])
        .refs.map((ref) => [ref.id, source.read(ref).session?.turns.map(({ text }) => text)])
        .sort();
    const before = read();
    expect(before.length).toBeGreaterThan(0);
    for (const name of readdirSync(root, { recursive: true }) as string[])
      if (/\.jsonl?$/.test(name) && !SIDE_FILE.test(name)) resave(join(root, name));
    expect(read()).toEqual(before);
  });
});
