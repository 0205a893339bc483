import * as z from "zod";
import { asObject } from "../../../core/json.js";
import { LIMITS } from "../../../core/limits.js";
import { DURABLE_KINDS } from "../../../core/record.js";
import { appliesSchema } from "../../../core/records/applies-schema.js";
import { cleanText } from "../../../core/redaction/sanitise.js";
import { oneLine, printable } from "../../../core/text.js";

export const OPS = ["add", "confirm", "reword", "replace", "retire"] as const;

const lowered = (value: unknown): unknown => (typeof value === "string" ? value.trim().toLowerCase() : value);
const id = z.string("is missing. Give the record's id, as the page shows it").trim().max(120);
const kind = z.preprocess(lowered, z.enum(DURABLE_KINDS, `must be one of ${DURABLE_KINDS.join(", ")}`));
const body = z
  .string("is missing")
  .max(LIMITS.bodyCharacters, `is longer than ${LIMITS.bodyCharacters} characters. Shorten it, or make two records`)
  .overwrite((text) => oneLine(printable(cleanText(text))))
  .min(1, "is empty");
const quote = z.preprocess(
  (item) => (typeof item === "string" ? item : asObject(item).quote),
  z
    .string('must be like {"quote": "..."}')
    .overwrite((text) => text.replace(/^[\s…]+|[\s…]+$/g, ""))
    .min(1, "has an empty quote"),
);
const quotes = z
  .array(quote, 'is missing. Give [{"quote": "..."}]')
  .max(LIMITS.quotesInChange, `has more than ${LIMITS.quotesInChange} quotes`);
const evidence = quotes.min(1, "is empty. Quote the words that say it");
const applies = appliesSchema.optional();

const change = z.discriminatedUnion(
  "op",
  [
    z.object({ op: z.literal("add"), kind, body, applies, evidence }),
    z.object({ op: z.literal("confirm"), id, applies, evidence: quotes.default([]) }),
    z.object({
      op: z.literal("reword"),
      id,
      kind: kind.optional(),
      body: body.optional(),
      applies,
      evidence: quotes.default([]),
    }),
    z.object({ op: z.literal("replace"), id, kind: kind.optional(), body, applies, evidence }),
    z.object({ op: z.literal("retire"), id, into: id.optional(), evidence: quotes.default([]) }),
  ],
  `must be one of ${OPS.join(", ")}`,
);

/** A change that a reader asks for. The quotes in `evidence` have not been checked yet. */
export type ReaderChange = z.output<typeof change>;

/** The parsed change, or a message that says what is malformed. */
export function parseChange(given: unknown): ReaderChange | string {
  // Drop null and empty values: a model with a strict schema must send every key, including those it does not use.
  const fields = Object.fromEntries(Object.entries(asObject(given)).filter(([, value]) => value !== null && value !== ""));
  const { data, error } = change.safeParse({ ...fields, op: lowered(fields.op) });
  return data ?? error.issues.map(({ path, message }) => `${path.join(".")} ${message}.`).join(" ");
}

// Every key is required, as providers' strict modes demand.
const { $schema: _draft, ...STRICT_CHANGE } = z.toJSONSchema(
  z.object({
    op: z.enum(OPS),
    id: z.string().nullable(),
    into: z.string().nullable(),
    evidence: z.array(z.object({ quote: z.string() })),
    kind: z.enum(DURABLE_KINDS).nullable(),
    body: z.string().nullable(),
    applies: z
      .object({ always: z.boolean(), files: z.array(z.string()), commands: z.array(z.string()), errors: z.array(z.string()) })
      .nullable(),
  }),
);

/** The model is given the strict schema, but changes are parsed one by one, so that a malformed one does not fail the rest. */
export const REPLY = z.object({ changes: z.array(z.unknown().meta(STRICT_CHANGE)) });
