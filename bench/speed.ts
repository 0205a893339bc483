import { spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fillVectors } from "../src/ingest/vectors.js";
import type { Embedder } from "../src/models/embedder.js";
import { openSqliteStore } from "../src/store/sqlite/open.js";
import { firstIngest, type Ingest, MEMORY_LIMIT } from "./first-ingest.js";
import { bytesIn, layOut, READ_AND_PARSE } from "./history.js";
import { syntheticEmbedder } from "./synthetic.js";
import { CLI, type Command, compared, inTurn, MEGABYTE, medianOf, type Row, sized, type Timing, timed } from "./timing.js";

const ROUNDS = 11;
const INGESTS = 3;
const JOINED_SESSIONS = 10;
const LINES_A_TURN = 30;
const PEER = "deja";
const QUESTIONS = [
  "why did the tests fail after the database migration",
  "how do we handle authentication tokens",
  "what did we decide about error handling in the API",
  "which command runs the linter",
  "race condition in the cache",
  "how is the release workflow configured",
];

export interface SpeedOptions {
  history: string;
  scratch: string;
  /** The model, and the folder that holds it. */
  embedding?: { embedder: Embedder; folder: string };
}

/** Times each command that a user waits for, as a whole process including start-up, in a temporary home. */
export async function* measureSpeed({ history, scratch, embedding }: SpeedOptions): AsyncGenerator<Row> {
  const home = join(scratch, "home");
  const { folder, bytes } = layOut(history, home, 1);
  const env = { HOME: home, DEJA_OFFLINE: "1", DEJA_EMBED: "off" };
  const lerim = (...words: string[]): Command => ({ words: [process.execPath, CLI, ...words], env, cwd: home });
  const peer = (...words: string[]): Command => ({ words: [PEER, ...words], env, cwd: home });
  const bare = (): Command => ({ words: [process.execPath, "-e", "0"], env });
  const hasPeer = spawnSync("bash", ["-c", `command -v ${PEER}`]).status === 0;

  const runs = Array.from({ length: INGESTS }, () => ({
    reference: timed({ words: [process.execPath, "-e", READ_AND_PARSE, folder], env }),
    own: firstIngest(home),
  }));
  const ingest = medianOf(runs.map(({ own }) => own));
  yield compared("First ingest", ingest, "read and parse", medianOf(runs.map(({ reference }) => reference)), 2);
  yield sized("First ingest, memory", Math.max(...runs.map(({ own }) => own.peak)), "limit", MEMORY_LIMIT, 1);
  yield sized("Store", bytesIn(join(home, ".lerim")), "source", bytes, 0.1);
  if (hasPeer) yield compared("First ingest, against the peer", ingest, "deja-vu", timed(peer("index")), 1 / 5);

  yield measureLiveSession(folder, join(scratch, "live"));

  const question = (round: number): string => QUESTIONS[round % QUESTIONS.length] ?? "";
  const cwd = busiestFolder(
    timed(lerim("query", "records", "list", "--limit", "1000", "--json")).stdout,
    timed(lerim("project", "list", "--json")).stdout,
  );
  const call = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "cd src && ls -l | head" } };
  const hook = (name: string, round: number): Command => ({
    ...lerim("hook", name, "--agent", "claude"),
    input: JSON.stringify({
      session_id: `${name}-${round}`,
      cwd,
      ...{ prompt: { prompt: question(round) }, tool: call }[name],
      source: "startup",
    }),
  });
  const paths: [path: string, target: number, command: (round: number) => Command][] = [
    ["Ingest with nothing new", 5, () => lerim("ingest")],
    ["`hook session-start`", 2.5, (round) => hook("session-start", round)],
    ["`hook prompt`", 3.5, (round) => hook("prompt", round)],
    ["`hook tool`, when nothing applies", 1.5, (round) => hook("tool", round)],
    [
      "MCP start to first tool result",
      6,
      (round) => ({ ...lerim("mcp"), env: { ...env, LERIM_DISABLE: "1" }, input: toolCall(question(round)) }),
    ],
  ];
  for (const [path, target, command] of paths) {
    const [own, node] = inTurn(ROUNDS, [command, bare]) as [Timing, Timing];
    yield compared(path, own, "`node -e 0`", node, target);
  }

  const search = (path: string, target: number, vars: Command["env"]): Row => {
    const own = (round: number): Command => ({ ...lerim("search", question(round)), env: { ...env, ...vars } });
    const [lerims, others] = inTurn(ROUNDS, [own, hasPeer ? (round) => peer(question(round)) : bare]) as [Timing, Timing];
    return compared(path, lerims, hasPeer ? "deja-vu" : "`node -e 0`", others, hasPeer ? target : Number.NaN);
  };
  yield search("A question from a new process, by keywords", 1 / 3, {});
  if (!embedding) return;
  const store = await openSqliteStore(join(home, ".lerim", "lerim.db"));
  for await (const _ of fillVectors(store, syntheticEmbedder(embedding.embedder.model)));
  await store.close();
  yield search("A question from a new process, with vectors", 1, { LERIM_MODELS_DIR: embedding.folder });
}

export function* measureGrowth({ history, scratch }: SpeedOptions): Generator<Row> {
  const [once, tenfold] = [1, 10].map((copies) => {
    const home = join(scratch, `times-${copies}`);
    layOut(history, home, copies);
    const run = firstIngest(home);
    rmSync(home, { recursive: true });
    return run;
  }) as [Ingest, Ingest];
  yield compared("Ten times the history", tenfold, "once", once, 12);
  yield sized("Ten times the history, memory", tenfold.peak, "limit", MEMORY_LIMIT, 1);
}

/**
 * Times the incremental ingest of one large session that grows by a few lines each round, against a full reread with `--force`.
 */
function measureLiveSession(history: string, home: string): Row {
  const paths = readdirSync(history).map((name) => join(history, name));
  const longest = paths.sort((a, b) => statSync(b).size - statSync(a).size).slice(0, JOINED_SESSIONS);
  const lines = longest.flatMap((path) => readFileSync(path, "utf8").trimEnd().split("\n")).map((line) => `${line}\n`);
  const rest = lines.splice(-2 * (ROUNDS + 1) * LINES_A_TURN);
  const live = join(home, ".claude", "projects", "history", "live.jsonl");
  mkdirSync(dirname(live), { recursive: true });
  writeFileSync(live, lines.join(""));
  firstIngest(home);
  const ingest =
    (...flags: string[]) =>
    (): Command => {
      appendFileSync(live, rest.splice(0, LINES_A_TURN).join(""));
      return { words: [process.execPath, CLI, "ingest", ...flags], env: { HOME: home }, cwd: home };
    };
  const [own, whole] = inTurn(ROUNDS, [ingest(), ingest("--force")]) as [Timing, Timing];
  return compared(
    `A turn added to a session of ${Math.round(statSync(live).size / MEGABYTE)} MB`,
    own,
    "from its start",
    whole,
    1 / 4,
  );
}

/** The folder of the project with most records, where a hook has most to do. */
function busiestFolder(records: string, projects: string): string | undefined {
  const rows: { project_id: string }[] = JSON.parse(records).rows;
  const known: { project_id: string; path: string }[] = JSON.parse(projects);
  const count = (id: string): number => rows.filter(({ project_id }) => project_id === id).length;
  return known.sort((a, b) => count(b.project_id) - count(a.project_id))[0]?.path;
}

function toolCall(query: string): string {
  const clientInfo = { name: "bench", version: "0" };
  const messages = [
    { id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/call", params: { name: "lerim_context_search", arguments: { query, scope: "all" } } },
  ];
  return messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join("");
}
