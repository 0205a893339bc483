import { isDeepStrictEqual } from "node:util";
import { LerimError, messageOf } from "../core/errors.js";
import { isObject, type JsonObject } from "../core/json.js";
import { type Path, type Syntax, valueAt } from "./syntax/syntax.js";

/** A config file's text and parsed data. Each edit is parsed again, and refused if it changed anything but the intended key. */
export class Document {
  readonly data: JsonObject;
  private readonly mark: string;
  private readonly body: string;

  constructor(
    readonly file: string,
    private readonly syntax: Syntax,
    readonly text: string,
  ) {
    this.mark = text.startsWith("\ufeff") ? "\ufeff" : "";
    this.body = text.slice(this.mark.length);
    let data: unknown;
    try {
      data = syntax.parse(this.body);
    } catch (error) {
      throw this.refusal(`is not valid ${syntax.name} (${messageOf(error)})`);
    }
    if (!isObject(data)) throw this.refusal("does not hold a map of settings at its top level");
    this.data = data;
  }

  get(path: Path): unknown {
    return valueAt(this.data, path);
  }

  set(path: Path, value: unknown): Document {
    if (isDeepStrictEqual(plain(this.get(path)), value)) return this;
    for (const [depth, key] of path.entries()) this.expect(path.slice(0, depth), typeof key === "number" ? "list" : "map");
    return this.edit(path, value, () => this.syntax.set(this.body, path, value));
  }

  /** With `original`, also removes the parent maps and lists that become empty, unless the original had them. */
  remove(path: Path, original?: Document): Document {
    const rest = this.edit(path, undefined, () => this.syntax.remove(this.body, path));
    const parent = path.slice(0, -1);
    const ours = original && parent.length > 0 && original.get(parent) === undefined;
    return ours && isEmpty(rest.get(parent)) ? rest.remove(parent, original) : rest;
  }

  /** Throws if the value at the path is present and is not of this kind. */
  expect(path: Path, kind: "map" | "list"): void {
    const value = this.get(path);
    if (value === undefined || value === null || (kind === "map" ? isObject(value) : Array.isArray(value))) return;
    throw this.refusal(`has something other than a ${kind} at "${path.join(".")}"`);
  }

  /**
   * Whether the two differ at most in how empty values are written (`{}`, `[]`, `null`), which add-then-remove does not preserve.
   */
  resembles(other: Document): boolean {
    return looseText(this.text) === looseText(other.text) && sameData(this.data, other.data);
  }

  refusal(fault: string, remedy = "Fix it, then run the command again."): LerimError {
    return new LerimError("config_invalid", `${this.file} ${fault}, so it was left untouched. ${remedy}`);
  }

  private edit(path: Path, value: unknown, change: () => string): Document {
    const unsafe = this.refusal(
      `is laid out in a way that Lerim cannot edit safely at "${path.join(".")}"`,
      value === undefined ? "Remove that key by hand." : `Set that key by hand to: ${JSON.stringify(value)}`,
    );
    let edited: Document;
    try {
      edited = new Document(this.file, this.syntax, this.mark + change());
    } catch {
      throw unsafe;
    }
    if (!sameData(edited.data, withValue(this.data, path, value))) throw unsafe;
    return edited;
  }
}

function withValue(data: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const inner = withValue(valueAt(data, [key]), rest, value);
  if (typeof key === "string") return { ...(isObject(data) ? data : {}), [key]: inner };
  return (Array.isArray(data) ? data : []).toSpliced(key, 1, ...(inner === undefined ? [] : [inner]));
}

function sameData(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(plain(a, true), plain(b, true));
}

/**
 * Normalises parsed data for comparison. Parsers give maps different prototypes, and an empty map may be absent, null or `{}`.
 */
function plain(value: unknown, dropEmpty = false): unknown {
  if (Array.isArray(value)) return value.map((item) => plain(item, dropEmpty));
  if (!isObject(value) || value instanceof Date) return value;
  const entries = Object.entries(value).map(([key, inner]) => [key, plain(inner, dropEmpty)] as const);
  return Object.fromEntries(entries.filter(([, inner]) => !(dropEmpty && isEmpty(inner))));
}

function isEmpty(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === "object" && Object.keys(value).length === 0);
}

function looseText(text: string): string {
  return text.replace(/[ \t]*(?:\{\s*\}|\[\s*\]|\bnull\b|~)/g, "").trimEnd();
}
