import { describe, expect, it } from "vitest";
import { writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";

const RULE = "Never run migrations against staging on Fridays, because nobody is on call.";
const call = (name, input) => ({ assistant: [{ type: "tool_use", id: "call", name, input }] });
const result = (content, is_error = false) => ({ user: [{ type: "tool_result", tool_use_id: "call", content, is_error }] });

describe("what may become a record", () => {
  it("learns nothing from its own context coming back", () => {
    const lerim = machine();
    writeClaudeSession(lerim.home, [{ user: RULE }]);
    lerim.json(["ingest"]);
    const before = lerim.records();
    const { content } = lerim.json(["context-brief", "show"]);
    writeClaudeSession(
      lerim.home,
      [
        { type: "attachment", attachment: { type: "hook_additional_context", content: [content] } },
        { user: `<lerim-context>\n${content}\n</lerim-context>\nwhat day is it?` },
        call("mcp__lerim__lerim_context_brief", {}),
        result(content),
        { assistant: `It is Friday. ${RULE}` },
      ],
      { at: "2026-04-03T10:00:00Z" },
    );
    for (let run = 0; run < 5; run++) lerim.json(["ingest", "--force"]);
    expect(before).toHaveLength(1);
    expect(lerim.records()).toEqual(before);
    expect(lerim.json(["session", "list"]).total).toBe(2);
  });

  it("keeps nothing from boilerplate, and gives none of it to the user", () => {
    const lerim = machine();
    for (let at = 0; at < 20; at++) {
      writeClaudeSession(
        lerim.home,
        [
          { user: "You are a coding agent. You must always answer briefly and never guess.", isMeta: true },
          {
            user: "<system-reminder>Contents of AGENTS.md:\nAlways use two-space indentation. Never commit to main.</system-reminder>",
          },
          { user: "<command-message>commit</command-message>\n<command-name>/commit</command-name>" },
          { user: "<local-command-stdout>We decided to never squash commits.</local-command-stdout>" },
          { user: "ls" },
          call("Bash", { command: "ls" }),
          result("always.md\nnever-delete.txt"),
          { assistant: "Tests pass, committing now." },
        ],
        { id: `junk-${at}` },
      );
    }
    expect(lerim.json(["ingest"]).extracted_sessions).toBe(20);
    expect(lerim.records("--status", "all")).toEqual([]);
    const typed = lerim.json(["session", "show", "junk-7"]).turns.filter(({ speaker }) => speaker === "user");
    expect(typed.map(({ text }) => text)).toEqual(["ls"]);
  });

  it("stores no secret in any byte, and leaves hashes and ids alone", () => {
    const lerim = machine();
    const secrets = {
      token: `sk-ant-api03-${"Zx9Qw8".repeat(8)}`,
      url: "tr0ub4dor-horse",
      key: "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7",
      exported: "plainwordsonly",
      told: "Wint3r-is-c0ming",
      note: `ghp_${"k3Y9".repeat(9)}`,
    };
    const harmless = "4f2a9c1e8b7d6a5f4e3d2c1b0a9f8e7d6c5b4a39 and 123e4567-e89b-42d3-a456-426614174000";
    writeClaudeSession(
      lerim.home,
      [
        { user: `${RULE} The db password is ${secrets.told}. Look at ${harmless}` },
        call("Bash", { command: `export STRIPE_SECRET=${secrets.exported} && psql postgres://app:${secrets.url}@db/shop` }),
        result(`${"x ".repeat(140)}${secrets.token} ${"y ".repeat(5000)}`, true),
        { assistant: `-----BEGIN PRIVATE KEY-----\n${secrets.key}\n-----END PRIVATE KEY-----` },
      ],
      { id: "secrets" },
    );
    // In its own process, so that the cache of compiled code is among the stored bytes.
    lerim.json(["ingest"], { ownProcess: true });
    lerim.json(["feedback", lerim.records()[0].record_id, "used", "--note", `with ${secrets.note}`]);
    const stored = lerim.storedBytes().toLowerCase();
    for (const secret of Object.values(secrets)) expect(stored).not.toContain(secret.slice(0, 19).toLowerCase());
    expect(lerim.json(["session", "show", "secrets"]).turns[0].text).toContain(harmless);
  });

  it("lets no transcript drive the terminal", () => {
    const lerim = machine();
    writeClaudeSession(lerim.home, [{ user: "paint \x1b[31mred\x1b]0;title\x07 \x9b2J now" }], { id: "escapes" });
    lerim.json(["ingest"]);
    for (const args of [
      ["session", "show", "escapes"],
      ["search", "paint"],
      ["search", "paint", "--json"],
      ["context", "records"],
    ]) {
      const { stdout } = lerim.run(args);
      expect(stdout).toContain("paint");
      expect([...stdout].filter((character) => "\x1b\x07\x9b".includes(character))).toEqual([]);
    }
  });
});
