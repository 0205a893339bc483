import { NUMBER_WORDS } from "../../text/words.js";

const DAY = 86_400_000;
const MONTHS = "january february march april may june july august september october november december".split(" ");
const WEEKDAYS = "sunday monday tuesday wednesday thursday friday saturday".split(" ");
const UNIT_DAYS: Record<string, number> = { day: 1, weekend: 7, week: 7, month: 30.4, year: 365 };

const MONTH = `(${MONTHS.join("|")})`;
const ORDINAL = "(\\d{1,2})(?:st|nd|rd|th)?";
const YEAR = "(?:,? ?((?:19|20)\\d\\d))";
const COUNT = `(\\d{1,3}|an?|couple of|few|${NUMBER_WORDS.join("|")})`;
const UNIT = `(${Object.keys(UNIT_DAYS).join("|")})s?`;

/** In milliseconds since 1970. */
export interface Period {
  from: number;
  to: number;
}

type Reading = (parts: (string | undefined)[], now: number) => Period;

const READINGS: [pattern: string, read: Reading][] = [
  ["(\\d{4})-(\\d\\d)-(\\d\\d)", ([year, month, day], now) => onCalendar(now, year, Number(month) - 1, day)],
  [`${ORDINAL} (?:of )?${MONTH}${YEAR}?`, ([day, month, year], now) => onCalendar(now, year, monthOf(month), day)],
  [`${MONTH} ${ORDINAL}\\b${YEAR}?`, ([month, day, year], now) => onCalendar(now, year, monthOf(month), day)],
  [`${MONTH}${YEAR}`, ([month, year], now) => onCalendar(now, year, monthOf(month))],
  [`(?:in|during|last|of) ${MONTH}`, ([month], now) => onCalendar(now, undefined, monthOf(month))],
  [`${COUNT} ${UNIT} ago`, ([count, unit], now) => around(now - daysIn(count, unit) * DAY, daysIn("a", unit) / 2)],
  [`(?:last|past) ${COUNT} ${UNIT}`, ([count, unit], now) => ({ from: now - daysIn(count, unit) * DAY, to: now })],
  [`(?:last|on) (${WEEKDAYS.join("|")})`, ([weekday], now) => around(now - daysSince(weekday, now) * DAY, 0.5)],
  [`(?:past|this) ${UNIT}`, ([unit], now) => ({ from: now - daysIn("a", unit) * DAY, to: now })],
  [`last ${UNIT}`, ([unit], now) => around(now - daysIn("a", unit) * DAY * 0.75, daysIn("a", unit) * 0.75)],
  ["yesterday", (_, now) => around(now - DAY, 0.5)],
  ["(?:in|during) ((?:19|20)\\d\\d)", ([year]) => ({ from: Date.UTC(Number(year), 0), to: Date.UTC(Number(year) + 1, 0) })],
];

/** Every pattern in `READINGS` needs one of these words. Most questions have none, and so skip compiling the patterns. */
const MAY_TELL_TIME = new RegExp(`\\d{4}|${[...MONTHS, ...Object.keys(UNIT_DAYS)].join("|")}`);

/** The period that an English question refers to, such as "two weeks ago" or "in March". */
export function impliedPeriod(query: string, now: string): Period | undefined {
  if (!MAY_TELL_TIME.test(query.toLowerCase())) return undefined;
  for (const [pattern, read] of READINGS) {
    const match = new RegExp(`\\b${pattern}\\b`).exec(query.toLowerCase());
    if (match) return read(match.slice(1), Date.parse(now));
  }
  return undefined;
}

/** 1 within the period, decaying outside it, since people misremember dates and report events afterwards. */
export function closeness(at: string, period: Period | undefined): number {
  if (!period) return 0;
  const outside = Math.max(0, period.from - Date.parse(at), Date.parse(at) - period.to);
  return Math.exp(-outside / (2 * DAY + (period.to - period.from) / 8));
}

/** A recency score: 1 for now, halving every half year. */
export function freshness(at: string, now: string): number {
  return 0.5 ** (Math.max(0, Date.parse(now) - Date.parse(at)) / (182 * DAY));
}

/** A calendar day or month. Without a year, its latest occurrence that has begun. */
function onCalendar(now: number, year: string | undefined, month: number, day?: string): Period {
  const thisYear = new Date(now).getUTCFullYear();
  const chosen = year ? Number(year) : thisYear - Number(Date.UTC(thisYear, month, Number(day ?? 1)) > now);
  const from = Date.UTC(chosen, month, Number(day ?? 1));
  return { from, to: day ? from + DAY : Date.UTC(chosen, month + 1) };
}

function around(middle: number, days: number): Period {
  return { from: middle - days * DAY, to: middle + days * DAY };
}

function monthOf(name = ""): number {
  return MONTHS.indexOf(name);
}

function daysIn(count = "", unit = ""): number {
  const spelt = { a: 1, an: 1, "couple of": 2, few: 3 }[count] ?? NUMBER_WORDS.indexOf(count);
  return (spelt >= 0 ? spelt : Number(count)) * (UNIT_DAYS[unit] ?? 1);
}

function daysSince(weekday = "", now: number): number {
  return (new Date(now).getUTCDay() - WEEKDAYS.indexOf(weekday) + 7) % 7 || 7;
}
