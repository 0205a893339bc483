import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLI, compared, type Row, type Timing, timed } from "./timing.js";

/** Times a first ingest of sessions spread over many projects or deleted worktrees, against the same number in one project. */
export function* measureProjects(scratch: string, sessions: number): Generator<Row> {
  const ingest = (name: string, folderOf: (at: number) => string): Timing => {
    const home = join(scratch, name);
    const folder = join(home, ".claude", "projects", "history");
    mkdirSync(folder, { recursive: true });
    for (let at = 0; at < sessions; at++) writeFileSync(join(folder, `${at}.jsonl`), transcript(at, folderOf(at)));
    return timed({ words: [process.execPath, CLI, "ingest"], env: { HOME: home, HF_HUB_OFFLINE: "1" }, cwd: home });
  };
  const one = ingest("one", () => "/work/shop");
  const layouts: Record<string, (at: number) => string> = {
    "a project each": (at) => `/work/shop-${at}`,
    "a project each, all of one name": (at) => `/work/client-${at}/api`,
    "the deleted worktrees of 50": (at) => `/work/conductor/workspaces/shop-${at % 50}/task-${at}`,
  };
  for (const [name, folderOf] of Object.entries(layouts))
    yield compared(`${sessions} sessions in ${name}`, ingest(name, folderOf), "in one", one, Number.NaN);
}

function transcript(at: number, cwd: string): string {
  const timestamp = new Date(Date.UTC(2026, 0, 1, 0, at)).toISOString();
  const line = (type: string, content: string): string =>
    `${JSON.stringify({ type, uuid: `${type}-${at}`, sessionId: `${at}`, cwd, gitBranch: "main", timestamp, message: { role: type, content } })}\n`;
  return line("user", `Why does order ${at} fail to load?`) + line("assistant", `Its total of ${at} has no currency.`);
}
