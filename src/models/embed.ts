import type { Config } from "../core/config/config.js";
import type { Environment } from "../core/environment.js";
import { messageOf } from "../core/errors.js";
import { locateModel } from "./embed-files.js";
import type { Embedder } from "./embedder.js";

export type EmbedderState = { embedder: Embedder; reason?: undefined } | { embedder?: undefined; reason: string };

// Loading a model takes longer than a hundred searches, so it is cached for the life of the process.
const loaded = new Map<string, Embedder>();

/** The configured embedding model, or undefined where it is switched off, not downloaded, or cannot run. */
export async function openEmbedder(config: Config, env: Environment): Promise<Embedder | undefined> {
  return (await tryEmbedder(config, env)).embedder;
}

/** The embedding model, or why there is none and what to do about it. */
export async function tryEmbedder(config: Config, env: Environment): Promise<EmbedderState> {
  if (!config.settings.embeddings.enabled) return { reason: "[embeddings] enabled is false in the config." };
  const { model, folder, graph } = locateModel(config, env);
  if (!graph) {
    const remedy = model === folder ? "It needs tokenizer.json, tokenizer_config.json and model.onnx." : "Run: lerim models pull";
    return { reason: `There is no embedding model in ${folder}. ${remedy}` };
  }
  try {
    const embedder = loaded.get(graph) ?? (await (await import("./embed-onnx.js")).loadEmbedder(model, folder, graph));
    loaded.set(graph, embedder);
    return { embedder };
  } catch (error) {
    const remedy = "Run lerim models pull, or install Lerim again with its optional dependencies.";
    return { reason: `The embedding model in ${folder} cannot run (${messageOf(error).split("\n")[0]}). ${remedy}` };
  }
}
