import { asObject, asText, objectsIn, tryJson } from "../core/json.js";
import { withoutPrivate } from "../core/redaction/private.js";
import { redact } from "../core/redaction/redact.js";
import type { Turn } from "../core/session.js";
import { oneLine } from "../core/text.js";
import { FILE_KEYS } from "../core/tool-call.js";

const CALL_CHARACTERS = 160;
const RESULT_CHARACTERS = 600;
const INSTRUCTION_CHARACTERS = 4000;
// Redaction is run on this many characters past a cut, so that a secret that straddles the cut is still recognised.
const MARGIN = 600;
// The margin before a tail is larger: a secret is recognised by its start, and a private key is thousands of characters long.
const TAIL_MARGIN = 8000;

const SUBJECT_KEYS = ["command", "cmd", ...FILE_KEYS, "pattern", "query", "url", "description", "prompt"];
const WRITTEN_KEYS = ["new_string", "newString", "newText", "new_text", "new_str", "file_text", "content", "contents"];
const PATCH_KEYS = ["patch", "patchText", "input", "command", "cmd"];
const PATCHED_FILE = /^\*\*\* (?:Add|Update|Delete) File: (.+)/;
const TODO_TOOL = /^(?:todo_?write|write_todos|update_plan)$/i;
const MOST_TODOS = 20;
const INSTRUCTION_FILE =
  /(?:^|[\\/])(?:(?:CLAUDE|AGENTS|GEMINI|MEMORY)(?:\.local)?\.md|\.cursorrules|copilot-instructions\.md|(?:memory|rules)[\\/][^\\/]+\.mdc?)$/;

/** One line for a tool call. An edit to an instruction or memory file also keeps the lines that it added. */
export function toolCall(name: string, input: unknown, at: string | null): Turn {
  const parsed = typeof input === "string" ? (tryJson(input) ?? input) : input;
  const fields = asObject(parsed);
  const patched = patchedFiles(parsed);
  const named = FILE_KEYS.map((key) => asText(fields[key])).find(Boolean);
  const file = [...patched.keys(), named].find((path) => path && INSTRUCTION_FILE.test(path));
  const added = file ? (patched.get(file)?.join("\n").trim() ?? addedLines(fields)) : "";
  const subject = patched.size > 0 ? [...patched.keys()].join(" ") : subjectOf(parsed);
  const line = oneLine(`${name} ${excerpt(subject, CALL_CHARACTERS, 0)}`);
  return {
    speaker: "tool",
    actor: "tool",
    text: added ? `${line}\n${excerpt(added, INSTRUCTION_CHARACTERS, 0)}` : line,
    at,
    metadata: {
      tool: name,
      ...(TODO_TOOL.test(name) && { todos: openTodos(fields) }),
      ...(added && { file, instruction_edit: true }),
    },
  };
}

/** The head and tail of a failed call's output. */
export function toolFailure(name: string, output: string, at: string | null): Turn {
  const text = excerpt(output, RESULT_CHARACTERS / 2, RESULT_CHARACTERS / 2).trim() || `${name} failed`;
  return { speaker: "tool", actor: "tool", text, at, metadata: { tool: name, failed: true } };
}

/** The redacted start and end of a text, as a new string: a slice would keep the whole original in memory. */
export function excerpt(raw: string, head: number, tail: number): string {
  const text = withoutPrivate(raw);
  const whole = text.length <= head + MARGIN + (tail > 0 ? tail + TAIL_MARGIN : 0) ? redact(text) : undefined;
  if (whole !== undefined && whole.length <= head + tail) return whole;
  const start = (whole ?? redact(text.slice(0, head + MARGIN))).slice(0, head);
  const end = tail > 0 ? `\n${(whole ?? redact(text.slice(-tail - TAIL_MARGIN))).slice(-tail)}` : "";
  return Buffer.from(`${start}…${end}`).toString();
}

function subjectOf(input: unknown): string {
  if (typeof input === "string") return input;
  const fields = asObject(input);
  const subject = SUBJECT_KEYS.map((key) => fields[key]).find((value) => asText(value) || Array.isArray(value));
  if (Array.isArray(subject)) return subject.filter(asText).join(" ");
  if (typeof subject === "string") return subject;
  return Object.entries(fields)
    .filter(([, value]) => typeof value !== "object")
    .map(([key, value]) => `${key}=${String(value).slice(0, CALL_CHARACTERS + MARGIN)}`)
    .join(" ");
}

function openTodos({ todos, plan }: Record<string, unknown>): string[] {
  return objectsIn(todos ?? plan)
    .filter(({ status }) => status !== "completed" && status !== "cancelled")
    .flatMap(({ content, step, description }) => asText(content ?? step ?? description) ?? [])
    .slice(0, MOST_TODOS)
    .map((item) => excerpt(item, CALL_CHARACTERS, 0));
}

function addedLines(fields: Record<string, unknown>): string {
  return [fields, ...objectsIn(fields.edits)]
    .flatMap((edit) => {
      const before = new Set(
        (asText(edit.old_string ?? edit.oldString ?? edit.oldText ?? edit.old_text ?? edit.old_str) ?? "").split("\n"),
      );
      const written = WRITTEN_KEYS.map((key) => asText(edit[key])).find(Boolean) ?? "";
      return withoutPrivate(written)
        .split("\n")
        .filter((line) => !before.has(line));
    })
    .join("\n")
    .trim();
}

/** The lines that an `apply_patch` envelope adds, by file. It may be the whole input, a field, or part of a shell command. */
function patchedFiles(input: unknown): Map<string, string[]> {
  const isPatch = (value: unknown): value is string => typeof value === "string" && value.includes("*** Begin Patch");
  const fields = asObject(input);
  const given = isPatch(input)
    ? input
    : PATCH_KEYS.map((key) => fields[key]).find((value) => (Array.isArray(value) ? value.some(isPatch) : isPatch(value)));
  const patch = Array.isArray(given) ? given.find(isPatch) : given;
  const files = new Map<string, string[]>();
  if (!isPatch(patch)) return files;
  let added: string[] = [];
  for (const line of withoutPrivate(patch).split("\n")) {
    const file = PATCHED_FILE.exec(line)?.[1]?.trim();
    if (file) {
      added = files.get(file) ?? [];
      files.set(file, added);
    } else if (line.startsWith("+")) added.push(line.slice(1));
  }
  return files;
}
