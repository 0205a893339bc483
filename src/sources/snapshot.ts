/**
 * A parser's state as plain data. Its strings are listed separately, each once, so that they can be checked for secrets before
 * saving.
 */
export interface Snapshot {
  texts: string[];
  cells: number[];
}

/** A class whose instances hold data only. */
export type Kind = abstract new (...given: never[]) => object;

const CONSTANTS: unknown[] = [undefined, null, false, true];
const PLAIN: Kind[] = [Array, Set, Map, Object];
// A non-negative cell is an index into `texts`. A cell of `INSTANCE - n` starts an object of the nth class.
const [CONSTANT, NUMBER, SEEN, INSTANCE] = [-1, -2, -3, -4];

/** Serialises a parser's state. Throws for a value that `restoreSnapshot` could not reproduce. */
export function takeSnapshot(state: object, kinds: Kind[]): Snapshot {
  const prototypes = [...PLAIN, ...kinds].map(({ prototype }) => prototype);
  const texts = new Map<string, number>();
  const seen = new Map<unknown, number>();
  const cells: number[] = [];
  const write = (value: unknown): void => {
    if (typeof value === "string") {
      if (!texts.has(value)) texts.set(value, texts.size);
      cells.push(texts.get(value) as number);
    } else if (Number.isFinite(value)) cells.push(NUMBER, value as number);
    else if (typeof value !== "object" || value === null) cells.push(CONSTANT, indexIn(value, CONSTANTS));
    else if (seen.has(value)) cells.push(SEEN, seen.get(value) as number);
    else {
      seen.set(value, seen.size);
      const parts = partsOf(value);
      cells.push(INSTANCE - indexIn(Object.getPrototypeOf(value), prototypes), parts.length);
      for (const part of parts) write(part);
    }
  };
  write(state);
  return { texts: [...texts.keys()], cells };
}

export function restoreSnapshot({ texts, cells }: Snapshot, kinds: Kind[]): unknown {
  const known = [...PLAIN, ...kinds];
  const seen: unknown[] = [];
  let at = 0;
  const read = (): unknown => {
    const cell = cells[at++] as number;
    if (cell >= 0) return texts[cell];
    const number = cells[at++] as number;
    if (cell > INSTANCE) return cell === NUMBER ? number : (cell === SEEN ? seen : CONSTANTS)[number];
    const kind = known[INSTANCE - cell] as Kind;
    const value = PLAIN.includes(kind) ? Reflect.construct(kind, []) : Object.create(kind.prototype);
    seen.push(value);
    if (kind === Array) for (let left = number; left > 0; left--) value.push(read());
    else if (kind === Set) for (let left = number; left > 0; left--) value.add(read());
    else if (kind === Map) for (let left = number; left > 0; left -= 2) value.set(read(), read());
    else for (let left = number; left > 0; left -= 2) value[read() as string] = read();
    return value;
  };
  return read();
}

function partsOf(value: object): unknown[] {
  if (Array.isArray(value)) return value;
  if (value instanceof Set) return [...value];
  if (Object.hasOwn(value, "__proto__")) throw new Error("A snapshot cannot hold the key __proto__.");
  const parts: unknown[] = [];
  for (const [key, part] of value instanceof Map ? value : Object.entries(value)) parts.push(key, part);
  return parts;
}

function indexIn(value: unknown, among: unknown[]): number {
  const place = among.indexOf(value);
  if (place < 0) throw new Error("A snapshot holds only data, and instances of the kinds that it was given.");
  return place;
}
