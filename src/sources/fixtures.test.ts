import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { copyStore, readStore } from "../../test/support/sources.js";
import { LerimError } from "../core/errors.js";
import { SOURCES } from "./index.js";

const FIXTURES = resolve(import.meta.dirname, "../../fixtures");
const cases = SOURCES.flatMap((source) =>
  readdirSync(join(FIXTURES, source.id)).map((name) => ({
    name: `${source.id}/${name}`,
    source,
    folder: join(FIXTURES, source.id, name),
  })),
);

function filesIn(folder, pattern) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.filter((name) => pattern.test(name) && name !== "expected.json").map((name) => join(folder, name));
}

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

function valuesIn(path) {
  const text = readFileSync(path, "utf8");
  const documents = path.endsWith(".json") ? [text] : text.split("\n").filter((line) => line.endsWith("}"));
  return documents.map((document) => JSON.parse(document));
}

describe.each(cases)("$name", ({ source, folder }) => {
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

const withFiles = cases.filter(({ folder }) => filesIn(folder, /\.jsonl?$/).length > 0);

it.each(withFiles)("$name survives any value in any field", ({ source, folder }) => {
  const root = copyStore(folder);
  const files = filesIn(root, /\.jsonl?$/).map((path) => ({ path, values: valuesIn(path), text: readFileSync(path) }));
  const junk = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom(null, [], {}, [null], { toString: 1 }, "__proto__", -1, 1e308),
  );
  const property = fc.property(
    fc.constantFrom(...files),
    fc.integer({ min: 2, max: 25 }),
    fc.nat(24),
    junk,
    (file, step, offset, value) => {
      let position = offset;
      const mutate = (_, original) => (position++ % step === 0 && position < 500 ? structuredClone(value) : original);
      writeFileSync(file.path, file.values.map((line) => `${JSON.stringify(line, mutate)}\n`).join(""));
      try {
        for (const turn of readStore(source, [root]).sessions.flatMap(({ turns }) => turns)) expect(turn.text).toMatch(/\S/);
      } finally {
        writeFileSync(file.path, file.text);
      }
    },
  );
  fc.assert(property, { seed: 7, numRuns: 120 });
});

it.each(withFiles)("$name, cut short anywhere, gives turns or a clear error", ({ source, folder }) => {
  const root = copyStore(folder);
  const property = fc.property(fc.constantFrom(...filesIn(root, /\.jsonl?$/)), fc.nat(), (path, length) => {
    const whole = readFileSync(path);
    writeFileSync(path, whole.subarray(0, length % whole.length));
    for (const ref of source.scan([root]).refs) {
      try {
        expect(source.read(ref).warnings.every(({ path }) => path?.startsWith(root))).toBe(true);
      } catch (error) {
        expect(error).toBeInstanceOf(LerimError);
        expect(error.message).toContain("is not JSON");
      }
    }
    writeFileSync(path, whole);
  });
  fc.assert(property, { seed: 7, numRuns: 30 });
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
