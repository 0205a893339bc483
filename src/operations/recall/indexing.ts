import * as z from "zod";
import { embedAll } from "../../background/embed-all.js";
import { tryEmbedder } from "../../models/embed.js";
import { countWaitingForVectors, vectorModel } from "../../store/search/indexes.js";
import { rebuildIndexes } from "../../store/search/rebuild.js";
import type { Context } from "../framework/contract.js";
import { flag } from "../framework/inputs.js";
import { operation } from "../framework/operation.js";

export interface SearchStatus {
  mode: "hybrid" | "keywords";
  model: string | null;
  /** Why search is using keywords without vectors, and how to fix that. */
  reason: string | null;
  /** How many records and passages have not been embedded yet. */
  pending: { records: number; passages: number };
}

export const index = operation({
  summary: "Embed every record and passage that has no vector yet.",
  access: "write",
  adminOnly: true,
  input: z.object({
    rebuild: flag("First make the keyword indexes anew, and drop every vector"),
    no_wait: flag("If another process is embedding, stop instead of waiting for it"),
  }),
  async run({ rebuild, no_wait }, context) {
    const { config, env, onProgress } = context;
    const store = await context.store();
    if (rebuild) await rebuildIndexes(store, (done, total) => onProgress?.({ stage: "Indexing", done, total }));
    const { embedder } = await tryEmbedder(config, env);
    const embedded = embedder ? await embedAll(embedder, no_wait, { ...context, store }) : 0;
    return { rebuilt: rebuild, embedded, ...(await searchStatus(context)) };
  },
});

export async function searchStatus({ config, env, store: open }: Context): Promise<SearchStatus> {
  const store = await open();
  const { embedder, reason } = await tryEmbedder(config, env);
  const pending = await countWaitingForVectors(store);
  if (!embedder) return { mode: "keywords", model: null, reason, pending };
  const stored = (await vectorModel(store)) ?? embedder.model;
  if (stored === embedder.model) return { mode: "hybrid", model: stored, reason: null, pending };
  return { mode: "keywords", model: embedder.model, reason: `The stored vectors are from ${stored}. Run: lerim index`, pending };
}
