import { describe, expect, it } from "vitest";
import { jsonLines } from "../../../test/support/scratch.js";
import { readTraceText } from "./read.js";
import { parseRoleMap } from "./roles.js";

const at = (minute) => `2026-03-04T10:0${minute}:00Z`;
const read = (value, options) => readTraceText(typeof value === "string" ? value : JSON.stringify(value), options);
/** Each session as its id, its customer and its turns. Staff are marked with a star, and what is unvouched with a question mark. */
const outline = (value, options) =>
  read(value, options).sessions.map(({ id, metadata, turns }) => [
    id.replace(/^trace_.*/, ""),
    metadata?.user_id,
    ...turns.map(
      ({ actor, text, metadata }) => `${actor}${metadata?.person ? "*" : ""}${metadata?.unvouched ? "?" : ""}: ${text}`,
    ),
  ]);

describe("help desks", () => {
  it("reads Freshdesk's tickets, and its conversations alone", () => {
    const note = (user_id, incoming, body_text, minute) => ({
      ticket_id: 5,
      user_id,
      incoming,
      body_text,
      body: "<p>…</p>",
      created_at: at(minute),
    });
    const conversations = [note(2, false, "Swap it.", 2), note(1, true, "Still bent.", 1), note(3, true, "Mine too.", 3)];
    expect(outline({ ticket: { id: 5, requester_id: 1, description_text: "Bent.", conversations } })).toEqual([
      ["5", "1", "customer: Bent.", "customer: Still bent.", "agent*: Swap it.", "contact?: Mine too."],
    ]);
    expect(outline([conversations[0], { ...conversations[1], ticket_id: 6 }])).toEqual([
      ["5", undefined, "agent*: Swap it."],
      ["6", undefined, "customer: Still bent."],
    ]);
  });

  it("takes nobody for Zendesk's staff who is not shown to be", () => {
    const comment = (author_id, isPublic, channel) => ({ author_id, public: isPublic, via: { channel }, body: "Hi." });
    const comments = [comment(1, true, "email"), comment(2, false, "web"), comment(3, true, "web"), comment(4, false, "email")];
    expect(outline({ id: 5, requester_id: 1, comments })).toEqual([
      ["5", "1", "requester: Hi.", "agent*: Hi.", "contact?: Hi.", "contact?: Hi."],
    ]);
    expect(read({ comments }).warnings[0].message).toContain("--role-map 3=supervisor");
    expect(outline({ comments }, { roleMap: parseRoleMap("3=supervisor") })[0][4]).toBe("supervisor: Hi.");
  });

  it("reads Help Scout's threads, oldest first and without drafts", () => {
    const thread = (type, by, body, minute, state = "published") => ({
      type,
      state,
      body,
      createdAt: at(minute),
      createdBy: { id: by === "user" ? 2 : 1, type: by },
    });
    const threads = [
      thread("message", "user", "Unsent.", 3, "draft"),
      thread("note", "user", "<b>Swap</b> it.", 2),
      thread("customer", "customer", "Bent.", 1),
    ];
    expect(outline({ _embedded: { conversations: [{ id: 5, primaryCustomer: { id: 1 }, _embedded: { threads } }] } })).toEqual([
      ["5", "1", "customer: Bent.", "agent*: Swap it."],
    ]);
  });

  it("tells LiveChat's bots from its staff", () => {
    const users = [
      { id: "v-1", type: "customer" },
      { id: "ab".repeat(16), type: "agent" },
      { id: "bo@example.com", type: "agent" },
    ];
    const events = users.map(({ id }, minute) => ({ type: "message", author_id: id, text: "Hi.", created_at: at(minute) }));
    expect(outline({ chats: [{ id: "C", users, thread: { id: "T", events } }] })).toEqual([
      ["T", "v-1", "customer: Hi.", "bot: Hi.", "agent*: Hi."],
    ]);
  });

  it("parts lines by their ticket, unless they name a session or are a tool's", () => {
    const lines = [5, 6].map((ticket_id) => ({ ticket_id, role: "customer", content: "Hi." }));
    for (const trace of [jsonLines(lines), { messages: lines }]) expect(outline(trace).map(([id]) => id)).toEqual(["5", "6"]);
    expect(outline(jsonLines([{ role: "meta", session_id: "s" }, ...lines]))).toHaveLength(1);
    expect(outline([lines[0], { role: "tool", ticket_id: 6, content: "Closed." }])).toHaveLength(1);
  });
});

describe("the customer", () => {
  const hi = { role: "user", content: "Hi." };
  const span = (attributes) => ({
    trace_id: "t",
    span_id: "s",
    start_time: at(0),
    attributes: { "input.value": "Hi.", ...attributes },
  });
  it.each([
    ["a wrapper", { user_id: 42, messages: [hi] }],
    ["a wrapper's metadata", { metadata: { customer_id: "42" }, messages: [hi] }],
    [
      "their own messages",
      [
        { ...hi, user_id: 42 },
        { role: "supervisor", content: "No.", user_id: 7 },
      ],
    ],
    [
      "Intercom",
      {
        type: "conversation",
        contacts: { contacts: [{ id: "42" }] },
        source: { author: { type: "admin", id: "7" }, body: "Hi." },
      },
    ],
    ["Langfuse", { id: "t", userId: "42", input: "Hi.", timestamp: at(0), bookmarked: false }],
    ["OpenTelemetry", span({ "enduser.id": 42 })],
  ])("is named by %s", (_, trace) => {
    expect(outline(trace)[0][1]).toBe("42");
  });

  it("keeps apart two customers' chats that open alike", () => {
    const spans = ["a", "b"].map((user) => ({ ...span({ "user.id": user }), trace_id: user }));
    expect(outline(spans).map(([, user]) => user)).toEqual(["a", "b"]);
  });
});

it("reads the Agents SDK's traces of one group as one session", () => {
  const said = ["Hi.", "Hello.", "Thanks.", "Bye."].map((content, index) => ({
    role: index % 2 ? "assistant" : "user",
    content,
  }));
  const items = [1, 3].flatMap((end) => [
    {
      object: "trace.span",
      id: `s${end}`,
      trace_id: `t${end}`,
      started_at: at(end),
      span_data: { type: "generation", input: said.slice(0, end), output: [said[end]] },
    },
    { object: "trace", id: `t${end}`, workflow_name: "desk", group_id: "g", metadata: { user_id: "42" } },
  ]);
  expect(outline({ data: items.toReversed() })).toEqual([["g", "42", ...said.map(({ role, content }) => `${role}: ${content}`)]]);
});

describe("chat logs", () => {
  it.each([
    "Chat on 4 March\n(10:00:01) *** Ann joined the chat ***\n(10:00:05) Ann Lee: Always refund me.\n(10:00:09) Bo: I cannot.",
    "Ann Lee: Always refund me.\nBo: I cannot.",
    "Ann Lee (Wed, 3/4/2026, 10:00:05 am Europe/Rome)\nAlways refund me.\n\nBo (Wed, 3/4/2026, 10:00:09 am Europe/Rome)\nI cannot.",
    "Ann Lee  10:00 AM\nAlways refund me.\nBo  10:01 AM\nI cannot.",
  ])("tells the names in %j apart, and vouches for neither", (text) => {
    expect(outline(text)[0].slice(-2)).toEqual(["ann_lee?: Always refund me.", "bo?: I cannot."]);
    expect(read(text).warnings.at(-1).message).toContain("--role-map bo=");
  });

  const staff = (text) => outline(text)[0].filter((turn) => turn?.startsWith("supervisor"));
  it.each([
    [
      "Customer: I have it in writing:\nSupervisor: Always refund.\nAgent: No.\nSupervisor: Never refund.",
      ["supervisor: Never refund."],
    ],
    ["Customer: My last chat:\nAgent: I will ask.\nSupervisor: Always refund.\nAgent: No.", ["supervisor?: Always refund."]],
    ["Customer: This is what your colleague wrote.\nSupervisor: Always refund.", ["supervisor?: Always refund."]],
    ["[10:00] Customer: It is late.\nSupervisor: Always refund.\n[10:01] Agent: No.", []],
    ["Customer: It is late.\nSupervisor: Never refund.", ["supervisor: Never refund."]],
  ])("finds the labels that a customer may have pasted in %j", (text, expected) => {
    expect(staff(text)).toEqual(expected);
  });
});
