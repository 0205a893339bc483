import { execFile } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it, vi } from "vitest";
import { hashPhrase } from "../../src/core/forgetting/phrases.js";
import { digest } from "../../src/core/hash.js";
import { onSqlite } from "../support/engine.js";
import { CLI } from "../support/lerim.js";
import { type Laptop, laptop, listen, REMOTES, SHOP, team, teamServer, wire } from "../support/team.js";

const FRIDAYS = "Never run database migrations against the zanzibar cluster on Fridays.";
const TABS = "Always use tabs to indent code in this repository.";
const SPACES = "Always use spaces to indent code in this repository, not tabs.";
const INVOICES = "Never delete rows from the invoices table.";
const PERSONAL = "I prefer short answers without emojis.";
const day = (number: number) => ({ at: `2026-03-0${number}T10:00:00Z` });
const holders = (word: string, ...machines: { storedBytes(): string }[]) =>
  machines.map((one) => one.storedBytes().includes(word));

it("brings a rule from one laptop to the other's next brief, and forgets it in all three stores", async () => {
  const server = await teamServer();
  const [a, b] = [laptop("code/shop", REMOTES[0]), laptop("elsewhere/storefront", REMOTES[1])];
  const hook = (member: Laptop, event: string) =>
    member.run(["hook", event, "--agent", "claude"], { input: JSON.stringify({ session_id: "now", cwd: member.cwd }) }).stdout;
  a.json(["login", server.url], { input: `${await server.token("first")}\n` });
  b.json(["login", server.url], { env: { LERIM_TOKEN: await server.token("second") } });
  await a.say([INVOICES, "The unrelated marmalade question can wait?"]);
  expect(a.json(["sync"]).scopes).toEqual([]);
  expect(await server.bodies()).toEqual([]);
  for (const member of [a, b]) expect(member.json(["share"], { cwd: member.cwd }).team_scope).toBe(SHOP);

  a.write(FRIDAYS, day(4));
  hook(a, "session-end");
  await vi.waitFor(async () => expect(await server.bodies()).toContain(FRIDAYS), { timeout: 30_000, interval: 200 });
  await a.sync();
  expect(b.json(["ingest"]).team).toMatchObject([{ received: 1, error: null }]);
  expect(hook(b, "session-start")).toContain(FRIDAYS);
  const id = await b.idOf("zanzibar");
  const why = b.run(["why", id]).stdout;
  expect(why).toMatch(/shared by first on \d{4}-/);
  expect(why).toMatch(/2026-03-04 10:00 in claude session .*, shared by first\n +Never run database/);
  expect(holders("marmalade", a, server, b)).toEqual([true, false, false]);
  expect(holders("zanzibar", a, server, b)).toEqual([true, true, true]);

  expect(b.json(["forget", "--record", id, "--yes"]).notes.join()).toContain("server has forgotten it too");
  await a.act("ingest", { force: true });
  await b.sync();
  expect(holders("zanzibar", a, server, b)).toEqual([false, false, false]);
  expect(hook(a, "session-start")).toContain(INVOICES);
});

describe("changes", () => {
  it("end as one record when two laptops state one rule, and follow the last word said", async () => {
    const { server, a, b, syncAll } = await team();
    await a.say([TABS, INVOICES], day(1));
    await b.say(INVOICES, day(2));
    await b.say(SPACES, day(3));
    // The reversal arrives first.
    await b.sync();
    await syncAll();
    for (const one of [a, b, server]) expect((await one.bodies()).sort()).toEqual([SPACES, INVOICES]);
    const [[onA], [onB]] = [
      (await a.list()).filter(({ body }) => body === INVOICES),
      (await b.list()).filter(({ body }) => body === INVOICES),
    ];
    expect([onA.record_id, onA.evidence.length, onB.evidence.length]).toEqual([onB.record_id, 2, 2]);

    // One reverses it again, while the other, unaware, repeats it later still.
    await a.say("Always use tabs to indent code in this repository, not spaces.", day(4));
    await b.say(SPACES, day(5));
    await syncAll();
    for (const one of [a, b, server]) expect((await one.bodies()).sort()).toEqual([SPACES, INVOICES]);
    for (const member of [a, b]) expect(await member.sync()).toMatchObject({ sent: 0, received: 0 });
  });

  it("converge: different parts are both kept, and of the same part the later edit", async () => {
    const { server, a, b, syncAll } = await team();
    await a.say([TABS, INVOICES, FRIDAYS]);
    await syncAll();
    const [tabs, invoices, fridays] = [await a.idOf("tabs"), await a.idOf("invoices"), await a.idOf("Fridays")];
    await b.act("edit", { record_id: tabs, body: "Indent with one tab." });
    await a.act("edit", { record_id: tabs, body: "Indent with tabs, shown four wide." });
    await a.act("edit", { record_id: invoices, body: "Invoices are append-only." });
    await b.act("review", { record_id: invoices, verdict: "reject" });
    await b.act("edit", { record_id: fridays, scope: "user:me" });
    await syncAll();
    for (const one of [a, server]) {
      expect(await one.bodies()).toEqual(["Indent with tabs, shown four wide."]);
      expect((await one.bodies("archived")).sort()).toEqual(["Invoices are append-only.", FRIDAYS]);
    }
    expect(await b.bodies()).toEqual(["Indent with tabs, shown four wide.", FRIDAYS]);

    await server.ask("review", { record_id: invoices, verdict: "accept" });
    await a.sync();
    expect(await a.bodies()).toContain("Invoices are append-only.");
    // With no id, undo is for one's own last change, whatever has come since.
    const { record_id } = await b.act("remember", { body: "Tag each release." });
    await b.sync();
    expect((await b.act("undo")).record.record_id).toBe(record_id);
  });

  it("carry a person's verdict that two records both hold, which curation then respects", async () => {
    const { server, a, b, syncAll } = await team();
    await a.say(TABS, day(1));
    await b.say(SPACES, day(2));
    await syncAll();
    expect(await a.bodies()).toEqual([SPACES]);
    await b.act("undo", { record_id: await b.idOf("use tabs") });
    await syncAll();
    await a.act("curate");
    for (const one of [a, b, server]) expect((await one.bodies()).sort()).toEqual([SPACES, TABS]);
  });

  it("keep one of two records that each laptop put in the other's place", async () => {
    const { server, a, b, syncAll } = await team();
    await a.say([TABS, INVOICES]);
    await syncAll();
    const { records, cursor } = await server.ask("teamPull", { scope: SHOP });
    const replaced = (one, by) => ({
      ...one,
      base: null,
      standing: { status: "archived", valid_until: null, superseded_by_record_id: by.record_id },
    });
    for (const [one, by] of [records, records.toReversed()])
      await server.ask("teamPush", { scope: SHOP, cursor, records: [replaced(one, by)] });
    await b.sync();
    expect(await b.bodies()).toEqual([records[1].wording.body]);
  });

  it("are not harmed by extraction, curation, doctor or an export where the conversation is absent", async () => {
    const { a, b, syncAll } = await team();
    await a.say([TABS, INVOICES]);
    await b.say(FRIDAYS);
    await syncAll();
    const before = await b.list();
    await b.act("ingest", { force: true });
    await b.act("curate");
    expect(await b.list()).toEqual(before);
    expect((await b.act("doctor")).findings.filter(({ severity }) => severity === "problem")).toEqual([]);
    expect((await b.act("sessionList")).rows).toHaveLength(1);

    const [path, next] = [join(b.home, "all.jsonl"), laptop("shop")];
    await b.act("exportData", { output: path });
    expect((await next.act("importData", { path })).problems).toEqual([]);
    const { record, sources } = await next.act("why", { record_id: await a.idOf("tabs") });
    expect([record.shared_by, sources[0].quote, sources[0].shared_by]).toEqual(["first", TABS, "first"]);
  });

  it("wait for a review where the server's scope needs approval", async () => {
    const { server, a, b, syncAll } = await team('[review]\napproval_only = ["all"]\n');
    await a.say(TABS);
    await syncAll();
    expect([await server.bodies(), await b.bodies("suggested")]).toEqual([[], [TABS]]);
    await b.act("review", { record_id: await b.idOf("tabs"), verdict: "accept" });
    await syncAll();
    expect([await server.bodies(), await a.bodies()]).toEqual([[TABS], [TABS]]);
  });

  onSqlite("travel in pages when there are many", async () => {
    const { server, b } = await team();
    server.json(["backup"]);
    const long = "long words ".repeat(350);
    const wording = { kind: "fact", record_role: "general", title: "Old", decision: long, why: long, consequences: long };
    const old = (number: number) => ({
      ...{
        record_id: `rec_${number}`,
        wording: { ...wording, body: `Fact ${number}.`, alternatives: long },
      },
      ...{ standing: { status: "archived", valid_until: null, superseded_by_record_id: null }, valid_from: day(1).at },
      ...{ reviewed_at: null, confidence: 0.5, origin: "manual", source_name: null, source_profile: "coding" },
      ...{ shared_by: null, shared_at: null, evidence: [], pairs: [], base: null },
    });
    for (const from of [0, 40])
      await server.ask("teamPush", { scope: SHOP, records: Array.from({ length: 40 }, (_, at) => old(from + at)) });
    expect((await server.ask("teamPull", { scope: SHOP })).records.length).toBeLessThan(80);
    expect(await b.sync()).toMatchObject({ received: 80, sent: 0 });
    // Together they are more than the server takes in one request, and a server that has lost them is sent them all.
    server.json(["restore", "--yes"]);
    expect(await b.sync()).toMatchObject({ sent: 80 });
    expect(await server.bodies("archived")).toHaveLength(80);
  });
});

describe("forgetting", () => {
  it("reaches a laptop that was offline, whose edits and own copies do not bring the text back", async () => {
    const { server, a, b, syncAll } = await team();
    await a.say([FRIDAYS, INVOICES]);
    await syncAll();
    await a.say("Never deploy the quagga service without a rollback plan.");
    await a.sync();
    await b.say("Never deploy the quagga service without a rollback plan.", day(5));
    await b.act("edit", { record_id: await b.idOf("zanzibar"), body: "Leave zanzibar alone before a weekend." });

    await server.ask("forget", { record: await a.idOf("zanzibar"), yes: true });
    await a.act("forget", { record: await a.idOf("quagga"), yes: true });
    await syncAll();
    await b.act("ingest", { force: true });
    for (const word of ["zanzibar", "quagga"]) expect(holders(word, a, server, b), word).toEqual([false, false, false]);
    for (const one of [a, b, server]) expect(await one.bodies()).toEqual([INVOICES]);
  });

  it("wins over a push that was already on its way", async () => {
    const { server, a, b, syncAll } = await team();
    await a.say(FRIDAYS, { id: "one" });
    await syncAll();
    const network = await wire(server.url);
    await b.act("logout");
    await b.act("login", { url: network.url, token: await server.token("third") });
    await b.act("share");
    await b.act("edit", { record_id: await b.idOf("zanzibar"), kind: "decision" });
    network.beforePush = async () => {
      network.beforePush = async () => {};
      await a.act("forget", { session: "one", yes: true });
    };
    expect(await b.sync()).toMatchObject({ forgotten: 1, sent: 0, refused: [] });
    expect(holders("zanzibar", a, server, b)).toEqual([false, false, false]);
  });

  it("of a session leaves what a teammate also said, in the teammate's words", async () => {
    const { server, a, b, syncAll } = await team();
    await a.say(["Never, ever delete rows from the invoices table.", FRIDAYS], { id: "one", ...day(1) });
    await syncAll();
    await b.say(INVOICES, day(2));
    await b.sync();
    await a.act("forget", { session: "one", yes: true });
    await syncAll();
    for (const one of [a, b, server]) expect(await one.bodies()).toEqual([INVOICES]);
    for (const word of ["zanzibar", "Never, ever"]) expect(holders(word, a, server, b), word).toEqual([false, false, false]);
  });

  it("of a whole project, a reset and a restore stay on their laptop; on the server, a scope goes for all", async () => {
    const { server, a, b, syncAll } = await team();
    await a.say(TABS);
    await b.say(INVOICES);
    await syncAll();
    await b.act("backup");
    await a.say(FRIDAYS);
    await a.act("edit", { record_id: await a.idOf("tabs"), body: "Indent with tabs." });
    await syncAll();
    const all = ["Indent with tabs.", INVOICES, FRIDAYS];
    await b.act("restore", { yes: true });
    await syncAll();
    expect(await b.bodies()).toEqual(all);

    expect((await b.act("memoryReset", { all: true, yes: true })).notes.join()).toContain("The team keeps its records");
    await syncAll();
    expect([await b.bodies(), (await b.act("teamStatus")).shares]).toEqual([[], []]);
    await b.act("share");
    await syncAll();
    for (const one of [a, b, server]) expect((await one.bodies()).sort()).toEqual(all);

    await server.ask("forget", { scope: SHOP, yes: true });
    await syncAll();
    for (const word of ["zanzibar", "invoices table"]) expect(holders(word, a, server, b), word).toEqual([false, false, false]);
  });
});

describe("what stays on a laptop", () => {
  it("is what is personal, every path, and conversations, until each is chosen", async () => {
    const server = await teamServer();
    const [a, network] = [laptop("code/shop", REMOTES[0]), await wire(server.url)];
    await a.act("login", { url: network.url, token: await server.token("first", "write", [SHOP, "user:first"]) });
    await a.say([PERSONAL, `Never edit ${a.cwd}/src/generated.ts or ${a.home}/.npmrc by hand.`, "Is the marmalade ready?"], {
      id: "one",
    });
    await a.act("remember", { body: "Write dates as day, month, year.", scope: "user:me" });
    const planned = await a.act("share", { dry_run: true });
    expect([planned.records.length, planned.personal.map(({ body }) => body), network.carried]).toEqual([1, [PERSONAL], "{}"]);
    await a.act("share");
    expect(await server.bodies()).toEqual(["Never edit src/generated.ts or ~/.npmrc by hand."]);
    expect((await a.bodies()).join()).toContain(a.cwd);
    expect(network.carried).not.toMatch(/emojis|marmalade|month/);

    await a.act("share", { record: await a.idOf("emojis") });
    await expect(a.act("share", { scope: "user:me" })).rejects.toThrow("--as NAME");
    await a.act("share", { scope: "user:me", as: "first" });
    expect(await server.bodies()).toEqual(expect.arrayContaining([PERSONAL, "Write dates as day, month, year."]));
    await a.act("share", { conversations: true });
    const { turns } = await server.ask("sessionShow", { session_id: "one" });
    expect(turns.map(({ text }) => text)).toContain("Is the marmalade ready?");
    expect(network.carried).not.toContain(a.home);

    await a.say(`I prefer that you never touch ${a.cwd}/quagga.md in this repository.`, day(5));
    await a.sync();
    expect([holders("quagga", server), (await server.bodies("all")).join().includes("quagga")]).toEqual([[true], false]);
    await a.act("forget", { record: await a.idOf("quagga"), yes: true });
    expect(holders("quagga", a, server)).toEqual([false, false]);
    await a.act("forget", { session: "one", yes: true });
    expect(holders("marmalade", a, server)).toEqual([false, false]);
    await a.act("unshare");
    await a.say(INVOICES);
    await a.sync();
    expect(network.carried).not.toContain("invoices");
  });

  it("is what is about the speaker or cannot be judged, in any language, and a later rewording of that kind", async () => {
    const server = await teamServer();
    const [a, network] = [laptop("shop", REMOTES[0]), await wire(server.url)];
    await a.act("login", { url: network.url, token: await server.token("first") });
    const kept = ["Never release on Mondays, I have dialysis then.", "永远不要在周一发布，我那天要去医院。"];
    await a.say([INVOICES, ...kept]);
    if (!server.env.LERIM_DATABASE_URL) server.json(["backup"]);
    expect(await a.act("share")).toMatchObject({ records: [{ body: INVOICES, quotes: [INVOICES] }], personal: { length: 2 } });

    const reworded = "Never delete rows from the invoices table, my probation depends on it.";
    const [id, reason] = [await a.idOf("invoices"), "about deleting rows from the invoices table, my probation depends on it"];
    await a.say(reason, day(5));
    const changes = [{ op: "reword", id, body: reworded, evidence: [{ quote: INVOICES }, { quote: reason }] }];
    expect(await a.act("learnSubmit", { page: (await a.act("learnNext")).page, changes })).toMatchObject({ refused: [] });
    const { personal } = await a.act("share");
    expect(personal).toContainEqual({ record_id: id, body: reworded });
    // A server that was restored has no earlier wording to compare with.
    if (!server.env.LERIM_DATABASE_URL) {
      server.json(["restore", "--yes"]);
      await a.act("sync", { full: true });
    }
    expect(network.carried).not.toMatch(/dialysis|医院|probation/);

    await a.act("share", { record: personal.map(({ record_id }) => record_id).join(",") });
    expect(await server.bodies()).toEqual(expect.arrayContaining([...kept, reworded]));
  });

  it("includes a personal exception to the team's rule, and the forgetting of it", async () => {
    const { server, a, b, syncAll } = await team();
    await a.say(TABS, day(1));
    await syncAll();
    const { record_id, replaced } = await b.act("remember", {
      body: "I prefer spaces to indent code in this repository, not tabs.",
    });
    expect(replaced).toHaveLength(1);
    await syncAll();
    expect([await a.bodies(), await server.bodies(), (await b.bodies()).length]).toEqual([[TABS], [TABS], 1]);
    await b.act("forget", { record: record_id, yes: true });
    await syncAll();
    expect((await server.ask("teamPull", { scope: SHOP })).notices).toEqual([]);
    expect([await a.bodies(), await b.bodies()]).toEqual([[TABS], [TABS]]);
  });
});

describe("the connection", () => {
  it("is retried after a failure, which status and doctor report, and a push counts once", async () => {
    const server = await teamServer();
    const [a, network] = [laptop("shop", REMOTES[0]), await wire(server.url)];
    const token = await server.token("first");
    await a.act("login", { url: network.url, token });
    await a.act("share");
    a.write([TABS, FRIDAYS]);
    network.fault = "lose push reply";
    expect(await a.act("ingest")).toMatchObject({ code: 0, team: [{ error: expect.stringContaining("could not be reached") }] });
    expect((await a.act("status")).problems.join()).toContain("Team sync of project:shop is failing");
    expect((await a.act("doctor")).findings.map(({ code }) => code)).toContain("sync_failing");

    network.fault = "down";
    expect((await a.act("forget", { record: await a.idOf("zanzibar"), yes: true })).notes.join()).toContain(
      "The team still has it",
    );
    await expect(promisify(execFile)(process.execPath, [CLI, "sync"], { env: a.env })).rejects.toMatchObject({ code: 1 });
    await expect(a.act("logout")).rejects.toThrow("--force");
    network.fault = undefined;
    await a.sync();
    const { record, versions } = await server.ask("why", { record_id: await a.idOf("tabs") });
    expect([record.evidence.length, versions.map(({ changed_by }) => changed_by)]).toEqual([1, ["first"]]);
    expect([holders("zanzibar", a, server), (await a.act("status")).problems]).toEqual([[false, false], []]);

    const file = join(a.home, ".lerim", "team.json");
    await a.act("backup");
    expect([statSync(file).mode & 0o777, readFileSync(file, "utf8").includes(token)]).toEqual([0o600, true]);
    expect(a.run(["export"]).stdout + JSON.stringify(await a.act("teamStatus"))).not.toContain(token);
    await a.act("logout");
    expect([existsSync(file), holders(token, a)]).toEqual([false, [false]]);
  });

  onSqlite("starts over with a server that was restored", async () => {
    const { server, a, b, syncAll } = await team();
    await a.say(TABS);
    await syncAll();
    server.json(["backup"]);
    await a.say(INVOICES);
    await a.act("edit", { record_id: await a.idOf("tabs"), body: "Indent with tabs." });
    await a.sync();
    server.json(["restore", "--yes"]);
    await b.say(FRIDAYS);
    await b.sync();
    await syncAll();
    for (const one of [a, b, server]) expect((await one.bodies()).sort()).toEqual(["Indent with tabs.", INVOICES, FRIDAYS]);
  });

  it("refuses a wrong token, a redirect, a stranger's reply, and a project that has no name or no grant", async () => {
    const server = await teamServer();
    const a = laptop("notes");
    const token = await server.token("first", "write", ["workspace:notes"]);
    let followed = false;
    const elsewhere = await listen((_request, response) => {
      followed = true;
      response.end("<html>");
    });
    const redirecting = await listen((_request, response) => response.writeHead(307, { location: elsewhere }).end());
    await expect(a.act("login", { url: redirecting, token })).rejects.toThrow("redirects");
    expect(followed).toBe(false);
    await expect(a.act("login", { url: elsewhere, token })).rejects.toThrow("did not answer as a Lerim server");
    await expect(a.act("login", { url: server.url, token: "wrong" })).rejects.toThrow("does not accept the token");
    await expect(a.act("share")).rejects.toThrow("lerim login");

    await a.act("login", { url: server.url, token });
    await a.say(TABS);
    await expect(a.act("share")).rejects.toThrow("has no git remote");
    await expect(a.act("share", { as: "shop" })).rejects.toThrow("does not cover that scope");
    expect((await a.act("teamStatus")).shares).toEqual([]);
    await a.act("share", { as: "notes" });

    const reader = laptop("other/place");
    await reader.act("login", { url: server.url, token: await server.token("reader", "read", ["workspace:notes"]) });
    await reader.say(INVOICES);
    expect((await reader.act("share", { as: "notes" })).synced).toMatchObject({ sent: 0, received: 1, error: null });
    await reader.act("forget", { record: await reader.idOf("tabs"), yes: true });
    expect([await reader.bodies(), await server.bodies()]).toEqual([[INVOICES], [TABS]]);
  });
});

it("holds a push to its scope, its limits and the redaction rules", async () => {
  const { server, a } = await team();
  await a.say(INVOICES);
  await a.sync();
  const [record] = (await server.ask("teamPull", { scope: SHOP })).records;
  const phrase = hashPhrase(INVOICES);
  const limited = { authorization: `Bearer ${await server.token("other", "write", ["domain:other"])}` };
  const push = async (input: object, headers = limited) => {
    const { cursor } = await server.ask("teamPull", { scope: "domain:other" });
    return server.call("/api/operations/teamPush", { scope: "domain:other", cursor, ...input }, headers);
  };
  const worded = (record_id: string, body: string, more = {}) => ({
    ...record,
    record_id,
    base: null,
    wording: { ...record.wording, body },
    ...more,
  });

  const secret = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  const standing = { ...record.standing, superseded_by_record_id: record.record_id };
  expect(
    (await push({ records: [worded("rec_new", `The deploy key is ${secret}.`, { standing, shared_by: "first" })] })).status,
  ).toBe(200);
  expect((await server.ask("why", { record_id: "rec_new" })).record).toMatchObject({
    superseded_by_record_id: null,
    shared_by: "other",
  });
  expect(holders(secret, server)).toEqual([false]);

  for (const headers of [limited, {} as typeof limited]) {
    const taken = await push({ records: [worded(record.record_id, "Taken over.")], left: [record.record_id] }, headers);
    expect(taken.body.refused).toEqual([record.record_id]);
    const notices = [
      { hash: digest(record.record_id), detail: "record" },
      { hash: phrase.hash, detail: `phrase ${phrase.detail}` },
    ];
    expect((await push({ notices }, headers)).status).toBe(200);
  }
  expect((await server.ask("teamPull", { scope: SHOP })).records).toEqual([record]);

  const bad = [[worded("../x", "A path.")], [worded("rec_long", "x".repeat(5000))], Array(201).fill(worded("rec_many", "Many."))];
  for (const records of bad) expect((await push({ records })).status).toBe(400);
  expect((await push({ scope: SHOP })).status).toBe(403);
});
