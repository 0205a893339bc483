import { join } from "node:path";
import type { Environment } from "../core/environment.js";
import { LEARN_DESCRIPTION, learnPrompt } from "../core/reading/learn-prompt.js";
import { filePiece, type Piece } from "./piece.js";

const NAME = "lerim-learn";
const SIGNATURE = "# Written by Lerim, which updates and removes this file for as long as it has this line.";
const DESCRIPTION = `description: ${LEARN_DESCRIPTION}`;

/** The files that give a client `/lerim-learn`, by path within its folder. The first is the command itself. */
export type CommandFiles = Record<string, string>;

export interface LearnCommand {
  folder(env: Environment): string;
  files: CommandFiles;
}

/** A reading costs tokens, so this front matter stops the model from invoking the command by itself. */
const ON_REQUEST = "disable-model-invocation: true";
const SKILL = `skills/${NAME}/SKILL.md`;
const withArguments = (placeholder: string): string => learnPrompt(`What the user added, if anything: ${placeholder}`);

/** A command and not a skill: OpenCode offers Claude Code's skills to its model even if they disable model invocation. */
export const CLAUDE_COMMAND: CommandFiles = {
  [`commands/${NAME}.md`]: markdown(
    [ON_REQUEST, "allowed-tools: mcp__lerim__lerim_learn_next, mcp__lerim__lerim_learn_submit"],
    withArguments("$ARGUMENTS"),
  ),
};

/** Codex turns off model invocation through `openai.yaml`. Cursor reads this folder too, and needs `ON_REQUEST` for that. */
export const CODEX_SKILL: CommandFiles = {
  [SKILL]: markdown(
    [`name: ${NAME}`, ON_REQUEST],
    learnPrompt('In a script, print only a result\'s "structuredContent": the rest repeats it.'),
  ),
  [`skills/${NAME}/agents/openai.yaml`]: `${SIGNATURE}\npolicy:\n  allow_implicit_invocation: false\n`,
};

export const CURSOR_SKILL: CommandFiles = { [SKILL]: markdown([`name: ${NAME}`, ON_REQUEST], learnPrompt()) };

export const GEMINI_COMMAND: CommandFiles = {
  [`commands/${NAME}.toml`]: `${SIGNATURE}\ndescription = "${LEARN_DESCRIPTION}"\nprompt = '''\n${withArguments("{{args}}")}'''\n`,
};

export const OPENCODE_COMMAND: CommandFiles = { [`commands/${NAME}.md`]: markdown([], withArguments("$ARGUMENTS")) };

export const PI_TEMPLATE: CommandFiles = { [`prompts/${NAME}.md`]: markdown([], withArguments("$ARGUMENTS")) };

export function commandPiece(file: string, content: string): Piece {
  return filePiece("command", file, content, (text) => text.includes(SIGNATURE));
}

export function commandFiles({ folder, files }: LearnCommand, env: Environment): [file: string, content: string][] {
  return Object.entries(files).map(([path, content]) => [join(folder(env), path), content]);
}

function markdown(fields: string[], body: string): string {
  return ["---", SIGNATURE, DESCRIPTION, ...fields, "---", "", `${body}\n`].join("\n");
}
