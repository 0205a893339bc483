import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { LerimError, type Warning } from "../../../core/errors.js";
import { digest } from "../../../core/hash.js";
import { asObject, asText, type JsonObject, tryJson } from "../../../core/json.js";
import { LIMITS, megabytes } from "../../../core/limits.js";
import { cleanValues } from "../../../core/redaction/sanitise.js";
import { SCOPE_TYPES, scopeOf } from "../../../core/scope.js";
import { now } from "../../../core/time.js";
import { attempt, findFiles } from "../../files.js";
import type { ColumnMap } from "../table/columns.js";
import { type Payload, redactPayload } from "./redact-payload.js";

const MANIFEST_SUFFIX = ".lerim-submission.json";
export const SUBMISSION_STATUSES = ["submitted", "imported", "duplicate_skipped", "failed", "dismissed"] as const;

const optionalText = z._default(z.nullable(z.string()), null);

// The keys are Python Lerim's, so that its failed submissions can be retried here.
const manifestSchema = z.looseObject({
  trace_path: z.string(),
  manifest_path: z.string(),
  retry_command: z.string(),
  // Bounded because the column is indexed.
  created_at: z.string().check(z.maxLength(80)),
  updated_at: z.string(),
  status: z.enum(SUBMISSION_STATUSES),
  source_name: z.string(),
  source_profile: z.string(),
  scope_type: z.enum(SCOPE_TYPES),
  scope: z.string(),
  scope_label: optionalText,
  session_id: optionalText,
  filename_hint: optionalText,
  force: z._default(z.boolean(), false),
  attempt_count: z.int(),
  last_attempt_at: optionalText,
  last_error: z.nullish(z.object({ type: z.string(), message: z.string() })),
  last_result: z.nullish(z.record(z.string(), z.unknown())),
  /** The name of the token that submitted it, and the scope that the token was good for. */
  submitted_by: z.optional(z.string()),
  scope_id: z.optional(z.string()),
  /** An agent submitted it through an MCP tool call, without a named token. */
  by_agent: z.optional(z.boolean()),
  /** It came with a `submit` token, which is what a customer-facing bot holds. */
  by_bot: z.optional(z.boolean()),
  profile_assumed: z.optional(z.boolean()),
  /**
   * The customer given with the submission, or else each session's own. Never redacted here, though they may be in the payload.
   */
  user_id: z.optional(z.string()),
  user_ids: z.optional(z.array(z.nullable(z.string()))),
  /** The trace is appended to its session instead of being the whole session. */
  append: z.optional(z.boolean()),
  /** Set if the submission collects one trace's OpenTelemetry spans. It waits for more of them until `due_at`. */
  spans: z.optional(z.object({ count: z.int(), has_root: z.boolean(), has_messages: z.boolean(), due_at: z.string() })),
  /** `key` hashes the idempotency key with its sender and scope; `content` hashes the request and payload. */
  idempotency: z.optional(z.object({ key: z.string().check(z.regex(/^[\da-f]{16}$/)), content: z.string() })),
});

/** What is known of a submitted trace. */
export type Manifest = z.output<typeof manifestSchema>;
type Paths = Pick<Manifest, "trace_path" | "manifest_path" | "retry_command">;
type Given = "source_name" | "source_profile" | "scope_type" | "scope" | "scope_label" | "session_id" | "filename_hint" | "force";
export type SubmissionRequest = Pick<
  Manifest,
  Given | "submitted_by" | "scope_id" | "by_agent" | "by_bot" | "profile_assumed" | "user_id" | "user_ids" | "append"
>;

/** A redacted trace that is ready to be saved. `day` and `stem` are the folder and base name of its file. */
export interface NewSubmission {
  fields: SubmissionRequest &
    Pick<Manifest, "status" | "attempt_count" | "last_attempt_at" | "created_at" | "updated_at" | "idempotency" | "spans">;
  day: string;
  stem: string;
  payload: Payload;
}

export function prepareSubmission(
  traceText: string,
  request: SubmissionRequest,
  { idempotencyKey, columns }: { idempotencyKey?: string; columns?: ColumnMap } = {},
): NewSubmission {
  const size = Buffer.byteLength(traceText);
  if (size > LIMITS.submissionBytes) {
    const sizes = `${megabytes(size)}, and the limit for a submission is ${megabytes(LIMITS.submissionBytes)}`;
    throw new LerimError("limit_exceeded", `The trace is ${sizes}. Save it to a file and run: lerim trace import FILE`);
  }
  const given = cleanExceptCustomers(request);
  const payload = redactPayload(traceText, columns);
  const at = now();
  // Keep customers' ids out of the file name, which survives an erasure in finished jobs and on a payload shared with others.
  const hint = customersOf(given).length > 0 ? "" : given.filename_hint || given.session_id;
  const name = [at.slice(11, 19).replaceAll(":", ""), given.source_name, hint || "session"];
  const untried = { status: "submitted", attempt_count: 0, last_attempt_at: null, last_error: null, last_result: null } as const;
  const idempotency = idempotencyKey && {
    key: digest(
      given.submitted_by ?? "",
      given.scope_type,
      given.scope,
      ...(given.user_id ? [given.user_id] : []),
      idempotencyKey,
    ),
    content: digest(JSON.stringify({ ...given, profile_assumed: undefined }), payload.text),
  };
  const fields = { ...given, ...untried, ...(idempotency && { idempotency }), schema_version: 2, created_at: at, updated_at: at };
  const stem = name.map((part) => part.replace(/\W+/g, "-").slice(0, 80)).join("-");
  return { fields, day: at.slice(0, 10).replaceAll("-", "/"), stem, payload };
}

/** Validates a manifest from another home and sets its paths for this one. Undefined if the fields are not a manifest. */
export function parseManifest(fields: JsonObject, path: string): Manifest | undefined {
  const { idempotency, ...rest } = fields;
  return manifestSchema.safeParse({ ...cleanExceptCustomers(rest), ...(idempotency ? { idempotency } : {}), ...pathsOf(path) })
    .data;
}

/** The named customers whose conversations it holds, as far as its manifest tells. */
export function customersOf({ user_id, user_ids = [] }: Pick<Manifest, "user_id" | "user_ids">): string[] {
  return user_id ? [user_id] : user_ids.filter((id) => id !== null);
}

/** The submission's scope id. Before the import, a project's id may be only a guess from its name. */
export function scopeIdOf({ last_result, scope_id, scope_type, scope }: Manifest): string {
  return asText(last_result?.scope_id) ?? scope_id ?? scopeOf(scope_type, scope).scope_id;
}

/** Reads a manifest, given its path or its payload's. The paths in it are recomputed, since the home may have moved. */
export function readManifest(path: string): Manifest {
  const paths = pathsOf(path.endsWith(MANIFEST_SUFFIX) ? path.slice(0, -MANIFEST_SUFFIX.length) : path);
  if (!existsSync(paths.manifest_path)) {
    throw new LerimError("not_found", `${path} is not a saved submission. To list those, run: lerim trace submissions`);
  }
  const fields = asObject(tryJson(new TextDecoder().decode(readFileSync(paths.manifest_path))));
  const { data } = manifestSchema.safeParse({ ...fields, ...paths });
  if (data) return data;
  throw new LerimError(
    "input_invalid",
    `${paths.manifest_path} is damaged. Import its trace with: lerim trace import ${quoted(paths.trace_path)}`,
  );
}

/** Newest first. */
export function listSubmissions(dataDir: string, warnings: Warning[]): Manifest[] {
  return findFiles([submissionsFolder(dataDir)], { wanted: (name) => name.endsWith(MANIFEST_SUFFIX), warnings })
    .flatMap(({ path }) => attempt(path, warnings, () => readManifest(path)) ?? [])
    .sort((a, b) => b.created_at.localeCompare(a.created_at));
}

export function submissionsFolder(dataDir: string): string {
  return join(dataDir, "workspace", "mcp-submissions");
}

export function pathsOf(tracePath: string): Paths {
  return {
    trace_path: tracePath,
    manifest_path: tracePath + MANIFEST_SUFFIX,
    retry_command: `lerim trace retry ${quoted(tracePath)}`,
  };
}

function cleanExceptCustomers<Fields extends { user_id?: unknown; user_ids?: unknown }>(fields: Fields): Fields {
  const { user_id, user_ids } = fields;
  return { ...cleanValues(fields), ...(user_id !== undefined && { user_id }), ...(user_ids !== undefined && { user_ids }) };
}

function quoted(path: string): string {
  if (process.platform === "win32") return `"${path}"`;
  return /^[\w@%+=:,./-]+$/.test(path) ? path : `'${path.replaceAll("'", `'\\''`)}'`;
}

/** Whether a submission names no customer besides these. Undefined stands for all customers. */
export function namesOnly(manifest: Manifest, customers: string[] | undefined): boolean {
  return !customers || customersOf(manifest).every((id) => customers.includes(id));
}
