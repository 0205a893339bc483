import type { EventEmitter } from "node:events";
import type { ResultOf } from "../../operations/framework/contract.js";
import { clientDoctor, clientList, connectClient, disconnectClient, hasFailed } from "../../operations/setup/clients.js";
import { bind, type Commands, run } from "../bind.js";
import { print } from "../output.js";
import { clientListView, clientReportView, connectionsIn, connectView, disconnectView } from "../views/clients.js";

const exitCode = (result: Parameters<typeof connectionsIn>[0]): number => (connectionsIn(result).some(hasFailed) ? 1 : 0);

export const commands: Commands = {
  connect(command) {
    command.enablePositionalOptions();
    bind(command.command("list"), "", clientList, { view: clientListView });
    const examining = {
      view: clientReportView,
      exitCode: ({ files }: ResultOf<typeof clientDoctor>) => Number(files.some((file) => file.parse_error)),
    };
    bind(command.command("doctor"), "<agent>", clientDoctor, examining);
    bind(command.command("remove"), "<agent>", disconnectClient, { view: disconnectView, exitCode });
    bind(command, "[agent]", connectClient, { view: connectView, exitCode });
    // Forward flags given before the subcommand's name to the subcommand, so that they work in either position.
    command.hook("preSubcommand", (_, action) => {
      for (const option of command.options) {
        const value = command.getOptionValue(option.attributeName());
        if (value !== undefined)
          (action as unknown as EventEmitter).emit(`option:${option.name()}`, value === true ? undefined : value);
      }
    });
    const namesAgent =
      process.argv.slice(2).filter((word, at, all) => !word.startsWith("-") && all[at - 1] !== "--mode").length > 1;
    if (!namesAgent) command.action(async () => print(await run(clientList, command.opts()), clientListView));
  },
};
