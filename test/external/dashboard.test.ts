import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, it } from "vitest";
import { repository, writeClaudeSession } from "../support/histories.js";
import { writeFile } from "../support/scratch.js";
import { quietMachine, serve } from "../support/served.js";
import { ticket } from "../support/traces.js";
import { launch, open, seriousViolations } from "./browser.js";

const RULE = "Never edit the generated files by hand.";
const PATIENT = { timeout: 60_000 };

let browser: Browser;
beforeAll(async () => {
  browser = await launch();
});
afterAll(() => browser?.close());

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const visit = (page: Page, name: string) => page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name }).click();
const see = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();

/** A project with a rule said twice, a reversed decision, two suggestions, a proposal and an injection. */
async function shop() {
  const lerim = quietMachine();
  const cwd = repository(join(lerim.home, "shop"));
  const said = [
    RULE,
    RULE,
    "We decided to use Redis for the cart cache.",
    "We decided to use Memcached for the cart cache instead of Redis.",
  ];
  for (const [day, words] of said.entries()) {
    const turns = [
      { user: day === 0 ? "Look at the cart." : "How is the cart now?" },
      { assistant: "It is slow." },
      { user: `Thanks. ${words}` },
      { assistant: "Understood." },
    ];
    writeClaudeSession(lerim.home, turns, { cwd, id: `day-${day}`, at: `2026-03-0${day + 1}T10:00:00Z` });
  }
  lerim.json(["ingest"]);
  lerim.run(["hook", "session-start", "--agent", "claude"], { input: JSON.stringify({ cwd, session_id: "day-3" }) });
  const file = writeFile(join(cwd, "AGENTS.md"), "# Shop\n");
  lerim.json(["skill", "target", "add", file]);
  const server = await serve(lerim);
  const suggest = async (body: string) => (await server.call("/api/operations/remember", { body, project: cwd })).body.record_id;
  const record = async (id: string) => (await server.call(`/api/records/${id}`)).body;
  const suggestions = [await suggest("Deploy on Fridays."), await suggest("Write prices in cents.")];
  return { lerim, cwd, file, server, suggest, record, suggestions, page: await open(browser, server.link()) };
}

it("searches, shows evidence, edits, undoes and forgets", async () => {
  const { lerim, page } = await shop();
  await visit(page, "Records");
  await see(page, "2 records");
  await page.keyboard.press("/");
  await page.keyboard.type("memcac");
  await see(page, /^1 record$/);
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  expect(await page.locator(".excerpt mark").first().textContent()).toContain("Memcached for the cart cache");
  expect(await page.locator(".excerpt").first().textContent()).toMatch(/You in Claude Code.*It is slow/);
  expect(await page.locator(".timeline").textContent()).toMatch(/It replaced.*Redis for the cart cache/);

  await page.keyboard.press("e");
  await page.getByRole("textbox", { name: "What agents are told" }).fill("The cart cache is Memcached, with two nodes.");
  expect(await seriousViolations(page)).toEqual([]);
  await press(page, "Save");
  await page.getByRole("heading", { name: "two nodes" }).waitFor();
  await page.keyboard.press("e");
  await page.getByRole("textbox", { name: "Files" }).fill("src/cart/**\n\n cache.ts");
  await page.getByRole("checkbox", { name: "In every brief" }).uncheck();
  await press(page, "Save");
  await see(page, "Applies: files src/cart/**, cache.ts");
  await press(page, "Undo last change");
  await see(page, "Applies: always");
  await press(page, "Undo last change");
  await page.getByRole("heading", { name: "instead of Redis" }).waitFor();
  await see(page, /With Mark wrong, .*Redis for the cart cache/);
  await press(page, "Mark wrong");
  await see(page, /With Restore, .*Redis for the cart cache/);
  await press(page, "Restore");
  await see(page, "Restored.");

  await press(page, "Forget");
  await see(page, "This removes 1 record");
  await press(page, "Forget for good");
  await see(page, "No record matches");
  expect(lerim.storedBytes()).not.toContain("Memcached for the cart");

  await visit(page, "Sessions");
  await page.getByRole("searchbox").fill("redis cache decid");
  await see(page, /^1 session$/);
  await page.locator("a.row").click();
  await press(page, "Forget");
  await press(page, "Forget for good");
  await see(page, /^3 sessions$/);
});

it("reviews with one key each, applies a proposal and changes a setting", async () => {
  const { lerim, cwd, file, server, page, suggest, record, suggestions } = await shop();
  await visit(page, "Review");
  await see(page, "Write prices in cents.");
  await page.keyboard.press("a");
  await see(page, "Deploy on Fridays.");
  await page.keyboard.press("r");
  await see(page, "Nothing to review here");
  expect((await Promise.all(suggestions.map(record))).map(({ status }) => status)).toEqual(["archived", "active"]);
  await page.keyboard.press("u");
  await see(page, "Deploy on Fridays.");

  const vouch = async (body: string) =>
    (await server.call("/api/operations/review", { verdict: "accept", record_id: await suggest(body) })).body.record.record_id;
  const helper = writeFile(join(cwd, "src/tax.ts"), "");
  const [stale, earlier, later] = [
    await vouch("Tax rates are in src/tax.ts."),
    await vouch("We use Jest for unit tests."),
    await vouch("We use Vitest for unit tests."),
  ];
  rmSync(helper);
  await page.reload();
  await see(page, "Which holds?");
  await page.keyboard.press("2");
  await expect.poll(async () => (await record(earlier)).superseded_by_record_id, PATIENT).toBe(later);
  await page.getByRole("link", { name: /^Stale/ }).click();
  await see(page, "src/tax.ts no longer exists");
  await page.keyboard.press("r");
  await expect.poll(async () => (await record(stale)).status, PATIENT).toBe("archived");

  await visit(page, "Instructions");
  await press(page, "Look for changes");
  await page
    .locator(".card", { has: page.locator(".diff", { hasText: RULE }) })
    .getByRole("button", { name: "Apply" })
    .click();
  await see(page, "Take back");
  expect(readFileSync(file, "utf8")).toBe(`# Shop\n\n## Learnt from past sessions\n\n- ${RULE}\n`);

  await visit(page, "Settings");
  await page.getByLabel("Approve every record").click();
  await see(page, "Saved.");
  expect(readFileSync(join(lerim.home, ".lerim/config.toml"), "utf8")).toMatch(/approval_only = \[\s*"all"/);
});

it("has no serious violation on any page, in either theme, and fits a phone", async () => {
  const { lerim, server, page } = await shop();
  lerim.json(["skill", "refresh", "shop/AGENTS.md"]);
  await server.call("/api/traces", { trace_text: "User: hello", scope: "nowhere" });
  const [{ record_id, evidence }] = lerim.records();
  const pages = {
    "": "by when first said",
    [`records/${record_id}`]: "Timeline",
    review: "Write prices in cents.",
    sessions: "4 sessions",
    [`sessions/${evidence[0].session_key}`]: "Learnt here",
    served: "outside any project",
    project: "Choose one",
    clinic: "Said 2 times in 2 sessions",
    instructions: "Low risk",
    agents: "Proved to level",
    settings: "Daily token cap",
  };
  for (const [path, text] of Object.entries(pages)) {
    await page.goto(`${server.url}/#/${path}`);
    await see(page, text);
    await page.locator(".skeleton").first().waitFor({ state: "detached" });
    for (const [colorScheme, width] of [
      ["light", 1280],
      ["dark", 375],
    ] as const) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      expect(await seriousViolations(page), `${path} ${colorScheme}`).toEqual([]);
      expect(await page.evaluate("document.documentElement.scrollWidth"), path).toBeLessThanOrEqual(width);
    }
  }
  await visit(page, "Agents");
  await press(page, "Retry");
  await see(page, "2 attempts");
});

it("keeps a hostile transcript as text, and draws only part of 5,000 turns", async () => {
  const lerim = quietMachine();
  const markup = `<img src=x onerror="window.ran=1"><script>window.ran=1</script><a href="javascript:window.ran=1">x</a>`;
  const turns = Array.from({ length: 5000 }, (_, at) => ({ [at % 2 ? "assistant" : "user"]: `Line ${at + 1}. ${markup}` }));
  writeClaudeSession(lerim.home, turns, { cwd: repository(join(lerim.home, "<b>shop")) });
  lerim.json(["ingest"]);
  const server = await serve(lerim);
  await server.call("/api/operations/remember", { body: markup, scope: "user:me" }, await server.asPerson());
  const page = await open(browser, server.link());
  const live = "[window.ran, document.querySelectorAll('main img, main script, main a:not([href^=\"#/\"])').length]";
  for (const name of ["Overview", "Records", "Agent's view", "Sessions"]) {
    await visit(page, name);
    await page.getByRole("heading", { level: 1, name: name.replace("Agent's view", "agent see") }).waitFor();
    await see(page, "<img src=x onerror=");
    expect(await page.evaluate(live), name).toEqual([undefined, 0]);
  }
  await page.locator("a.row").click();
  await see(page, `Line 2. ${markup}`);
  await page.getByRole("searchbox").fill("3333.");
  const top = async () => (await page.locator(".turn.target", { hasText: "Line 3333." }).boundingBox())?.y;
  await expect.poll(async () => Math.abs((await top()) - 400), PATIENT).toBeLessThan(350);
  await page.evaluate("scrollTo(0, document.body.scrollHeight)");
  await see(page, "Line 5000.");
  expect(await page.locator(".turn").count()).toBeLessThan(300);
  expect(await page.evaluate(live)).toEqual([undefined, 0]);
});

it("says what to do when it is empty, signed out or cut off", async () => {
  const lerim = quietMachine();
  const link = (await serve(lerim)).link();
  const page = await open(browser, link);
  await see(page, "Nothing has been learnt yet");
  expect(page.url()).not.toContain("pass");
  const second = await open(browser, link);
  await see(second, "This link was used before");
  expect(await seriousViolations(second)).toEqual([]);
  await page.context().setOffline(true);
  await visit(page, "Sessions");
  await see(page, "The server does not answer");
  await page.context().setOffline(false);
  await press(page, "Try again");
  await see(page, "No sessions yet");
});

it("lets a teammate in with a token, shows only their scopes, and names them in a record's timeline", async () => {
  const { lerim, server, suggestions } = await shop();
  await server.call("/api/traces", { scope: "domain:payroll", trace_text: "User: Never pay a bonus in December." });
  const { token } = lerim.json(["token", "create", "reviewer", "--scope", "project:shop", "--access", "write"]);
  const page = await open(browser, server.url);
  await page.getByLabel("Token").fill("wrong");
  await press(page, "Sign in");
  await see(page, "That token is wrong or was revoked.");
  expect(await seriousViolations(page)).toEqual([]);
  await page.getByLabel("Token").fill(token);
  await press(page, "Sign in");
  await see(page, "Sign out reviewer");
  await see(page, RULE);
  expect(await page.getByLabel("Project or scope").getByRole("option").allTextContents()).toEqual(["All projects", "shop"]);

  const links = page.getByRole("navigation", { name: "Pages" }).getByRole("link");
  expect(await links.count()).toBe(7);
  for (const link of await links.all()) {
    await link.click();
    await expect.poll(() => page.getByLabel("Loading").count(), PATIENT).toBe(0);
    expect(await page.locator("main").innerText()).not.toMatch(/could not be loaded|bonus|payroll/);
  }

  await page.goto(`${server.url}/#/records/${suggestions[0]}`);
  await press(page, "Confirm");
  await see(page, "via reviewer");
  lerim.json(["token", "revoke", "reviewer"]);
  await visit(page, "Sessions");
  await see(page, "Your token was revoked.");
});

it("offers a token that only reads no button or key that changes anything", async () => {
  const { lerim, server, suggestions } = await shop();
  const { token } = lerim.json(["token", "create", "reader", "--scope", "all"]);
  const page = await open(browser, server.url);
  const refused: string[] = [];
  page.on("response", (reply) => reply.status() === 403 && refused.push(reply.url()));
  await page.getByLabel("Token").fill(token);
  await press(page, "Sign in");
  await see(page, RULE);
  expect(await page.locator('a[href$="/instructions"], a[href$="/agents"], a[href$="/settings"]').count()).toBe(0);

  const changing = /^(?:Confirm|Restore|Edit|Mark wrong|Undo|Forget|Accept|Reject|Capture new sessions)/;
  for (const [path, shown] of [
    ["", "by when first said"],
    [`records/${suggestions[0]}`, "Timeline"],
    ["sessions/1", "It is slow."],
    ["review", "Skip"],
  ]) {
    await page.goto(`${server.url}/#/${path}`);
    await page.locator("main").getByText(shown).first().waitFor();
    expect(await page.getByRole("button", { name: changing }).count(), path).toBe(0);
    for (const key of "cwear") await page.keyboard.press(key);
    expect(await page.getByRole("dialog").count(), path).toBe(0);
  }
  for (const _ of suggestions) await press(page, "Skip");
  await see(page, "You skipped the rest");
  expect(refused).toEqual([]);
});

it("keeps a speaker's name on one line beside a quote", async () => {
  const lerim = quietMachine();
  const server = await serve(lerim);
  await server.call("/api/traces", { scope: "domain:support", source_profile: "support", trace_text: ticket("supervisor") });
  const page = await open(browser, server.link());
  await visit(page, "Records");
  await page.getByText("Refunds above 500 EUR").first().click();
  const heightOf = async (name: string) => {
    const speaker = page.locator(".said .speaker", { hasText: name }).first();
    return speaker.evaluate((element) => {
      const range = document.createRange();
      range.selectNodeContents(element);
      return range.getBoundingClientRect().height;
    });
  };
  expect(await heightOf("Supervisor")).toBe(await heightOf("Agent"));
});
