import { readFileSync, statSync } from "node:fs";
import { currentEnvironment } from "../../core/environment.js";
import { LerimError } from "../../core/errors.js";
import { tryJson } from "../../core/json.js";
import { LIMITS, megabytes } from "../../core/limits.js";
import { HOW_TO_LEARN } from "../../core/reading/unread.js";
import { plural } from "../../core/text.js";
import { withInputFile } from "../../operations/framework/input-file.js";
import { learn } from "../../operations/learn/by-model.js";
import { learnChanges } from "../../operations/learn/changes.js";
import { changesIn, learnNext, learnSubmit } from "../../operations/learn/pages.js";
import { learnAgain, learnStatus, learnUndo } from "../../operations/learn/readings.js";
import { bind, type Commands, run } from "../bind.js";
import { print } from "../output.js";
import { changesView, learnStatusView, learnView, pageView, submittedView, undoneView } from "../views/learn.js";

export const commands: Commands = {
  learn(command) {
    bind(command.command("run", { isDefault: true }), "", learn, {
      view: learnView,
      exitCode: ({ failure, pages }) => (failure ? (pages > 0 ? 3 : 1) : 0),
    });
    bind(command.command("next"), "", learnNext, { view: pageView });
    command
      .command("submit")
      .description(learnSubmit.summary)
      .argument("<page>", "The page's id")
      .argument("<file>", 'JSON with {"changes": [...]}, or - for standard input')
      .action(async (page: string, file: string) => {
        const changes = await withInputFile(file, currentEnvironment(), async (path, name) => replyIn(path, name));
        print(await run(learnSubmit, { page, changes }), submittedView);
      });
    bind(command.command("status"), "", learnStatus, { view: learnStatusView });
    bind(command.command("changes"), "[reading-id]", learnChanges, { view: changesView });
    bind(command.command("undo"), "[reading-id]", learnUndo, { view: undoneView });
    bind(command.command("again"), "", learnAgain, {
      view: ({ sessions }) => `${plural(sessions, "session")} will be read again. To start, ${HOW_TO_LEARN}, or run: lerim learn`,
    });
  },
};

function replyIn(path: string, name: string): unknown {
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (size === undefined)
    throw new LerimError("not_found", `There is no file ${name}. Give a file with the reply, or - for standard input.`);
  if (size > LIMITS.requestBytes)
    throw new LerimError(
      "limit_exceeded",
      `${name} is larger than ${megabytes(LIMITS.requestBytes)}. Send its changes in several replies.`,
    );
  // A model's reply, saved as it came, is often in a code fence.
  const text = new TextDecoder().decode(readFileSync(path)).trim();
  const changes = changesIn(tryJson(text.replace(/^```\w*|```$/g, "")));
  if (Array.isArray(changes)) return changes;
  throw new LerimError(
    "input_invalid",
    `${name} is not UTF-8 JSON of the form {"changes": [...]}, so the page is still unread. Correct it and send it again.`,
  );
}
