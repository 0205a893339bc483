import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Selection } from "./selection.js";

const LARGEST_FILE = 256 * 1024;
const CLAUDE_FILES = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
const OWN_FILES: Record<string, string[]> = { claude: CLAUDE_FILES, gemini: ["GEMINI.md"] };

/**
 * Returns a test of whether the project's instruction files already say a statement, or undefined if there are none. If the
 * reading agent is known, only the files that it loads count.
 */
export async function alreadyInstructed({ focus, reader }: Selection): Promise<((statement: string) => boolean) | undefined> {
  if (focus?.scope_type !== "project") return undefined;
  const names = reader ? (OWN_FILES[reader] ?? ["AGENTS.md"]) : ["AGENTS.md", "GEMINI.md", ...CLAUDE_FILES];
  const texts = names.map((name) => textOf(join(focus.name, name)));
  if (texts.some((text) => /(?:^|\s)@(?:\.{1,2}\/)?AGENTS\.md\b/.test(text))) texts.push(textOf(join(focus.name, "AGENTS.md")));
  if (!texts.some(Boolean)) return undefined;
  const { instructionMatcher } = await import("../curate/instructed.js");
  const files = [...new Set(texts)].filter(Boolean).map(instructionMatcher);
  return (statement) => files.some((says) => says(statement));
}

// A file that cannot be read must not stop a brief.
function textOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= LARGEST_FILE ? readFileSync(path, "utf8") : "";
  } catch {
    return "";
  }
}
