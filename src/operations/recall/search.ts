import * as z from "zod";
import { LerimError } from "../../core/errors.js";
import { isNoteHolder } from "../../core/session.js";
import { embedLatestRecords } from "../../ingest/vectors.js";
import { openEmbedder } from "../../models/embed.js";
import type { Embedder } from "../../models/embedder.js";
import { withFileRecordsFirst } from "../../recall/search/by-path.js";
import { searchExcerpts, withWhose } from "../../recall/search/excerpts.js";
import { readQuestion } from "../../recall/search/question.js";
import { searchRecords } from "../../recall/search/search.js";
import { selectForRecall } from "../../recall/selection.js";
import { unrestrictedStore } from "../../store/acting.js";
import { vectorModel } from "../../store/search/indexes.js";
import type { Store } from "../../store/store.js";
import { customerInput, limit, queryText, recordInputs, scopeInputs, time } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";
import { describeSelection } from "../records/records.js";

/** Before searching, embed up to this many of the newest records that lack a vector, so that semantic search finds them. */
const LATEST_RECORDS = 16;

const input = z
  .object({
    query: queryText.describe("A question, some words, or a file's path"),
    ...scopeInputs,
    ...customerInput,
    ...recordInputs,
    agent: z.string().optional().describe("Only this agent or source"),
    since: time("start").describe("Only what was said at or after this time"),
    until: time("end").describe("Only what was said at or before this time"),
    valid_at: time("end").describe("What held at this time"),
    limit: limit(8, 50),
  })
  .refine(({ since, until }) => !since || !until || since <= until, "The time in since is after the time in until. Swap them.");

export const search = operation({
  summary: "Find the records and passages of conversation that bear on a question.",
  access: "read",
  scopeSafe: true,
  hostPaths: { scope: "text" },
  input,
  async run({ query, kind, record_role: role, status, since, until, valid_at: validAt, ...asked }, context) {
    const place = await placeOf(context);
    const { store, config, env } = place;
    const selection = await selectForRecall(place, asked);
    const { scopes, reader } = selection;
    const agent =
      asked.agent && ((await import("../../ingest/capture/connected-sources.js")).findSource(asked.agent)?.id ?? asked.agent);
    const embedder = await openEmbedder(config, env);
    // On a shared database the workers embed new records, so a search does not write and never waits for a write lock.
    if (embedder && !store.traits.hasWorkers) await embedLatest(unrestrictedStore(store), embedder);
    const question = await readQuestion(store, query, { embedder, floor: config.settings.embeddings.floor, askedAt: validAt });

    const records = { scopes, reader, kinds: kind && [kind], role, status, agent, saidSince: since, saidUntil: until, validAt };
    const passages = { scopes, agent, since, until: [until, validAt].sort()[0] };
    // A passage has no kind or role, so it cannot meet a filter on one.
    const { excerpts: found, leads } =
      kind || role ? { excerpts: [] } : await searchExcerpts(store, question, passages, asked.limit);
    const excerpts = found
      .filter((excerpt) => !(isNoteHolder(excerpt.session_id) && excerpt.agent === reader))
      .map((excerpt) => withWhose(excerpt, config));
    const matched = await searchRecords(store, question, records, asked.limit, leads);
    const rows = await withFileRecordsFirst(store, { query, cwd: env.cwd }, records, matched, asked.limit);
    const mode = question.meaning ? ("hybrid" as const) : ("keywords" as const);
    return { query, rows, excerpts, mode, ...(await describeSelection(store, selection)) };
  },
});

async function embedLatest(store: Store, embedder: Embedder): Promise<void> {
  if (((await vectorModel(store)) ?? embedder.model) !== embedder.model) return;
  try {
    await embedLatestRecords(store, embedder, LATEST_RECORDS);
  } catch (error) {
    // A store that cannot be written can still be searched.
    if (!(error instanceof LerimError && error.code === "store_unavailable")) throw error;
  }
}
