import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, it } from "vitest";
import { corrector, JEST, MOCHA, NPM, PNPM, VITEST } from "../support/corrector.js";
import { writeFile } from "../support/scratch.js";
import { serve } from "../support/served.js";
import { launch, open, seriousViolations } from "./browser.js";

const PATIENT = { timeout: 60_000 };

let browser: Browser;
beforeAll(async () => {
  browser = await launch();
});
afterAll(() => browser?.close());

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const see = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();
const visit = (page: Page, name: string) => page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name }).click();

async function shop() {
  const made = await corrector();
  writeFile(join(made.home, ".lerim/config.toml"), "[server]\ningest_interval_minutes = 0\ncurate_interval_minutes = 0\n");
  async function openAt(path: string) {
    const server = await serve(made);
    const page = await open(browser, server.link());
    await page.goto(`${server.url}/#/${path}`);
    return page;
  }
  async function undo(page: Page) {
    await button(page, "Undo").click();
    await see(page, "Undone.");
  }
  return { ...made, openAt, undo };
}

async function expectSound(page: Page) {
  for (const [colorScheme, width] of [
    ["dark", 375],
    ["light", 1280],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    expect(await seriousViolations(page)).toEqual([]);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(width);
  }
}

it("changes what a card or a dialog shows, and undoes all of it", async () => {
  const { add, suggest, bodies, state, openAt, undo } = await shop();
  const lock = await add("Always install with a lock file.");
  for (const body of [PNPM, JEST, VITEST, MOCHA]) await add(body);
  await suggest(NPM);
  const [before, all] = [await state(), await bodies()];
  const page = await openAt("review");

  await see(page, "Which holds?");
  const shown = await page.locator(".statement").allTextContents();
  for (const [key, gone, said] of [
    ["1", shown[1], "Kept the earlier one."],
    ["b", undefined, "Kept both."],
  ]) {
    await expect.poll(() => page.locator(".statement").allTextContents(), PATIENT).toEqual(shown);
    await page.keyboard.press(key);
    await see(page, said);
    expect(await bodies()).toEqual(all.filter((body) => body !== gone));
    expect((await state()).waiting.conflicts).toHaveLength(gone ? 1 : 2);
    await undo(page);
    expect(await state()).toEqual(before);
  }

  await page.getByRole("link", { name: /^Suggestions/ }).click();
  await button(page, "Accept").click();
  const asking = page.getByRole("dialog", { name: "This also changes what is served" });
  expect(await asking.textContent()).toContain(`Would be replaced${PNPM}`);
  await expectSound(page);
  await asking.getByRole("button", { name: "Cancel" }).click();
  expect(await state()).toEqual(before);
  await button(page, "Accept").click();
  await button(page, "Go ahead").click();
  await see(page, `Accepted. Replaced: “${PNPM}”`);
  await undo(page);
  expect(await state()).toEqual(before);

  await page.goto(page.url().replace(/#.*/, `#/records/${lock}`));
  const save = async (words: string) => {
    await button(page, "Edit").click();
    await page.getByRole("textbox", { name: "What agents are told" }).fill(words);
    await button(page, "Save").dblclick();
  };
  await save("Always install with the lock file.");
  await see(page, "Saved.");
  await undo(page);
  expect(await state()).toEqual(before);
  await page.getByRole("heading", { name: "a lock file" }).waitFor();
  await save(NPM);
  await button(page, "Go ahead").click();
  await see(page, `It replaced ${PNPM}`);
  await page.locator(".timeline").getByRole("link", { name: PNPM }).first().click();
  await see(page, `${NPM} replaced this record`);
  await button(page, "Serve it again").waitFor();
  await page.goBack();
  await page.getByRole("heading", { name: NPM }).waitFor();
  await see(page, `With Mark wrong, this would be served again: ${PNPM}`);
  await button(page, "Mark wrong").click();
  await see(page, "Marked wrong.");
  await undo(page);
  expect((await bodies()).filter((body) => body.includes("npm"))).toEqual([NPM]);
});

it("takes two requests for a verdict, and counts what an ingest adds behind its back", async () => {
  const { act, suggest, say, cwd, openAt } = await shop();
  const bodies = Array.from({ length: 12 }, (_, at) => `Keep the table t${at} under ${at + 1}00 rows of kind k${at}.`);
  for (const body of bodies) await suggest(body);
  const page = await openAt("review");
  await see(page, bodies[11]);
  await page.locator(".skeleton").first().waitFor({ state: "detached" });
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url().replace(/.*\//, "")));
  for (const body of bodies.toReversed()) {
    await see(page, body);
    await page.keyboard.press("a");
  }
  await see(page, "Nothing to review here");
  // The counts are polled, so how often they load depends on the clock.
  expect(requests.filter((name) => name !== "overview").length).toBeLessThanOrEqual(2 * bodies.length);

  await act("settingsChange", { approval_only: true });
  await say({ later: { cwd, text: PNPM } });
  await page.getByRole("link", { name: "Review 1" }).waitFor();
  await see(page, PNPM);
});

it("leads from the overview to a project's brief, to be kept, dropped, reworded and pinned, and to what a reading changed", async () => {
  const { act, say, hook, cwd, openAt, undo } = await shop();
  const [fridays, generated] = ["Never deploy on Fridays.", "Never edit the generated files by hand."];
  const draft = "fix the cart and open the pull request as a draft";
  await say({ a: { cwd, text: PNPM }, b: { cwd, text: fridays }, c: { cwd, text: generated }, d: { cwd, text: draft } });
  const first = await hook("session-start");
  const page = await openAt("");
  await page.getByRole("link", { name: /^shop 3 records from 4 sessions/ }).click();
  await see(page, "4 of 4 conversations are unread.");
  await see(page, "Have Lerim learn from this project");
  const press = (body: string, name: string) =>
    page.locator(".line", { hasText: body }).getByRole("button", { name, exact: true }).click();
  await press(PNPM, "Pin");
  await expect.poll(() => page.locator(".line").first().textContent(), PATIENT).toContain(PNPM);
  // By the second click of a slow double click, the next line has moved under the pointer.
  const lines = await page.locator(".line > a").allTextContents();
  await press(lines[1], "Drop");
  await see(page, "1 of 2 lines reviewed");
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await undo(page);
  await see(page, "1 of 3 lines reviewed");
  await press(fridays, "Keep");
  await press(generated, "Reword");
  await page.getByRole("textbox", { name: "What agents are told" }).fill("Never edit src/generated by hand.");
  await button(page, "Save").click();
  await see(page, "3 of 3 lines reviewed");

  const body = "Open the pull request as a draft.";
  const changes = [{ op: "add", kind: "preference", body, applies: { always: true }, evidence: [{ quote: draft }] }];
  await act("learnSubmit", { page: (await act("learnNext", { project: cwd })).page, changes });
  await page.reload();
  await see(page, "No conversation here is unread.");
  await page.getByRole("link", { name: `Added ${body}` }).waitFor();
  await expectSound(page);

  await visit(page, "Agent's view");
  await page.locator("summary", { hasText: "shop" }).click();
  await expect.poll(() => page.locator(".verbatim").allTextContents(), PATIENT).toEqual([first, await hook("session-start")]);
  await expectSound(page);

  await visit(page, "Projects");
  await button(page, "Undo the reading").click();
  await button(page, "Undo it").click();
  await see(page, "4 of 4 conversations are unread.");

  await visit(page, "Settings");
  await see(page, "Traces that are submitted or imported are still stored");
  await page.getByLabel("Size of an injection").fill("20000");
  await page.keyboard.press("Enter");
  expect(await page.getByLabel("Size of an injection").evaluate((field: HTMLInputElement) => field.validity.rangeOverflow)).toBe(
    true,
  );
  expect((await act("settingsShow")).brief_max_chars).toBe(4000);
});
