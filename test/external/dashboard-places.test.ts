import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, it } from "vitest";
import { repository, type Said, writeClaudeSession } from "../support/histories.js";
import { writeFile } from "../support/scratch.js";
import { quietMachine, serve } from "../support/served.js";
import { launch, open } from "./browser.js";

const PATIENT = { timeout: 60_000 };

let browser: Browser;
beforeAll(async () => {
  browser = await launch();
});
afterAll(() => browser?.close());

const press = (page: Page, name: string) => page.getByRole("button", { name }).first().click();
const visit = (page: Page, name: string) => page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name }).click();
const see = (page: Page, text: string | RegExp) => page.locator("body").getByText(text).first().waitFor();
const choose = (page: Page, label: string) => page.getByLabel("Project or scope").selectOption({ label });
const near = (read: () => Promise<unknown>, wanted: number) =>
  expect.poll(async () => Math.abs(Number(await read()) - wanted), PATIENT).toBeLessThan(3);

/** Scrolls as a person does, and gives the position once it has been drawn. */
async function scroll(page: Page, by: number, position = "scrollY") {
  const from = await page.evaluate<number>(position);
  await page.mouse.wheel(0, by);
  await expect.poll(() => page.evaluate(position), PATIENT).not.toBe(from);
  return page.evaluate<number>(`new Promise((done) => setTimeout(() => requestAnimationFrame(() => done(${position})), 300))`);
}

/** Two projects, the first with these sessions, a day apart. */
async function projects(...sessions: Said[][]) {
  const lerim = quietMachine();
  const [shop, blog] = ["shop", "blog"].map((name) => repository(join(lerim.home, name)));
  for (const [day, said] of sessions.entries())
    writeClaudeSession(lerim.home, said, { cwd: shop, at: new Date(Date.UTC(2026, 0, 1 + day)).toISOString() });
  writeClaudeSession(lerim.home, [{ user: "Draft a post." }, { assistant: "Here it is." }], {
    cwd: blog,
    at: "2026-01-01T00:00:00Z",
  });
  lerim.json(["ingest"]);
  const server = await serve(lerim);
  const person = await server.asPerson();
  const remember = (body: string) => server.call("/api/operations/remember", { body, project: shop }, person);
  return { lerim, shop, blog, server, remember, page: await open(browser, server.link()) };
}

it("searches records as lerim search does, and keeps the list's search and scroll", async () => {
  const { lerim, page, remember } = await projects([{ user: "Hello." }]);
  await remember("Never amend a commit that has been pushed.");
  for (let at = 1; at <= 55; at++) await remember(`Warehouse w${at}x ships parcels by route r${at}x.`);
  await visit(page, "Records");
  await page.getByRole("searchbox").fill("do not amend commits");
  await see(page, /^1 record$/);
  const [best] = lerim.json(["search", "do not amend commits"]).rows;
  expect(await page.locator("a.row").innerText()).toContain(best.body);

  await page.getByRole("searchbox").fill("parcels");
  await see(page, "1–50 of 55 records");
  const firstPage = await page.locator("a.row .clamp").allInnerTexts();
  await page.locator("a.row").first().hover();
  const position = "document.querySelector('.rows')?.scrollTop";
  const top = await scroll(page, 900, position);
  await visit(page, "Overview");
  await page.goBack();
  await near(() => page.evaluate(position), top);
  await page.reload();
  await near(() => page.evaluate(position), top);
  expect(await page.getByRole("searchbox").inputValue()).toBe("parcels");
  await press(page, "Next page");
  await see(page, "51–55 of 55 records");
  await expect.poll(() => page.locator("a.row").count(), PATIENT).toBe(5);
  expect(new Set([...firstPage, ...(await page.locator("a.row .clamp").allInnerTexts())]).size).toBe(55);
});

it("finds in a session what its list matched, steps both ways, and keeps the place in the transcript", async () => {
  const said = Array.from({ length: 400 }, (_, at) => {
    const words =
      at % 100 === 50 ? "We migrated the ledgers." : at === 7 ? "The ledger waits, so migrate later." : "All is well. ";
    return { [at % 2 ? "assistant" : "user"]: `Line ${at + 1}. ${words.repeat(1 + (at % 5) * 6 * Number(words.endsWith(" ")))}` };
  });
  said[300] = { user: "Never edit the `generated files` by hand." };
  const { page } = await projects(said);
  await visit(page, "Sessions");
  await page.getByRole("searchbox").fill("migrating the ledger");
  await see(page, /^1 session$/);
  await page.locator("a.row").click();
  await see(page, "1 of 4");
  expect(await page.locator(".turn.target mark").allInnerTexts()).toEqual(["migrated the ledgers"]);
  for (const [key, status] of [
    ["Enter", "2 of 4"],
    ["Shift+Enter", "1 of 4"],
    ["Shift+Enter", "4 of 4"],
  ]) {
    await page.getByRole("searchbox").press(key);
    await see(page, status);
  }
  await press(page, "Previous");
  await see(page, "3 of 4");

  await page.locator(".turn.target").hover();
  await scroll(page, 4000);
  const turn = await page.evaluate(
    "[...document.querySelectorAll('[data-turn]')].find((one) => one.getBoundingClientRect().top > 0).dataset.turn",
  );
  const position = () => page.evaluate(`document.querySelector('[data-turn="${turn}"]')?.getBoundingClientRect().top ?? -1e6`);
  const top = Number(await position());
  await page.reload();
  await near(position, top);
  await visit(page, "Overview");
  await page.goBack();
  await near(position, top);

  await page.getByRole("searchbox").fill("later ledgers");
  await see(page, "1 of 1, words apart");
  await page.locator("a.back").click();
  await see(page, /^1 session$/);
  expect(await page.getByRole("searchbox").inputValue()).toBe("migrating the ledger");

  await page.locator("a.row").click();
  await page.getByRole("link", { name: "Never edit" }).click();
  await page.locator(".turn.target code mark", { hasText: "generated files" }).waitFor();
  await expect.poll(async () => Math.abs((await page.locator(".turn.target").boundingBox()).y - 400), PATIENT).toBeLessThan(350);
});

it("keeps the clinic's period and open evidence, and the scroll of the sessions", async () => {
  const failing = (day: number): Said[] => [
    { user: `Check page ${day}.` },
    { assistant: [{ type: "tool_use", id: "a", name: "Bash", input: { command: "git status && helm lint --all" } }] },
    { user: [{ type: "tool_result", tool_use_id: "a", is_error: true, content: "Error: unknown flag: --all" }] },
  ];
  const { page } = await projects(...Array.from({ length: 40 }, (_, day) => failing(day)));
  await visit(page, "Clinic");
  await page.getByLabel("Period").selectOption("30");
  await see(page, "Failed 31 times in 31 sessions");
  await page.locator("summary", { hasText: "helm lint" }).click();
  await page.locator(".citation").first().click();
  await page.locator(".turn.target", { hasText: "unknown flag" }).waitFor();
  await page.goBack();
  await page.locator(".citation").first().waitFor();
  await page.reload();
  await see(page, "Failed 31 times in 31 sessions");

  await visit(page, "Sessions");
  await page.locator("a.row").first().hover();
  const top = await scroll(page, 1200);
  await page.mouse.down();
  await page.mouse.up();
  await see(page, "Learnt here");
  await page.goBack();
  await near(() => page.evaluate("scrollY"), top);
});

it("pages and dismisses failed submissions, by project", async () => {
  const { lerim, server, page } = await projects([{ user: "Hello." }]);
  for (let at = 0; at < 22; at++)
    await server.call("/api/traces", { trace_text: `User: ${at}`, scope: at > 0 ? "shop" : "blog", source_profile: "nowhere" });
  await page.reload();
  await visit(page, "Agents");
  await see(page, "1–10 of 22 submissions");
  await choose(page, "shop");
  for (const shown of ["1–10 of 21", "11–20 of 21"]) {
    await see(page, shown);
    await press(page, "Next page");
  }
  await expect.poll(() => page.getByRole("button", { name: "Dismiss" }).count(), PATIENT).toBe(1);
  await press(page, "Dismiss");
  await see(page, "11–20 of 20");
  await press(page, "Undo");
  await see(page, "11–20 of 21");
  await choose(page, "blog");
  await see(page, /^1 submission$/);
  await page.getByRole("link", { name: "Agents 1", exact: true }).waitFor();

  const [{ trace_path }] = lerim.json(["trace", "submissions", "--project", "blog"]).rows;
  expect(lerim.json(["trace", "dismiss", trace_path]).status).toBe("dismissed");
  await page.reload();
  await see(page, "No submitted trace has failed.");
});

it("shows one project's instruction files, and takes a change back", async () => {
  const { lerim, shop, page, remember } = await projects([{ user: "Hello." }]);
  const before = "Use Jest for unit tests, and keep coverage above 90%.\n";
  const file = writeFile(join(shop, "AGENTS.md"), before);
  lerim.json(["review", "accept", (await remember("Use Vitest instead of Jest for unit tests.")).body.record_id]);
  lerim.json(["skill", "refresh", lerim.json(["skill", "target", "add", file]).target.target_id]);
  await visit(page, "Instructions");
  await choose(page, "blog");
  await see(page, "No file is registered for this project");
  await page.getByRole("link", { name: "Instructions", exact: true }).waitFor();
  await choose(page, "shop");
  await press(page, "Apply");
  await see(page, "Take back");
  writeFile(file, `${readFileSync(file, "utf8")}Be kind.\n`);
  expect(readFileSync(file, "utf8")).toContain("Use Vitest for unit tests, and keep coverage above 90%.");
  await press(page, "Take back");
  await see(page, "Taken back");
  expect(readFileSync(file, "utf8")).toBe(`${before}Be kind.\n`);
});

it("signs out on the server, tells a revoked teammate so, and shows no raw error", async () => {
  const { lerim, server, page } = await projects([{ user: "Hello." }]);
  await page.goto(`${server.url}/#/sessions/abc`);
  await see(page, "There is no such session");
  await page.goto(`${server.url}/#/records/rec_gone`);
  await see(page, "There is no such record");
  await page.route("**/sessionsBrowse", (route) => route.fulfill({ status: 502, body: "<h1>Bad Gateway</h1>" }), { times: 1 });
  await visit(page, "Sessions");
  await see(page, "The server does not answer");

  const authorization = `Bearer ${await page.evaluate("localStorage.session")}`;
  await press(page, "Sign out");
  await page.getByLabel("Token").fill(lerim.json(["token", "create", "ann", "--scope", "all"]).token);
  expect((await server.call("/api/status", undefined, { authorization })).status).toBe(401);
  await press(page, "Sign in");
  await see(page, "Sign out ann");
  lerim.json(["token", "revoke", "ann"]);
  await page.reload();
  await see(page, "Your token was revoked.");

  await page.goto(server.link());
  await visit(page, "Settings");
  const second = { authorization: `Bearer ${await page.evaluate("localStorage.session")}` };
  expect((await server.call("/api/status", undefined, second)).status).toBe(200);
  await page.locator("main").getByRole("button", { name: "Sign out" }).click();
  await page.getByLabel("Token").waitFor();
  expect((await server.call("/api/status", undefined, second)).status).toBe(401);
});
