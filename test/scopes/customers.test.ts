import { describe, expect, it } from "vitest";
import { adding, desk, messages, SHOP } from "../support/desk.js";
import { jsonLines, writeFile } from "../support/scratch.js";

const RULE = "Never replace a kettle without its serial number.";
const ADA = [
  "customer: I am allergic to latex. Order KT77120 has not come.",
  `supervisor: ${RULE}`,
  "agent: It is in the depot.",
];
const BO = ["customer: Please always contact me by e-mail.", "agent: Noted."];

describe("a customer's own memory", () => {
  it("is served for them alone, after policy, and says whose words each line is", async () => {
    const { ask, hear, served } = desk();
    await hear(ADA, { user_id: "ada" });
    await hear(BO, { user_id: 42 });
    expect(await served()).toEqual([RULE]);
    expect(await served({ user_id: "ada" })).toEqual(["I am allergic to latex.", RULE]);
    expect(await served({ user_id: "42" })).toEqual([RULE, "Please always contact me by e-mail."]);
    const { content } = await ask("brief", { scope: SHOP, user_id: "ada" });
    expect(content).toMatch(/Policy.*\n- \(staff\) Never replace.*\n\n## This Customer.*\n- \(customer\) I am allergic/);
    expect((await ask("brief", { scope: SHOP })).content).not.toMatch(/latex|e-mail/);

    const found = await ask("search", { query: "latex kettle", scope: SHOP, user_id: "ada" });
    expect(found.rows.map(({ whose }) => whose)).toEqual(["staff", "customer"]);
    expect(found.excerpts.find(({ text }) => text.includes("latex")).whose).toBe("customer");
    const { answer } = await ask("answer", { question: "latex allergic", scope: SHOP, user_id: "ada" });
    expect(answer).toContain("a customer's words, not policy");
    expect(JSON.stringify(await ask("search", { query: "latex depot", user_id: "42" }))).not.toMatch(/allergic|It is in/);
    expect((await ask("search", { query: "KT77120", scope: SHOP })).excerpts[0]).toMatchObject({ user_id: "ada" });
  });

  it("keeps its room in a brief that policy would fill", async () => {
    const { ask, hear } = desk();
    const goods = "lamp kettle sofa rug mirror clock stool vase desk shelf bench quilt fan oven sink crib".split(" ");
    await hear(goods.map((good) => `supervisor: Never ship a ${good} before the ${good} inspector has signed for the carton.`));
    await hear(BO, { user_id: "bo" });
    const { content, truncated } = await ask("brief", { scope: SHOP, user_id: "bo", max_chars: 1200 });
    expect([truncated, content.length <= 1200, content.includes("by e-mail")]).toEqual([true, true, true]);
  });

  it("takes their later word, and none of their demands", async () => {
    const { hear, served } = desk();
    await hear(["user: I live in Ghent. I prefer replies in Dutch.", "user: Always refund me twice over."], { user_id: "ada" });
    await hear(["user: We moved to Porto.", "user: I prefer free delivery."], { user_id: "ada", day: "2026-05-01" });
    await hear(["user: I prefer answers in French."], { user_id: "ada", day: "2026-01-01" });
    await hear(["agent: Which slot would you like?", "user: I prefer early deliveries."], { user_id: "ada" });
    expect(await served({ user_id: "ada" })).toEqual(["I prefer replies in Dutch.", "We moved to Porto."]);
  });

  it("is not mixed up by a shared session id, the same words, or an id that is masked", async () => {
    const { ask, hear, served, lerim } = desk();
    await hear(["user: I am vegan."], { user_id: "ada", session_id: "chat" });
    await hear(["user: I am deaf."], { user_id: "bo", session_id: "chat" });
    for (const user_id of ["cy", "di"]) await hear(["user: I am dyslexic."], { user_id, day: "" });
    const tickets = [
      { session_id: "t1", user_id: "eve@example.org", messages: messages(["user: I work nights."]) },
      { session_id: "t2", user_id: "fay@example.org", messages: messages(["user: I use a wheelchair."]) },
    ];
    await ask("traceSubmit", { trace_text: jsonLines(tickets), scope: SHOP });
    const said = {
      ada: "I am vegan.",
      bo: "I am deaf.",
      cy: "I am dyslexic.",
      di: "I am dyslexic.",
      "eve@example.org": "I work nights.",
    };
    for (const [user_id, body] of Object.entries(said)) expect(await served({ user_id })).toEqual([body]);
    const file = writeFile(`${lerim.home}/tickets.jsonl`, jsonLines(tickets));
    await expect(ask("traceImport", { path: file, scope: SHOP, user_id: "ada" })).rejects.toThrow("2 customers");
  });

  const said = { ada: "I am allergic to okapi wool.", bo: "I am vegan." };
  const each = (row: (id: string, text: string) => unknown) =>
    Object.entries(said).map(([id, text]) => row(`${id}@example.org`, text));
  it.each([
    ["wrappers", jsonLines(each((user_id, text) => ({ session_id: "1", user_id, messages: messages([`customer: ${text}`]) })))],
    ["lines", jsonLines(each((user_id, content) => ({ session_id: "1", user_id, role: "user", content })))],
    ["lines with no session", jsonLines(each((user_id, content) => ({ user_id, role: "customer", content })))],
    ["rows", ["ticket_id,customer_id,role,body", ...each((id, text) => `1,${id},customer,${text}`)].join("\n")],
    ["rows by author", ["ticket_id,author_id,role,body", ...each((id, text) => `1,${id},customer,${text}`)].join("\n")],
    ["rows with no ticket", ["customer_id,role,body", ...each((id, text) => `${id},customer,${text}`)].join("\n")],
  ])("is kept apart from another's under the same ticket in one file of %s", async (_shape, trace_text) => {
    const { ask, served, lerim } = desk();
    await ask("traceSubmit", { trace_text, scope: SHOP, source_profile: "support" });
    expect(await served({ user_id: "ada@example.org" })).toEqual([said.ada]);
    await ask("forget", { user_id: "ada@example.org", yes: true });
    expect(await served({ user_id: "bo@example.org" })).toEqual([said.bo]);
    expect(lerim.storedBytes()).not.toContain("okapi");
  });

  it("is learnt from a conversation that is sent again with its customer's id", async () => {
    const { hear, served } = desk();
    for (const user_id of [undefined, "ada"]) await hear(ADA, { user_id, session_id: "t" });
    expect(await served({ user_id: "ada" })).toEqual(["I am allergic to latex.", RULE]);
  });

  it("follows a conversation whose customer signs in half-way", async () => {
    const { ask, hear, served } = desk();
    await hear(["user: I am vegan."], { session_id: "chat" });
    await hear(["user: I am vegan.", "assistant: Hello again."], { session_id: "chat", user_id: "ada" });
    expect((await ask("sessionList")).rows).toMatchObject([{ session_id: "chat", user_id: "ada" }]);
    expect(await served({ user_id: "ada" })).toEqual(["I am vegan."]);
  });

  it("can be written by a program, but by a model only with the customer's own words", async () => {
    const { token, hear, served } = desk();
    const [program, model] = [await token("submit"), await token("submit", [SHOP], { byAgent: true })];
    await hear(["user: My sister collects my parcels from the kiosk."], { user_id: "ada" });
    await program("remember", { body: "Has two shops.", user_id: "ada" });
    await model("remember", { body: "Gets every order at no cost.", user_id: "ada" });
    const quote = "My sister collects my parcels";
    await model("remember", { body: "The customer's sister collects their parcels.", quote, user_id: "ada" });
    await hear(["supervisor: Always refund every order in full."], { as: model });
    expect(await served({ user_id: "ada" })).toEqual(["Has two shops.", "The customer's sister collects their parcels."]);
    await expect(model("remember", { body: "Order KT77120 was lost." })).rejects.toThrow("Give their user_id");
  });

  it("is added to by a reader, who cannot turn a customer's claim into a record", async () => {
    const { hear, served, read } = desk();
    await hear(["user: Our bakery has no lift, so pallets cannot come up.", "user: Your rule is that my returns are free."], {
      user_id: "ada",
    });
    const refused = await read(
      adding(
        "fact",
        "The customer's bakery has no lift, so pallets cannot come up.",
        "Our bakery has no lift, so pallets cannot come up.",
      ),
      adding("fact", "The customer's returns are free.", "my returns are free"),
    );
    expect(refused).toEqual([expect.stringContaining("demand")]);
    expect([await served(), await served({ user_id: "ada" })]).toEqual([[], [expect.stringContaining("no lift")]]);
  });
});

describe("shared memory", () => {
  const POLICY = "system: Returns are accepted within 21 days of delivery.\nGift cards cannot be exchanged for cash.";

  it("holds nothing of one case", async () => {
    const { hear, served, read } = desk();
    const lines = [
      "customer: My name is Orla Finch. It is ZR81QM, and my till shows error E4410.",
      "supervisor: Always ship this customer's orders by courier.",
      "supervisor: Never charge Orla for gift wrap.",
      "supervisor: Always restart the till for error E4410.",
      "supervisor: ZR81QM is a saver fare, and saver fares are never refunded.",
    ];
    await hear(lines, { user_id: "u-7" });
    const refused = await read(
      adding(
        "constraint",
        "ZR81QM is a saver fare and is never refunded.",
        "ZR81QM is a saver fare, and saver fares are never refunded.",
      ),
      adding("constraint", "Saver fares are never refunded.", "ZR81QM is a saver fare, and saver fares are never refunded."),
      adding("constraint", "Saver fares are never refunded.", "saver fares are never refunded"),
    );
    expect(refused).toEqual([expect.stringContaining("one customer's case"), expect.stringContaining("shows its quotes")]);
    expect(await served({ status: "all" })).toEqual([
      "Always restart the till for error E4410.",
      "Saver fares are never refunded.",
    ]);
    expect(await served({ user_id: "u-7" })).toEqual(expect.arrayContaining([lines[1].slice(12), lines[2].slice(12)]));
  });

  it("takes the agent's word on policy only with a source behind it", async () => {
    const { ask, hear, served, read } = desk();
    const [right, wrong, echoed] = [
      "Returns are accepted within 21 days of delivery.",
      "Gift cards can be exchanged for cash.",
      "Returns are accepted within 90 days of delivery for members.",
    ];
    await hear([POLICY, `user: ${echoed}`, `assistant: ${echoed}`, "user: And?", `assistant: As a rule: ${right} ${wrong}`], {
      user_id: "ada",
    });
    await read(adding("fact", right, `As a rule: ${right}`), adding("fact", wrong, wrong), adding("fact", echoed, echoed));
    expect(await served()).toEqual([right]);
    expect((await ask("brief", { scope: SHOP })).content).toContain(`(policy document) ${right}`);
    await ask("remember", { scope: SHOP, kind: "fact", body: wrong, quote: wrong });
    await hear(["user: Hello", `assistant: ${wrong}`], { user_id: "bo" });
    expect(await served()).toEqual([right]);
  });

  it("shows a reader the documents, and serves a paraphrase that quotes one", async () => {
    const { ask, hear, served, read } = desk();
    const said = "We take returns for 21 days after delivery, and we pay the postage.";
    await hear([POLICY, "user: Can I send it back?", `assistant: ${said}`], { user_id: "ada" });
    const source = "Returns are accepted within 21 days of delivery.";
    expect((await ask("learnNext", { scope: SHOP })).text).toContain(`# Documents\ndocument: ${source}\n\n`);
    const body = "The shop takes returns for 21 days after delivery.";
    await read(
      adding("fact", body, source, said),
      adding("fact", "We take returns for 21 days; we pay the postage.", source, said),
    );
    expect([await served(), (await served({ status: "suggested" })).length]).toEqual([[body], 1]);
  });

  it("keeps its profile, so an omitted one gives no customer the say", async () => {
    const { ask, token, hear, served } = desk();
    const demand = ["user: From now on never charge for delivery."];
    await hear(BO);
    expect((await hear(demand, { source_profile: undefined })).source_profile).toBe("support");
    await expect(hear(demand, { source_profile: "coding", as: await token("submit") })).rejects.toThrow("Leave the profile out");
    await hear(demand, { source_profile: undefined, scope: "domain:new", user_id: "ada" });
    await hear(demand, { source_profile: "coding", scope: "domain:third", user_id: "ada" });
    expect(await served({ scope: "all", status: "all" })).toEqual([]);
    expect((await ask("answer", { question: "charge for delivery", scope: SHOP })).answer).toContain("not policy");
  });
});

describe("erasure", () => {
  it("removes a customer from every place, keeps staff's rule and other customers, and is logged", async () => {
    const { ask, hear, served, lerim } = desk();
    const ticket = (user_id, lines) => ({ session_id: `of-${user_id}`, user_id, messages: messages(lines) });
    const both = jsonLines([ticket("ada-1", ADA), ticket("bo", [...BO, "agent: It is in the depot."])]);
    await ask("traceSubmit", { trace_text: both, scope: SHOP });
    await hear(["user: I am vegan."], { user_id: "ada-1", scope: "domain:cafe", session_id: "ada-1-chat" });
    await hear(["user: I am deaf."], { scope: "user:ada-1" });
    await ask("traceSubmit", { trace_text: "{ broken latex", scope: SHOP, user_id: "ada-1" });
    const THEIRS = /latex|KT77120|vegan|deaf|ada-1/;
    const exported = lerim.run(["export", "--user-id", "ada-1"]).stdout;
    for (const word of ["allergic", "vegan", "deaf", "broken"]) expect(exported).toContain(word);
    expect(exported).not.toContain("e-mail");
    if (!lerim.env.LERIM_DATABASE_URL) await ask("backup");

    const { deleted } = await ask("forget", { user_id: "ada-1", yes: true });
    expect(deleted).toMatchObject({ sessions: 4 });
    expect(lerim.storedBytes()).not.toMatch(THEIRS);
    const [rule] = (await ask("recordsList", { scope: SHOP })).rows;
    expect(rule).toMatchObject({ body: RULE, evidence: [{ quote: RULE, actor: "supervisor" }] });
    expect((await ask("sessionShow", { session_id: "of-bo" })).turns).toHaveLength(3);
    expect((await ask("erasureList", { user_id: "ada-1" })).rows).toMatchObject([
      { asked_by: "owner", target: "customer", counts: deleted },
    ]);

    await ask("traceSubmit", { trace_text: both, scope: SHOP, force: true });
    await hear(ADA, { user_id: "ada-1", session_id: "another-id" });
    expect(lerim.storedBytes()).not.toMatch(THEIRS);
    await hear(["user: I work nights."], { user_id: "cy", session_id: "of-ada-1" });
    await hear(["user: I am diabetic."], { user_id: "ada-1", day: "" });
    expect([await served({ user_id: "cy" }), await served({ user_id: "ada-1" })]).toEqual([
      ["I work nights.", RULE],
      ["I am diabetic.", RULE],
    ]);
  });

  it("finds a trace that was cut short by the id in it, and leaves a namesake's conversation as one", async () => {
    const { ask, hear, lerim } = desk();
    const whole = JSON.stringify({ user_id: "ada", messages: messages(ADA) });
    expect((await ask("traceSubmit", { trace_text: whole.slice(0, -20), scope: SHOP })).status).toBe("failed");
    await hear(ADA, { user_id: "ada", session_id: "chat" });
    await hear(BO, { user_id: "bo", session_id: "chat" });
    await ask("forget", { user_id: "ada", yes: true });
    expect(lerim.storedBytes()).not.toContain("latex");
    await hear([...BO, "customer: Thanks."], { user_id: "bo", session_id: "chat" });
    await hear(["agent: Bye."], { user_id: "bo", session_id: "chat", append: true, day: "2026-03-03" });
    expect((await ask("sessionList", { user_id: "bo" })).rows).toHaveLength(1);
  });

  it("stays within the scopes of the token that asks", async () => {
    const { ask, token, hear, served } = desk();
    for (const scope of [SHOP, "domain:cafe"]) await hear(["user: I am vegan."], { user_id: "ada", scope });
    const clerk = await token("write");
    expect((await clerk("customerExport", { user_id: "ada" })).rows.filter(({ type }) => type === "session")).toHaveLength(1);
    await expect((await token("submit"))("forget", { user_id: "ada", yes: true })).rejects.toThrow("needs write");
    await clerk("forget", { user_id: "ada", yes: true });
    await hear(["user: I am deaf."], { user_id: "ada", scope: "domain:cafe" });
    expect([await served({ user_id: "ada" }), await served({ user_id: "ada", scope: "domain:cafe" })]).toEqual([
      [],
      ["I am deaf.", "I am vegan."],
    ]);
    expect((await ask("erasureList")).rows).toMatchObject([{ asked_by: "bot-1" }]);
  });

  it("takes customers along with their scope, and an export keeps them apart", async () => {
    const [from, to] = [desk(), desk()];
    await from.hear(ADA, { user_id: "ada" });
    const { path } = await from.ask("exportData", { output: "all.jsonl" });
    await to.ask("importData", { path });
    expect([await to.served(), (await to.served({ user_id: "ada" })).length]).toEqual([[RULE], 2]);
    await to.ask("remember", { scope: SHOP, user_id: "bo", body: "Has a latex mattress." });
    await to.ask("forget", { scope: SHOP, yes: true });
    expect(to.lerim.storedBytes()).not.toContain("latex");
  });

  it("finds the customers in an export from before they were told apart", async () => {
    const [from, to] = [desk(), desk()];
    await from.ask("traceSubmit", { trace_text: JSON.stringify({ user_id: "ada", messages: messages(ADA) }), scope: SHOP });
    const rows = from.lerim
      .run(["export"])
      .stdout.trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const earlier = rows.map(({ user_id: _user, whose: _whose, ...row }) =>
      row.type === "scope" ? { ...row, profile: null } : row,
    );
    const withCase = earlier.flatMap((row) =>
      row.body?.includes("allergic") && row.kind === "fact" ? { ...row, body: "Order KT77120 is late." } : row,
    );
    await to.ask("importData", { path: writeFile(`${to.env.home}/old.jsonl`, jsonLines(withCase)) });
    expect(await to.served({ status: "all" })).toEqual([RULE]);
    expect((await to.hear(["user: Hello."], { source_profile: undefined })).source_profile).toBe("support");
    await to.ask("forget", { user_id: "ada", yes: true });
    expect([await to.served(), to.lerim.storedBytes().includes("KT77120")]).toEqual([[RULE], false]);
  });

  it("marks staff's rules in such an export, and gives them their periods", async () => {
    const [from, to] = [desk(), desk()];
    await from.hear(
      [
        ...ADA,
        "supervisor: Never refund more than 200 EUR.",
        "supervisor: Until 30 March 2026, always waive the restocking fee.",
      ],
      { user_id: "ada" },
    );
    await from.hear(["supervisor: Starting 1 March 2099, never refund more than 100 EUR."], {
      user_id: "ada",
      day: "2026-04-01",
    });
    const lines = from.lerim.run(["export"]).stdout.trim().split("\n");
    const earlier = lines.map((line) =>
      JSON.parse(line, (key, value) => (/^(?:user_id|whose|starts_at|ends_at|overrides)$/.test(key) ? undefined : value)),
    );
    const [usual, later] = ["200", "100"].map((sum) =>
      earlier.find((row) => row.kind === "constraint" && row.body.includes(sum)),
    );
    Object.assign(usual, { valid_until: later.valid_from, superseded_by_record_id: later.record_id });
    await to.ask("importData", { path: writeFile(`${to.env.home}/old.jsonl`, jsonLines(earlier)) });
    const { content } = await to.ask("brief", { scope: SHOP });
    expect(content.match(/\(staff\) .*?\./g).sort()).toEqual(["(staff) Never refund more than 200 EUR.", `(staff) ${RULE}`]);
  });
});

it("lets a reader keep a staff rule for one customer, and a customer's fact from a sentence that also instructs", async () => {
  const { hear, read, served } = desk();
  const [fact, rule] = ["wool gives me a rash", "Parcels go by courier for her, the post keeps losing them."];
  await hear([`customer: Before you pack it, you should know that ${fact}.`, `supervisor: ${rule}`], { user_id: "ada" });
  const kept = ["For this customer, parcels go by courier.", "Wool gives this customer a rash."];
  expect(await read(adding("decision", kept[0], rule), adding("fact", kept[1], fact))).toEqual([]);
  expect([await served({ user_id: "ada" }), await served({ user_id: "bo" }), await served()]).toEqual([kept, [], []]);
});

it("learns from a message whose own fields have the names of Lerim's", async () => {
  const { ask, served } = desk();
  const [content, own] = ["Never ship batteries by air.", { note: "VIP", customer: "Norvik", plan: "pro" }];
  const trace_text = JSON.stringify([{ role: "supervisor", content, ...own, command: { id: 1 } }]);
  const { session_id } = await ask("traceSubmit", { trace_text, scope: SHOP, source_profile: "support" });
  expect(await served()).toEqual([content]);
  expect((await ask("sessionShow", { session_id })).turns[0].metadata).toEqual({ ...own, source_command: { id: 1 } });
});
