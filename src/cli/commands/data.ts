import type { Command } from "commander";
import type * as z from "zod";
import { backup, restore } from "../../operations/data/backup.js";
import { erasureList, forget, memoryReset } from "../../operations/data/forget.js";
import { exportData, importData } from "../../operations/data/transfer.js";
import type { Operation } from "../../operations/framework/contract.js";
import { bind, type Commands, run } from "../bind.js";
import { confirmed } from "../confirm.js";
import { print, wantsJson } from "../output.js";
import { backupView, erasuresView, forgottenView, importView, restoreView } from "../views/data.js";

export const commands: Commands = {
  forget: (command) => bindAsking(command, "", forget, forgottenView),
  erasures: (command) => bind(command, "", erasureList, { view: erasuresView }),
  memory: (command) => bindAsking(command.command("reset"), "", memoryReset, forgottenView),
  // Without --output, standard output holds the export and nothing else.
  export: (command) =>
    bind(command, "", exportData, { view: ({ path }) => `Wrote ${path}`, silent: ({ path }) => path === null }),
  import: (command) => bind(command, "<path>", importData, { view: importView, exitCode: ({ error }) => Number(error) }),
  backup: (command) => bind(command, "[folder]", backup, { view: backupView }),
  restore: (command) => bindAsking(command, "[backup]", restore, restoreView),
};

/** Without --yes, shows what the operation would do and asks. */
function bindAsking<Result>(
  command: Command,
  usage: string,
  operation: Operation<z.ZodObject, Result>,
  view: (result: Result) => string,
): Command {
  return bind(command, usage, operation, {
    view,
    async prepare(input) {
      if (input.yes || input.dry_run || wantsJson()) return input;
      print(await run(operation, { ...input, dry_run: true }), view);
      return (await confirmed("Go ahead?", "add --yes")) ? { ...input, yes: true } : undefined;
    },
  });
}
