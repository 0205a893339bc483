import { join } from "node:path";
import { scopeOf } from "../src/core/scope.js";
import type { Embedder } from "../src/models/embedder.js";
import { searchExcerpts } from "../src/recall/search/excerpts.js";
import { readQuestion } from "../src/recall/search/question.js";
import { searchRecords } from "../src/recall/search/search.js";
import { openPostgresStore } from "../src/store/postgres/open.js";
import { listRecords } from "../src/store/records/records.js";
import { saveScope } from "../src/store/scopes.js";
import { setVectorModel } from "../src/store/search/indexes.js";
import { openSqliteStore } from "../src/store/sqlite/open.js";
import type { Store } from "../src/store/store.js";
import { queryOn } from "../test/support/postgres.js";
import { storedBytes } from "./fleet-throughput.js";
import { seededRandom, syntheticEmbedder, zipfText } from "./synthetic.js";
import { compared, medianOf, type Row, type Timing, timedHere } from "./timing.js";

const SCOPES = Array.from({ length: 20 }, (_, at) => scopeOf("custom", `scope ${at}`));
const BATCH = 5000;
const QUERIES = 100;
const AT = "2026-01-01T00:00:00.000Z";

/** Warm hybrid search over all scopes of a synthetic store, the query embedded by the real model. */
export async function* measureScale(
  scratch: string,
  embedder: Embedder,
  vocabulary: string[],
  million: boolean,
): AsyncGenerator<Row> {
  const store = await openSqliteStore(join(scratch, "scale.db"));
  await addRecords(store, embedder.model, vocabulary, 0, 100_000);
  const { hybrid, plain } = await searches(embedder, store);
  await hybrid(store);
  const small = await hybrid(store);
  yield compared("Warm hybrid search, 100,000 records", small, "plain FTS5", await plain(store), 1 / 8);
  yield foundRow(small);
  if (million) {
    await addRecords(store, embedder.model, vocabulary, 100_000, 1_000_000);
    await hybrid(store);
    const large = await hybrid(store);
    yield compared("Warm hybrid search, 1,000,000 records", large, "at 100,000", small, 6);
    yield foundRow(large);
  }
  await store.close();
}

/** Times the same searches on PostgreSQL and SQLite, alternating between them. CPU times exclude the PostgreSQL server's. */
export async function* measureEngines(
  scratch: string,
  url: string,
  embedder: Embedder,
  vocabulary: string[],
): AsyncGenerator<Row> {
  const [file, database] = [await openSqliteStore(join(scratch, "scale.db")), await openPostgresStore(url)];
  // All in one batch, so that the HNSW index is built once, as after an import.
  for (const store of [file, database]) await addRecords(store, embedder.model, vocabulary, 0, 100_000, 100_000);
  await queryOn(url, "vacuum analyze");
  const { hybrid } = await searches(embedder, file);
  for (const scopes of [undefined, SCOPES.slice(0, 1).map(({ scope_id }) => scope_id)]) {
    const rounds: [Timing, Timing][] = [];
    for (let round = 0; round < 4; round++) rounds.push([await hybrid(database, scopes), await hybrid(file, scopes)]);
    const [own, other] = ([0, 1] as const).map((at) => medianOf(rounds.slice(1).map((pair) => pair[at]))) as [Timing, Timing];
    const path = `Warm hybrid search on PostgreSQL, 100,000 records, ${scopes ? "one scope of 20" : "all scopes"}`;
    yield { ...compared(path, own, "SQLite", other, 3), cpuRatio: undefined };
  }
  for (const tables of ["records", "records_words", "records_vectors"]) {
    const lerim = `${Math.round((await storedBytes(url, tables)) / 100_000)} bytes`;
    yield { path: `A row of ${tables}, indexes included`, lerim, reference: "", ratio: Number.NaN, target: Number.NaN };
  }
  await file.close();
}

type Searched = Timing & { found: number };

interface Searches {
  hybrid(store: Store, scopes?: string[]): Promise<Searched>;
  plain(store: Store): Promise<Timing>;
}

function foundRow({ found }: Searched): Row {
  const lerim = `${found} of ${QUERIES}`;
  return { path: "Queries that found their record", lerim, reference: "", ratio: Number.NaN, target: Number.NaN };
}

/**
 * Hybrid and keyword-only timers, each giving the median over the same queries. A query is the first ten words of a record in the
 * first scope, so it always has a match.
 */
async function searches(embedder: Embedder, source: Store): Promise<Searches> {
  const keys = Array.from({ length: QUERIES }, (_, at) => 1 + at * (BATCH / QUERIES));
  const queries = (await listRecords(source, { keys }, { limit: QUERIES })).map(({ body }) => body.split(" ", 10).join(" "));
  const p50 = async (search: (query: string) => Promise<unknown>): Promise<Timing> => {
    const timings: Timing[] = [];
    for (const query of queries) timings.push(await timedHere(() => search(query)));
    return medianOf(timings);
  };
  return {
    async hybrid(store, scopes) {
      let found = 0;
      const timing = await p50(async (query) => {
        const question = await readQuestion(store, query, { embedder });
        const rows = await searchRecords(store, question, { scopes }, 8);
        found += Number(rows.some(({ body }) => body.startsWith(query)));
        return searchExcerpts(store, question, { scopes }, 8);
      });
      return { ...timing, found };
    },
    plain: (store) => p50((query) => store.keywords.match("records", { terms: query.split(" "), limit: 50 })),
  };
}

export async function addRecords(
  store: Store,
  model: string,
  vocabulary: string[],
  from: number,
  to: number,
  batch = BATCH,
): Promise<void> {
  const random = seededRandom(from + 3);
  const vectors = syntheticEmbedder(model);
  for (const scope of SCOPES) await saveScope(store, scope);
  await setVectorModel(store, model);
  for (let first = from; first < to; first += batch) {
    const entries = Array.from({ length: batch }, (_, at) => ({
      id: first + at + 1,
      scope: SCOPES[Math.floor((first + at) / BATCH) % SCOPES.length]?.scope_id ?? "",
      text: zipfText(vocabulary, random, 20 + random() * 40),
    }));
    const made = await vectors.embed(entries.map(({ text }) => text));
    const kind = { kind: "fact", record_role: "general", status: "active", origin: "manual", source_profile: "coding" } as const;
    const fixed = {
      ...kind,
      title: "",
      confidence: 0.5,
      valid_from: AT,
      created_at: AT,
      updated_at: AT,
      said_at: AT,
    };
    await store.transaction(async (writing) => {
      await writing.insertMany(
        "records",
        entries.map(({ id, scope, text }) => ({ key: id, scope_id: scope, record_id: `rec_${id}`, body: text, ...fixed })),
      );
      await writing.keywords.add("records", entries);
      await writing.vectors.add(
        "records",
        entries.map(({ id, scope }, at) => ({ id, scope, vector: made[at] as Float32Array })),
      );
    });
  }
}
