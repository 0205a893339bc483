import { describe, expect, it } from "vitest";
import { adding, quoting, scopeToRead } from "../../../test/support/reader.js";
import { applyChanges } from "../../store/records/record-changes.js";
import { submitPage } from "./by-agent.js";
import { undoReading } from "./undo.js";

const RULE = "Never edit the generated files by hand.";
const chatter = (name, count) =>
  Array.from({ length: count }, (_, at) => `user: ${name} remark ${at}, on ${"something ".repeat(8)}`);

describe("pages", () => {
  it("cover each prompt once, in order of time and within their size, whatever the order of capture", async () => {
    const { store, config, say, next } = await scopeToRead();
    for (const on of [3, 1, 2]) await say(chatter(`día${on}`, 30), { on });
    const texts = [];
    for (let page = await next(3000); page.page; page = await next(3000)) {
      expect((await next(3000)).page).toBe(page.page);
      expect(Buffer.byteLength(page.text)).toBeLessThanOrEqual(3000);
      texts.push(page);
      await submitPage(store, page.page, [], config);
    }
    expect(texts.map(({ pages_left }) => pages_left)).toEqual(texts.map((_, at) => texts.length - at - 1));
    const said = texts.flatMap(({ text }) => text.match(/^person: día\d remark \d+/gm));
    expect(said).toEqual([1, 2, 3].flatMap((on) => Array.from({ length: 30 }, (_, at) => `person: día${on} remark ${at}`)));
  });

  it("keep their id while history grows, and then give only what is new, with what it answers", async () => {
    const { say, next, submit } = await scopeToRead();
    const start = [`user: ${RULE}`, "agent: Shall I also pin the generator?"];
    await say(start, { id: "one", on: 1 });
    const { page } = await next();
    await say([...start, "user: yes"], { id: "one", on: 1 });
    expect(await next()).toMatchObject({ page, pages_left: 1 });
    await submit();
    const { text } = await next();
    expect(text).toContain("continued\nagent: Shall I also pin the generator?\nperson: yes");
    expect(text).not.toContain(RULE);
    await submit();
    expect(await next()).toMatchObject({ page: null, tokens_left: 0 });
  });

  it("say how many sessions repeat a request or a failure", async () => {
    const { say, next } = await scopeToRead();
    for (const task of ["Fix the login form", "Add paging to orders", "Speed up the export"])
      await say([
        `user: ${task}. Use a feature branch`,
        "call: Bash pytest -q",
        "failure: ModuleNotFoundError: No module named 'shop'",
        "call: Bash uv run pytest",
      ]);
    const { text } = await next();
    expect(text).toContain("asked in 3 sessions: Use a feature branch");
    expect(text).toMatch(
      /failed in 3 sessions: call: Bash pytest -q \| error: ModuleNotFoundError.*next call: Bash uv run pytest/,
    );
  });

  it("leave out the conversation in which a reading is done", async () => {
    const { say, next, submit, bodies } = await scopeToRead();
    const reading = [
      "user: Learn from my history.",
      "call: Bash cd app && lerim learn next",
      "agent: You said never to squash.",
      "user: Always squash on merge.",
    ];
    await say([`user: ${RULE}`, "call: Bash grep 'lerim learn next' notes", ...reading], { extract: true });
    const { text } = await next();
    expect([text.includes(RULE), /squash|history\./.test(text), await bodies("all")]).toEqual([true, false, [RULE]]);
    expect((await submit(adding("Always squash on merge.", ["Always squash on merge."]))).refused).toHaveLength(1);
  });
});

describe("the extractor's records", () => {
  async function extracted() {
    const reader = await scopeToRead();
    await reader.say([`user: ${RULE}`], { id: "one", on: 1, extract: true });
    const again = () => reader.say([`user: ${RULE}`, "agent: Noted."], { id: "one", on: 1, extract: true });
    return { ...reader, again, id: (await reader.records())[0].record_id };
  }

  it("are shown for judging, and stay after an empty reply", async () => {
    const { id, next, submit, bodies } = await extracted();
    expect((await next()).text).toContain(`${id} (unjudged`);
    await submit();
    expect(await bodies()).toEqual([RULE]);
  });

  it.each([
    ["Always end class names with 'd_'.", "Always end class names with 's_'."],
    ["Always add checks to functions.", "Always add comments to functions."],
  ])("do not give way to a record that is only like them: %s", async (first, second) => {
    const { say, submit, bodies } = await scopeToRead();
    await say([`user: ${first}`], { extract: true });
    await say([`user: ${second}`], { extract: true });
    await submit(adding(first, [first]));
    expect(await bodies()).toEqual([first, second]);
  });

  it("give way to a reader's record of the same words, and are not found again", async () => {
    const { submit, again, bodies } = await extracted();
    await submit(adding("Do not edit generated files by hand.", [RULE]));
    await again();
    expect(await bodies()).toEqual(["Do not edit generated files by hand."]);
  });

  it("are left to review when a reader finds that they do not last", async () => {
    const { id, submit, again, bodies } = await extracted();
    await submit({ op: "retire", id, evidence: quoting(RULE) });
    await again();
    expect([await bodies(), await bodies("suggested")]).toEqual([[], [RULE]]);
  });

  it("are beyond a reader once a person has reviewed them, whether kept or rejected", async () => {
    const { id, store, next, submit, bodies } = await extracted();
    const reviewed_at = "2026-04-01T00:00:00.000Z";
    await applyChanges(store, [{ type: "update", id, set: { reviewed_at }, reason: "Accepted." }]);
    expect((await next()).text).toContain(`${id} (locked`);
    const evidence = quoting(RULE);
    const tries = ["confirm", "reword", "replace", "retire"].map((op) => ({
      op,
      id,
      body: "Do not edit generated files.",
      evidence,
    }));
    expect((await submit(...tries)).refused).toHaveLength(4);

    await applyChanges(store, [
      { type: "archive", id, set: { status: "archived", valid_until: reviewed_at }, reason: "Rejected." },
    ]);
    expect((await submit(adding("Do not edit generated files.", [RULE]))).refused[0].reason).toContain("A person rejected");
    expect(await bodies()).toEqual([]);
  });
});

it("undoes a whole reading, but for what a person has reviewed since, and makes its pages unread", async () => {
  const { store, config, say, next, submit, records } = await scopeToRead();
  const [tabs, spaces, logs, tags] = [
    "Always indent with tabs.",
    "Indent with spaces from now on.",
    "keep the logs short",
    "sign the release tags",
  ];
  await say([`user: ${RULE}`], { extract: true });
  await say([`user: ${tabs}`], { extract: true });
  await say([`user: ${spaces}`, `user: ${logs}`, `user: ${tags}`, "user: again: leave the generated files alone"]);
  const served = async () => (await records()).map(({ updated_at, ...record }) => record).sort((a, b) => a.key - b.key);
  const [before, { page, text }] = [await served(), await next()];
  await submit(
    {
      op: "reword",
      id: before[0].record_id,
      body: "Leave generated files alone.",
      applies: { files: ["gen/**"] },
      evidence: quoting("leave the generated files alone"),
    },
    { op: "replace", id: before[1].record_id, body: "Indent with spaces.", evidence: quoting(spaces) },
  );
  const { reading_id, applied } = await submit(adding("Keep logs short.", [logs]), adding("Sign release tags.", [tags]));
  const { record_id: id } = (await records()).find(({ body }) => body === "Sign release tags.");
  await applyChanges(store, [{ type: "update", id, set: { reviewed_at: "2026-04-01T00:00:00.000Z" }, reason: "Accepted." }]);
  expect([applied, (await records()).length]).toEqual([2, 4]);

  expect(await undoReading(store, reading_id)).toMatchObject({ kept: [id] });
  expect((await served()).filter(({ record_id }) => record_id !== id)).toEqual(before);
  expect((await next()).text).toContain(text.slice(text.indexOf("# History")));
  await expect(undoReading(store, reading_id)).rejects.toThrow("undone already");
  await expect(submitPage(store, page, [], config)).rejects.toThrow("no such page");
});
