import { digest } from "../../src/core/hash.js";
import type { OperationName } from "../../src/http/routes.js";
import { type Target, TRACE } from "./stores.js";

export interface Case {
  needs: "read" | "submit" | "write" | "admin";
  /** Calls aimed at a target. Absent where the operation concerns the whole store, and a limited token is refused. */
  inputs?(target: Target): Record<string, unknown>[];
}

/** With no scope, with all, and with each way of naming one. */
function everywhere(input: Record<string, unknown> = {}) {
  return ({ scope, project, folder }: Target) =>
    [{}, { scope: "all" }, { scope }, { project }, { project: folder }, { scope: "user:me" }].map((at) => ({ ...input, ...at }));
}

function pushed(record_id: string, origin: string) {
  const [body, details] = ["Refunds take a week.", { decision: null, why: null, alternatives: null, consequences: null }];
  return {
    ...{ record_id, origin, wording: { kind: "fact", record_role: "general", title: body, body, ...details } },
    ...{ standing: { status: "active", valid_until: null, superseded_by_record_id: null }, valid_from: "2026-03-01" },
    ...{ reviewed_at: null, confidence: 0.5, source_name: null, source_profile: "coding", shared_by: null, shared_at: null },
    ...{ evidence: [], pairs: [], base: null },
  };
}

const namedScopes = ({ scope, project, folder }: Target) => [scope, `project:${project}`, `project:${folder}`, "user:me", "all"];
const read = (inputs: Case["inputs"]): Case => ({ needs: "read", inputs });
const submit = (inputs: Case["inputs"]): Case => ({ needs: "submit", inputs });
const write = (inputs: Case["inputs"]): Case => ({ needs: "write", inputs });
const byRecord = ({ record }: Target) => [{ record_id: record }];
const byJob = ({ run_id, project }: Target) => [{ run_id }, { run_id: run_id.slice(0, 7) }, { project }, { all: true }];
const bare = () => [{}];
const WHOLE_READ: Case = { needs: "read" };
const WHOLE_ADMIN: Case = { needs: "admin" };

/** Every operation that has a route, in the order in which they are tried: what destroys comes last. */
export const CASES: Partial<Record<OperationName, Case>> = {
  agentList: WHOLE_ADMIN,
  curate: WHOLE_ADMIN,
  index: WHOLE_ADMIN,
  ingest: WHOLE_ADMIN,
  logs: WHOLE_ADMIN,
  memoryReset: WHOLE_ADMIN,
  projectRemoveByName: WHOLE_ADMIN,
  settingsChange: WHOLE_ADMIN,
  settingsShow: WHOLE_ADMIN,
  skillProposalApply: WHOLE_ADMIN,
  skillProposalReject: WHOLE_ADMIN,
  skillProposalRevert: WHOLE_ADMIN,
  skillRefresh: WHOLE_ADMIN,
  spendList: WHOLE_ADMIN,
  tokenCreate: WHOLE_ADMIN,
  tokenList: WHOLE_ADMIN,
  tokenRevoke: WHOLE_ADMIN,
  learnStatus: read(everywhere()),
  learnNext: write(everywhere()),
  learnSubmit: write(({ page }) => [{ page, changes: [] }]),
  learnChanges: read((target) => [{ reading_id: target.reading }, ...everywhere()(target)]),
  learnUndo: write((target) => [{ reading_id: target.reading }, ...everywhere()(target)]),
  learnAgain: write(everywhere()),
  profileList: WHOLE_READ,
  profileShow: WHOLE_READ,
  skillProposalList: WHOLE_READ,
  skillProposalShow: WHOLE_READ,
  skillTargetList: WHOLE_READ,
  skillTargetShow: WHOLE_READ,
  unscoped: WHOLE_READ,

  answer: read(everywhere({ question: "What is the rule on refunds?", verbose: true })),
  brief: read(everywhere()),
  briefStatus: read(everywhere()),
  clinic: read(everywhere()),
  clinicStatus: read(everywhere()),
  customerExport: read(() => [{ user_id: "ada" }]),
  erasureList: read(() => [{}, { user_id: "ada" }]),
  graph: read(everywhere()),
  injectionList: read(everywhere()),
  openingBrief: read(everywhere()),
  overview: read(everywhere()),
  projectList: read(bare),
  query: read((target) => [
    ...["records", "versions", "sessions"].flatMap((entity) => ["list", "count"].map((mode) => ({ entity, mode }))),
    { entity: "records", mode: "list", q: "refund", source_session_id: target.session_id },
    ...everywhere({ entity: "versions", mode: "count" })(target),
  ]),
  queue: read(everywhere()),
  recordFilters: read(bare),
  recordsBrowse: read((target) => [...everywhere({ q: "refund" })(target), { q: target.record }]),
  recordsList: read((target) => [...everywhere({ status: "all" })(target), { source_session_id: target.session_id }]),
  recordStory: read(byRecord),
  reviewList: read(everywhere()),
  scopeList: read(() => [{}, { type: "user" }]),
  search: read(everywhere({ query: "refund approval generated files" })),
  sessionList: read(everywhere()),
  sessionsBrowse: read(everywhere({ q: "refund" })),
  sessionShow: read((target) => [...everywhere({ session_id: target.session_id })(target), { session_id: "ticket" }]),
  sessionStory: read(({ session_key }) => [{ session_key }]),
  status: read(everywhere()),
  teamPull: read((target) => namedScopes(target).map((scope) => ({ scope }))),
  submissionShow: read(({ imported }) => [{ name: imported }]),
  traceSubmissions: read(() => [{}, { status: "failed" }, { scope: "all" }]),
  whoami: read(bare),
  why: read(byRecord),
  workingMemory: read(everywhere()),
  workingMemoryStatus: read(everywhere()),

  feedback: write(({ record }) => [{ record_id: record, signal: "used" }]),
  remember: submit(everywhere({ body: "Never ship on Fridays.", quote: "Never ship on Fridays." })),
  traceSubmit: submit(({ scope, project, folder }) =>
    [undefined, scope, project, folder, "user:me"].map((at) => ({
      scope: at,
      scope_label: "new",
      trace_text: TRACE,
      wait: true,
    })),
  ),
  submissionDismiss: write(({ submission }) => [{ name: submission }]),
  submissionRetry: submit(({ submission }) => [{ name: submission }]),
  retry: write((target) => byJob(target).slice(0, 2)),
  skip: write(byJob),
  review: write(({ record }) => ["prefer", "reject", "accept"].map((verdict) => ({ verdict, record_id: record }))),
  edit: write((target) => everywhere({ record_id: target.record, body: "Refunds need a receipt." })(target)),
  undo: write(({ record, version }) => [{ record_id: version }, { record_id: record }, {}]),
  teamPush: write((target) => [
    ...namedScopes(target).map((scope) => ({ scope, records: [pushed("rec_pushed", "manual")] })),
    // The token's own scope, with ids from the target. A learnt record without a quote is refused where its id is free.
    { scope: "domain:shop", records: [pushed(target.record, "local")], left: [target.record] },
    { scope: "domain:shop", notices: [{ hash: digest(target.record), detail: "record" }] },
    { scope: "domain:shop", notices: [{ hash: digest("claude", target.session_id), detail: "session" }] },
  ]),
  forget: write(({ record, session_id, scope, project }) =>
    [{ record }, { user_id: "ada" }, { session: session_id }, { session: "ticket-1", scope }, { scope }, { project }].flatMap(
      (what) => [
        { ...what, dry_run: true },
        { ...what, yes: true },
      ],
    ),
  ),
};
