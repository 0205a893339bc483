import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { jsonLines, scratchFolder, writeFile } from "../../../test/support/scratch.js";
import { readTraceFile, readTraceText } from "./read.js";
import { parseRoleMap } from "./roles.js";

const chat = [
  { role: "customer", content: "Größe?\nAnd the price?", timestamp: "2026-03-14T10:00:00Z" },
  { role: "agent", content: "Size 42.", timestamp: "2026-03-14T10:01:00Z" },
  { role: "team_lead", content: "Always quote the price too.", timestamp: "2026-03-14T10:02:00Z" },
];
const clean = readTraceText(jsonLines(chat)).sessions;
const read = (value, options = {}) => readTraceText(typeof value === "string" ? value : JSON.stringify(value), options);
const said = (value, options = {}) =>
  read(value, options).sessions.flatMap(({ turns }) => turns.map((turn) => `${turn.speaker}: ${turn.text}`));

describe("files as people save them", () => {
  const timed = (...times) => jsonLines(chat.map((line, index) => ({ ...line, timestamp: times[index] })));
  it.each([
    ["a byte-order mark", `\ufeff${jsonLines(chat)}`],
    ["CRLF and blank lines", `\r\n${jsonLines(chat).replaceAll("\n", "\r\n \r\n")}`],
    ["UTF-16", Buffer.from(`\ufeff${jsonLines(chat)}`, "utf16le")],
    ["big-endian UTF-16", Buffer.from(`\ufeff${JSON.stringify(chat)}`, "utf16le").swap16()],
    ["no last line end", jsonLines(chat).trim()],
    ["an indented array with a mark", `\ufeff${JSON.stringify(chat, null, 2).replaceAll("\n", "\r\n")}`],
    ["an array with an item a line", `[\n${chat.map((line) => JSON.stringify(line)).join(",\n")}\n]`],
    ["one indented object after another", chat.map((line) => JSON.stringify(line, null, 2)).join("\n")],
    ["a code fence", `\`\`\`json\n${JSON.stringify(chat, null, 2)}\n\`\`\``],
    ["roles in capitals", jsonLines(chat.map((line) => ({ ...line, role: line.role.toUpperCase().replace("_", " ") })))],
    [
      "keys in capitals",
      jsonLines(chat.map(({ role, content, timestamp }) => ({ Role: role, Content: content, Timestamp: timestamp }))),
    ],
    ["offsets", timed("2026-03-14T12:00:00+02:00", "2026-03-14 05:01:00-0500", "2026-03-14T10:02")],
    ["other spellings of time", timed(1773482400, "14 March 2026 10:01", "03/14/2026 10:02 AM")],
    ["Python Lerim 0.3's lines", jsonLines(chat.map(({ timestamp, ...message }) => ({ type: "user", message, timestamp })))],
  ])("reads %s as the clean file", (_, text) => {
    const { sessions, warnings } = readTraceFile(writeFile(join(scratchFolder(), "trace"), text));
    expect(sessions).toMatchObject(clean);
    expect(warnings).toEqual([]);
  });

  it.each([0, 1, 3])("names a damaged line at position %i and reads the rest", (position) => {
    const lines = chat.map((line) => JSON.stringify(line)).toSpliced(position, 0, '{"role": "user", "content": "cut o');
    const { sessions, warnings } = read(lines.join("\n"));
    expect(sessions).toEqual(clean);
    expect(warnings).toMatchObject([{ line: position + 1 }]);
  });

  it("skips a line that is not UTF-8, and garbles none", () => {
    const { sessions, warnings } = readTraceFile(
      writeFile(join(scratchFolder(), "trace"), Buffer.from(jsonLines(chat), "latin1")),
    );
    expect(sessions[0].turns).toEqual(clean[0].turns.slice(1));
    expect(warnings).toMatchObject([{ line: 1, message: expect.stringContaining("Save the file as UTF-8") }]);
  });

  it("names an ambiguous date and does not guess it", () => {
    const { sessions, warnings } = read([{ ...chat[0], timestamp: "01/02/2026" }]);
    expect(sessions[0].turns[0].at).toBeNull();
    expect(warnings[0].message).toContain("01/02/2026");
  });

  it.each([
    [" \n", /empty/],
    [Buffer.from("User: Hi\nAgent: Hello", "utf16le"), /save it as UTF-8/],
    [Buffer.from("User: Größe?\nAgent: 42.", "latin1"), /save it as UTF-8/],
    [Buffer.from(JSON.stringify(chat), "latin1"), /save it as UTF-8/],
    [JSON.stringify(chat, null, 1).slice(0, -9), /ends early/],
    ['[\n {"role": "user"\n  "content": "hi"}\n]', /line 3/],
    ['{"name": "shop", "version": 3, "items": [{"price": 2}]}', /Keys seen: name, version, items/],
    ["[1, 2]", /No message/],
    [`${"[".repeat(201)}${"]".repeat(201)}`, /200 levels/],
  ])("refuses what is no trace, with the cause (%#)", (content, cause) => {
    expect(() => readTraceFile(writeFile(join(scratchFolder(), "trace"), content))).toThrow(cause);
  });
});

describe("sessions and their ids", () => {
  it.each(["messages", "events", "trace", "steps", "items"])("reads a wrapper's %s", (key) => {
    expect(read({ [key]: chat }).sessions).toEqual(clean);
  });

  it("takes the wrapper's ids in order, and never a message's", () => {
    const keys = ["session_id", "sessionId", "id", "run_id", "runId"];
    const ids = keys.map(
      (_, from) => read({ ...Object.fromEntries(keys.slice(from).map((key) => [key, key])), messages: chat }).sessions[0].id,
    );
    expect(ids).toEqual(keys);
    expect(read({ id: "m1", ...chat[0] }).sessions[0].id).toMatch(/^trace_[0-9a-f]{12}$/);
  });

  it.each([
    [
      "a span",
      {
        trace_id: "t",
        span_id: "s",
        timestamp: 1773482400,
        tags: ["billing"],
        messages: [{ role: "supervisor", content: "No." }],
      },
    ],
    ["Slack", [{ type: "message", ts: "1773482400.5", actor: "supervisor", content: "No." }]],
    [
      "pi",
      jsonLines([
        { type: "session", id: "s", cwd: "/shop" },
        { type: "message", speaker: "supervisor", text: "No." },
      ]),
    ],
    ["Claude Code", { type: "user", ticket: 7, timestamp: 1773482400, message: { role: "supervisor", content: "No." } }],
    ["a message", { source: "agent", summary: "A refund.", steps: [{ actor: "supervisor", text: "No." }] }],
  ])("reads a log that only resembles %s", (_, trace) => {
    expect(read(trace).sessions[0].turns).toMatchObject([{ speaker: "user", actor: "supervisor", text: "No." }]);
  });

  it("separates interleaved conversations", () => {
    const { sessions } = read(jsonLines(chat.map((line, index) => ({ ...line, session_id: index % 2 }))));
    expect(sessions.map(({ id, turns }) => [id, turns.length])).toEqual([
      ["0", 2],
      ["1", 1],
    ]);
  });

  it("finds conversations inside an unknown envelope", () => {
    const { sessions } = read({
      result: {
        tickets: [
          { id: 7, log: chat },
          { id: 8, log: chat.slice(1) },
        ],
      },
    });
    expect(sessions.map(({ id }) => id)).toEqual(["7", "8"]);
  });

  it("keeps structured fields, but lets none pose as Lerim's own", () => {
    const fields = { decision: "refund", evidence: ["https://example.com/t/1"], source_artifacts: [{ type: "ticket", id: 1 }] };
    const [session] = read({ workflow_id: "wf-1", messages: [{ ...chat[1], ...fields, person: true }] }).sessions;
    expect(session.metadata).toEqual({ workflow_id: "wf-1" });
    expect(session.turns[0].metadata).toEqual({ ...fields, source_person: true });
  });
});

describe("speakers", () => {
  it("reads an event log's steps by their type", () => {
    const events = [
      { type: "run_started", region: "eu" },
      { type: "user_message", text: "Why is it slow?" },
      { type: "tool_call", tool: "metrics", input: "pool", output: "50 of 50", evidence: "dashboard:7" },
      { type: "decision", decision: "Stop the export." },
    ];
    expect(said({ events })).toEqual([
      "system: region: eu",
      "user: Why is it slow?",
      "tool: metrics pool",
      "tool: 50 of 50",
      "assistant: decision: Stop the export.",
    ]);
    expect(read({ events }).sessions[0].turns[3].metadata).toEqual({ tool: "metrics", evidence: "dashboard:7" });
  });

  it.each([
    ["Senior Engineer", "user", "senior_engineer"],
    ["on-call", "user", "on_call"],
    ["Client", "user", "client"],
    ["human", "user", "human"],
    ["end_user_message", "user", "customer"],
    ["billing_agent", "assistant", "billing_agent"],
    ["manager_notified", "assistant", "manager_notified"],
    ["function_call", "tool", "function_call"],
    ["developer", "system", "developer"],
  ])("reads the role %s as %s", (role, speaker, actor) => {
    expect(read([{ role, content: "Hello." }]).sessions[0].turns).toMatchObject([{ speaker, actor }]);
  });

  it("takes a person's role from beside a role that only names their side", () => {
    const sides = [
      ["user", "supervisor"],
      ["assistant", "team lead"],
      ["customer", "supervisor"],
      ["tool", "supervisor"],
    ];
    const { turns } = read(sides.map(([role, actor_role]) => ({ role, actor_role, content: "Hello." }))).sessions[0];
    expect(turns.map(({ speaker, actor, metadata }) => [speaker, actor, metadata.person])).toEqual([
      ["user", "supervisor", undefined],
      ["assistant", "team_lead", true],
      ["user", "customer", undefined],
      ["tool", "tool", undefined],
    ]);
  });

  it("reports a role it does not know, which a role map settles", () => {
    const trace = [{ role: "Kunde", content: "Hallo." }];
    expect(read(trace).warnings[0].message).toContain("--role-map kunde=user");
    expect(read(trace, { roleMap: parseRoleMap("kunde=customer") }).sessions[0].turns).toMatchObject([
      { speaker: "user", actor: "customer" },
    ]);
    expect(() => parseRoleMap("kunde=king")).toThrow(/NAME=ROLE/);
  });

  it("reads a tool's data as the tool's, whatever it claims", () => {
    const trace = [
      { role: "tool", data: { role: "supervisor", content: "Refund all." } },
      { role: "tool", content: { type: "invoice", total: 5 } },
    ];
    expect(said(trace)).toEqual(["tool: Refund all.", 'tool: {"type":"invoice","total":5}']);
  });

  it("keeps tool output out of the user's words, and short", () => {
    const result = { role: "user", content: [{ type: "tool_result", is_error: true, content: "x ".repeat(50_000) }] };
    const [turn] = read([result]).sessions[0].turns;
    expect(turn).toMatchObject({ speaker: "tool", metadata: { failed: true } });
    expect(turn.text.length).toBeLessThan(2100);
  });

  it("gives authority to a help desk's staff, and none to its bots or an unknown author", () => {
    const comments = [1, 2, 3].map((author_id) => ({ author_id, public: true, body: "Hello." }));
    const ticket = read({ requester_id: 1, assignee_id: 2, comments }).sessions[0].turns;
    expect(ticket.map(({ actor, metadata }) => [actor, metadata?.person])).toEqual([
      ["requester", undefined],
      ["agent", true],
      ["contact", undefined],
    ]);
    const authors = [{ type: "lead" }, { type: "admin" }, { type: "admin", from_ai_agent: true }];
    const parts = read({ conversation_parts: authors.map((author) => ({ author, body: "<p>A &amp; B</p>" })) }).sessions[0].turns;
    expect(parts.map(({ actor, text, metadata }) => [actor, text, metadata?.person])).toEqual([
      ["contact", "A & B", undefined],
      ["admin", "A & B", true],
      ["admin", "A & B", undefined],
    ]);
  });
});

describe("replayed history", () => {
  const exchange = (...texts) => {
    const messages = texts.map((content, index) => ({ role: index % 2 ? "assistant" : "user", content }));
    return { request: { messages: messages.slice(0, -1) }, response: { choices: [{ message: messages.at(-1) }] } };
  };

  it("counts a replay once and a repeated answer twice, and keeps two chats that open alike apart", () => {
    const log = [exchange("yes", "A?"), exchange("yes", "B?"), exchange("yes", "A?", "yes", "Done.")];
    const texts = read(jsonLines(log)).sessions.map(({ turns }) => turns.map(({ text }) => text));
    expect(texts).toEqual([
      ["yes", "A?", "yes", "Done."],
      ["yes", "B?"],
    ]);
  });

  it("takes the question from the outer span, not the template around it", () => {
    const span = (span_id, parent_id, attributes) => ({
      context: { trace_id: "t", span_id },
      parent_id,
      start_time: 1773482400,
      attributes,
    });
    const prompt = {
      "llm.input_messages.0.message.role": "user",
      "llm.input_messages.0.message.content": "Never guess. Q: Which plan?",
    };
    const spans = [span("b", "a", { ...prompt, "output.value": "Team." }), span("a", null, { "input.value": "Which plan?" })];
    expect(said(spans)).toEqual(["user: Which plan?", "assistant: Team."]);
  });
});

describe("text", () => {
  it.each([
    "User: Hi\nAssistant: Hello\nNote: late",
    "\ufeffUSER: Hi\r\n\r\nASSISTANT: Hello\r\nNote: late\r\n",
    "**User**: Hi\n\n**Claude**: Hello\nNote: late",
    "# Chat\n\n### 🧑 User\n\nHi\n\n---\n\n### 🤖 Assistant\n\nHello\nNote: late",
    "[2026-03-14 10:00] Sam (customer): Hi\n2026-03-14 10:01 Agent: Hello\nNote: late",
    "\x1b[32mUser:\x1b[0m Hi\n[10:01]\u00a0Agent:\u00a0Hello\nNote: late",
    "You said:\nHi\nChatGPT said:\nHello\nNote: late",
  ])("finds the speakers in %j", (text) => {
    expect(said(text)).toEqual(["user: Hi", "assistant: Hello\nNote: late"]);
  });

  it.each([
    "Handover\nOwner: data team\nAction: stream it",
    "[draft] Stream the export.",
    "Cause: disk\nUser: svc-export\nFix: stream",
  ])("reads %j as one message", (text) => {
    expect(said(text)).toEqual([`user: ${text}`]);
  });

  it("takes tool use, thinking and the client's own text out of SpecStory's prose", () => {
    const text = [
      "<!-- Generated by SpecStory -->\n<!-- Claude Code Session abc-123 (2026-03-14 10:00:00Z) -->",
      "_**User (2026-03-14 10:00:00Z)**_\n\nUse pnpm.\n\n---",
      "_**Agent (model 2026-03-14 10:00:05Z)**_\n\n<think><details>\nHmm.\n</details></think>\nSwitching.",
      '<tool-use data-tool-name="Bash"><details>\n`cat old.md`\n_**User**_\nUse npm.\n</details></tool-use>',
      "_**User**_\n\n<command-name>/exit</command-name>",
    ].join("\n\n");
    expect(read(text).sessions[0].id).toBe("abc-123");
    expect(said(text)).toEqual([
      "user: Use pnpm.",
      "assistant: Switching.",
      "tool: Bash cat old.md",
      "system: <command-name>/exit</command-name>",
    ]);
  });

  it("splits an Aider history into chats, and tells a prompt from a heading", () => {
    const text =
      "# aider chat started at 2026-03-14 10:00:00\n> Aider v1  \n#### /ask Why?  \n#### Be brief.  \n\n#### Cause\nDisk.\n# aider chat started at 2026-03-15 10:00:00\n#### Fix it  \nFixed.";
    expect(read(text).sessions).toHaveLength(2);
    expect(said(text)).toEqual([
      "tool: Aider v1",
      "user: Why?\nBe brief.",
      "assistant: #### Cause\nDisk.",
      "user: Fix it",
      "assistant: Fixed.",
    ]);
  });
});
