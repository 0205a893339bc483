import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import type { Embedder } from "./embedder.js";

const MOST_TOKENS = 256;
const MOST_CHARACTERS = MOST_TOKENS * 8;

/** What we use of onnxruntime-node. It is optional, so its own types may be absent. */
interface Runtime {
  Tensor: new (type: "int64", data: BigInt64Array, dimensions: number[]) => object;
  InferenceSession: { create(path: string, options: object): Promise<Graph> };
}

interface Graph {
  inputNames: string[];
  outputNames: string[];
  run(inputs: Record<string, object>): Promise<Record<string, { data: Float32Array; dims: number[] }>>;
}

export async function loadEmbedder(model: string, folder: string, path: string): Promise<Embedder> {
  const { InferenceSession, Tensor } = createRequire(import.meta.url)("onnxruntime-node") as Runtime;
  const read = (file: string): object => JSON.parse(readFileSync(join(folder, file), "utf8"));
  const tokenizer = new Tokenizer(read("tokenizer.json"), read("tokenizer_config.json"));
  // One thread, so that background indexing does not slow the person's own work.
  const graph = await InferenceSession.create(path, { intraOpNumThreads: 1, interOpNumThreads: 1, logSeverityLevel: 4 });

  async function embedOne(text: string): Promise<Float32Array> {
    const all: number[] = tokenizer.encode(text.slice(0, MOST_CHARACTERS)).ids;
    const ids = all.length > MOST_TOKENS ? [...all.slice(0, MOST_TOKENS - 1), ...all.slice(-1)] : all;
    const valuesOf = (input: string): BigInt64Array =>
      BigInt64Array.from(ids, (id) => BigInt(input === "input_ids" ? id : input === "attention_mask"));
    const inputs = graph.inputNames.map((name) => [name, new Tensor("int64", valuesOf(name), [1, ids.length])]);
    const output = (await graph.run(Object.fromEntries(inputs)))[graph.outputNames[0] ?? ""];
    if (!output) throw new Error("The graph has no output.");
    return normalisedMean(output.data, output.dims.at(-1) ?? 0);
  }

  return {
    model,
    // No batching: a quantised graph takes its scale from the whole batch, so a text's vector would depend on the other texts.
    async embed(texts) {
      const vectors: Float32Array[] = [];
      for (const text of texts) vectors.push(await embedOne(text));
      return vectors;
    },
  };
}

function normalisedMean(rows: Float32Array, width: number): Float32Array {
  const sum = new Float32Array(width);
  for (let row = 0; row < rows.length; row += width) {
    for (let at = 0; at < width; at++) sum[at] = (sum[at] as number) + (rows[row + at] as number);
  }
  const length = Math.hypot(...sum) || 1;
  return sum.map((value) => value / length);
}
