import * as z from "zod";
import { importLater } from "../../background/imports.js";
import { findProfile } from "../../core/config/find-profile.js";
import type { Profile } from "../../core/config/profile.js";
import { facesCustomers, ownUserId } from "../../core/customer.js";
import { resolvePath } from "../../core/environment.js";
import { LerimError, type Warning } from "../../core/errors.js";
import { grantedScope } from "../../core/grant.js";
import { asArray } from "../../core/json.js";
import { LIMITS } from "../../core/limits.js";
import { underProfile } from "../../core/redaction/personal.js";
import { now } from "../../core/time.js";
import { unlessItFails } from "../../core/unless-it-fails.js";
import { folderInbox } from "../../ingest/inbox/folder.js";
import type { Inbox } from "../../ingest/inbox/inbox.js";
import { IN_TABLE } from "../../ingest/inbox/table.js";
import {
  type Manifest,
  type NewSubmission,
  namesOnly,
  prepareSubmission,
  readManifest,
  SUBMISSION_STATUSES,
  scopeIdOf,
} from "../../sources/traces/submissions/manifest.js";
import { columnMapOf } from "../../sources/traces/table/columns.js";
import { LEASE_SECONDS } from "../../store/queue/jobs.js";
import { traitsOf } from "../../store/traits.js";
import type { Context } from "../framework/contract.js";
import { choice, count, customerInput, flag, idempotencyKey, limit, scopeInputs } from "../framework/inputs.js";
import { operation, perform } from "../framework/operation.js";
import { maySee, visibleCustomers, visibleScopes } from "../framework/permit.js";
import {
  attemptImport,
  MANIFEST_PATHS,
  openInbox,
  receipt,
  SUBMISSION_PATHS,
  type SubmissionResult,
} from "./submission-import.js";
import { submissionScopes } from "./submission-scopes.js";
import { profileFor, rememberProfile } from "./trace-profile.js";
import { refuseExcluded, registerScope, type Target, targetInputs, targetOf } from "./trace-target.js";

const SAVED = "Saved. Extraction goes on in the background.";
/** Matches the end of a submission's path, `YYYY/MM/DD/file`, which is its name in the inbox. */
const NAME = /\d{4}\/\d\d\/\d\d\/[^/]+$/;

export const traceSubmit = operation({
  summary: "Submit a finished run's trace (JSON, JSONL or text) to learn from. It is saved first, so a failure loses nothing.",
  access: "write",
  scopeSafe: true,
  hostPaths: SUBMISSION_PATHS,
  submits: true,
  spansCustomers: true,
  input: z.object({
    trace_text: z.string().describe("The trace"),
    ...targetInputs,
    append: flag("Add its messages to the session, in place of replacing it"),
    filename_hint: z.string().max(1000).optional(),
    wait: z.boolean().default(true).describe("false: return once it is saved, as a team's server does by default"),
    idempotency_key: idempotencyKey,
  }),
  async run(asked, context): Promise<SubmissionResult> {
    const { config, env } = context;
    if (asked.trace_text.trim() === "") throw new LerimError("usage", "trace_text_required");
    const target = targetOf(asked, context);
    refuseExcluded(target, context);
    const {
      profile,
      user_ids,
      text = asked.trace_text,
    } = await settleCustomers({ ...target, user_id: asked.user_id, columns: asked.columns }, asked.trace_text, context);
    const request = {
      ...target,
      source_profile: (target.profile_assumed && profile?.id) || target.source_profile,
      ...(asked.user_id ? { user_id: asked.user_id } : user_ids?.some(Boolean) && { user_ids }),
      source_name: asked.source_name || "generic",
      session_id: asked.session_id || null,
      filename_hint: asked.filename_hint || null,
      force: asked.force,
      ...(asked.append && { append: true }),
      ...senderOf(target, context),
    };
    const extras = { idempotencyKey: asked.idempotency_key, columns: columnMapOf(profile ?? {}, asked.columns) };
    const submission = underProfile(profile ?? {}, () => prepareSubmission(text, request, extras));
    // A trace that fails validation is saved and then imported at once, so that even a sender with `wait: false` gets the error.
    const waits = asked.wait || (await isBoundToFail(submission, context));
    const inbox = await openInbox(context);
    // When this process imports the trace itself, the workers' task is delayed by one lease, as a fallback in case it dies first.
    const { manifest, isNew } = await inbox.add(submission, waits ? LEASE_SECONDS : 0);
    if (!isNew) return replay(manifest, submission.fields.idempotency?.content);
    if (waits) return attemptImport(inbox, manifest, {}, context);

    if (!traitsOf(config).hasWorkers)
      importLater(env, () => perform(traceRetry, { path: manifest.trace_path }, { env }), { inOrder: asked.append });
    return { error: false, message: SAVED, ...receipt(manifest) };
  },
});

export const traceRetry = operation({
  summary: "Extract a saved submission again, with its source, profile, scope and session id.",
  access: "host",
  input: z.object({ path: z.string().min(1).describe("The payload or its manifest"), force: flag("Extract even a duplicate") }),
  async run({ path, force }, context) {
    if (path.startsWith(IN_TABLE)) return retryNamed(path, force, context);
    return attemptImport(folderInbox(context.config.dataDir), readManifest(resolvePath(context.env, path)), { force }, context);
  },
});

export const submissionRetry = operation({
  summary: "Extract a saved submission again, by its file's name.",
  access: "write",
  scopeSafe: true,
  hostPaths: SUBMISSION_PATHS,
  submits: true,
  spansCustomers: true,
  input: z.object({ name: z.string().min(1).describe("The end of its trace_path: the day's folder and the file") }),
  run: ({ name }, context) => retryNamed(name, false, context),
});

export const submissionDismiss = operation({
  summary: "Take a failed submission off the list of failures. It is kept, and can still be retried.",
  access: "write",
  scopeSafe: true,
  hostPaths: SUBMISSION_PATHS,
  input: z.object({
    name: z.string().min(1).describe("Its trace_path, or the end of that"),
    undo: flag("List it as failed again"),
  }),
  async run({ name, undo }, context) {
    const inbox = await openInbox(context);
    const saved = await findNamed(inbox, name, context);
    const [from, status] = undo ? (["dismissed", "failed"] as const) : (["failed", "dismissed"] as const);
    if (saved.status !== from && saved.status !== status)
      throw new LerimError("wrong_state", `${name} has not failed. See: lerim trace submissions --status failed`);
    return { ...receipt(await inbox.save({ ...saved, status, updated_at: now() })) };
  },
});

export const submissionShow = operation({
  summary: "Say what has become of a submitted trace.",
  access: "read",
  scopeSafe: true,
  hostPaths: { failure: "text" },
  input: z.object({ name: z.string().min(1).describe("Its submitted_trace_path"), ...customerInput }),
  async run({ name, user_id }, context) {
    const saved = await findNamed(await openInbox(context), name, context);
    if (!namesOnly(saved, visibleCustomers(context, user_id))) throw noSubmission(name);
    const { session_ids, records_created } = saved.last_result ?? {};
    return {
      status: saved.status,
      session_ids: asArray(session_ids).map(String),
      records_created: Number(records_created ?? 0),
      failure: saved.last_error ?? null,
    };
  },
});

export const traceSubmissions = operation({
  summary: "List submitted traces, newest first.",
  access: "read",
  scopeSafe: true,
  hostPaths: { rows: MANIFEST_PATHS },
  input: z.object({
    status: choice([...SUBMISSION_STATUSES, "all"])
      .default("all")
      .describe("Only this status"),
    ...scopeInputs,
    ...customerInput,
    limit: limit(20, 500),
    offset: count(0).default(0).describe("How many to pass over"),
  }),
  async run(asked, context) {
    const [inbox, warnings] = [await openInbox(context), [] as Warning[]];
    const scopes = await submissionScopes(inbox, asked, context);
    const customers = visibleCustomers(context, asked.user_id);
    const { rows, counts } = await inbox.survey(
      { scopes, customers, status: asked.status === "all" ? undefined : asked.status, limit: asked.limit, offset: asked.offset },
      warnings,
    );
    const total = asked.status === "all" ? Object.values(counts).reduce((sum, one) => sum + one, 0) : (counts[asked.status] ?? 0);
    return { count: rows.length, total, status_counts: counts, rows, warnings: scopes ? [] : warnings };
  },
});

/** The manifest fields that record who sent a submission, which decide how far its content is trusted. */
export function senderOf(
  target: Target,
  { grant, byAgent }: Context,
): Pick<Manifest, "submitted_by" | "by_agent" | "by_bot" | "scope_id"> {
  return {
    ...(grant && { submitted_by: grant.name }),
    // A submit-only token is a bot's, and a customer can talk a bot into sending any trace, so its tool calls stay untrusted.
    ...(byAgent && (!grant || grant.access === "submit") && { by_agent: true }),
    ...(grant?.access === "submit" && { by_bot: true }),
    ...(grant?.scopes && { scope_id: grantedScope(grant.scopes, target.scope_type, target.scope).scope_id }),
  };
}

/**
 * Resolves the profile and the customers' ids before the payload is masked, since masking may remove the ids, and saves a
 * customer-facing profile on the scope now, since a later trace may be imported first. Errors other than `forbidden` are left for
 * the import to report, after the payload has been saved.
 */
async function settleCustomers(
  request: Target & { user_id?: string; columns?: string },
  text: string,
  context: Context,
): Promise<{ profile?: Profile; user_ids?: (string | null)[]; text?: string }> {
  let profile = unlessItFails(() => findProfile(request.source_profile, context.config));
  try {
    profile = await profileFor(request, request.user_id !== undefined, context);
    const mayNameOwn = profile.mask_personal || (request.profile_assumed && request.scope_type !== "project");
    const isRead = !request.user_id && mayNameOwn && text.length <= LIMITS.submissionBytes;
    const read = isRead
      ? await (await import("./trace-import.js")).checkImport("", { ...request, text, force: false }, context)
      : undefined;
    profile = read?.profile ?? profile;
    if (facesCustomers(profile)) await rememberProfile(await registerScope(request, context), profile, context);
    const sessions = read?.trace.sessions;
    const user_ids = sessions?.map((session) => ownUserId(session) ?? null);
    if (!sessions || new Set(user_ids).size < 2) return { profile, user_ids };
    const { payloadKeepingSessions } = await import("../../sources/traces/submissions/customers.js");
    const columns = columnMapOf(profile, request.columns);
    return { profile, user_ids, text: underProfile(profile, () => payloadKeepingSessions(text, sessions, columns)) };
  } catch (error) {
    if (error instanceof LerimError && error.code === "forbidden") throw error;
    const named =
      request.user_id || request.scope_type === "project" || text.length > LIMITS.submissionBytes
        ? []
        : (await import("../../sources/traces/submissions/customers.js")).customersNamedIn(text);
    return { profile, user_ids: named };
  }
}

async function isBoundToFail({ fields, payload }: NewSubmission, context: Context): Promise<boolean> {
  const { checkImport } = await import("./trace-import.js");
  return checkImport("", { ...fields, append: undefined, text: payload.text }, context).then(
    () => false,
    () => true,
  );
}

async function retryNamed(typed: string, force: boolean, context: Context): Promise<SubmissionResult> {
  const inbox = await openInbox(context);
  return attemptImport(inbox, await findNamed(inbox, typed, context), { force }, context);
}

/** Finds a submission that the caller may see: directly if `typed` ends in a full name, otherwise by matching path suffixes. */
async function findNamed(inbox: Inbox, typed: string, context: Context): Promise<Manifest> {
  const ending = typed.replace(IN_TABLE, "").replaceAll("\\", "/");
  const name = NAME.exec(ending)?.[0];
  const saved = name
    ? await inbox.find(name)
    : (await inbox.list({ scopes: visibleScopes(context), ending })).find((one) =>
        `/${inbox.nameOf(one)}`.endsWith(`/${ending}`),
      );
  if (saved && maySee(context, scopeIdOf(saved))) return saved;
  throw noSubmission(typed);
}

function noSubmission(typed: string): LerimError {
  return new LerimError("not_found", `There is no submission ${typed}. See: lerim trace submissions`);
}

/** The reply to a repeated idempotency key: the earlier submission's current state, or an error if the content differs. */
function replay(earlier: Manifest, content: string | undefined): SubmissionResult {
  if (earlier.idempotency?.content !== content)
    throw new LerimError("wrong_state", "That idempotency key came with another trace before. Give each trace a key of its own.");
  const failure = earlier.status === "failed" || earlier.status === "dismissed" ? earlier.last_error : undefined;
  const message = earlier.status === "submitted" ? SAVED : "It was submitted before, with the same key.";
  return { ...earlier.last_result, error: Boolean(failure), message, ...failure, ...receipt(earlier), replayed: true };
}
