import { cpSync, readdirSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { machine } from "../support/lerim.js";
import { shared } from "../support/shared.js";

describe.each(readdirSync(shared("corpus/clients")))("the store that %s wrote", (client) => {
  it("gives its sessions, the plain rules in them, and nothing else", () => {
    const lerim = machine();
    cpSync(shared("corpus/clients", client), lerim.home, { recursive: true });
    const expected = JSON.parse(readFileSync(shared("corpus/clients", client, "expected.json"), "utf8"));
    lerim.json(["ingest"]);

    expect(lerim.json(["session", "list"]).total).toBe(expected.sessions.length);
    expect(lerim.json(["project", "list"])).toMatchObject([{ path: expected.project }]);
    for (const { id, cwd, humanMessages } of expected.sessions) {
      const session = lerim.json(["session", "show", id]);
      expect([session.cwd, session.turns.filter(({ speaker }) => speaker === "user").map(({ text }) => text)]).toEqual([
        cwd,
        humanMessages,
      ]);
    }

    // Most of the sessions were held headless, which Claude Code, Codex and OpenCode record.
    const [{ agent, project_id }] = lerim.json(["session", "list"]).rows;
    lerim.json(["review", "trust", agent, "--project", project_id]);
    lerim.json(["ingest"]);
    const records = lerim.records();
    const quoting = (quote) =>
      records.flatMap(({ evidence }) => evidence).filter((item) => item.speaker === "user" && item.quote.includes(quote));
    const counts = expected.sessions.flatMap(({ durable }) => durable.map(({ quote }) => quoting(quote).length));
    // The rest are facts with nothing to mark them as lasting, which are left to a reader.
    expect(counts.filter((count) => count > 0).length / counts.length).toBeGreaterThanOrEqual(1 / 2);
    expect(Math.max(...counts)).toBe(1);
    for (const { id } of expected.sessions.filter(({ durable }) => durable.length === 0))
      expect(lerim.records("--source-session-id", id)).toEqual([]);
    for (const text of expected.neverFromTheHuman) expect(JSON.stringify(records)).not.toContain(text);
  });
});
