import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sanitise } from "../src/core/redaction/sanitise.js";
import { scopeOf } from "../src/core/scope.js";
import { capture } from "../src/ingest/capture/capture.js";
import { fillVectors } from "../src/ingest/vectors.js";
import type { Embedder } from "../src/models/embedder.js";
import { type Excerpt, searchExcerpts } from "../src/recall/search/excerpts.js";
import { readQuestion } from "../src/recall/search/question.js";
import { openPostgresStore } from "../src/store/postgres/open.js";
import { saveScope } from "../src/store/scopes.js";
import { openSqliteStore } from "../src/store/sqlite/open.js";
import type { Store } from "../src/store/store.js";
import type { Stage } from "../src/store/tables.js";
import { queryOn } from "../test/support/postgres.js";
import type { GoldQuestion, Haystack } from "./haystacks.js";

/** The maximum of `lerim search --limit`. */
export const LIMIT = 50;

export interface Embedding {
  embedder: Embedder;
  stages: readonly Stage[];
}

/** One question's retrieval metrics. A metric is absent where the benchmark's protocol does not score it for that question. */
export type Marks = Partial<Record<"any@1" | "any@5" | "all@5" | "mrr" | "turn any@1" | "turn any@5", number>>;

/** Mean metrics as percentages, and the number of questions, keyed by search mode and split, as in "hybrid dev". */
export type Figures = Record<string, Marks & { n: number }>;

/**
 * Loads each haystack into a fresh store and scores its questions with keyword search and, given `embedding`, hybrid search. If
 * `database` is given, Lerim's schemas there are dropped before each haystack.
 */
export async function measureQuality(haystacks: Iterable<Haystack>, embedding?: Embedding, database?: string): Promise<Figures> {
  const marks: Record<string, Marks[]> = {};
  for (const haystack of haystacks) {
    const ask = async (store: Store): Promise<void> => {
      for (const gold of haystack.questions) {
        for (const embedder of embedding ? [undefined, embedding.embedder] : [undefined]) {
          const question = await readQuestion(store, gold.text, { embedder, askedAt: gold.askedAt });
          const marked = mark((await searchExcerpts(store, question, {}, LIMIT)).excerpts, gold);
          for (const split of [haystack.split, "all"]) {
            const group = `${embedder ? "hybrid" : "keywords"} ${split}`;
            marks[group] = [...(marks[group] ?? []), marked];
          }
        }
      }
    };
    await withStoreOf(haystack, embedding, ask, database);
  }
  return Object.fromEntries(
    Object.entries(marks)
      .map(([group, some]) => [group, summarise(some)])
      .sort(),
  );
}

/** Runs `work` on a temporary store of the haystack's sessions. No records are extracted: these benchmarks measure retrieval. */
export async function withStoreOf(
  haystack: Haystack,
  embedding: Embedding | undefined,
  work: (store: Store) => Promise<void>,
  database?: string,
): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "lerim-bench-"));
  if (database) await queryOn(database, "drop schema if exists lerim, lerim_jobs cascade");
  const store = await (database ? openPostgresStore(database) : openSqliteStore(join(folder, "lerim.db")));
  try {
    const scope = scopeOf("custom", "haystack");
    const placement = { scope_id: scope.scope_id, agent: "bench", profile: "generic", source_path: null, forks: false };
    await store.transaction(async (writing) => {
      await saveScope(writing, scope);
      for (const session of haystack.sessions) await capture(writing, sanitise(session), placement);
      if (embedding) for await (const _ of fillVectors(writing, embedding.embedder, embedding.stages));
    });
    await work(store);
  } finally {
    await store.close();
    rmSync(folder, { recursive: true });
  }
}

/** Scores one question's results against its gold answer. A session takes the rank of its first excerpt. */
export function mark(excerpts: Pick<Excerpt, "session_id" | "turn">[], gold: GoldQuestion): Marks {
  const sessions = [...new Set(excerpts.map(({ session_id }) => session_id))];
  const turns = [...new Set(excerpts.map(({ session_id, turn }) => `${session_id}:${turn}`))];
  const place = (ranked: string[], wanted: string[]): number => ranked.findIndex((id) => wanted.includes(id)) + 1 || Infinity;
  const [session, turn] = [place(sessions, gold.sessions), place(turns, gold.turns)];
  return {
    "any@1": Number(session <= 1),
    "any@5": Number(session <= 5),
    ...(gold.answerable && { "all@5": Number(gold.sessions.every((id) => sessions.slice(0, 5).includes(id))) }),
    mrr: session <= 20 ? 1 / session : 0,
    ...(gold.turns.length > 0 && { "turn any@1": Number(turn <= 1), "turn any@5": Number(turn <= 5) }),
  };
}

export function summarise(marks: Marks[]): Marks & { n: number } {
  const names = [...new Set(marks.flatMap((one) => Object.keys(one)))] as (keyof Marks)[];
  const percentages = names.map((name) => {
    const values = marks.flatMap((one) => one[name] ?? []);
    return [name, Math.round((1000 * values.reduce((sum, value) => sum + value, 0)) / values.length) / 10];
  });
  return { n: marks.length, ...Object.fromEntries(percentages) };
}
