import * as z from "zod";
import { LerimError } from "../../core/errors.js";
import type { Period } from "../../core/record.js";
import { edgeOfDay, now, parseTime } from "../../core/time.js";
import { periodIn, withoutPeriod } from "../../text/time/periods.js";

/** A bare date is a whole local day, as it is in a rule's own words. */
function bound(edge: "start" | "end"): z.ZodOptional<z.ZodType<string | null, string>> {
  return z
    .string()
    .transform((text, context) => {
      if (text.trim().toLowerCase() === "none") return null;
      const parsed = parseTime(text);
      if (parsed) return /:/.test(text) ? parsed : edgeOfDay(parsed.slice(0, 10), edge);
      context.addIssue({ code: "custom", message: `"${text}" is not a clear date. Write it as 2026-06-30, or give none` });
      return z.NEVER;
    })
    .optional();
}

export const periodInputs = {
  from: bound("start").describe("The first day on which it is served, or none"),
  until: bound("end").describe("The last day on which it is served, or none"),
};

/** A record's period: what was asked for, or else what its new wording says, or else what it had. */
export function periodAsked(
  { from, until }: { from?: string | null; until?: string | null },
  body: string | undefined,
  before: Period = { starts_at: null, ends_at: null },
): Period {
  const worded = body && withoutPeriod(body) !== body ? periodIn(body, now()) : before;
  if (!worded && from === undefined && until === undefined)
    throw new LerimError("usage", "The date in it could be read in two ways. Write it as 1 March 2027, or give from and until.");
  const [starts_at, ends_at] = [
    from === undefined ? (worded?.starts_at ?? null) : from,
    until === undefined ? (worded?.ends_at ?? null) : until,
  ];
  if (starts_at && ends_at && ends_at < starts_at)
    throw new LerimError("usage", "It would end before it starts. Check the two dates.");
  return { starts_at, ends_at };
}
