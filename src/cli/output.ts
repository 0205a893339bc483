import { type ErrorCode, LerimError, messageOf } from "../core/errors.js";
import { isObject } from "../core/json.js";
import { escapeControls, printable } from "../core/text.js";

const EXIT_CODES: Partial<Record<ErrorCode, number>> = { usage: 2 };
const SYSTEM_REMEDIES: Record<string, string> = {
  ENOSPC: "Free some disk space, then try again.",
  EROFS: "Make the file and its folder writable.",
  EACCES: "Check that the file and its folder can be read and written.",
};

/** Whether `--json` is given anywhere before a bare `--`. */
export function wantsJson(): boolean {
  const end = process.argv.indexOf("--");
  return process.argv.slice(2, end < 0 ? undefined : end).includes("--json");
}

/** Prints a result: as JSON, or through its view, which only ever sees text that is safe for a terminal. */
export function print<Result>(result: Result, view?: (result: Result) => string, json: unknown = result): void {
  const text = view && !wantsJson() ? view(sanitised(result)) : escapeControls(JSON.stringify(json, null, 2));
  if (text) process.stdout.write(`${text}\n`);
}

/** Prints one result of a stream. With `--json`, each result is a single line. */
export function printLine<Result>(result: Result, view: (result: Result) => string): void {
  process.stdout.write(`${wantsJson() ? JSON.stringify(sanitised(result)) : view(sanitised(result))}\n`);
}

export function fail(error: unknown): void {
  const code = error instanceof LerimError ? error.code : "failed";
  const remedy = SYSTEM_REMEDIES[String((error as NodeJS.ErrnoException).code)];
  const message = remedy ? `${messageOf(error)}. ${remedy}` : messageOf(error);
  process.exitCode = (code !== "failed" && EXIT_CODES[code]) || 1;
  process.stderr.write(`lerim: ${printable(message)}\n`);
  if (process.env.LERIM_LOG_LEVEL?.toLowerCase() === "debug") console.error(error);
  if (wantsJson()) print({ error: true, message, type: code });
}

function sanitised<Value>(value: Value): Value {
  if (typeof value === "string") return printable(value) as Value;
  if (Array.isArray(value)) return value.map(sanitised) as Value;
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [printable(key), sanitised(item)])) as Value;
}
