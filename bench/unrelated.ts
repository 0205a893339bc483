import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fillVectors } from "../src/ingest/vectors.js";
import type { Embedder } from "../src/models/embedder.js";
import { searchExcerpts } from "../src/recall/search/excerpts.js";
import { readQuestion } from "../src/recall/search/question.js";
import { searchRecords } from "../src/recall/search/search.js";
import { openSqliteStore } from "../src/store/sqlite/open.js";
import type { Store } from "../src/store/store.js";
import { CLI, timed } from "./timing.js";

const LIMIT = 5;

/** Imports a set of labelled sessions, and counts how many of the unrelated `questions` correctly get no search results. */
export async function measureUnrelated(set: string, questions: string[], scratch: string, embedder?: Embedder): Promise<object> {
  for (const line of readFileSync(join(set, "labels.jsonl"), "utf8").trim().split("\n")) {
    const { id, file, profile }: { id: string; file: string; profile: string } = JSON.parse(line);
    const flags = ["--source-profile", profile, "--scope-type", "custom", "--scope", id];
    timed({ words: [process.execPath, CLI, "trace", "import", join(set, file), ...flags], env: { HOME: scratch }, cwd: scratch });
  }
  const store = await openSqliteStore(join(scratch, ".lerim", "lerim.db"));
  try {
    if (embedder) for await (const _ of fillVectors(store, embedder));
    const keywords = await countSilent(store, questions);
    return { questions: questions.length, keywords, hybrid: embedder && (await countSilent(store, questions, embedder)) };
  } finally {
    await store.close();
  }
}

async function countSilent(store: Store, questions: string[], embedder?: Embedder): Promise<number> {
  let silent = 0;
  for (const text of questions) {
    const question = await readQuestion(store, text, { embedder });
    const { excerpts, leads } = await searchExcerpts(store, question, {}, LIMIT);
    const rows = await searchRecords(store, question, {}, LIMIT, leads);
    silent += Number(rows.length + excerpts.length === 0);
  }
  return silent;
}
