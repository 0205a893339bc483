import * as z from "zod";
import { LerimError } from "../../core/errors.js";
import type { Project } from "../../core/project.js";
import { describeScope } from "../../core/scope.js";
import { findSource } from "../../ingest/capture/connected-sources.js";
import { trustEntry } from "../../ingest/capture/vouching.js";
import { selectForRecall } from "../../recall/selection.js";
import { editConfig } from "../../runtime/config-edit.js";
import { findOrCreateProject } from "../../store/projects/settle.js";
import { clearSightings } from "../../store/sessions/connections.js";
import { flag, scopeInputs } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";

export const reviewTrust = operation({
  summary: "Take an agent's submitted traces, or its headless and SDK prompts, for your own words in one scope.",
  access: "host",
  input: z.object({
    agent: z.string().trim().min(1).describe("A client that Lerim captures, or the source name that an agent submits under"),
    ...scopeInputs,
    undo: flag("Stop trusting it"),
  }),
  async run({ agent: typed, undo, ...request }, context) {
    const place = await placeOf(context);
    const { focus } = await selectForRecall(place, request);
    if (!focus)
      throw new LerimError("usage", "Trust holds in one scope. Run this in a project, or give --project NAME or --in TYPE:NAME.");
    const agent = findSource(typed)?.id ?? typed;
    // Save a project that has no session yet, so that the id written to the config stays its id.
    const entry = trustEntry(agent, "basis" in focus ? await findOrCreateProject(place.store, focus as Project) : focus);
    const others = context.config.settings.review.trusted.filter((known) => known !== entry);
    editConfig(context.config, [["review", "trusted", undo ? others : [...others, entry]]]);
    await clearSightings(place.store, agent, focus.scope_id);
    return { agent, scope: describeScope(focus), trusted: !undo };
  },
});
