import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { jsonLines, writeFile } from "./scratch.js";

/** A message by the person, by the assistant, or any other fields of a line. */
export type Said = { user: unknown } | { assistant: unknown } | Record<string, unknown>;

/** The lines of a Claude Code session, a minute apart. */
export function claudeLines(said: Said[], { id = randomUUID() as string, cwd = "/work/shop", at = "2026-03-03T10:00:00Z" } = {}) {
  let parentUuid = null;
  return said.map(({ user, assistant, ...fields }: Record<string, unknown>, index) => {
    const content = typeof assistant === "string" ? [{ type: "text", text: assistant }] : (assistant ?? user);
    const role = assistant === undefined ? "user" : "assistant";
    const timestamp = new Date(Date.parse(at) + index * 60_000).toISOString();
    const line = {
      parentUuid,
      uuid: `${id}-${index}`,
      sessionId: id,
      cwd,
      timestamp,
      type: role,
      message: { role, content },
      ...fields,
    };
    parentUuid = line.uuid;
    return line;
  });
}

export function claudePath(home: string, id: string) {
  return join(home, ".claude", "projects", "-project", `${id}.jsonl`);
}

/** Writes a session where Claude Code would, and gives its path. */
export function writeClaudeSession(home: string, said: Said[], options: { id?: string; cwd?: string; at?: string } = {}) {
  const id = options.id ?? randomUUID();
  return writeFile(claudePath(home, id), jsonLines(claudeLines(said, { ...options, id })));
}

export function git(folder: string, ...args: string[]) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  return execFileSync("git", [...identity, ...args], { cwd: folder, encoding: "utf8", stdio: "pipe" });
}

/** A real repository with one commit. */
export function repository(folder: string, remote?: string) {
  mkdirSync(folder, { recursive: true });
  git(folder, "init");
  git(folder, "commit", "--allow-empty", "-m", "Start");
  if (remote) git(folder, "remote", "add", "origin", remote);
  return folder;
}
