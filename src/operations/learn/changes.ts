import * as z from "zod";
import { LerimError } from "../../core/errors.js";
import { selectForRecall } from "../../recall/selection.js";
import { listReadings } from "../../store/readings.js";
import { effectsOf } from "../../store/records/change-sets.js";
import { scopeInputs } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";

/** Changes that remove or reword a record are listed first, since they are the likeliest to need review. */
const ORDER = [
  "retired",
  "replaced",
  "overridden",
  "reworded",
  "restored",
  "released",
  "accepted",
  "added",
  "suggested",
  "merged",
  "confirmed",
];

export const learnChanges = operation({
  summary: "Show what a reading added, reworded, replaced and retired.",
  access: "read",
  scopeSafe: true,
  hostPaths: { reading: { error: "text" } },
  input: z.object({ reading_id: z.string().trim().max(120).optional().describe("Default: the latest"), ...scopeInputs }),
  async run({ reading_id: id, ...request }, context) {
    const place = await placeOf(context);
    const { scopes } = await selectForRecall(place, request);
    const [reading] = await listReadings(place.store, id ? { id } : { scopes, standing: true }, 1);
    if (id && !reading) throw new LerimError("not_found", `There is no reading ${id}. See: lerim learn status --scope all`);
    const changes = reading ? await effectsOf(place.store, reading.reading_id) : [];
    return { reading: reading ?? null, changes: changes.sort((a, b) => ORDER.indexOf(a.effect) - ORDER.indexOf(b.effect)) };
  },
});
