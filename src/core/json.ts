/** Lenient readers for other programs' JSON: a field of the wrong type reads as absent. */

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function objectsIn(value: unknown): JsonObject[] {
  return asArray(value).filter(isObject);
}

/** The value if it is a string with something in it. */
export function asText(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** The parsed value, or undefined where the text is not JSON. */
export function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A copy of a JSON value with `change` applied to each string value, and `changeKey` to each key. */
export function mapTexts<Value>(value: Value, change: (text: string) => string, changeKey = (key: string) => key): Value {
  if (typeof value === "string") return change(value) as Value;
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change, changeKey)) as Value;
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [changeKey(key), mapTexts(item, change, changeKey)]);
  return Object.fromEntries(entries) as Value;
}

/** For free-form metadata, where keys may hold a user's text just as values do. */
export function mapKeysAndTexts<Value>(value: Value, change: (text: string) => string): Value {
  return mapTexts(value, change, change);
}
