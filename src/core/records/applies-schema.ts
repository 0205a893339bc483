import * as z from "zod";
import { tryJson } from "../json.js";
import { cleanText } from "../redaction/sanitise.js";
import { oneLine } from "../text.js";
import { appliesJson } from "./applies.js";

const [MOST_CONDITIONS, CONDITION_CHARACTERS] = [8, 200];

const condition = z
  .string()
  .max(CONDITION_CHARACTERS)
  .overwrite((text) => oneLine(cleanText(text)))
  .min(1);
export const conditionList = z.array(condition).max(MOST_CONDITIONS);
const conditions = conditionList.nullish().transform((items) => items ?? undefined);

/** `Applies` as it comes from outside. Models with a strict schema send null for what they leave out. */
export const appliesSchema = z.object({
  always: z.boolean().nullish().transform(Boolean),
  files: conditions,
  commands: conditions,
  errors: conditions,
});

/** The stored form, as it comes in an export or from a team. Only a person pins, so a reader's schema lacks that. */
export const storedApplies = z
  .string()
  .transform(tryJson)
  .pipe(appliesSchema.extend({ pinned: z.boolean().optional() }))
  .transform(appliesJson);
