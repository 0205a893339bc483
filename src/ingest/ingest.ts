import { LerimError } from "../core/errors.js";
import { now } from "../core/time.js";
import { addLearnt, nothingLearnt } from "../learn/learnt.js";
import { isLeftOut, readPauses } from "../runtime/pause.js";
import { TRACE_FOLDERS } from "../sources/traces/folders.js";
import { tallyJobs } from "../store/queue/jobs.js";
import { saveProblems } from "../store/sessions/connections.js";
import { markSourceGone } from "../store/sessions/sessions.js";
import type { Store } from "../store/store.js";
import { classifySession, markSeen, recordUnreadable, storeAndQueue } from "./capture/admit.js";
import { pruneBookmarks } from "./capture/bookmarks.js";
import type { Captures } from "./capture/capture.js";
import { discover, type Found } from "./capture/discover.js";
import { logDisabledTurns, openPauseFilter, type PauseFilter, withoutPausedTurns } from "./capture/pause-filter.js";
import { type Read, readAhead } from "./capture/read-ahead.js";
import { ingestNotes } from "./notes.js";
import type { IngestPlan } from "./plan.js";
import { indexProjects, regroup } from "./projects/regroup.js";
import type { IngestReport } from "./report.js";
import { type Outcome, runJobs } from "./run-jobs.js";
import { admitTraceFile } from "./traces/trace-folders.js";

/** The whole write path: find what changed, store it, then learn from it. */
export async function runIngest(store: Store, plan: IngestPlan): Promise<IngestReport> {
  const report = emptyReport();
  if (!plan.dryRun) await indexProjects(store, plan.config, plan.env);
  const captures = await captureAll(store, plan, report);
  if (!plan.dryRun) await regroup(store, plan.config, plan.env);
  if (!plan.dryRun) pruneBookmarks(plan.config.dataDir);
  if (!plan.extract || plan.dryRun) return report;
  await extractQueued(store, plan, report, captures);
  for (const connected of plan.runId ? [] : plan.sources) await ingestNotes(store, connected, plan, report);
  return report;
}

export function emptyReport(): IngestReport {
  return { queued: [], extracted: 0, unchanged: 0, excluded: 0, failures: [], warnings: [], learnt: nothingLearnt() };
}

async function discoverAll(store: Store, plan: IngestPlan, report: IngestReport): Promise<Found[]> {
  const found: Found[][] = [];
  for (const connected of plan.sources) {
    const discovery = await discover(store, connected, plan);
    found.push(discovery.found);
    report.unchanged += discovery.unchanged;
    report.warnings = report.warnings.concat(discovery.problems);
    if (plan.dryRun) continue;
    await saveProblems(store, connected.source.id, discovery.problems);
    await markSourceGone(store, discovery.gone, now());
    await markSourceGone(store, discovery.returned, null);
  }
  return found.flat().sort((a, b) => b.ref.modifiedAt.localeCompare(a.ref.modifiedAt));
}

async function captureAll(store: Store, plan: IngestPlan, report: IngestReport): Promise<Captures> {
  const [filter, pauses] = [openPauseFilter(plan.config, plan.env, plan.dryRun), readPauses(plan.env)];
  const isUnscreened = (id: string): boolean => isLeftOut(pauses, id) && !filter.unheard.sessions.has(id);
  const found = await discoverAll(store, { ...plan, alsoWanted: isUnscreened }, report);
  await logDisabledTurns(store, filter, found);
  if (plan.runId && found.length === 0) {
    throw new LerimError("not_found", `No connected agent has a session with the id ${plan.runId}. See: lerim session list`);
  }
  const hasEnough = (): boolean => report.queued.length >= (plan.maxSessions ?? Infinity);
  const captures: Captures = new Map();
  let done = 0;
  for await (const batch of readAhead(found, plan.config)) {
    await plan.progress({ stage: "Reading", done, total: found.length });
    const captureBatch = async (writing: Store): Promise<void> => {
      for (const read of batch) if (!hasEnough()) await captureOne(writing, read, plan, filter, report, captures);
    };
    await (batch.length > 1 && !plan.dryRun ? store.transaction(captureBatch) : captureBatch(store));
    if (hasEnough()) break;
    done += batch.length;
  }
  return captures;
}

async function captureOne(
  store: Store,
  { found, reading, error, bookmarks }: Read,
  plan: IngestPlan,
  filter: PauseFilter,
  report: IngestReport,
  captures: Captures,
): Promise<void> {
  const { config, dryRun } = plan;
  const { connected, ref } = found;
  const job = { run_id: ref.id, agent: connected.source.id };
  if (!reading) {
    report.failures.push({ ...job, error });
    if (!dryRun) await recordUnreadable(store, found, error);
    return;
  }
  for (const warning of reading.warnings) report.warnings.push(warning);

  if (connected.source.id === TRACE_FOLDERS) return admitTraceFile(store, found, reading, plan, report);

  const unpaused = reading.session && (await withoutPausedTurns(store, filter, found, reading.session));
  const verdict = classifySession(unpaused, found, plan, config, plan.env);
  if (verdict.type === "excluded") report.excluded += 1;
  if (verdict.type !== "capture") {
    if (verdict.type !== "outside_window" && !dryRun) await markSeen(store, found);
    return;
  }
  if (dryRun) await plan.onWouldStore?.(verdict, found.key);
  // A bookmark saves the parser's state, which includes turns said during a pause, so a session that may overlap one gets none.
  const wasPaused =
    unpaused !== reading.session || readPauses(plan.env).periods.some(({ to }) => !to || to > (reading.session?.startedAt ?? ""));
  const admission = { again: Boolean(plan.force || plan.runId), bookmarks: wasPaused ? undefined : bookmarks };
  const admitted = dryRun ? undefined : await storeAndQueue(store, found, verdict, config, admission);
  if (admitted) captures.set(admitted.key, admitted.growth);
  if (dryRun || admitted) report.queued.push({ ...job, cwd: verdict.session.cwd, unscoped: !verdict.project });
  else report.unchanged += 1;
}

async function extractQueued(store: Store, plan: IngestPlan, report: IngestReport, captures: Captures): Promise<void> {
  const open = (await tallyJobs(store)).filter(({ status }) => status !== "done" && status !== "dead_letter");
  const total = Math.min(
    plan.maxSessions ?? Infinity,
    open.reduce((sum, { count }) => sum + count, 0),
  );
  if (total === 0) return;
  const { config, agents, runId } = plan;
  await tally(runJobs(store, { agents, runId }, { config, captures }), total, plan, report);
}

async function tally(outcomes: AsyncIterable<Outcome>, total: number, plan: IngestPlan, report: IngestReport): Promise<void> {
  let done = 0;
  for await (const outcome of outcomes) {
    if ("error" in outcome) report.failures.push({ run_id: outcome.job.run_id, agent: outcome.job.agent, error: outcome.error });
    else {
      report.extracted += 1;
      addLearnt(report.learnt, outcome.learnt);
    }
    done += 1;
    await plan.progress({ stage: "Learning", done, total });
    if (done === plan.maxSessions) break;
  }
}
