import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Embedder } from "../src/models/embedder.js";

const DIMENSIONS = 384;

/** Numbers from 0 to 1, the same in every run. */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
}

/** Random vectors stored under a real model's name: as costly to search as real embeddings, and far cheaper to make. */
export function syntheticEmbedder(model: string): Embedder {
  const random = seededRandom(1);
  const direction = (): Float32Array => {
    const vector = new Float32Array(DIMENSIONS);
    for (let at = 0; at < DIMENSIONS; at++) vector[at] = (random() - 0.5) * Math.sqrt(12 / DIMENSIONS);
    return vector;
  };
  return { model, embed: async (texts) => texts.map(direction) };
}

/** The model's whole words, which its tokenizer lists from the commonest down. */
export function vocabularyOf(folder: string): string[] {
  const { vocab } = JSON.parse(readFileSync(join(folder, "tokenizer.json"), "utf8")).model;
  return Object.keys(vocab).filter((token) => /^[a-z]{2,}$/.test(token));
}

/** Random words whose frequencies follow Zipf's law, given a vocabulary sorted from the commonest down. */
export function zipfText(vocabulary: string[], random: () => number, words: number): string {
  return Array.from({ length: words }, () => vocabulary[Math.floor(vocabulary.length ** random()) - 1]).join(" ");
}
