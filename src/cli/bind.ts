import { type Command, Option } from "commander";
import * as z from "zod";
import { currentEnvironment } from "../core/environment.js";
import { asArray, asObject, type JsonObject } from "../core/json.js";
import type { Operation } from "../operations/framework/contract.js";
import { perform } from "../operations/framework/operation.js";
import { print } from "./output.js";
import { progressBar } from "./progress.js";

export interface Binding<Result> {
  /** Formats the result for people. Without a view, the result is always printed as JSON. */
  view?: (result: Result) => string;
  /** What --json prints, where that is not the result itself. */
  json?: (result: Result) => unknown;
  exitCode?: (result: Result) => number;
  /** True if the operation has printed its own output, so that the result is not printed. */
  silent?: (result: Result) => boolean;
  /** Adjusts the input before the operation runs, for example by asking the person. Returning undefined cancels the command. */
  prepare?: (input: JsonObject) => Promise<JsonObject | undefined>;
  /** Flag names for an argument, where they differ from its own. */
  names?: Record<string, string[]>;
}

const USUAL_NAMES: Record<string, string[]> = { scope: ["scope", "in"], record_role: ["role"] };

/** Runs an operation as the person at this terminal, with a progress bar if it reports any. */
export async function run<Result>(
  operation: Operation<z.ZodObject, Result>,
  input: unknown,
  spell?: (key: string) => string,
): Promise<Result> {
  const bar = progressBar();
  const atTerminal = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  const tell = atTerminal ? (notice: string): void => console.error(`${notice}\n`) : undefined;
  try {
    return await perform(operation, input, { env: currentEnvironment(), onProgress: bar.show, atTerminal, tell, spell });
  } finally {
    bar.clear();
  }
}

/**
 * Makes a command of an operation. Arguments named in `usage`, as in `<run-id>` or `[query...]`, are positional;
 * every other argument of the operation becomes a flag.
 */
export function bind<Result>(
  command: Command,
  usage: string,
  operation: Operation<z.ZodObject, Result>,
  binding: Binding<Result> = {},
): Command {
  const schema = z.toJSONSchema(operation.input, { io: "input", unrepresentable: "any" });
  const fields = new Map(Object.entries(schema.properties ?? {}).map(([key, field]) => [key, asObject(field)]));
  const positional = usage
    .split(" ")
    .filter(Boolean)
    .map((word) => {
      const key = word.replace(/[<>[\].]/g, "").replaceAll("-", "_");
      command.argument(word, String(fields.get(key)?.description ?? ""));
      return key;
    });
  const flagsOf = (key: string): string[] =>
    (binding.names?.[key] ?? USUAL_NAMES[key] ?? [key.replaceAll("_", "-")]).map((name) => `--${name}`);
  const input: JsonObject = {};
  for (const [key, field] of fields) {
    if (positional.includes(key)) continue;
    for (const [at, flag] of flagsOf(key).entries()) {
      const option = optionFor(flag, field, at === 0 ? undefined : `The same as ${flagsOf(key)[0]}`);
      command.addOption(option).on(`option:${option.name()}`, (value?: string) => {
        const given = value === undefined ? true : fromText(value, field);
        input[key] = field.type === "array" ? [...asArray(input[key]), given] : given;
      });
    }
  }
  return command.description(operation.summary).action(async () => {
    for (const [at, key] of positional.entries()) {
      const words: string[] = [command.processedArgs[at] ?? []].flat();
      if (words.length > 0) input[key] = words.join(" ");
    }
    const prepared = binding.prepare ? await binding.prepare(input) : input;
    if (!prepared) return;
    const result = await run(operation, prepared, (key) =>
      positional.includes(key) ? key.toUpperCase() : (flagsOf(key)[0] ?? key),
    );
    if (!binding.silent?.(result)) print(result, binding.view, binding.json?.(result));
    process.exitCode = binding.exitCode?.(result) ?? 0;
  });
}

function optionFor(flag: string, field: JsonObject, description?: string): Option {
  if (field.type === "boolean") return new Option(flag, description ?? String(field.description ?? ""));
  const choices =
    Array.isArray(field.enum) && !String(field.description).includes(field.enum.at(-1)) ? ` (${field.enum.join(", ")})` : "";
  const usual = field.default === undefined ? "" : ` (default: ${field.default})`;
  return new Option(
    `${flag} <${isNumber(field) ? "n" : "value"}>`,
    description ?? `${field.description ?? ""}${choices}${usual}${field.type === "array" ? ". May be repeated" : ""}`,
  );
}

function fromText(text: string, field: JsonObject): unknown {
  return isNumber(field) && text.trim() !== "" ? Number(text) : text;
}

function isNumber(field: JsonObject): boolean {
  return field.type === "integer" || field.type === "number";
}

/** By command name, the function that adds that command's arguments, flags and subcommands. */
export type Commands = Record<string, (command: Command) => unknown>;
