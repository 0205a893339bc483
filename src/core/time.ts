const ISO = /^(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?:[T ]+(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*([ap]m)?)?\s*(.*)$/i;
/** A fast path for the format that nearly all clients write. Days after the 28th go to the full parser, which validates them. */
const CANONICAL = /^20\d\d-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;
const ZONE = /^(?:Z|UTC|GMT|(?:UTC|GMT)?([+-])(\d{1,2}):?(\d\d)?(?: UTC)?)?$/i;
const MONTH_NAME = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b/i;
const NAMED_ZONE = /\b(?:Z|UTC|GMT|[ECMP][SD]T)\b|\d:\d\d\s*[+-]\d\d:?\d\d/i;
const DAY_AND_MONTH = /^(\d{1,2})([-/.])(\d{1,2})\2(\d{4})\b,?(.*)$/;

/**
 * A time as other programs write it, in UTC ISO form: ISO with any offset (none means UTC), a date with the month's name,
 * or an epoch in any unit from seconds to nanoseconds. Null for anything else, an ambiguous date such as 01/02/2026 included.
 */
export function parseTime(value: unknown): string | null {
  if (typeof value === "number") return fromEpoch(value);
  if (typeof value !== "string" || value.length > 80) return null;
  if (CANONICAL.test(value)) return value;
  const text = value.trim();
  if (/^\d{9,19}(?:\.\d+)?$/.test(text)) return fromEpoch(Number(text));
  if (MONTH_NAME.test(text) && /\b\d{4}\b/.test(text)) {
    const spelt = text.replace(/(\d)(?:st|nd|rd|th)\b/, "$1").replace(" at ", " ");
    return toIso(Date.parse(NAMED_ZONE.test(spelt) ? spelt : `${spelt} UTC`));
  }
  return fromIso(yearFirst(text));
}

export function now(): string {
  return new Date().toISOString();
}

/** The date of a time in this machine's time zone. */
export function localDay(time: string): string {
  const date = new Date(time);
  return new Date(Date.UTC(date.getFullYear(), date.getMonth(), date.getDate())).toISOString().slice(0, 10);
}

/** The first or last instant of a date such as 2026-06-30, in this machine's time zone. */
export function edgeOfDay(day: string, edge: "start" | "end"): string {
  return new Date(`${day}T${edge === "start" ? "00:00:00.000" : "23:59:59.999"}`).toISOString();
}

export function secondsBetween(earlier: string, later: string): number {
  return Math.round((Date.parse(later) - Date.parse(earlier)) / 1000);
}

export function addSeconds(time: string, seconds: number): string {
  return new Date(Date.parse(time) + seconds * 1000).toISOString();
}

function yearFirst(text: string): string {
  const [, first, separator, second, year, rest] = DAY_AND_MONTH.exec(text) ?? [];
  if (!year) return text;
  // A date with dots always has the day first.
  if (separator === "." || Number(first) > 12 || Number(first) === Number(second)) return `${year}-${second}-${first}${rest}`;
  return Number(second) > 12 ? `${year}-${first}-${second}${rest}` : text;
}

function fromIso(text: string): string | null {
  const [, year, month, day, hour = "0", minute = "0", second = "0", fraction = "0", half, rest = ""] = ISO.exec(text) ?? [];
  const zone = ZONE.exec(rest);
  if (!year || !zone || Number(hour) > 24 || Number(minute) > 59 || Number(second) > 60) return null;
  const date = new Date(Date.UTC(Number(year), Number(month) - 1, Number(day)));
  if (date.getUTCMonth() !== Number(month) - 1) return null;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === "pm" ? 12 : 0) : Number(hour);
  const offset = (zone[1] === "-" ? -1 : 1) * (Number(zone[2] ?? 0) * 60 + Number(zone[3] ?? 0));
  const milliseconds = Number(fraction.padEnd(3, "0").slice(0, 3));
  return toIso(date.getTime() + ((hours * 60 + Number(minute) - offset) * 60 + Number(second)) * 1000 + milliseconds);
}

function fromEpoch(epoch: number): string | null {
  if (!(epoch > 0)) return null;
  if (epoch < 1e10) return toIso(epoch * 1000);
  return toIso(epoch < 1e13 ? epoch : epoch < 1e16 ? epoch / 1e3 : epoch / 1e6);
}

// Times are compared as text, which holds only for four-digit years.
function toIso(milliseconds: number): string | null {
  return milliseconds >= 0 && milliseconds < Date.UTC(10_000, 0) ? new Date(Math.round(milliseconds)).toISOString() : null;
}
