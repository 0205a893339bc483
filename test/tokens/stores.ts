import { join } from "node:path";
import { repository, writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { jsonLines, writeFile } from "../support/scratch.js";
import { quietMachine, serve } from "../support/served.js";

/** The ids and names of things in some scopes. */
export interface Target {
  scope: string;
  project: string;
  folder: string;
  record: string;
  version: string;
  session_id: string;
  session_key: number;
  run_id: string;
  submission: string;
  /** One that went to the project, and was imported. */
  imported: string;
  page: string;
  reading: string;
}

export const TRACE = "User: Never refund more than 200 EUR without approval.\nAssistant: Understood.";
const RULE = "Never edit the generated files by hand.";
const TICKET = jsonLines([
  { role: "user", content: "Never promise a refund date to a customer.", timestamp: "2026-03-01T09:00:00Z" },
  { role: "assistant", content: "Understood.", timestamp: "2026-03-01T09:01:00Z" },
]);

/** A command blocks the test, and a connection that the server dropped meanwhile would fail the next call. So none is kept. */
export function headersOf(token: string) {
  return { authorization: `Bearer ${token}`, connection: "close" };
}

export function linesOf(exported: string) {
  return exported
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/**
 * The export of a project and a domain called `name`. Any two hold the same rule, and the same ticket under the same id,
 * as well as words of their own. Their jobs have failed.
 */
function memoryOf(name: string, personal: boolean) {
  const lerim = machine();
  const folder = repository(join(lerim.home, name), `git@github.com:acme/${name}.git`);
  const said = [RULE, RULE, `We decided to use Redis for the ${name} refund cache.`];
  for (const [day, words] of said.entries()) {
    const turns = [
      { user: `Look at the ${name} refund.` },
      { assistant: "It is slow." },
      { user: words },
      { assistant: "Done." },
    ];
    writeClaudeSession(lerim.home, turns, { cwd: folder, id: `${day}-of-${name}`, at: `2026-03-0${day + 2}T10:00:00Z` });
  }
  lerim.json(["ingest"]);
  lerim.json(["trace", "import", "-", "--in", `domain:${name}`, "--session-id", "ticket-1"], { input: TICKET });
  if (personal) lerim.json(["trace", "import", "-", "--in", "user:me"], { input: `User: Always sign a refund as ${name}.` });
  const lines = linesOf(lerim.run(["export"]).stdout);
  const failed = lines.map((line) => (line.type === "job" ? { ...line, status: "dead_letter", error: `${name} broke` } : line));
  return { name, folder, home: lerim.home, file: writeFile(join(lerim.home, "memory.jsonl"), jsonLines(failed)) };
}

async function storeOf(memories: ReturnType<typeof memoryOf>[]) {
  const lerim = quietMachine("requests_per_minute = 100000\n");
  for (const { file } of memories) lerim.json(["import", file]);
  const server = await serve(lerim);
  const admin = headersOf(lerim.json(["token", "create", "operator", "--scope", "all", "--access", "admin"]).token);
  const ask = async (name: string, input: object) => (await server.call(`/api/operations/${name}`, input, admin)).body;
  const targets: Target[] = [];
  for (const { name, folder } of memories) {
    const [scope, project, session_id] = [`domain:${name}`, `github.com/acme/${name}`, `0-of-${name}`];
    const [{ record_id: record, evidence }] = (await ask("recordsBrowse", { project, q: "generated" })).rows;
    const [{ version_id: version }] = (await ask("why", { record_id: record })).versions;
    await ask("feedback", { record_id: record, signal: "used", source_session_id: "ticket-1" });
    await ask("remember", { scope, body: `Ask ${name} before a refund.` });
    const failed = await ask("traceSubmit", { scope, trace_text: `User: Hello, ${name}.`, source_profile: "none", wait: true });
    // Each project's hook serves a session of one id.
    const input = JSON.stringify({ cwd: folder, session_id: `0-of-${memories[0].name}`, source: "compact" });
    lerim.run(["hook", "session-start", "--agent", "claude"], { input });
    const submission = failed.submitted_trace_path.split(/[\\/]/).slice(-2).join("/");
    const greeting = await ask("traceSubmit", {
      scope: folder,
      session_id: "hello",
      trace_text: `User: Hello, ${name}.`,
      wait: true,
    });
    const imported = greeting.submitted_trace_path.split(/[\\/]/).slice(-4).join("/");
    const { session_key } = evidence.find((item) => item.session_id === session_id);
    const { page } = await ask("learnNext", { scope });
    const { reading_id: reading } = await ask("learnSubmit", { page, changes: [] });
    targets.push({
      page,
      reading,
      scope,
      project,
      folder,
      record,
      version,
      session_id,
      session_key,
      run_id: session_id,
      submission,
      imported,
    });
  }
  return { lerim, server, ask, targets };
}

export type ServedStore = Awaited<ReturnType<typeof storeOf>>;

/** Two served stores that hold the same `shop`. Only the crowded one also holds `zebra`, and the owner's own scope. */
export async function twoStores() {
  const [shop, zebra] = [memoryOf("shop", false), memoryOf("zebra", true)];
  const [alone, crowded] = [await storeOf([shop]), await storeOf([shop, zebra])];
  return { alone, crowded, homes: [shop.home, zebra.home, alone.lerim.home, crowded.lerim.home] };
}
