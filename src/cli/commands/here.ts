import { plural } from "../../core/text.js";
import type { ResultOf } from "../../operations/framework/contract.js";
import { here } from "../../operations/setup/here.js";
import { run } from "../bind.js";
import { print } from "../output.js";
import { bold, cell, cyan, dim, lines } from "../style.js";
import { documentView } from "../views/records.js";

/** Prints the overview that `lerim` shows when it is run with no command. */
export async function showHere(): Promise<void> {
  print(await run(here, {}), hereView);
}

function hereView({ project, sessions, records, brief, next }: ResultOf<typeof here>): string {
  const known = `${plural(records, "record")} from ${plural(sessions, "session")}`;
  const width = Math.max(...next.map(({ command }) => command.length));
  return lines(
    project ? `${bold(cell(project))}: ${known}` : sessions + records > 0 ? `Lerim holds ${known}.` : "Lerim holds nothing yet.",
    brief !== "" && `\n${documentView({ content: brief, suggested_action: null })}`,
    `\n${bold("Next")}`,
    ...next.map(({ command, reason }) => `  ${cyan(command.padEnd(width))}  ${reason}`),
    dim("\nFor the commands: lerim --help"),
  );
}
