import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { loadConfig } from "../src/core/config/config.js";
import { currentEnvironment, pathVariable } from "../src/core/environment.js";
import { messageOf } from "../src/core/errors.js";
import { openEmbedder } from "../src/models/embed.js";
import { locateModel } from "../src/models/embed-files.js";
import { STAGES } from "../src/store/tables.js";
import { type Cluster, startCluster } from "../test/support/postgres.js";
import { withCache } from "./cached-embedder.js";
import { measureCustomers } from "./customers.js";
import { measureFaults } from "./fleet-faults.js";
import { measureForgetting } from "./fleet-forget.js";
import { compareFleets } from "./fleet-throughput.js";
import { locomo, longMemEval } from "./haystacks.js";
import { measureHostileLines } from "./hostile-lines.js";
import { measureLargeRollout } from "./large-rollout.js";
import { measureLists } from "./lists.js";
import { measureProjects } from "./projects.js";
import { type Embedding, measureQuality } from "./quality.js";
import { measureEngines, measureScale } from "./scale.js";
import { measureGrowth, measureSpeed } from "./speed.js";
import { vocabularyOf } from "./synthetic.js";
import type { Row } from "./timing.js";
import { tune } from "./tune.js";
import { measureUnrelated } from "./unrelated.js";

const USAGE = `Usage: npm run bench -- SUITE [FOLDER]
  speed FOLDER         every path, on a folder of Claude Code sessions
  growth FOLDER        ingest of ten times that history
  scale [--million]    warm search on synthetic records; the default
  hostile [MEGABYTES]  how time grows with the length of a hostile line; default 10
  rollout [MEGABYTES]  peak memory of ingesting one Codex rollout full of images; default 700
  projects [N]         ingest of N sessions, by default 5,000, in as many projects beside one
  lists                the dashboard's pages, on synthetic records
  engines              warm search on PostgreSQL beside SQLite
  customers            a read for one of 100,000 customers on PostgreSQL, beside one of 1,000
  fleet                throughput of one worker and of four
  fleet-faults [N]     N traces, by default 10,000, under kills and crashes
  fleet-forget [N]     forgetting among N traces, by default 8,600
  longmemeval FOLDER   recall; --user-turns embeds only what people said
  locomo FOLDER        recall; with --postgres, either of these two runs on that engine
  unrelated FOLDER SET how many of LongMemEval's test questions find nothing in a set of labelled sessions
  tune FOLDER          ranking weights that suit LongMemEval's dev questions
LERIM_MODELS_DIR names the embedding model's folder. Vectors are kept in --cache (default: .bench), so a run can be resumed.
PostgreSQL's programs, with pgvector, are taken from the PATH or from LERIM_POSTGRES_BIN.`;

const options = {
  million: { type: "boolean" },
  postgres: { type: "boolean" },
  "user-turns": { type: "boolean" },
  cache: { type: "string" },
} as const;
const scratch = mkdtempSync(join(tmpdir(), "lerim-bench-"));
try {
  await run();
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

async function run(): Promise<void> {
  const { values: flags, positionals } = parseArgs({ allowPositionals: true, options });
  const [suite = "scale", path, set] = positionals;
  if (suite === "hostile") return measureHostileLines(Number(path || 10) * 1_000_000);
  if (suite === "rollout") return printRows(measureLargeRollout(scratch, Number(path || 700)));
  if (suite === "projects") return printRows(measureProjects(scratch, Number(path || 5000)));
  if (suite === "fleet") return withCluster(async (cluster) => console.table(await compareFleets(cluster, scratch)));
  if (suite === "fleet-faults")
    return withCluster(async (cluster) => console.log(await measureFaults(cluster, scratch, Number(path || 10_000))));
  if (suite === "fleet-forget")
    return withCluster(async (cluster) => console.table(await measureForgetting(cluster, scratch, Number(path || 8600))));
  const models = pathVariable(currentEnvironment(), "LERIM_MODELS_DIR");
  const env = { ...currentEnvironment(), home: scratch, vars: { LERIM_MODELS_DIR: models } };
  if (suite === "customers") return withCluster((cluster) => printRows(measureCustomers(cluster, env)));
  if (suite === "lists") return printRows(measureLists(env));
  const embedder = await openEmbedder(loadConfig(env), env);
  if ((suite === "scale" || suite === "engines") && embedder) {
    const vocabulary = vocabularyOf(locateModel(loadConfig(env), env).folder);
    if (suite === "engines")
      return withCluster(({ url }) => printRows(measureEngines(scratch, `${url}postgres`, embedder, vocabulary)));
    return printRows(measureScale(scratch, embedder, vocabulary, flags.million ?? false));
  }
  if (!path) throw new Error(USAGE);

  const folder = resolve(path);
  const speed = { history: folder, scratch, embedding: embedder && models ? { embedder, folder: models } : undefined };
  if (suite === "speed") return printRows(measureSpeed(speed));
  if (suite === "growth") return printRows(measureGrowth(speed));

  const stages = flags["user-turns"] ? (["user"] as const) : STAGES;
  const embedding: Embedding | undefined = embedder && {
    embedder: await withCache(embedder, flags.cache ?? import.meta.dirname),
    stages,
  };
  const quality = async (database?: string): Promise<void> =>
    console.table(await measureQuality((suite === "locomo" ? locomo : longMemEval)(folder), embedding, database));
  if (suite === "longmemeval" || suite === "locomo")
    await (flags.postgres ? withCluster(({ url }) => quality(`${url}postgres`)) : quality());
  else if (suite === "tune") console.log(await tune(longMemEval(folder), embedding));
  else if (suite === "unrelated" && set) {
    const questions = [...longMemEval(folder)].flatMap(({ split, questions }) => (split === "test" ? questions : []));
    const texts = questions.map(({ text }) => text);
    console.log(await measureUnrelated(resolve(set), texts, scratch, embedding?.embedder));
  } else throw new Error(USAGE);
}

async function withCluster(work: (cluster: Cluster) => Promise<void>): Promise<void> {
  const cluster = await startCluster(["shared_buffers=1GB", "maintenance_work_mem=1GB"]);
  await work(cluster).finally(cluster.remove);
}

async function printRows(rows: AsyncIterable<Row> | Iterable<Row>): Promise<void> {
  console.log("| Path | Lerim | Reference | Ratio | CPU ratio | Target | Met |\n| --- | --- | --- | ---: | ---: | ---: | --- |");
  const shown = (value = Number.NaN): string => (Number.isNaN(value) ? "" : String(Number(value.toPrecision(3))));
  for await (const { path, lerim, reference, ratio, cpuRatio, target } of rows) {
    const met = Number.isNaN(target) ? "" : ratio <= target ? "yes" : "no";
    console.log(`| ${[path, lerim, reference, shown(ratio), shown(cpuRatio), shown(target), met].join(" | ")} |`);
  }
}
