import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { FIXTURE_STORES, FIXTURES, filesIn, valuesIn } from "../../test/support/fixtures.js";
import { copyStore, readStore } from "../../test/support/sources.js";
import { SOURCES } from "./index.js";

/** A turn as one line: actor, marks, text. */
function outline({ actor, text, rewound, metadata }) {
  const marks = Object.entries({ ...metadata, rewound }).filter(([name, value]) => value && name !== "tool");
  return `${actor}${marks.map(([name, value]) => ` [${value === true ? name : `${name}=${value}`}]`).join("")}: ${text}`;
}

function result(source, root) {
  const { sessions, warnings } = readStore(source, [root]);
  return {
    sessions: sessions.map((session) => ({ ...session, turns: session.turns.map(outline) })),
    warnings: warnings.map(({ code }) => code),
  };
}

describe.each(FIXTURE_STORES)("$name", ({ source, folder }) => {
  const expectedPath = join(folder, "expected.json");
  const expected = () => JSON.parse(readFileSync(expectedPath, "utf8"));

  it("reads as expected.json says", () => {
    const read = result(source, copyStore(folder));
    if (process.env.LERIM_WRITE_FIXTURES && !existsSync(expectedPath))
      writeFileSync(expectedPath, `${JSON.stringify(read, null, 2)}\n`);
    expect(read).toEqual(expected());
    // Fixtures put this word in all text that must be dropped.
    expect(JSON.stringify(read)).not.toContain("INJECTED");
  });

  it("lists each session under its own id, and not again until it changes", () => {
    const roots = [copyStore(folder)];
    const { refs, sessions } = readStore(source, roots);
    expect(refs.map(({ id }) => id)).toEqual(sessions.map(({ id }) => id));
    expect(source.list(roots, { known: new Map(refs.map(({ id, fingerprint }) => [id, fingerprint])) }).refs).toEqual([]);
  });

  it("reads the same with a byte-order mark, CRLF and blank lines", () => {
    const root = copyStore(folder);
    for (const path of filesIn(root, /\.(?:jsonl?|txt)$/)) {
      writeFileSync(path, `\ufeff${readFileSync(path, "utf8").replaceAll("\n", path.endsWith(".txt") ? "\r\n" : "\r\n\r\n")}`);
    }
    expect(result(source, root)).toEqual(expected());
  });

  it("reads the same with keys in another order", () => {
    const root = copyStore(folder);
    const reversed = (_, value) => (value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value);
    for (const path of filesIn(root, /\.jsonl$/)) {
      const lines = readFileSync(path, "utf8").split("\n");
      writeFileSync(
        path,
        lines.map((line) => (line.endsWith("}") ? JSON.stringify(JSON.parse(line, reversed)) : line)).join("\n"),
      );
    }
    expect(result(source, root)).toEqual(expected());
  });
});

it.each([
  ["claude", "injected-text/projects/-srv-ferry/11111111-1111-4111-8111-111111111111.jsonl"],
  ["codex", "paginated/sessions/rollout-p.jsonl"],
  ["codex", "before-the-envelope/sessions/rollout-o.jsonl"],
  ["pi", "damaged-line/sessions/p2.jsonl"],
  ["gemini", "log/tmp/ferry/chats/session-1-g1.jsonl"],
  ["opencode", "export/ses_e.json"],
  ["cursor", "cli/projects/srv-ferry/agent-transcripts/lead/lead.jsonl"],
  ["copilot", "events/session-state/c1/events.jsonl"],
  ["cline", "sessions/data/sessions/k1/k1.messages.json"],
  ["letta-code", "transcript/transcripts/agent-1/default/transcript.jsonl"],
])("only %s recognises %s, and parses it as it reads it", (id, file) => {
  const path = join(FIXTURES, id, file);
  const values = valuesIn(path);
  const claimants = SOURCES.filter(({ transcript }) => transcript?.recognises(values));
  expect(claimants.map(({ id }) => id)).toEqual([id]);
  const [source] = claimants;
  expect(source.transcript.parse(values).turns).toEqual(readStore(source, [path]).sessions[0].turns);
});
