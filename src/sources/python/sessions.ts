import { existsSync } from "node:fs";
import { join } from "node:path";
import { BUNDLED_PROFILES } from "../../core/config/bundled-profiles.js";
import { DEFAULT_PROFILE } from "../../core/config/profile.js";
import type { Warning } from "../../core/errors.js";
import { digest } from "../../core/hash.js";
import { asText, type JsonObject } from "../../core/json.js";
import { underProfile } from "../../core/redaction/personal.js";
import { sanitise } from "../../core/redaction/sanitise.js";
import { scopeOf } from "../../core/scope.js";
import { pythonFingerprint, type Turn } from "../../core/session.js";
import { attempt } from "../files.js";
import { readTraceFile } from "../traces/read.js";

/** A conversation that Python Lerim knew, by its store's row, its catalog's, or both. */
export interface PythonSession {
  /** Python Lerim's id for it. */
  run_id: string;
  row?: JsonObject;
  doc?: JsonObject;
  job?: JsonObject;
  /** Python Lerim extracted it: its job is done or, with no job, it has records. */
  done: boolean;
}

export interface ReadSession {
  number: number;
  session_id: string;
  turns: Turn[];
  lines: JsonObject[];
}

/** A stored path's location under `folder`, if it exists there, since the home may have been copied or moved. */
export function rebased(path: string, folder: string): string {
  const below = /[\\/]((?:cache[\\/]traces|workspace[\\/]imports|profiles)[\\/].*)$/.exec(path)?.[1];
  const moved = below && join(folder, ...below.split(/[\\/]/));
  return moved && existsSync(moved) ? moved : path;
}

export function inProfile<Result>(profile: unknown, work: () => Result): Result {
  return underProfile(BUNDLED_PROFILES.find(({ id }) => id === profile) ?? {}, work);
}

/** The session as lines of an export, with the turns of Python Lerim's own copy where that is still there. */
export function readPythonSession(found: PythonSession, number: number, folder: string, warnings: Warning[]): ReadSession {
  const { run_id, row = {}, doc = {}, job, done } = found;
  const agent = asText(doc.agent_type) ?? asText(job?.agent_type) ?? asText(row.source_name) ?? "generic";
  const profile = asText(row.source_profile) ?? DEFAULT_PROFILE;
  const session_id = clientId(agent, run_id);
  const path = rebased(asText(row.source_trace_ref) ?? asText(doc.session_path) ?? asText(job?.session_path) ?? "", folder);
  const read = (): Turn[] => readTraceFile(path).sessions.flatMap((session) => sanitise(session).turns);
  const turns = (existsSync(path) && attempt(path, warnings, () => inProfile(profile, read))) || [];
  const fingerprints = turns.map((turn) => pythonFingerprint(session_id, turn));
  const content_hash = digest(...fingerprints);
  const captured_at = doc.indexed_at ?? row.created_at ?? job?.created_at;
  const header = {
    ...{ type: "session", session: number, agent, session_id, profile, content_hash, captured_at },
    scope_id: row.scope_id ?? row.project_id ?? scopeOf("project", asText(job?.repo_path) ?? "").scope_id,
    cwd: doc.repo_path ?? row.cwd,
    started_at: row.started_at ?? doc.start_time,
    ended_at: turns.findLast(({ at }) => at)?.at,
    source_path: turns.length > 0 ? path : null,
    ...(done ? { extracted_hash: content_hash, model_turn: turns.length, learnt_until: captured_at } : { model_turn: 0 }),
  };
  const lines: JsonObject[] = turns.map(({ metadata, ...turn }, at) => ({
    ...{ type: "turn", session: number, ...turn, turn: at + 1, state: "live" },
    ...{ fingerprint: fingerprints[at], metadata: metadata && JSON.stringify(metadata) },
  }));
  if (job) {
    const times = { start_time: job.start_time ?? captured_at, due_at: job.available_at ?? captured_at };
    lines.push({ ...job, ...times, type: "job", session: number, agent, run_id: session_id });
  }
  return { number, session_id, turns, lines: [header, ...lines] };
}

/** Python Lerim names a Codex or pi session after its file. The client's own id is the end of that name. */
function clientId(agent: string, runId: string): string {
  const uuid = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/.exec(runId)?.[0];
  return (agent === "codex" || agent === "pi") && uuid ? uuid : runId;
}
