import { Command, CommanderError, Help } from "commander";
import { LerimError } from "../core/errors.js";
import { VERSION } from "../core/version.js";
import { COMMANDS, EVERYDAY } from "./commands/index.js";
import { fail, print } from "./output.js";

/** The program, with only the named commands loaded in full. */
export async function buildProgram(wanted: (name: string) => boolean): Promise<Command> {
  const program = new Command("lerim")
    .description("Memory for AI agents, learnt from their transcripts and backed by quotes.")
    .version(`lerim ${VERSION}`, "-V, --version", "Print the version")
    .option("--json", "Print one JSON value; accepted anywhere")
    .helpOption("-h, --help", "Show help")
    .helpCommand(false)
    .enablePositionalOptions()
    .configureOutput({ writeOut: showHelp, writeErr: showHelp, outputError: () => {} })
    .exitOverride();
  for (const [group, commands] of Object.entries(COMMANDS)) {
    for (const [name, [summary, load]] of Object.entries(commands)) {
      const command = program.command(name).summary(summary).description(summary).helpGroup(`${group}:`);
      if (wanted(name)) (await load())[name]?.(command);
    }
  }
  return program;
}

export async function runProgram(argv: string[]): Promise<void> {
  const end = argv.includes("--") ? argv.indexOf("--") : argv.length;
  const typed = argv.filter((word, at) => word !== "--json" || at > end);
  const asksHelp = ["help", "--help", "-h"].includes(typed[0] ?? "");
  const showsAll = asksHelp && typed.includes("--all");
  const words = asksHelp ? [...typed.slice(1).filter((word) => word !== "--all"), "--help"] : typed;
  try {
    if (words.length === 0) return await (await import("./commands/here.js")).showHere();
    const program = await buildProgram((name) => name === words[0]);
    if (!showsAll && words[0] === "--help") keepToEveryday(program);
    await program.parseAsync(words, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) fail(error);
    // A command group with no subcommand prints its help, which is not an error.
    else if (error.exitCode !== 0 && error.code !== "commander.help")
      fail(new LerimError("usage", `${error.message.replace(/^error: /, "")}\nSee: lerim ${helpFor(words)}`));
  }
}

function keepToEveryday(program: Command): void {
  const everyday = EVERYDAY.flatMap((name) => program.commands.find((command) => command.name() === name) ?? []);
  for (const command of everyday) command.helpGroup("Commands:");
  const more = program.commands.length - everyday.length;
  program.configureHelp({
    visibleCommands: () => everyday,
    formatHelp(command, helper) {
      const text = Help.prototype.formatHelp.call(helper, command, helper);
      return `${text}\nWith no command, it shows what is known of the project that you are in.\nFor the other ${more} commands: lerim help --all\n`;
    },
  });
}

function helpFor([name = ""]: string[]): string {
  return Object.values(COMMANDS).some((group) => name in group) ? `${name} --help` : "help --all";
}

function showHelp(text: string): void {
  print({ text }, () => text.trimEnd());
}
