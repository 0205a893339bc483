import { join } from "node:path";
import * as z from "zod";
import type { Profile } from "../../core/config/profile.js";
import { facesCustomers, isCustomerTurn, ownUserId, withCustomer } from "../../core/customer.js";
import { LerimError, type Warning } from "../../core/errors.js";
import { underProfile } from "../../core/redaction/personal.js";
import { cleanText, indexableName, sanitise } from "../../core/redaction/sanitise.js";
import type { ScopeType } from "../../core/scope.js";
import type { Session } from "../../core/session.js";
import { plural } from "../../core/text.js";
import { findSource } from "../../ingest/capture/connected-sources.js";
import { asUnvouched, isTrusted } from "../../ingest/capture/vouching.js";
import { appendTrace } from "../../ingest/traces/append-trace.js";
import { type ImportedSession, importSession } from "../../ingest/traces/import-trace.js";
import { readImported } from "../../ingest/traces/read-imported.js";
import type { Learnt } from "../../learn/learnt.js";
import { maySee } from "../../learn/model-access.js";
import { optionsOf, readTraceFile, readTraceText, type Trace } from "../../sources/traces/read.js";
import { storePath } from "../../store/open.js";
import type { Context } from "../framework/contract.js";
import { withInputFile } from "../framework/input-file.js";
import { operation } from "../framework/operation.js";
import { modelRun } from "../learn/by-model.js";
import { profileFor, rememberProfile } from "./trace-profile.js";
import { knownProject, registerScope, type Target, targetInputs, targetOf } from "./trace-target.js";

const UNNAMED_SHAPES = new Set(["messages", "lerim", "labelled-text", "table", "plain-text"]);

export interface ImportRequest extends Target {
  /** The name to show for the trace in results and messages. Defaults to the file's path. */
  name?: string;
  source_name?: string;
  session_id?: string | null;
  user_id?: string | null;
  /** Each session's customer id, read before the trace was redacted. */
  user_ids?: (string | null)[];
  role_map?: string;
  columns?: string;
  force: boolean;
  unvouched?: boolean;
  byBot?: boolean;
  /** The trace's content, if the caller has it already. The file is then not read. */
  text?: string;
  queued?: boolean;
  /** Append to a stored session: the one with the same id, or the one whose messages this trace repeats as its history. */
  append?: "by_id" | "by_history";
  changedBy?: string;
  submittedAt?: string;
}

/** Python Lerim's result fields, which describe only the first session, plus `sessions` and `session_ids` for all of them. */
export interface ImportResult extends Omit<ImportedSession, "learnt" | "failure"> {
  error: boolean;
  message: string;
  type?: string;
  shape: string;
  session_ids: string[];
  sessions: Omit<ImportedSession, "learnt">[];
  source_name: string;
  source_profile: string;
  scope_type: ScopeType;
  scope_id: string;
  scope_name: string;
  scope_label: string;
  project_id: string | null;
  trace_path: string;
  context_db_path: string;
  workspace_root: string;
  artifacts: Record<string, string>;
  records_created: number;
  records_suggested: number;
  records_updated: number;
  records_archived: number;
  warnings: Warning[];
}

export const traceImport = operation({
  summary: "Learn from a trace of any agent: JSON, JSONL or text.",
  access: "host",
  input: z.object({
    path: z.string().min(1).describe("The file, or - for standard input"),
    ...targetInputs,
    role_map: z.string().optional().describe("Who the trace's own roles are, as in tenant=customer,caretaker=user"),
  }),
  async run({ path: typed, ...asked }, context) {
    const request = { ...asked, ...targetOf(asked, context) };
    return withInputFile(typed, context.env, (file, name) => importTrace(file, { ...request, name }, context));
  },
});

/** Reads a file, and learns from each of its sessions. One that fails does not stop the rest. */
export async function importTrace(path: string, request: ImportRequest, context: Context): Promise<ImportResult> {
  const { config } = context;
  const { profile, trace } = await checkImport(path, request, context);
  // In a plain-text trace from a bot, a customer could have typed a "Supervisor:" line, so staff turns cannot be trusted.
  const isForgeable = request.byBot && trace.shape === "labelled-text" && facesCustomers(profile);
  const sessions = underProfile(profile, () => named(trace, profile, request)).map((session) =>
    isForgeable ? asUnvouched(session, (turn) => turn.speaker === "user" && !isCustomerTurn(turn, profile)) : session,
  );
  const agent = indexableName(cleanText(request.source_name || (UNNAMED_SHAPES.has(trace.shape) ? "generic" : trace.shape)));
  const scope = await registerScope(request, context);
  await rememberProfile(scope, profile, context);
  const run = await modelRun(context);
  const reader = run && maySee(run.model, scope, null, config) ? run : undefined;
  // A submitter can claim any source name, so trust given to a captured client such as "claude" does not apply to submissions.
  const unvouched = request.unvouched && !(isTrusted(agent, scope, config) && !findSource(agent));
  const plan = { ...request, unvouched, scope, agent, profile: profile.id, config, leftToReader: reader !== undefined };

  const imported: ImportedSession[] = [];
  for (const session of sessions) {
    context.onProgress?.({ stage: "Learning", done: imported.length, total: sessions.length });
    const store = await context.store();
    imported.push(
      await (request.append
        ? appendTrace(store, session, request.append === "by_id", plan)
        : importSession(store, session, plan)),
    );
  }
  if (reader) await readImported(reader, sessions, imported, plan);
  const [first] = imported as [ImportedSession];

  const total = (key: keyof Learnt): number => imported.reduce((sum, { learnt }) => sum + learnt[key], 0);
  const failure = imported.find((session) => session.failure)?.failure;
  const status = failure
    ? "failed"
    : imported.some((session) => session.status === "imported")
      ? "imported"
      : "duplicate_skipped";
  const counts = {
    records_created: total("created"),
    records_suggested: total("suggested"),
    records_updated: total("updated"),
    records_archived: total("archived"),
  };
  return {
    error: failure !== undefined,
    status,
    message: imported.every(({ forgotten }) => forgotten)
      ? "This conversation was forgotten, so it was not kept. To allow it again, see: lerim memory reset --help"
      : status === "duplicate_skipped"
        ? "Already imported, so nothing was extracted. Force the import to extract again."
        : describe(counts),
    ...failure,
    trace_id: first.trace_id,
    session_id: first.session_id,
    session_ids: imported.map(({ session_id }) => session_id),
    sessions: imported.map(({ learnt: _learnt, isDisplaced: _isDisplaced, ...session }) => session),
    shape: trace.shape,
    source_name: agent,
    source_profile: profile.id,
    scope_type: scope.scope_type,
    scope_id: scope.scope_id,
    scope_name: scope.name,
    scope_label: scope.label,
    project_id: scope.scope_type === "project" ? scope.scope_id : null,
    trace_path: request.name ?? path,
    normalized_trace_path: first.normalized_trace_path,
    context_db_path: storePath(config),
    workspace_root: join(config.dataDir, "workspace"),
    artifacts: { normalized_trace: first.normalized_trace_path },
    ...counts,
    warnings: trace.warnings,
  };
}

/** Reads and validates a trace without writing anything. Throws unless the trace has at least one turn to keep. */
export async function checkImport(
  path: string,
  request: ImportRequest,
  context: Context,
): Promise<{ profile: Profile; trace: Trace }> {
  const name = request.name ?? path;
  const read = (profile: Profile): { profile: Profile; trace: Trace } => {
    const options = { name, ...optionsOf(profile, request) };
    const { text } = request;
    return {
      profile,
      trace: underProfile(profile, () => (text === undefined ? readTraceFile(path, options) : readTraceText(text, options))),
    };
  };
  const first = read(await profileFor(request, Boolean(request.user_id), context));
  // A user id in the trace implies a customer, and so the support profile, except in a project, where the user is the developer.
  const namesOwn = request.profile_assumed && request.scope_type !== "project" && first.trace.sessions.some(ownUserId);
  const settled = namesOwn ? await profileFor(request, true, context) : first.profile;
  const { profile, trace } = settled.id === first.profile.id ? first : read(settled);
  const owners = new Set(request.user_id ? trace.sessions.flatMap((session) => ownUserId(session) ?? []) : []);
  if (owners.size > 1)
    throw new LerimError(
      "usage",
      `${name} holds the conversations of ${owners.size} customers. Leave out the user id, and each keeps its own.`,
    );
  if (!trace.sessions.some(({ turns }) => turns.some(({ text }) => cleanText(text) !== "")))
    throw new LerimError("not_found", `${name} holds only text that Lerim itself injected. There is nothing to learn.`);
  await knownProject(request, context);
  return { profile, trace };
}

/** Sanitises the sessions and sets each one's customer. With several sessions, a requested id gets the suffixes -1, -2 and on. */
function named({ sessions }: Trace, profile: Profile, { session_id: id, user_id, user_ids }: ImportRequest): Session[] {
  const owners = user_ids?.length === sessions.length ? user_ids : [];
  const renamed = sessions
    .map((session, index) => withCustomer(session, profile, user_id ?? undefined, owners[index] ?? ownUserId(session)))
    .map((session, index) => (id ? { ...session, id: sessions.length > 1 ? `${id}-${index + 1}` : id } : session));
  return renamed.map(sanitise).filter(({ turns }) => turns.length > 0);
}

function describe(counts: Record<string, number>): string {
  const changes = Object.entries(counts).filter(([, count]) => count > 0);
  if (changes.length === 0) return "No durable record: the trace is routine, or only repeats what is known.";
  return `${changes.map(([key, count]) => `${plural(count, "record")} ${key.replace("records_", "")}`).join(", ")}.`;
}
