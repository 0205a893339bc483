import { HAMMING_MODULE } from "./hamming.precomputed.js";

/** The Hamming distance from the query to each vector in `signs`. The next call may overwrite the result. */
export type Measure = (signs: Int32Array, query: Int32Array) => Int32Array;

/** The parts of WebAssembly used here. TypeScript ships its types only in the DOM library. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Exports };
};

interface Exports {
  memory: { buffer: ArrayBuffer; grow(pages: number): void };
  run(at: number, end: number, width: number, out: number): void;
}

const PAGE_BYTES = 65_536;

let chosen: Measure | undefined;

/** Prefers WebAssembly, whose popcount instruction counts bits several times faster than JavaScript can. */
export function fastestMeasure(): Measure {
  try {
    chosen ??= inWebAssembly();
  } catch {
    // WebAssembly is unavailable, for example under `ulimit -v` or `--jitless`.
    chosen = inJavaScript;
  }
  return chosen;
}

export function inWebAssembly(): Measure {
  const { memory, run } = new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from(HAMMING_MODULE))).exports;
  return (signs, query) => {
    const count = signs.length / query.length;
    const end = query.byteLength + signs.byteLength;
    const lacking = end + 4 * count - memory.buffer.byteLength;
    if (lacking > 0) memory.grow(Math.ceil(lacking / PAGE_BYTES));
    const words = new Int32Array(memory.buffer);
    words.set(query);
    words.set(signs, query.length);
    if (count > 0) run(query.byteLength, end, query.byteLength, end);
    return words.subarray(end / 4, end / 4 + count);
  };
}

export function inJavaScript(signs: Int32Array, query: Int32Array): Int32Array {
  return new Int32Array(signs.length / query.length).map((_, vector) => {
    let distance = 0;
    for (let word = 0; word < query.length; word++) {
      const bits = (signs[vector * query.length + word] as number) ^ (query[word] as number);
      const pairs = bits - ((bits >>> 1) & 0x55555555);
      const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
      distance += Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
    }
    return distance;
  });
}
