import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { scratchEnvironment } from "../support/scratch.js";
import { shared } from "../support/shared.js";
import { copyStore, humanMessages, readStore, sourceNamed } from "../support/sources.js";

const expectation = (...parts) => JSON.parse(readFileSync(shared("corpus", ...parts, "expected.json"), "utf8"));
const subagentsOf = (session) => [...new Set(session.turns.flatMap(({ metadata }) => metadata?.subagent ?? []))];

describe.each(readdirSync(shared("corpus", "clients")))("the home that %s wrote", (client) => {
  const expected = expectation("clients", client);
  const source = sourceNamed(client.replace(/-[\d.]+$/, ""));
  const read = () =>
    readStore(source, source.defaultRoots(scratchEnvironment({ home: copyStore(shared("corpus", "clients", client)) })));

  it("gives each session with its folder, prompts and subagents", () => {
    const { refs, sessions, warnings } = read();
    expect(warnings).toEqual([]);
    expect(refs.map(({ id }) => id)).toEqual(expected.sessions.map(({ id }) => id).sort());
    for (const wanted of expected.sessions) {
      const session = sessions.find(({ id }) => id === wanted.id);
      expect(session.cwd).toBe(wanted.cwd);
      expect(session.forkedFrom).toBe(wanted.forkedFrom);
      expect(subagentsOf(session)).toEqual(wanted.subagents.map(({ id }) => id));

      const identity = ({ speaker, key, at, text }) => JSON.stringify([speaker, key ?? at, text]);
      const inherited = new Set(sessions.find(({ id }) => id === wanted.forkedFrom)?.turns.map(identity));
      const own = session.turns.filter((turn) => !inherited.has(identity(turn)));
      expect(humanMessages({ turns: own })).toEqual(wanted.humanMessages);
    }
  });

  it("keeps nothing that hooks, skills or instruction files put in", () => {
    const kept = JSON.stringify(read().sessions);
    for (const text of expected.neverFromTheHuman) expect(kept).not.toContain(text);
  });
});

it.each(Object.entries(expectation("stores", "cursor").stores))("reads the Cursor store %s", (name, expected) => {
  const { refs, sessions, warnings } = readStore(sourceNamed("cursor"), [copyStore(shared("corpus", "stores", "cursor", name))]);
  expect(warnings).toEqual([]);
  expect(refs).toHaveLength(expected.sessionCount);
  for (const wanted of expected.sessions) {
    const session = sessions.find(({ id }) => id === wanted.id);
    expect(humanMessages(session)).toEqual(wanted.humanMessages);
    // The corpus names a project only where the store gives a local folder. A remote window or a tool's path may show one too.
    if (wanted.project || !wanted.slug) expect(session.cwd).toBe(wanted.project ?? wanted.remote?.split(":")[1] ?? null);
    else expect([null, `/${wanted.slug.replaceAll("-", "/")}`]).toContain(session.cwd);
    expect(refs.find(({ id }) => id === wanted.id).subagents.map(({ id }) => id)).toEqual(wanted.subagents ?? []);
  }
  for (const text of expected.mustNotAppear ?? []) expect(JSON.stringify([refs, sessions])).not.toContain(text);
});

it.each([
  ["claude", "claude-code", "noise.jsonl", [1]],
  ["claude", "claude-code", "queued_system_messages.jsonl", [1]],
  ["claude", "claude-code", "subagent.jsonl", [0]],
  ["claude", "claude-code", "tool-call.jsonl", [1]],
  ["claude", "claude-code", "truncated.jsonl", [1]],
  ["claude", "claude-code", "with-plan.jsonl", [1]],
  ["codex", "codex", "handmade", [1, 1]],
  ["codex", "codex", "session-updated.jsonl", [1]],
  ["codex", "codex", "tool-calls.jsonl", [1]],
  ["gemini", "gemini-cli", "v040.jsonl", [1]],
  ["gemini", "gemini-cli", "tool-calls.json", [1]],
  ["gemini", "gemini-cli", "tool-results.json", [1]],
  ["gemini", "gemini-cli", "system-messages.json", []],
  ["opencode", "opencode", "v1.db", [1]],
  ["opencode", "opencode", "v2.db", [1]],
  ["opencode", "opencode", "v1-db", [0]],
  ["opencode", "opencode", "json-tree-minimal", [1]],
  ["opencode", "opencode", "json-tree-no-session", [1]],
  ["pi", "pi", "handmade/v1-linear.jsonl", [1]],
  ["pi", "pi", "handmade/v3-branched.jsonl", [2]],
  ["pi", "pi", "v3-tool-calls.jsonl", [1]],
  ["pi", "pi", "v3-all-entries.jsonl", [2]],
  ["copilot", "copilot-cli", "events.jsonl", [1]],
  ["copilot", "copilot-cli", "tool-calls.jsonl", [1]],
  ["cline", "cline", "sdk", [5]],
  ["cline", "cline", "legacy", [1]],
  ["openclaw", "openclaw", "agents", [1]],
  ["openclaw", "openclaw", "tool-calls.jsonl", [1]],
])("finds the prompts of %s in %s/%s", (id, folder, sample, prompts) => {
  const { sessions } = readStore(sourceNamed(id), [join(copyStore(shared("corpus", "stores", folder)), sample)]);
  expect(sessions.map((session) => humanMessages(session).length)).toEqual(prompts);
});
