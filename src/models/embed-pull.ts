import { join } from "node:path";
import { type Config, DEFAULT_EMBEDDING_MODEL } from "../core/config/config.js";
import type { Environment } from "../core/environment.js";
import { LerimError, messageOf } from "../core/errors.js";
import { fetchWithProxy } from "../runtime/fetch.js";
import { download, type RemoteFile } from "./download.js";
import { GRAPH_FILES, locateModel, TOKENIZER_FILES } from "./embed-files.js";

/** The default model is pinned to a revision, because search's minimum similarity is tuned to it. */
const PINNED_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9";
const PINNED_FILES: [name: string, bytes: number, checksum: string][] = [
  ["tokenizer.json", 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"],
  ["tokenizer_config.json", 366, "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3"],
  ["onnx/model_quantized.onnx", 22_972_370, "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"],
];

type ModelFile = RemoteFile & { name: string };

export interface Pulled {
  model: string;
  folder: string;
  files: { name: string; bytes: number; status: "kept" | "downloaded" }[];
}

/** Downloads the configured model's missing or damaged files. Does nothing if `[embeddings] folder` is set. */
export async function pullModel(
  config: Config,
  env: Environment,
  onBytes: (done: number, total: number) => void,
): Promise<Pulled> {
  const { model, folder } = locateModel(config, env);
  if (config.settings.embeddings.folder) return { model, folder, files: [] };
  const hub = (env.vars.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  try {
    if (/^(1|true|yes|on)$/i.test(env.vars.HF_HUB_OFFLINE ?? "")) throw new Error("HF_HUB_OFFLINE is set");
    const wanted = await filesOf(`${hub}/${model}/resolve`, model);
    const bytesOf = (some: { bytes: number }[]): number => some.reduce((sum, { bytes }) => sum + bytes, 0);
    const files: Pulled["files"] = [];
    for (const file of wanted) {
      const status = await download(file, join(folder, file.name), (held) => onBytes(bytesOf(files) + held, bytesOf(wanted)));
      files.push({ name: file.name, bytes: file.bytes, status });
    }
    return { model, folder, files };
  } catch (cause) {
    if (cause instanceof LerimError) throw cause;
    const reason = messageOf((cause as Error).cause ?? cause);
    const remedy = "lerim models pull goes on from where it stopped. HF_ENDPOINT names a mirror; [embeddings] folder, a copy.";
    throw new LerimError("model_unavailable", `${model} could not be downloaded from ${hub} (${reason}). ${remedy}`, { cause });
  }
}

async function filesOf(base: string, model: string): Promise<ModelFile[]> {
  if (model === DEFAULT_EMBEDDING_MODEL) {
    return PINNED_FILES.map(([name, bytes, checksum]) => ({ name, bytes, checksum, url: `${base}/${PINNED_REVISION}/${name}` }));
  }
  const files: ModelFile[] = [];
  for (const choices of [...TOKENIZER_FILES.map((name) => [name]), GRAPH_FILES]) {
    let found: ModelFile | undefined;
    for (const name of choices) found ??= await describe(`${base}/main/${name}`, name);
    const remedy = "Set [embeddings] model to a public model with ONNX weights.";
    if (!found) throw new LerimError("model_unavailable", `The hub has no ${choices[0]} for ${model}. ${remedy}`);
    files.push(found);
  }
  return files;
}

/** Gets a file's size and checksum. For a large file they are in the headers of the hub's redirect, so that is not followed. */
async function describe(url: string, name: string, redirects = 5): Promise<ModelFile | undefined> {
  const request = { headers: { "accept-encoding": "identity" }, signal: AbortSignal.timeout(30_000) };
  const { status, headers } = await fetchWithProxy(url, { ...request, method: "HEAD", redirect: "manual" });
  if ([401, 403, 404].includes(status)) return undefined;
  const next = headers.get("location");
  if (next && !headers.has("x-linked-size") && redirects > 0) return describe(new URL(next, url).href, name, redirects - 1);
  if (status >= 400) throw new Error(`HTTP ${status}`);
  const checksum = /\b(?:[0-9a-f]{64}|[0-9a-f]{40})\b/.exec(headers.get("x-linked-etag") ?? headers.get("etag") ?? "")?.[0];
  if (!checksum) throw new Error(`it gives no checksum for ${name}`);
  return { name, url, checksum, bytes: Number(headers.get("x-linked-size") ?? headers.get("content-length")) };
}
