/** Keys from the root of a document. A number is a position in a list. */
export type Path = readonly (string | number)[];

/**
 * Edits a config format by splicing text, so that every byte outside the edit is kept. `remove` undoes `set` of a new key, except
 * for white space inside an emptied map. The text must be valid and have no byte-order mark.
 */
export interface Syntax {
  name: string;
  /** A blank document is an empty map. Throws an error that gives the line, and never the text, which may hold a secret. */
  parse(text: string): unknown;
  /** Creates the maps above the path as needed. */
  set(text: string, path: Path, value: unknown): string;
  remove(text: string, path: Path): string;
}

export function splice(text: string, start: number, end: number, insertion = ""): string {
  return text.slice(0, start) + insertion + text.slice(end);
}

export function lineEnding(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? "\n";
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

export function lineEnd(text: string, offset: number): number {
  const newline = text.indexOf("\n", offset);
  return newline < 0 ? text.length : newline - (text[newline - 1] === "\r" ? 1 : 0);
}

export function lineNumber(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

/** Appends lines. The result ends in a line break only if the text did, or was empty. */
export function appendLines(text: string, lines: string[]): string {
  const eol = lineEnding(text);
  return text === "" || text.endsWith("\n") ? text + lines.join(eol) + eol : text + eol + lines.join(eol);
}

/** Removes the whole lines that a range touches. */
export function removeLines(text: string, start: number, end: number): string {
  const [first, last] = [lineStart(text, start), lineEnd(text, end)];
  return first > 0 ? splice(text, lineEnd(text, first - 1), last) : text.slice(last).replace(/^\r?\n/, "");
}

/** The value wrapped in a map for each key of the path, or a list for each number. */
export function nested(path: Path, value: unknown): unknown {
  return path.reduceRight((inner, key) => (typeof key === "number" ? [inner] : { [key]: inner }), value);
}

export function valueAt(root: unknown, path: Path): unknown {
  let value = root;
  for (const key of path) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as Record<string | number, unknown>)[key];
  }
  return value;
}
