import { expect, it, onTestFinished, vi } from "vitest";
import { withAbsoluteDates } from "./dates.js";

const NOON = new Date(2026, 4, 20, 12).toISOString();

it.each([
  ["We agreed yesterday to drop it.", "We agreed on 2026-05-19 to drop it."],
  ["Today the limit rose. Use it from tomorrow.", "On 2026-05-20 the limit rose. Use it from 2026-05-21."],
  ["It broke 3 days ago, and last week too.", "It broke on 2026-05-17, and last week (said 2026-05-20) too."],
  ["It closes two weeks from today.", "It closes on 2026-06-03."],
  ["It is free through tomorrow.", "It is free through 2026-05-21."],
  ["明天起改用新网关", "2026-05-21起改用新网关"],
])("dates %j", (said, dated) => expect(withAbsoluteDates(said, NOON)).toBe(dated));

it.each([
  "Never call Date.today or today() there.",
  'Label it "2 days from today" in the picker.',
  "Pass `--since yesterday` to the report.",
  "The flag --today and the route /tomorrow stay.",
  "Keep today.txt and run-yesterday out of git.",
  "Name the filter \"this week\", and the button 'today'.",
  "The Tomorrow tab comes before the today view.",
  "不要抓取今日头条",
])("leaves the names in %j", (said) => expect(withAbsoluteDates(said, NOON)).toBe(said));

it.each([
  ["America/Denver", "2026-05-21T03:00:00.000Z", "2026-05-21"],
  ["Asia/Tokyo", "2026-05-20T22:00:00.000Z", "2026-05-22"],
])("counts days as they fall in %s", (zone, at, day) => {
  vi.stubEnv("TZ", zone);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(withAbsoluteDates("from tomorrow", at)).toBe(`from ${day}`);
});
