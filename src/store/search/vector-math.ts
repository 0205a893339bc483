import { fastestMeasure } from "../sqlite/hamming.js";

/** The sign of each component of many vectors, packed `width` words to a vector. */
export interface SignBlock {
  ids: Float64Array;
  signs: Int32Array;
}

const PADDED_WORDS = 4;

/** A vector's signs, one bit for each component, padded to a multiple of 128 bits. */
export function signsOf(vector: Float32Array): Int32Array {
  const signs = new Int32Array(Math.ceil(vector.length / 32 / PADDED_WORDS) * PADDED_WORDS);
  for (let at = 0; at < vector.length; at++) {
    if ((vector[at] as number) > 0) signs[at >> 5] = (signs[at >> 5] as number) | (1 << (at & 31));
  }
  return signs;
}

/** Quantises a vector to one byte for each component. The scale is dropped, since a cosine needs only the direction. */
export function quantise(vector: Float32Array): Int8Array {
  let largest = Number.MIN_VALUE;
  for (const value of vector) largest = Math.max(largest, Math.abs(value));
  const bytes = new Int8Array(vector.length);
  for (let at = 0; at < vector.length; at++) bytes[at] = Math.round(((vector[at] as number) / largest) * 127);
  return bytes;
}

/** The cosine between a vector of length 1 and a quantised one. */
export function cosine(unit: Float32Array, bytes: Int8Array): number {
  let dot = 0;
  let square = 0;
  for (let at = 0; at < unit.length; at++) {
    const value = bytes[at] as number;
    dot += value * (unit[at] as number);
    square += value * value;
  }
  return square > 0 ? dot / Math.sqrt(square) : 0;
}

/** The ids of the `limit` vectors whose sign bits are nearest to the query's by Hamming distance, nearest first. */
export function nearestBySign(
  blocks: SignBlock[],
  query: Int32Array,
  limit: number,
  accepts?: (id: number) => boolean,
): number[] {
  const measure = fastestMeasure();
  const tally = new Int32Array(query.length * 32 + 1);
  const near: { id: number; distance: number }[] = [];
  let furthest = tally.length - 1;
  let held = 0;
  for (const { ids, signs } of blocks) {
    const distances = measure(signs, query);
    for (let at = nextWithin(distances, 0, furthest); at >= 0; at = nextWithin(distances, at + 1, furthest)) {
      const [id, distance] = [ids[at] as number, distances[at] as number];
      if (accepts && !accepts(id)) continue;
      near.push({ id, distance });
      tally[distance] = (tally[distance] as number) + 1;
      held += 1;
      while (held - (tally[furthest] as number) >= limit) held -= tally[furthest--] as number;
    }
  }
  return near
    .filter(({ distance }) => distance <= furthest)
    .sort((a, b) => a.distance - b.distance)
    .slice(0, limit)
    .map(({ id }) => id);
}

function nextWithin(distances: Int32Array, from: number, furthest: number): number {
  for (let at = from; at < distances.length; at++) if ((distances[at] as number) <= furthest) return at;
  return -1;
}
