import fc from "fast-check";
import { expect, it } from "vitest";
import { jsonLines } from "../../../test/support/scratch.js";
import { LerimError } from "../../core/errors.js";
import { sanitise } from "../../core/redaction/sanitise.js";
import { readTraceText } from "./read.js";
import { createReader } from "./reader.js";
import { JSON_SHAPES } from "./shapes/index.js";
import { normalisedText } from "./shapes/normalised.js";

const SEED = 20260314;
const key = fc.constantFrom(
  ...`role content type text parts message messages id timestamp metadata tool_calls function name arguments kwargs data mapping parent
  current_node author children chat_messages sender uuid parent_message_uuid steps source observation observations input output inputs
  outputs run_type traceId spanId startTime attributes spans key value events ts user thread_ts comments author_id public body created_at
  conversation_parts kind action args history request response choices session_id requester_id toString __proto__ constructor`.split(
    /\s+/,
  ),
);
const word = fc.constantFrom(
  "user",
  "assistant",
  "tool",
  "meta",
  "message",
  "text",
  "tool_result",
  "tool-x",
  "GENERATION",
  "llm",
  "ActionEvent",
  "1773482400.5",
  "01/02/2026",
  '{"role":"user"}',
  "password=hunter2x9",
  "",
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(word, fc.string({ unit: "binary" }), fc.integer(), fc.constant(null)),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(key, tie("value"), { maxKeys: 8 }),
  ),
}));
const event = fc.dictionary(key, value, { minKeys: 5, maxKeys: 25, size: "max" });
const message = fc.tuple(
  fc.constantFrom("user", "client", "agent", "tool", "system", "odd"),
  fc.string({ minLength: 1 }),
  fc.dictionary(key, value, { maxKeys: 3 }),
);
const textLine = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.constantFrom(
    "User: a",
    "**Agent:**",
    "## User",
    "```",
    "_**User**_",
    "_**Agent**_",
    "<tool-use>",
    "<think>",
    "# aider chat started at x",
    "#### b",
    "[10:00] A: c",
    "{",
    "[",
    '{"role":"user","content":"d"}',
  ),
);
const trace = fc.oneof(
  fc.array(event, { maxLength: 3 }).map(jsonLines),
  fc.array(message).map((messages) => JSON.stringify(messages.map(([role, content, fields]) => ({ ...fields, role, content })))),
  fc.array(textLine).map((lines) => lines.join("\n")),
);

function sessionsIn(text) {
  try {
    return readTraceText(text).sessions;
  } catch (error) {
    if (error instanceof LerimError) return [];
    throw error;
  }
}

it.each(JSON_SHAPES)("no JSON crashes the $id shape", (shape) => {
  const reads = (events) => {
    const values = JSON.parse(JSON.stringify(events));
    shape.recognises(values);
    const turns = [...shape.read(values, createReader(new Map(), []))].flatMap((conversation) => conversation.turns);
    expect(turns.filter(({ text }) => typeof text !== "string")).toEqual([]);
  };
  fc.assert(fc.property(fc.array(event, { maxLength: 3 }), reads), { seed: SEED, numRuns: 120 });
});

it("any input is refused or read, and its normalised copy reads back as the same session", () => {
  let sessions = 0;
  const readsBack = (text) => {
    for (const session of sessionsIn(text)
      .map(sanitise)
      .filter(({ turns }) => turns.length > 0)) {
      expect(sessionsIn(normalisedText(session)).map(sanitise)).toEqual([session]);
      sessions += 1;
    }
  };
  fc.assert(fc.property(trace, readsBack), { seed: SEED, numRuns: 600 });
  expect(sessions).toBeGreaterThan(300);
});
