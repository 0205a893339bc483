import { join } from "node:path";
import { LerimError, type Warning } from "../../core/errors.js";
import { asText, type JsonObject } from "../../core/json.js";
import { append } from "../files.js";
import { listSubmissions } from "../traces/submissions/manifest.js";
import { PYTHON_CATALOG } from "./home.js";
import { recordLine } from "./records.js";
import { scopeLines } from "./scopes.js";
import { type PythonSession, readPythonSession } from "./sessions.js";
import { readTables } from "./tables.js";

const OWN_RUNS = /^context_/;

/** Converts Python Lerim's store and catalog to export lines. `place` names each line in error messages. */
export function* pythonLines(
  folder: string,
  storeFile: string,
  warnings: Warning[],
): Generator<{ value: JsonObject; place: string }> {
  const store = readTables(storeFile, [
    "schema_meta",
    "projects",
    "scopes",
    "sessions",
    "records",
    "record_versions",
    "record_feedback",
  ]);
  if (store.schema_meta.length + store.records.length === 0)
    throw new LerimError("input_invalid", `${storeFile} has none of Python Lerim's tables. Give the home of version 0.3 or 0.4.`);
  const catalog = readTables(join(folder, PYTHON_CATALOG), ["session_docs", "session_jobs"]);
  const folders = [...new Set(catalog.session_jobs.flatMap(({ repo_path }) => asText(repo_path) ?? []))];
  const names = listSubmissions(folder, []).map(({ scope }) => scope);
  for (const value of scopeLines(store.scopes, store.projects, folders, names))
    yield { value, place: `The scope ${value.scope_id}` };

  const bySession = grouped(store.records, "source_session_id");
  const [versions, feedback] = [grouped(store.record_versions, "record_id"), grouped(store.record_feedback, "record_id")];
  const lineOf = (row: JsonObject, source?: ReturnType<typeof readPythonSession>): { value: JsonObject; place: string } => {
    const history = { versions: versions.get(row.record_id) ?? [], feedback: feedback.get(row.record_id) ?? [] };
    return { value: recordLine(row, history, source), place: `The record ${row.record_id}` };
  };
  for (const [at, found] of conversations(store.sessions, catalog, bySession).entries()) {
    const session = readPythonSession(found, at + 1, folder, warnings);
    for (const value of session.lines) yield { value, place: `A part of the session ${found.run_id}` };
    for (const row of bySession.get(found.run_id) ?? []) yield lineOf(row, session);
    bySession.delete(found.run_id);
  }
  for (const row of [...bySession.values()].flat()) yield lineOf(row);
}

/**
 * The sessions to import. Left out are Python Lerim's own curator runs, and sessions that it only listed, which the first ingest
 * reads.
 */
function conversations(
  rows: JsonObject[],
  catalog: Record<"session_docs" | "session_jobs", JsonObject[]>,
  records: Map<unknown, JsonObject[]>,
): PythonSession[] {
  const stored = grouped(
    rows.filter(({ agent_type }) => !OWN_RUNS.test(String(agent_type))),
    "session_id",
  );
  const [docs, jobs] = [grouped(catalog.session_docs, "run_id"), grouped(catalog.session_jobs, "run_id")];
  return [...new Set([...stored.keys(), ...jobs.keys()])].flatMap((id) => {
    const [row, doc, job] = [stored.get(id)?.[0], docs.get(id)?.[0], jobs.get(id)?.at(-1)];
    const done = job ? job.status === "done" : records.has(id);
    return row || job?.repo_path ? { run_id: String(id), row, doc, job, done } : [];
  });
}

function grouped(rows: JsonObject[], column: string): Map<unknown, JsonObject[]> {
  const groups = new Map<unknown, JsonObject[]>();
  for (const row of rows) append(groups, row[column], row);
  return groups;
}
