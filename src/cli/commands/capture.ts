import { plural } from "../../core/text.js";
import { ingest } from "../../operations/capture/ingest.js";
import { queue, retry, skip } from "../../operations/capture/queue.js";
import { unscoped } from "../../operations/capture/sessions.js";
import { status } from "../../operations/setup/status.js";
import { bind, type Commands } from "../bind.js";
import { watchStatus } from "../live.js";
import { ingestView, queueView } from "../views/ingest.js";
import { unscopedView } from "../views/sessions.js";
import { statusView } from "../views/status.js";

export const commands: Commands = {
  ingest: (command) => bind(command, "", ingest, { view: ingestView, exitCode: ({ code }) => code }),
  status: (command) =>
    bind(command, "", status, {
      view: statusView,
      prepare: async (input) => (command.opts().live ? watchStatus(input, command.opts().interval) : input),
    })
      .option("--live", "Keep it on screen and up to date; with --json, one value a line")
      .option("--interval <n>", "Seconds between updates", "3"),
  queue: (command) => bind(command, "", queue, { view: queueView }),
  retry: (command) =>
    bind(command, "[run-id]", retry, {
      view: ({ run_ids }) => `Queued ${plural(run_ids.length, "session")} again. Run: lerim ingest`,
    }),
  skip: (command) => bind(command, "[run-id]", skip, { view: ({ run_ids }) => `Skipped ${plural(run_ids.length, "session")}.` }),
  unscoped: (command) => bind(command, "", unscoped, { view: unscopedView }),
};
