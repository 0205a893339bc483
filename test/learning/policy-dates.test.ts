import { afterEach, expect, it, vi } from "vitest";
import { localDay } from "../../src/core/time.js";
import { adding, desk, SHOP } from "../support/desk.js";

afterEach(() => vi.useRealTimers());

function on(day: string) {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date(`${day}T12:00:00`), shouldAdvanceTime: true });
}

const [USUAL, SALE, RISE] = [
  "Always charge 4 EUR for gift wrap.",
  "From 1 to 24 December 2031, always charge 1 EUR for gift wrap.",
  "Starting 1 February 2032, always charge 6 EUR for gift wrap.",
];
const SAID = [
  [USUAL, "2031-01-10"],
  [SALE, "2031-10-01"],
  [RISE, "2031-10-02"],
];

it.each([
  ["in order", SAID],
  ["newest first", SAID.toReversed()],
])("serves one price on each day, when they are learnt %s", async (_order, said) => {
  on("2031-11-01");
  const { ask, hear, served } = desk();
  for (const [words, day] of said) await hear([`supervisor: ${words}`], { day });
  const expected = { "2031-11-30": USUAL, "2031-12-01": SALE, "2031-12-24": SALE, "2031-12-25": USUAL, "2032-02-01": RISE };
  for (const [day, body] of Object.entries(expected)) {
    on(day);
    expect(await served(), day).toEqual([body]);
    expect((await ask("answer", { question: "charge for gift wrap", scope: SHOP })).answer.match(/\d EUR/g), day).toHaveLength(1);
  }
  expect(await served({ status: "all" })).toHaveLength(3);
  expect((await ask("search", { query: "gift wrap", scope: SHOP, valid_at: "2031-12-10" })).rows).toMatchObject([{ body: SALE }]);
});

it("keeps an announced change when the present price changes, and extends an offer that is given a later end", async () => {
  on("2031-11-01");
  const { hear, served } = desk();
  const said = [
    RISE,
    "Always charge 5 EUR for gift wrap.",
    "Until 30 November, waive the return fee.",
    "Until 15 January, waive the return fee.",
  ];
  for (const [at, words] of said.entries()) await hear([`supervisor: ${words}`], { day: `2031-10-1${at}` });
  on("2032-01-10");
  expect(await served()).toEqual([said[1], said[3]]);
  on("2032-02-02");
  expect(await served()).toEqual([RISE]);
});

it("leaves one answer after a change in other words, unless it could mean either of two rules", async () => {
  const { ask, hear, served } = desk();
  const before = [
    "Warranties are always honoured within 24 months of purchase.",
    "Always pass complaints to the branch manager.",
    "Gift vouchers must be used within 24 months.",
  ];
  const after = [
    "Policy update: the warranty period is now 12 months, not 24.",
    "Going forward forward complaints to head office instead of the branch manager.",
  ];
  await hear(before.map((words) => `supervisor: ${words}`));
  await hear(
    after.map((words) => `supervisor: ${words}`),
    { day: "2026-06-01" },
  );
  expect(await served()).toEqual([before[2], ...after].sort());

  await hear(["supervisor: Deposits are always returned within 10 days.", "supervisor: Deposits must be banked within 10 days."]);
  await hear(["supervisor: Policy change: the deposit deadline is now 5 days, not 10."], { day: "2026-06-01" });
  expect((await ask("reviewList", { scope: SHOP })).conflicts).toHaveLength(2);
});

it("lets a person set the dates, and holds back a rule whose date could be read in two ways", async () => {
  on("2031-11-01");
  const { caller, hear, served } = desk();
  const person = caller({ atTerminal: true });
  const { record_id } = await person("remember", {
    scope: SHOP,
    body: "Offer a free sample.",
    from: "2031-11-05",
    until: "9 November 2031",
  });
  await hear(["supervisor: Until 03/04/2032, always waive the return fee."], { day: "2031-10-01" });
  expect(await served()).toEqual([]);
  await expect(person("edit", { record_id, until: "2031-10-01" })).rejects.toThrow("end before it starts");
  await person("edit", { record_id, from: "none" });
  expect((await person("brief", { scope: SHOP })).content).toContain("Offer a free sample. (In force until 2031-11-09.)");
  await person("undo", { record_id });
  expect(await served()).toEqual([]);
});

it("gives a reader's replacement the period that staff gave it", async () => {
  on("2031-11-01");
  const { ask, hear, served, read } = desk();
  await hear([`supervisor: ${USUAL}`], { day: "2031-01-10" });
  const words = "Starting 1 February 2032, wrapping a gift goes up to 6 EUR.";
  await hear([`supervisor: ${words}`], { day: "2031-10-10" });
  const { record_id: id } = (await ask("recordsList", { scope: SHOP, kind: "constraint" })).rows.find(
    ({ body }) => body === USUAL,
  );
  expect(await read({ ...adding("constraint", "Wrapping a gift costs 6 EUR.", words), op: "replace", id })).toEqual([]);
  expect(await served()).toEqual([USUAL]);
  on("2032-02-01");
  expect(await served()).toEqual(["Wrapping a gift costs 6 EUR."]);
});

it("takes a reader's dates for a limit in other words, unless the quote gives other dates or none", async () => {
  on("2031-05-06");
  const { ask, hear, read } = desk();
  const [weekend, winter, undated] = [
    "This coming Saturday and Sunday only, parking is half price.",
    "No disconnections for arrears from 1 November through 31 March.",
    "Lockers are free of charge, and guests may keep one 3 days.",
  ];
  await hear(
    [weekend, winter, undated].map((words) => `supervisor: ${words}`),
    { day: "2031-05-05" },
  );
  const refused = await read(
    adding("decision", weekend, weekend),
    adding("constraint", "From 1 November 2031 until 30 April 2032, no disconnections for arrears.", winter),
    adding("decision", "Until 30 June 2031, lockers are free of charge.", undated),
    adding("decision", "From 10 May 2031 until 11 May 2031, parking is half price.", weekend),
    adding("constraint", "From 1 November 2031 until 31 March 2032, no disconnections for arrears.", winter),
  );
  expect(refused).toEqual(["limit cannot be read", "ends on 2032-03-31", "no date"].map((part) => expect.stringContaining(part)));
  const { rows } = await ask("recordsList", { scope: SHOP, status: "all" });
  const periods = rows.flatMap(({ starts_at, ends_at }) => (ends_at ? `${localDay(starts_at)} ${localDay(ends_at)}` : []));
  expect(periods.sort()).toEqual(["2031-05-10 2031-05-11", "2031-11-01 2032-03-31"]);
});

it.each([
  "During April, always waive the fee.",
  "New policy from 1 February 2099: never accept cheques.",
  "Always waive the fee. This applies until 30 March.",
  "For 30 days, always waive the fee.",
  "1-15 April: always route calls to Leeds.",
  "Customers must, from 1 March 2099, pay for express shipping.",
])("does not serve outside its time: %s", async (rule) => {
  const { ask, hear, served } = desk();
  await hear([`supervisor: ${rule}`]);
  expect(await served({ status: "all" })).toEqual([rule]);
  expect((await ask("brief", { scope: SHOP })).content).not.toContain("rec_");
});

it.each([
  ["Always charge 4 EUR for gift wrap.", "Gift wrap now costs 6 EUR.", true],
  ["Always charge 4 EUR for gift wrap.", "We have raised the gift wrap fee from 4 EUR to 6 EUR.", true],
  ["Returns are always accepted within 21 days of delivery.", "The return window has changed from 21 days to 60 days.", true],
  ["Always charge a 10% restocking fee.", "Effective immediately, the restocking fee is 15%.", true],
  ["Never accept cheques.", "Effective immediately, we accept cheques.", true],
  ["Always charge 4 EUR for gift wrap in Norway.", "Gift wrap now costs 6 EUR.", false],
  ["Always charge 4 EUR for gift wrap.", "We have raised the engraving fee from 4 EUR to 6 EUR.", false],
  ["Returns are always accepted within 21 days.", "The return fee is now 6 EUR.", false],
])("after %s and %s, the first has gone: %s", async (earlier, later, isReplaced) => {
  const { hear, served } = desk();
  await hear([`supervisor: ${earlier}`]);
  await hear([`supervisor: ${later}`], { day: "2026-04-01" });
  expect(await served()).toEqual(isReplaced ? [later] : [earlier, later].sort());
});
