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

/** Validates `Applies` from outside input. Models in strict JSON mode send null for the fields that they omit. */
export const appliesSchema = z.object({
  always: z.boolean().nullish().transform(Boolean),
  files: conditions,
  commands: conditions,
  errors: conditions,
});

/** The stored JSON, from an export or a team. Unlike `appliesSchema` it allows `pinned`, which only a person may set. */
export const storedApplies = z
  .string()
  .transform(tryJson)
  .pipe(appliesSchema.extend({ pinned: z.boolean().optional() }))
  .transform(appliesJson);
