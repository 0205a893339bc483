import type { Applies } from "../../core/records/applies.js";
import { matchesGlob } from "../../text/glob.js";
import { type Command, commandsIn } from "../../text/shell.js";
import type { ToolUse } from "./tool-use.js";

/** Wrappers that run the command after them. A record's condition matches with or without the wrapper. */
const RUNNER = /^(?:npx|bunx|uvx|(?:npm|pnpm|yarn|bundle) exec|(?:uv|poetry|pipenv) run|python3? -m)$/;
/** An error match outranks a command match, which outranks a file match. */
const WEIGHT = { error: 2000, command: 1000 };
const LONGEST_OPERAND = 200;

/** How closely a record's conditions match a tool call, or 0 if none matches. */
export function fitOf({ files = [], commands = [], errors = [] }: Applies, use: ToolUse): number {
  const touched = [...use.edited, ...use.read];
  return Math.max(
    0,
    ...errors.map((error) => (use.output.includes(error.toLowerCase()) ? WEIGHT.error + error.length : 0)),
    ...commands.map((prefix) => (runs(prefix, use.commands, withoutRunner) ? WEIGHT.command + prefix.length : 0)),
    ...files.map((glob) => (touched.some((path) => matchesGlob(glob, path)) ? 1 + glob.replace(/[*/]/g, "").length : 0)),
  );
}

/** Whether a guard with these conditions refuses the call. Reading a file is never refused. */
export function violatesGuard({ files = [], commands = [] }: Applies, use: ToolUse): boolean {
  // Keep any runner in a guard's command: a guard on `npx jest` may be aimed at `npx`, and must not block plain `jest`.
  return (
    commands.some((prefix) => runs(prefix, use.commands, (words) => words)) ||
    files.some((glob) => use.edited.some((path) => matchesGlob(glob, path) || covers(path, glob)))
  );
}

/** Whether a folder or wildcard operand includes the guarded files, as `rm -r db` and `rm db/*.sql` include `db/schema.sql`. */
function covers(operand: string, glob: string): boolean {
  return operand.length <= LONGEST_OPERAND && matchesGlob(`/${operand}`, glob.replace(/^\.?\//, ""));
}

function runs(prefix: string, commands: Command[], meant: (words: string[]) => string[]): boolean {
  const given = commands.flatMap(({ words, front }) =>
    [words, withoutRunner(words), withoutRunner(withoutRunner(words))].map((form) => ({ words: form, front })),
  );
  // Most conditions name a different program, so check that before parsing the condition.
  if (!given.some(({ words: [program = ""], front }) => [program, ...front].some((word) => prefix.includes(word)))) return false;
  const wanted = commandsIn(prefix);
  const isRun = ({ words, front }: Command): boolean =>
    given.some(
      (one) =>
        front.every((word) => one.front.includes(word)) &&
        ((words[0] === "" && front.length > 0) || startsLike(one.words, meant(words))),
    );
  return wanted.length > 0 && wanted.every(isRun);
}

function withoutRunner(words: string[]): string[] {
  const length = [1, 2].find((count) => RUNNER.test(words.slice(0, count).join(" ")) && words.length > count);
  return length
    ? words.slice(
        length +
          Math.max(
            0,
            words.slice(length).findIndex((word) => !isFlag(word)),
          ),
      )
    : words;
}

/** Whether a command has the wanted program, starts with the wanted operands in order, and has the wanted flags anywhere. */
function startsLike([program, ...given]: string[], [name, ...wanted]: string[]): boolean {
  const operands = wanted.filter((word) => !isFlag(word));
  let found = 0;
  for (const [at, word] of given.entries()) {
    if (found === operands.length || isFlag(word)) continue;
    if (word.replace(/^\.\//, "") === operands[found]?.replace(/^\.\//, "")) found += 1;
    // Only a flag's value may come between the wanted operands, as in `git -C api push`.
    else if (!/^-[^=]+$/.test(given[at - 1] ?? "")) break;
  }
  return program === name && found === operands.length && wanted.filter(isFlag).every((flag) => hasFlag(given, flag));
}

function hasFlag(given: string[], flag: string): boolean {
  if (given.some((word) => word === flag || word.startsWith(`${flag}=`))) return true;
  // Short flags may be run together or apart, in any order.
  const letters = given.filter((word) => /^-[a-zA-Z]{1,4}$/.test(word)).join("");
  return /^-[a-zA-Z]{1,3}$/.test(flag) && [...flag].every((letter) => letters.includes(letter));
}

function isFlag(word: string): boolean {
  return word.startsWith("-");
}
