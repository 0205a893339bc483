import * as z from "zod";
import { tallyJobs } from "../../store/queue/jobs.js";
import { tallyTasks } from "../../store/queue/tasks.js";
import { countWaitingForVectors } from "../../store/search/indexes.js";
import { countByStatus } from "../capture/queue.js";
import { operation } from "../framework/operation.js";
import { openInbox } from "../traces/submission-import.js";

/** Opening the store reads its schema version from the database, so this fails whenever a real request would. */
export const readiness = operation({
  summary: "Check that the store answers.",
  access: "read",
  input: z.object({}),
  run: async (_, context) => void (await context.store()),
});

export const backlog = operation({
  summary: "Count the work that waits, over all scopes.",
  access: "read",
  input: z.object({}),
  async run(_, context) {
    const store = await context.store();
    return {
      tasks: await tallyTasks(store),
      submissions: await (await openInbox(context)).tally(),
      jobs: countByStatus(await tallyJobs(store)),
      vectors: await countWaitingForVectors(store),
    };
  },
});
