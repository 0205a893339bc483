import { now, secondsBetween } from "../../core/time.js";
import { mayHaveErased } from "../../forget/retention.js";
import { folderInbox } from "../../ingest/inbox/folder.js";
import type { Inbox } from "../../ingest/inbox/inbox.js";
import { inboxOf } from "../../ingest/inbox/open.js";
import { awaitsSpans, saveUnlessGrown } from "../../ingest/inbox/spans.js";
import { failureOf } from "../../ingest/traces/import-trace.js";
import type { Manifest } from "../../sources/traces/submissions/manifest.js";
import { unrestrictedStore } from "../../store/acting.js";
import { LEASE_SECONDS, MAX_ATTEMPTS } from "../../store/queue/jobs.js";
import { traitsOf } from "../../store/traits.js";
import type { Context, HostPaths } from "../framework/contract.js";
import type { ImportRequest, ImportResult } from "./trace-import.js";

const RESULT_KEYS = [
  "trace_id",
  "session_id",
  "session_ids",
  "normalized_trace_path",
  "scope_type",
  "scope_id",
  "scope_label",
  "status",
  "records_created",
  "records_updated",
  "records_archived",
] as const;

/** Higher than a single machine's `MAX_ATTEMPTS`, since a worker that is restarted or killed also uses up an attempt. */
const WORKERS_ATTEMPTS = 5;
/** Error codes that are not the trace's fault, so the failure does not count towards the attempt limit. */
const OUTAGES = ["store_unavailable", "model_unavailable"];
/** Error codes that may be transient, so a worker retries up to the attempt limit. */
const MISHAPS = ["internal", "model_reply_invalid", "wrong_state"];

export interface SubmissionResult extends Partial<Omit<ImportResult, "status">> {
  error: boolean;
  status: Manifest["status"];
  message: string;
  submitted_trace_path: string;
  submission_manifest_path: string;
  retry_command: string;
  attempt_count: number;
  /** Set when the idempotency key had been used before. The result then describes that earlier submission. */
  replayed?: true;
}

export const SUBMISSION_PATHS: HostPaths<SubmissionResult> = {
  message: "text",
  scope_name: "text",
  // Marked "text" rather than "path", which would null them: a caller needs the end of the path to retry the submission.
  trace_path: "text",
  submitted_trace_path: "text",
  submission_manifest_path: "path",
  normalized_trace_path: "path",
  context_db_path: "path",
  workspace_root: "path",
  retry_command: "path",
  artifacts: "path",
  sessions: { normalized_trace_path: "path", failure: "text" },
  warnings: { message: "text", path: "path" },
};

export const MANIFEST_PATHS: HostPaths<Manifest> = {
  scope: "text",
  trace_path: "text",
  manifest_path: "path",
  retry_command: "path",
  last_error: "text",
  last_result: { normalized_trace_path: "path" },
};

/** With a local store the inbox is a plain folder, so a trace can be saved even when the database cannot be opened. */
export async function openInbox({ config, store }: Context): Promise<Inbox> {
  return traitsOf(config).isLocal ? folderInbox(config.dataDir) : inboxOf(await store(), config.dataDir);
}

/**
 * Imports the submissions that a process saved but exited before importing, where there are no workers to do so. Failed
 * submissions are left for `lerim trace retry`.
 */
export async function finishSubmissions(context: Context): Promise<void> {
  if (traitsOf(context.config).hasWorkers) return;
  const inbox = await openInbox(context);
  for (const manifest of (await inbox.list({ status: "submitted" })).reverse()) {
    const { attempt_count, last_attempt_at } = manifest;
    const mayBeRunning = last_attempt_at !== null && secondsBetween(last_attempt_at, now()) < LEASE_SECONDS;
    if (!mayBeRunning && !awaitsSpans(manifest) && attempt_count < MAX_ATTEMPTS)
      await attemptImport(inbox, manifest, {}, context);
  }
}

/**
 * A worker's attempt to import a queued submission, which stays `submitted` if it should be retried. Returns undefined if the
 * submission is gone or already finished.
 */
export async function importDelivered(name: string, context: Context): Promise<SubmissionResult | undefined> {
  const inbox = await openInbox(context);
  const manifest = await inbox.find(name);
  if (manifest?.status !== "submitted") return undefined;
  if (awaitsSpans(manifest)) return { error: false, message: "It waits for more spans.", ...receipt(manifest) };
  if (manifest.attempt_count < WORKERS_ATTEMPTS) return attemptImport(inbox, manifest, { queued: true }, context);
  const last_error = { type: "internal", message: `${WORKERS_ATTEMPTS} workers stopped before they finished it.` };
  return { error: true, ...last_error, ...receipt(await inbox.save({ ...manifest, status: "failed", last_error })) };
}

export async function attemptImport(
  inbox: Inbox,
  saved: Manifest,
  { force = false, queued = false },
  context: Context,
): Promise<SubmissionResult> {
  const save = async (next: Manifest): Promise<Manifest> =>
    next.spans ? saveUnlessGrown(await context.store(), context.config.dataDir, next) : inbox.save(next);
  const manifest = await save({
    ...saved,
    attempt_count: saved.attempt_count + 1,
    last_attempt_at: now(),
    updated_at: now(),
  });
  const { scope_type, scope, scope_label, source_name, source_profile, session_id, created_at: submittedAt } = manifest;
  // Records in a `user` scope apply in all of that person's projects, so a trace sent there is never trusted, even with a token.
  const unvouched = manifest.by_agent || scope_type === "user";
  const trust = { force: force || manifest.force, unvouched, byBot: manifest.by_bot, queued, changedBy: manifest.submitted_by };
  const { user_id, user_ids, profile_assumed } = manifest;
  const source = { source_name, source_profile, profile_assumed, session_id, user_id, user_ids };
  const append: ImportRequest["append"] = manifest.spans && !session_id ? "by_history" : manifest.append ? "by_id" : undefined;
  const request = { scope_type, scope, scope_label, ...source, append, submittedAt, ...trust };
  const result = await inbox
    .payload(manifest)
    .then(async (text) => (await import("./trace-import.js")).importTrace(manifest.trace_path, { ...request, text }, context))
    .catch((error) => ({ error: true, status: "failed", ...failureOf(error) }) as const);

  const last_error = result.error ? { type: result.type ?? "internal", message: result.message } : null;
  const isOutage = queued && OUTAGES.includes(last_error?.type ?? "");
  const goesOn = isOutage || (queued && MISHAPS.includes(last_error?.type ?? "") && manifest.attempt_count < WORKERS_ATTEMPTS);
  // If this worker's lease expired, another worker may have imported the submission meanwhile. Keep that outcome.
  const meanwhile = queued ? await inbox.find(inbox.nameOf(manifest)) : undefined;
  if (meanwhile?.status === "imported") return { ...result, ...receipt(meanwhile) };
  const ended = await save({
    ...manifest,
    // Save the session id, so that later spans of this trace are appended to the same session.
    ...(manifest.spans && "session_id" in result && { session_id: result.session_id }),
    status: goesOn ? "submitted" : result.status,
    attempt_count: manifest.attempt_count - Number(isOutage),
    updated_at: now(),
    last_error,
    last_result: "trace_id" in result ? Object.fromEntries(RESULT_KEYS.map((key) => [key, result[key]])) : null,
  });
  // If the store cannot be opened, the import has already failed: skip the sweep for forgotten text, which the retry will run.
  const store = await context.store().catch(() => undefined);
  if (store && (await mayHaveErased(store, context.config)))
    await (await import("../../forget/sweep.js")).sweepSubmission(unrestrictedStore(store), inbox, ended);
  return { ...result, ...receipt(ended) };
}

export function receipt({
  status,
  trace_path,
  manifest_path,
  retry_command,
  attempt_count,
}: Manifest): Omit<SubmissionResult, "error" | "message"> {
  return { status, submitted_trace_path: trace_path, submission_manifest_path: manifest_path, retry_command, attempt_count };
}
