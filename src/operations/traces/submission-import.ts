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

/** More than one machine allows, since a fleet's workers are also stopped for reasons of their own. */
const WORKERS_ATTEMPTS = 5;
/** Failures that are no fault of the trace, and count as no attempt. */
const OUTAGES = ["store_unavailable", "model_unavailable"];
/** Failures that another attempt may not meet. */
const MISHAPS = ["internal", "model_reply_invalid", "wrong_state"];

export interface SubmissionResult extends Partial<Omit<ImportResult, "status">> {
  error: boolean;
  status: Manifest["status"];
  message: string;
  submitted_trace_path: string;
  submission_manifest_path: string;
  retry_command: string;
  attempt_count: number;
  /** Its idempotency key was known, so this is the state of the earlier submission. */
  replayed?: true;
}

export const SUBMISSION_PATHS: HostPaths<SubmissionResult> = {
  message: "text",
  scope_name: "text",
  // A submission is retried by the end of its path.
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

/** A home's own inbox needs no store, so a trace is saved even while that cannot be opened. */
export async function openInbox({ config, store }: Context): Promise<Inbox> {
  return traitsOf(config).isLocal ? folderInbox(config.dataDir) : inboxOf(await store(), config.dataDir);
}

/** Extracts a home's submissions whose process ended before it had. Those that failed wait for `trace retry`. */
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

/** A worker's attempt. The submission stays `submitted` if another is worth making. Undefined if there was nothing to do. */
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
  // A `user` scope speaks for its owner in every project, so not even a token's word is enough there.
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
  // A worker whose lease ran out may find that another has finished.
  const meanwhile = queued ? await inbox.find(inbox.nameOf(manifest)) : undefined;
  if (meanwhile?.status === "imported") return { ...result, ...receipt(meanwhile) };
  const ended = await save({
    ...manifest,
    // Spans that come later go where these went.
    ...(manifest.spans && "session_id" in result && { session_id: result.session_id }),
    status: goesOn ? "submitted" : result.status,
    attempt_count: manifest.attempt_count - Number(isOutage),
    updated_at: now(),
    last_error,
    last_result: "trace_id" in result ? Object.fromEntries(RESULT_KEYS.map((key) => [key, result[key]])) : null,
  });
  // A store that cannot be opened has failed the import, and the payload waits for its retry.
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
