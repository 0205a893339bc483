import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { asObject, asText } from "../../core/json.js";
import { canonicalFolder } from "../../core/projects/folders.js";
import { findRepository, type Repository } from "../../core/projects/git.js";
import { FILE_KEYS, PATCHED_FILES, type ToolCall } from "../../core/tool-call.js";
import { type Command, commandsIn } from "../../text/shell.js";

/** A tool call, reduced to the things that a record's conditions can match. */
export interface ToolUse {
  commands: Command[];
  /** Paths within the repository. */
  read: string[];
  edited: string[];
  /** The output in lower case. Empty if it only shows a file's content, which may mention an error without being one. */
  output: string;
}

const EDITING_TOOL = /edit|write|replace|patch|create|delete/i;
const READING_TOOL = /read|view/i;
const SHELL_TOOL = /bash|shell|exec|terminal|command/i;
/** Programs that show the files that they are given. */
const VIEWERS = /^(?:cat|bat|nl|head|tail|less|more|sed|awk|jq|diff)$/;
const SCRIPTED = /^(?:sed|awk|jq|perl)$/;
/** Programs whose output only repeats stored or typed text, and so is not searched for errors. */
const QUOTERS = /^(?:grep|rg|wc|echo|printf|ls|cd|find|sort|uniq|cut|lerim|git (?:log|show|diff|grep|blame))$/;
const CHANGERS = /^(?:rm|tee|touch|truncate)$/;
const GIT_CHANGER = /^git (?:rm|mv)$/;
/** A size limit in characters: only this much of each end of an output is searched, and of the start of a command line. */
const EDGE = 100_000;

export function toolUseOf({ name, input, output, failed }: ToolCall, cwd: string): ToolUse {
  const fields = asObject(input);
  const given = fields.command ?? fields.cmd;
  const line = Array.isArray(given) ? given.map((word) => `'${String(word).replaceAll("'", "'\\''")}'`).join(" ") : asText(given);
  const commands = line && SHELL_TOOL.test(name) ? commandsIn(line.slice(0, EDGE)) : [];
  const named = FILE_KEYS.flatMap((key) => asText(fields[key]) ?? []);
  const isPatch = /patch/i.test(name) || commands.some(({ words }) => words[0] === "apply_patch");
  const patch = isPatch ? [input, ...Object.values(fields)].flat().filter(asText).join("\n") : "";
  const patched = [...patch.matchAll(PATCHED_FILES)].map(([, file = ""]) => file.trim());
  const edited = EDITING_TOOL.test(name) ? [...named] : [];
  const read = READING_TOOL.test(name) ? named : [];

  let folder = resolve(cwd, asText(fields.workdir ?? fields.dir_path) ?? "");
  let patchedIn = folder;
  for (const command of commands) {
    const [program = "", ...rest] =
      GIT_CHANGER.test(command.words.slice(0, 2).join(" ")) && !command.words.includes("--cached")
        ? command.words.slice(1)
        : command.words;
    if (program === "cd" || program === "pushd") folder = resolve(folder, rest[0] ?? "");
    if (program === "apply_patch") patchedIn = folder;
    const paths = rest.filter((word) => !word.startsWith("-")).map((word) => resolve(folder, word));
    // The first operand of sed and the like is a script.
    const files = SCRIPTED.test(program) ? paths.slice(1) : VIEWERS.test(program) ? paths : [];
    const changed = CHANGERS.test(program) ? paths : editsInPlace(command) ? files : [];
    if (program === "cp" || program === "mv")
      edited.push(...destinations(paths), ...(program === "mv" ? paths.slice(0, -1) : []));
    edited.push(...changed, ...command.writes.map((file) => resolve(folder, file)));
    read.push(...files);
  }
  edited.push(...patched.map((file) => resolve(patchedIn, file)));
  const own = read.length + edited.length > 0 ? findRepository(cwd, "") : undefined;
  const within = (paths: string[]): string[] =>
    paths.map((path) => resolve(cwd, path)).flatMap((path) => pathInRepository(path, cwd, own) ?? throughLinks(path, cwd) ?? []);
  // Search the output even if the call is not marked failed: a pipe hides the exit code, and Codex reports none.
  const reports = failed || commands.some(({ words }) => !onlyShows(words));
  return {
    commands,
    read: within(read),
    edited: within(edited),
    output: reports ? (output.length > 2 * EDGE ? output.slice(0, EDGE) + output.slice(-EDGE) : output).toLowerCase() : "",
  };
}

/** The paths that `cp` or `mv` writes: the last operand or, if that is a folder, each source's name inside it. */
function destinations(paths: string[]): string[] {
  const target = paths.at(-1);
  if (target === undefined) return [];
  // With a trailing slash, a path exists only if it is a folder.
  return existsSync(target + sep) ? paths.slice(0, -1).map((path) => join(target, basename(path))) : [target];
}

/** `pathInRepository` with symbolic links resolved: `cwd` may be under /tmp and the file under /private/tmp, as on macOS. */
function throughLinks(path: string, cwd: string): string | undefined {
  const real = canonicalFolder(cwd);
  return pathInRepository(canonicalFolder(path), real, findRepository(real, ""));
}

function editsInPlace({ words: [program, ...rest] }: Command): boolean {
  return (program === "sed" || program === "perl") && rest.some((word) => /^(?:-[a-zA-Z]{0,3}i|--in-place)/.test(word));
}

function onlyShows([program = "", subcommand]: string[]): boolean {
  return program === "" || VIEWERS.test(program) || QUOTERS.test(program) || QUOTERS.test(`${program} ${subcommand}`);
}

/** A path relative to the root of its checkout, which may be another worktree of the repository. Undefined if it is outside. */
export function pathInRepository(path: string, cwd: string, own: Repository | undefined): string | undefined {
  const holder = own && findRepository(dirname(path), "");
  const root = holder && holder.root === own.root ? holder.worktree : (own?.worktree ?? cwd);
  const within = relative(root, path).replaceAll("\\", "/");
  return /^(?:\.\.(?:\/|$)|$)/.test(within) || isAbsolute(within) ? undefined : within;
}
