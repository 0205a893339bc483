import * as z from "zod";
import { checkCode } from "../../background/check-code.js";
import { withIngestLock } from "../../background/ingest-lock.js";
import { LerimError } from "../../core/errors.js";
import { cleanText } from "../../core/redaction/sanitise.js";
import { addSeconds, now } from "../../core/time.js";
import {
  type ConnectedSource,
  connectedSourceOf,
  detect,
  detectAll,
  requireSource,
} from "../../ingest/capture/connected-sources.js";
import { emptyReport, runIngest } from "../../ingest/ingest.js";
import type { IngestPlan } from "../../ingest/plan.js";
import type { IngestReport, OnWouldStore } from "../../ingest/report.js";
import { traceFolderSources } from "../../ingest/traces/trace-folders.js";
import type { Estimate } from "../../learn/reading/pages/estimate.js";
import { type Readings, readUnread } from "../../learn/reading/unread.js";
import { pausedSince } from "../../runtime/pause.js";
import { TRACE_FOLDERS } from "../../sources/traces/folders.js";
import type { Lock } from "../../store/queue/locks.js";
import { saveRun } from "../../store/queue/runs.js";
import type { Spend } from "../../store/queue/spend.js";
import { everConnected, listConnections, saveConnection } from "../../store/sessions/connections.js";
import type { Store } from "../../store/store.js";
import type { Synced } from "../../team/sync.js";
import type { Context } from "../framework/contract.js";
import { count, flag, time } from "../framework/inputs.js";
import { operation } from "../framework/operation.js";
import { modelRun, requireModel, withModelUsage } from "../learn/by-model.js";
import { forecastOf } from "../learn/forecast.js";
import { syncIfSharing } from "../team/team-upkeep.js";
import { finishSubmissions } from "../traces/submission-import.js";
import { type QueueHealth, queueHealth } from "./queue.js";

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const SHOWN_WARNINGS = 100;
const LOCK_BUSY = 4;

const input = z
  .object({
    agent: z.string().optional().describe("Only these agents, separated by commas; custom for trace folders"),
    window: z
      .string()
      .trim()
      .toLowerCase()
      .regex(/^(?:all|\d{1,5}[smhdw])$/, "must be like 30s, 2m, 1h, 7d, or all")
      .optional()
      .describe("Only sessions active within this time: 30s, 2m, 1h, 7d or all (the default)"),
    since: time("start").describe("Only sessions active at or after this time"),
    until: time("end").describe("Only sessions that began at or before this time"),
    run_id: z.string().optional().describe("Only this session, even if it has not changed"),
    max_sessions: count(1).optional().describe("Stop after this many sessions, newest first"),
    no_extract: flag("Store and queue sessions, but extract nothing"),
    force: flag("Extract sessions again even if they have not changed"),
    upgrade: flag("Have the configured model read the stored sessions that it has not read"),
    dry_run: flag("Show what would be read, and change nothing"),
    no_wait: flag("If another ingest is running, stop instead of waiting for it"),
  })
  .refine(({ window, since, until }) => !window || !(since || until), "Give a window, or since and until, not both.")
  .refine(({ since, until }) => !since || !until || since <= until, "The time in since is after the time in until. Swap them.");

export interface IngestResult extends Pick<IngestReport, "failures" | "warnings"> {
  /** The exit status: 0 done, 1 every session or every page failed, 3 some failed, 4 another ingest is running. */
  code: number;
  dry_run: boolean;
  agents: string[];
  indexed_sessions: number;
  extracted_sessions: number;
  skipped_sessions: number;
  failed_sessions: number;
  excluded_sessions: number;
  unscoped_sessions: number;
  run_ids: string[];
  sessions: IngestReport["queued"];
  records_created: number;
  records_suggested: number;
  records_updated: number;
  records_archived: number;
  records_rejected: number;
  /** How many pages of session history the configured model read. */
  pages_read?: number;
  warning_count: number;
  model_usage: Spend;
  /** In a dry run, what the model would be sent. */
  estimate: Estimate;
  queue_health: QueueHealth;
  /** Set while capture is paused. */
  paused_since?: string;
  warning?: string;
  /** What was pushed and pulled, if this machine shares records with a team. */
  team?: Synced[];
}

export const ingest = operation({
  summary: "Read new and changed sessions of the connected agents, and learn from them.",
  access: "write",
  adminOnly: true,
  input,
  async run(asked, context): Promise<IngestResult> {
    const run = asked.no_extract ? undefined : await (asked.upgrade ? requireModel(context) : modelRun(context));
    const wanted = { agents: agentsOf(asked), most: asked.max_sessions, dueBy: asked.upgrade ? undefined : now() };
    if (asked.dry_run && run) {
      const forecast = forecastOf(run, wanted);
      const result = await ingestSessions(asked, context, forecast.onWouldStore);
      return { ...result, estimate: await forecast.total() };
    }
    const { result, model_usage } = await withModelUsage(context, async () => {
      const ingested = await ingestSessions(asked, context);
      if (!run || ingested.code === LOCK_BUSY) return ingested;
      const read = await readUnread(run, { ...wanted, dueBy: wanted.dueBy && now() });
      return withReading({ ...ingested, queue_health: await queueHealth(run.store) }, read, run.model.name);
    });
    if (asked.dry_run || result.code === LOCK_BUSY) return result;
    await checkCode(await context.store(), context.env);
    return { ...result, model_usage, team: await syncIfSharing(context) };
  },
});

/** The local part of an ingest. It leaves out reading by a model and the team sync, which both wait on the network. */
export async function ingestSessions(
  asked: z.output<typeof input>,
  context: Context,
  onWouldStore?: OnWouldStore,
): Promise<IngestResult> {
  const store = await context.store();
  const agents = agentsOf(asked);
  const run = async (lock?: Lock): Promise<IngestResult> => {
    const clients = agents?.filter((id) => id !== TRACE_FOLDERS);
    const sources = [...(await sourcesFor(store, clients, asked.dry_run, context)), ...folderSources(agents, context)];
    if (!agents && !asked.dry_run && !asked.no_extract) await finishSubmissions(context);
    const report = await runIngest(store, { ...planOf(asked, context, lock), sources, agents, onWouldStore });
    return summarise(store, report, sources, asked.dry_run);
  };
  const onWait = (): void => context.onProgress?.({ stage: "Waiting for another ingest", done: 0, total: 0 });
  const started = now();
  const options = { wait: !asked.no_wait, force: asked.force, onWait };
  const result = await (asked.dry_run ? run() : withIngestLock(store, context.config, options, run));
  if (!result)
    return { ...(await summarise(store, emptyReport(), [], false)), code: LOCK_BUSY, warning: "Another ingest is running." };
  const { run_ids: _ids, sessions: _sessions, warnings: _warnings, failures: _failures, ...summary } = result;
  if (!asked.dry_run) await saveRun(store, "ingest", started, summary);
  return { ...result, paused_since: pausedSince(context.env) };
}

function agentsOf({ agent }: z.output<typeof input>): string[] | undefined {
  return agent
    ?.split(",")
    .filter((name) => name.trim())
    .map((name) => (name.trim().toLowerCase() === TRACE_FOLDERS ? TRACE_FOLDERS : requireSource(name).id));
}

function withReading(result: IngestResult, { learnt, failure, pages, reading_ids }: Readings, model: string): IngestResult {
  const failures = failure ? [{ run_id: reading_ids.at(-1) ?? "", agent: model, error: cleanText(failure.message) }] : [];
  return {
    ...result,
    code: failure ? (pages > 0 ? 3 : 1) : result.code,
    pages_read: pages,
    records_created: result.records_created + learnt.created,
    records_suggested: result.records_suggested + learnt.suggested,
    records_updated: result.records_updated + learnt.updated,
    records_archived: result.records_archived + learnt.archived,
    records_rejected: result.records_rejected + learnt.rejected,
    failures: [...result.failures, ...failures],
  };
}

/**
 * The sources to read. The first ingest connects every agent that it detects; an agent that is named in `agents` but not
 * connected is read from its default location.
 */
async function sourcesFor(
  store: Store,
  agents: string[] | undefined,
  dryRun: boolean,
  { env }: Context,
): Promise<ConnectedSource[]> {
  const first = !(await everConnected(store));
  const connections = first ? detectAll(env) : await listConnections(store);
  if (first && !dryRun) for (const connection of connections) await saveConnection(store, connection);
  const chosen =
    agents?.flatMap((id) => connections.find(({ agent }) => agent === id) ?? detect(requireSource(id), env) ?? []) ?? connections;
  if (agents?.length && chosen.length === 0) {
    throw new LerimError(
      "not_found",
      `No sessions of ${agents.join(", ")} were found. Say where they are: lerim connect ${agents[0]} --path FOLDER`,
    );
  }
  return chosen.map((connection) => connectedSourceOf(connection, env));
}

function folderSources(agents: string[] | undefined, { config }: Context): ConnectedSource[] {
  if (agents && !agents.includes(TRACE_FOLDERS)) return [];
  const sources = traceFolderSources(config);
  if (agents?.length !== 1 || sources.length > 0) return sources;
  throw new LerimError("not_found", "No folder of traces has been added. Add one with: lerim project add FOLDER --type custom");
}

function planOf(
  asked: z.output<typeof input>,
  { config, env, onProgress }: Context,
  lock: Lock | undefined,
): Omit<IngestPlan, "sources"> {
  const seconds = Number.parseInt(asked.window ?? "", 10) * (UNIT_SECONDS[asked.window?.slice(-1) ?? ""] ?? 0);
  return {
    since: seconds >= 0 ? addSeconds(now(), -seconds) : asked.since,
    until: asked.until,
    runId: asked.run_id,
    force: asked.force,
    maxSessions: asked.max_sessions,
    extract: !asked.no_extract,
    dryRun: asked.dry_run,
    config,
    env,
    async progress(progress) {
      onProgress?.(progress);
      await lock?.renew();
    },
  };
}

async function summarise(
  store: Store,
  report: IngestReport,
  sources: ConnectedSource[],
  dry_run: boolean,
): Promise<IngestResult> {
  const { queued, extracted, failures, warnings, learnt } = report;
  const queue_health = await queueHealth(store);
  const succeeded = extracted > 0 || queued.some(({ run_id }) => !failures.some((failure) => failure.run_id === run_id));
  return {
    code: failures.length === 0 ? 0 : succeeded ? 3 : 1,
    dry_run,
    agents: sources.map(({ source }) => source.id),
    indexed_sessions: queued.length,
    extracted_sessions: extracted,
    skipped_sessions: report.unchanged,
    failed_sessions: failures.length,
    excluded_sessions: report.excluded,
    unscoped_sessions: queued.filter(({ unscoped }) => unscoped).length,
    run_ids: queued.map(({ run_id }) => run_id),
    sessions: queued,
    records_created: learnt.created,
    records_suggested: learnt.suggested,
    records_updated: learnt.updated,
    records_archived: learnt.archived,
    records_rejected: learnt.rejected,
    failures,
    warnings: warnings.slice(0, SHOWN_WARNINGS),
    warning_count: warnings.length,
    model_usage: { calls: 0, input_tokens: 0, output_tokens: 0 },
    estimate: { sessions: 0, calls: 0, input_tokens: 0 },
    queue_health,
    ...(sources.length === 0 && {
      warning: "No agent's history was found. Point to one with: lerim connect AGENT --path FOLDER",
    }),
  };
}
