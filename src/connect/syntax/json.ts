import JSON5 from "json5";
import { type ParseError, type ParseOptions, parse, printParseErrorCode } from "jsonc-parser";
import { type Member, type Outline, outline } from "./json-outline.js";
import { appendLines, lineEnding, lineNumber, lineStart, nested, type Path, type Syntax, splice } from "./syntax.js";

export const json = dialect("JSON", checked({ disallowComments: true }));
export const commentedJson = dialect("JSON", checked({}));
export const jsonc = dialect("JSON", checked({ allowTrailingComma: true }));
export const json5 = dialect("JSON5", (text) => (/^(?:\s|\/\/.*\r?\n?)*$/.test(text) ? {} : JSON5.parse(text)));

function dialect(name: string, read: Syntax["parse"]): Syntax {
  return { name, parse: read, set, remove };
}

function checked(options: ParseOptions): Syntax["parse"] {
  return (text) => {
    const errors: ParseError[] = [];
    const value: unknown = parse(text, errors, { ...options, allowEmptyContent: true });
    const [first] = errors;
    if (!first) return value === undefined ? {} : value;
    const fault = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
    throw new Error(`${fault.toLowerCase()} on line ${lineNumber(text, first.offset)}`);
  };
}

function set(text: string, path: Path, value: unknown): string {
  let node = outline(text);
  if (!node) return set(appendLines(text.trim() ? text : "", ["{}"]), path, value);
  for (const [depth, key] of path.entries()) {
    if (!node.members) return splice(text, node.start, node.end, JSON.stringify(nested(path.slice(depth), value)));
    const member: Member | undefined = memberOf(node, key);
    if (!member) return append(text, node, key, nested(path.slice(depth + 1), value));
    node = member.value;
  }
  const spansLines = text.slice(node.start, node.end).includes("\n");
  return splice(text, node.start, node.end, spansLines ? render(text, value, indentAt(text, node.start)) : JSON.stringify(value));
}

// New members go last: Codex identifies a trusted hook by its position, and "$schema" should stay first.
function append(text: string, parent: Outline, key: string | number, value: unknown): string {
  const label = typeof key === "string" ? `${JSON.stringify(key)}: ` : "";
  const last = parent.members?.at(-1);
  const close = parent.end - 1;
  const at = text.slice(0, close).trimEnd().length;
  const outer = indentAt(text, parent.start);
  const startsLine = last && text.slice(lineStart(text, last.start), last.start).trim() === "";
  const indent = startsLine ? indentAt(text, last.start) : outer + indentUnit(text);
  const eol = lineEnding(text);

  const closesLine = text.slice(at, close).includes("\n");
  const isBare = at === parent.start + 1;
  let addition =
    !isBare && !closesLine ? ` ${label}${JSON.stringify(value)}` : eol + indent + label + render(text, value, indent);
  if (!last) return splice(text, at, at, isBare && !closesLine ? addition + eol + outer : addition);
  if (last.comma !== undefined) addition += ",";
  const added = splice(text, at, at, addition);
  return last.comma === undefined ? splice(added, last.value.end, last.value.end, ",") : added;
}

function remove(text: string, path: Path): string {
  let parent: Outline | undefined;
  let member: Member | undefined;
  for (const key of path) {
    parent = parent ? member?.value : outline(text);
    member = parent && memberOf(parent, key);
  }
  if (!parent?.members || !member) return text;
  const end = member.comma === undefined ? member.value.end : member.comma + 1;
  const before = text.slice(0, member.start).trimEnd();
  // If more text follows the member on its line, keep the line break before it, or that text could join a `//` comment above.
  const keepsBreak = !/^[ \t]*\r?\n/.test(text.slice(end, end + 200)) && text.slice(before.length, member.start).includes("\n");
  const rest = splice(text, keepsBreak ? member.start : before.length, end);
  const comma = member.comma === undefined ? parent.members[parent.members.indexOf(member) - 1]?.comma : undefined;
  return comma === undefined ? rest : splice(rest, comma, comma + 1);
}

function memberOf(node: Outline, key: string | number): Member | undefined {
  return node.members?.findLast((member) => member.key === key);
}

function render(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentUnit(text)).replaceAll("\n", lineEnding(text) + indent);
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, offset), offset))?.[0] ?? "";
}

function indentUnit(text: string): string {
  return /^[ \t]+(?=["'\w$])/m.exec(text)?.[0] ?? "  ";
}
