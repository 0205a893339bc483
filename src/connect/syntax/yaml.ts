import { isMap, isScalar, type Pair, type ParsedNode, parseDocument, stringify, type YAMLMap } from "yaml";
import {
  appendLines,
  lineEnd,
  lineEnding,
  lineNumber,
  lineStart,
  nested,
  type Path,
  removeLines,
  type Syntax,
  splice,
} from "./syntax.js";

type Entry = Pair<ParsedNode, ParsedNode | null>;

export const yaml: Syntax = { name: "YAML", parse: read, set, remove };

function read(text: string): unknown {
  const document = parseDocument(text, { merge: true, prettyErrors: false });
  const [first] = document.errors;
  if (first) throw new Error(`${first.code.toLowerCase().replaceAll("_", " ")} on line ${lineNumber(text, first.pos[0])}`);
  return document.toJS() ?? {};
}

function set(text: string, path: Path, value: unknown): string {
  const trail = follow(text, path);
  const rest = nested(path.slice(trail.length), value);
  const last = trail.at(-1);
  const node = last ? last.entry.value : parseDocument(text).contents;
  const eol = lineEnding(text);

  if (last && trail.length === path.length) {
    const start = last.entry.key.range[0];
    const field = nested(path.slice(-1), value);
    const pair = last.map.flow ? flow(field) : block(field, column(text, start)).join(eol).trimStart();
    return splice(text, start, endOf(text, last.entry), pair);
  }
  if (isMap(node) && node.flow) {
    return splice(text, node.range[0] + 1, node.range[0] + 1, flow(rest) + (node.items.length ? ", " : ""));
  }
  const indent = isMap(node) ? column(text, node.range[0]) : undefined;
  if (!last) {
    const end = text.search(/^\.\.\.(?:\s|$)/m);
    const at = end < 0 ? text.length : end;
    return appendLines(text.slice(0, at), block(rest, indent ?? 0)) + text.slice(at);
  }
  if (isScalar(node) && node.source) return splice(text, node.range[0], node.range[1], JSON.stringify(rest));
  // Insert directly below the parent's key, so that the new lines cannot end up under a comment or inside a block scalar.
  const at = lineEnd(text, last.entry.key.range[1]);
  return splice(text, at, at, eol + block(rest, indent ?? column(text, last.entry.key.range[0]) + 2).join(eol));
}

function remove(text: string, path: Path): string {
  const found = follow(text, path)[path.length - 1];
  if (!found) return text;
  const [start, end] = [found.entry.key.range[0], endOf(text, found.entry)];
  if (!found.map.flow) return removeLines(text, start, end);
  return splice(text, start, end + (/^\s*, ?/.exec(text.slice(end))?.[0].length ?? 0));
}

/** The map entries along the path, up to the first key that is missing. */
function follow(text: string, path: Path): { map: YAMLMap.Parsed; entry: Entry }[] {
  const trail = [];
  let node: ParsedNode | null = parseDocument(text).contents;
  for (const key of path) {
    if (!isMap(node)) break;
    const entry: Entry | undefined = node.items.find((item) => isScalar(item.key) && item.key.value === key);
    if (!entry) break;
    trail.push({ map: node, entry });
    node = entry.value;
  }
  return trail;
}

// Where an entry's content ends. The parser's range for a block includes the comments after it, which belong to the next entry.
function endOf(text: string, entry: Entry): number {
  const { value } = entry;
  const last = isMap(value) && !value.flow ? value.items.at(-1) : undefined;
  if (last) return endOf(text, last);
  const content = text.slice(0, (value ?? entry.key).range[1]).trimEnd();
  return (isScalar(value) ? content : content.replace(/(?:\s*\n[ \t]*#.*)+$/, "")).length;
}

function column(text: string, offset: number): number {
  return offset - lineStart(text, offset);
}

// Write as YAML 1.1, which quotes strings such as `yes` that a 1.1 parser would not read as text.
function block(value: unknown, indent: number): string[] {
  const lines = stringify(value, { version: "1.1", lineWidth: 0 }).trimEnd().split("\n");
  return lines.map((line) => " ".repeat(indent) + line);
}

function flow(map: unknown): string {
  return JSON.stringify(map, null, 1).replace(/\n */g, " ").slice(1, -1).trim();
}
