import * as z from "zod";
import { LONGEST_USER_ID } from "../../core/customer.js";
import { LIMITS } from "../../core/limits.js";
import { KINDS, ROLES, STATUSES } from "../../core/record.js";
import { parseTime } from "../../core/time.js";

/** A case-insensitive enum. */
export function choice<const Word extends string>(options: readonly Word[]): z.ZodType<Word, Word> {
  const lowered = (value: unknown): unknown => (typeof value === "string" ? value.trim().toLowerCase() : value);
  return z.preprocess(lowered, z.enum(options, { error: `must be one of ${options.join(", ")}` })) as z.ZodType<Word, Word>;
}

export function count(least: number): z.ZodInt {
  const error = `must be a whole number, at least ${least}`;
  return z.int({ error }).min(least, { error });
}

/** A page size that defaults to `usual`. A value above `most` is clamped, not rejected. */
export function limit(usual: number, most: number): z.ZodDefault<z.ZodType<number, number>> {
  const clamped: z.ZodType<number, number> = count(1).overwrite((asked) => Math.min(asked, most));
  return clamped.default(usual).describe(`How many, at most ${most}`);
}

/** An optional timestamp. A date with no time means the start or the end of that UTC day, according to `edge`. */
export function time(edge: "start" | "end"): z.ZodOptional<z.ZodType<string, string>> {
  return z
    .string()
    .transform((text, context) => {
      const parsed = parseTime(text);
      if (parsed) return edge === "end" && !/:|^\s*\d+\s*$/.test(text) ? `${parsed.slice(0, 10)}T23:59:59.999Z` : parsed;
      context.addIssue({
        code: "custom",
        message: `"${text}" is not a clear date. Write it as 2026-03-02 or 2026-03-02T10:00:00+01:00`,
      });
      return z.NEVER;
    })
    .optional();
}

export function flag(description: string): z.ZodDefault<z.ZodBoolean> {
  return z.boolean().default(false).describe(description);
}

export const idempotencyKey = z.string().min(1).max(255).optional().describe("Sent again with the same key, it counts once");

export const queryText = z
  .string()
  .max(LIMITS.queryCharacters, `is longer than ${LIMITS.queryCharacters} characters. Shorten it`);

export const scopeInputs = {
  scope: z.string().optional().describe("all, project, or TYPE:NAME"),
  project: z.string().optional().describe("A project's name or path"),
};

/** A customer's id. An integer is accepted and converted to a string, since some clients use numeric ids. */
export const userId = z.preprocess(
  (value) => (Number.isSafeInteger(value) ? String(value) : value),
  z
    .string()
    .trim()
    .normalize()
    .min(1, "is empty. Give the customer's id, or leave it out")
    .max(LONGEST_USER_ID, `is longer than ${LONGEST_USER_ID} characters`)
    .refine((id) => !/[\p{Cc}\p{Cs}]/u.test(id), "holds a control character"),
) as z.ZodType<string, string>;

/** `perform` restricts the store to this customer, so an operation that reads need not filter by `user_id` itself. */
export const customerInput = { user_id: userId.optional().describe("A customer, whose own memory is then included") };

export const ownerInput = { user_id: userId.optional().describe("The customer whose it is, if it is one's own") };

export const nearby = flag("With no scope given, only the current project and your own scope");

export const recordInputs = {
  kind: choice(KINDS).optional().describe("Only this kind"),
  record_role: choice(ROLES).optional().describe("Only this role"),
  status: choice([...STATUSES, "all"])
    .optional()
    .describe("Default: active and valid now"),
};

export const confirmation = { yes: flag("Go ahead without asking"), dry_run: flag("Show what would happen, and change nothing") };
