import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { answerHook } from "../../src/hooks/answer.js";
import { perform } from "../../src/operations/framework/operation.js";
import { OPERATIONS } from "../../src/operations/index.js";
import { git, type Said, writeClaudeSession } from "./histories.js";
import { machine } from "./lerim.js";
import { scratchEnvironment } from "./scratch.js";

interface Planned {
  cwd: string;
  text?: string;
  branch?: string;
  lines?: Said[];
  at?: string;
}

/** A shell command that the agent ran, and its output. */
export function ran(command: string, output: string): Said[] {
  const id = randomUUID();
  return [
    { assistant: [{ type: "tool_use", id, name: "Bash", input: { command } }] },
    { user: [{ tool_use_id: id, type: "tool_result", content: output }] },
  ];
}

/** A home with many folders. Operations run in this process, which is much quicker than starting the program for each. */
export function workshop() {
  const lerim = machine();
  const env = scratchEnvironment({ home: lerim.home, vars: lerim.env });
  // biome-ignore lint/suspicious/noExplicitAny: results are checked by the tests
  const act = (name: keyof typeof OPERATIONS, input: object = {}, cwd = env.cwd): Promise<any> =>
    perform(OPERATIONS[name] as never, input, { env: { ...env, cwd }, atTerminal: true });
  let hours = 0;

  /** One with a history of its own. */
  function repository(path: string, remote?: string) {
    const folder = join(lerim.home, path);
    mkdirSync(folder, { recursive: true });
    git(folder, "init", "-b", "main");
    git(folder, "commit", "--allow-empty", "-m", randomUUID());
    if (remote) git(folder, "remote", "add", "origin", remote);
    return folder;
  }

  /** Writes sessions by their ids, each an hour after the last. */
  function write(sessions: Record<string, Planned>) {
    for (const [id, { cwd, text = `What is left to do on ${id}?`, branch = "main", lines = [], at }] of Object.entries(
      sessions,
    )) {
      const said = [{ user: text, gitBranch: branch }, ...lines, { assistant: "Understood." }];
      writeClaudeSession(lerim.home, said, { id, cwd, at: at ?? new Date(Date.UTC(2026, 2, 1, hours++)).toISOString() });
    }
  }

  async function say(sessions: Record<string, Planned>) {
    write(sessions);
    await act("ingest");
  }

  /** The ids of each project's sessions. */
  async function groups() {
    const ids: Record<string, string[]> = {};
    for (const { project_id, session_id } of (await act("sessionList", { limit: 500 })).rows)
      ids[project_id] = [...(ids[project_id] ?? []), session_id].sort();
    return Object.values(ids)
      .map((group) => group.join(" "))
      .sort();
  }

  const brief = async (cwd: string) =>
    JSON.stringify(
      (await answerHook("session-start", "claude", { session_id: randomUUID(), cwd, source: "startup" }, env)) ?? "",
    );
  const names = async () => (await act("projectList")).map(({ name }) => name).sort();
  const rules = async (project: string) =>
    (await act("recordsList", { project, limit: 500 })).rows.flatMap(({ kind, body }) => (kind === "episode" ? [] : body)).sort();
  return { ...lerim, act, repository, write, say, groups, brief, names, rules };
}
