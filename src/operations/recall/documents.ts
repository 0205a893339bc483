import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { OWNER_SCOPE } from "../../core/scope.js";
import { now } from "../../core/time.js";
import { type Brief, buildBrief } from "../../recall/brief.js";
import { type Selection, selectForRecall } from "../../recall/selection.js";
import { buildWorkingMemory, WINDOW_HOURS } from "../../recall/working-memory.js";
import { writePrivate } from "../../runtime/private-files.js";
import { statOf } from "../../sources/files.js";
import { countRecords } from "../../store/records/records.js";
import { countVersions } from "../../store/records/versions.js";
import type { Store } from "../../store/store.js";
import type { Context, HostPaths, Operation } from "../framework/contract.js";
import { count, customerInput, flag, scopeInputs } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";

const LEAST_CHARACTERS = 1000;
export const DOCUMENT_CHARACTERS = 12_000;

const input = z.object({
  ...scopeInputs,
  ...customerInput,
  max_chars: count(0)
    .default(DOCUMENT_CHARACTERS)
    .transform((asked) => Math.max(asked, LEAST_CHARACTERS))
    .describe("The most characters to give"),
});
// A scope has one file, shared by all its readers, so the file cannot be written for one customer's `user_id`.
const fileInput = input.omit({ user_id: true });
const refreshInput = fileInput.extend({ force: flag("Write the file even if it is up to date") });

export interface Identity {
  project: string | null;
  project_id: string | null;
  repo_path: string | null;
  scope: string;
}

/** Describes a brief or working memory. Both are built on each request, so there is no "stale" availability. */
export interface DocumentStatus extends Identity {
  availability: "available" | "missing";
  generated_at: string;
  records_included: number;
  records_omitted: number;
  current_file: string;
  suggested_action: string | null;
  window_hours?: number;
  window_started_at?: string;
  recent_versions_considered?: number;
}

export interface Document extends Identity {
  status: DocumentStatus;
  content: string;
  truncated: boolean;
  included_record_ids: string[];
  suggested_action: string | null;
}

export interface DocumentOperations {
  show: Operation<typeof input, Document>;
  status: Operation<typeof input, DocumentStatus>;
  path: Operation<typeof fileInput, Identity & { current_file: string; exists: boolean }>;
  refresh: Operation<typeof refreshInput, Omit<DocumentStatus, "availability"> & Refreshed>;
}

export interface Refreshed {
  status: "generated" | "skipped";
  skip_reason: string | null;
  records_changed_since_previous: number;
  included_record_ids: string[];
}

type Build = (store: Store, selection: Selection, maxCharacters: number) => Promise<Brief & { window_started_at?: string }>;

const IDENTITY_PATHS: HostPaths<Identity> = { scope: "text", repo_path: "path" };
const STATUS_PATHS: HostPaths<DocumentStatus> = { ...IDENTITY_PATHS, current_file: "path" };

export const {
  show: brief,
  status: briefStatus,
  path: briefPath,
  refresh: briefRefresh,
} = documentOperations("the rules, decisions and facts of a project", "CONTEXT_BRIEF.md", buildBrief);
export const {
  show: workingMemory,
  status: workingMemoryStatus,
  path: workingMemoryPath,
  refresh: workingMemoryRefresh,
} = documentOperations("where recent work stopped", "WORKING_MEMORY.md", buildWorkingMemory);

function documentOperations(subject: string, fileName: string, build: Build): DocumentOperations {
  const run = (asked: z.output<typeof input>, context: Context): Promise<Document> => assemble(asked, context, fileName, build);
  return {
    show: operation({
      summary: `Show ${subject}.`,
      access: "read",
      scopeSafe: true,
      hostPaths: { ...IDENTITY_PATHS, status: STATUS_PATHS },
      input,
      run,
    }),
    status: operation({
      summary: "Say how many records it holds.",
      access: "read",
      scopeSafe: true,
      hostPaths: STATUS_PATHS,
      input,
      run: async (asked, context) => (await run(asked, context)).status,
    }),
    path: operation({
      summary: "Print the path of the file that refresh writes.",
      access: "host",
      input: fileInput,
      async run(asked, context) {
        const { project, project_id, repo_path, scope, current_file } = (await run(asked, context)).status;
        return { project, project_id, repo_path, scope, current_file, exists: existsSync(current_file) };
      },
    }),
    refresh: operation({
      summary: "Write it to a file, for tools that read one.",
      access: "host",
      input: refreshInput,
      async run(asked, context) {
        const { status, content, included_record_ids } = await run(asked, context);
        const place = await placeOf(context);
        const { scopes } = await selectForRecall(place, asked);
        const updatedSince = statOf(status.current_file)?.mtime.toISOString();
        const changed = {
          records_changed_since_previous: await countRecords(place.store, { scopes, status: "all", updatedSince }),
        };
        const same =
          !asked.force && existsSync(status.current_file) && readFileSync(status.current_file, "utf8") === `${content}\n`;
        if (!same) writePrivate(status.current_file, `${content}\n`);
        const outcome = same
          ? ({ status: "skipped", skip_reason: "no_records_changed" } as const)
          : ({ status: "generated", skip_reason: null } as const);
        return { ...status, ...outcome, ...changed, included_record_ids };
      },
    }),
  };
}

async function assemble(asked: z.output<typeof input>, context: Context, fileName: string, build: Build): Promise<Document> {
  const place = await placeOf(context);
  const selection = await selectForRecall(place, asked);
  const { text, record_ids, omitted, window_started_at } = await build(place.store, selection, asked.max_chars);
  const project = selection.focus?.scope_type === "project" ? selection.focus : undefined;
  const identity = {
    project: project?.label ?? null,
    project_id: project?.scope_id ?? null,
    repo_path: project?.name ?? null,
    scope: selection.name,
  };
  const suggested_action = text ? null : "Nothing has been learnt here yet. Run: lerim ingest";
  const status: DocumentStatus = {
    ...identity,
    availability: text ? "available" : "missing",
    generated_at: now(),
    records_included: record_ids.length,
    records_omitted: omitted,
    current_file: join(
      context.config.dataDir,
      "workspace",
      "documents",
      selection.focus?.scope_id ?? (selection.name === OWNER_SCOPE.name ? OWNER_SCOPE.id : "all"),
      fileName,
    ),
    suggested_action,
    ...(window_started_at && {
      window_hours: WINDOW_HOURS,
      window_started_at,
      recent_versions_considered: await countVersions(place.store, { scopes: selection.scopes, changedSince: window_started_at }),
    }),
  };
  return {
    ...identity,
    status,
    content: text,
    truncated: omitted > 0,
    included_record_ids: record_ids,
    suggested_action,
  };
}
