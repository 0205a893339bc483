import * as z from "zod";
import { howToLearn } from "../../connect/connect.js";
import { clientFindings } from "../../connect/findings.js";
import { type Config, configFiles } from "../../core/config/config.js";
import { mistakesIn } from "../../core/config/mistakes.js";
import type { Environment } from "../../core/environment.js";
import { LIMITS } from "../../core/limits.js";
import { HOW_TO_LEARN } from "../../core/reading/unread.js";
import { now } from "../../core/time.js";
import { VERSION } from "../../core/version.js";
import { selectExactly } from "../../recall/selection.js";
import { pausedSince } from "../../runtime/pause.js";
import { readServerState } from "../../runtime/server/state.js";
import { storePath } from "../../store/open.js";
import { listJobs, tallyJobs } from "../../store/queue/jobs.js";
import { listRuns } from "../../store/queue/runs.js";
import { tallyUnread } from "../../store/readings.js";
import { tallyRecords } from "../../store/records/records.js";
import { listScopes } from "../../store/scopes.js";
import { listConnections } from "../../store/sessions/connections.js";
import { tallySessions } from "../../store/sessions/sessions.js";
import { listNotices } from "../../store/upgrade.js";
import { listPlatforms } from "../capture/connections.js";
import { projectRows, recordCounts } from "../capture/projects.js";
import { countByStatus, queueHealth } from "../capture/queue.js";
import { countUnscoped } from "../capture/sessions.js";
import { nearby, scopeInputs } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";
import { isLimited } from "../framework/permit.js";
import { searchStatus } from "../recall/indexing.js";
import { teamFindings } from "../team/team-upkeep.js";
import { requestFor } from "./clients.js";
import { extractorStatus } from "./extraction-model.js";

export const status = operation({
  summary: "Show what is connected, captured and learnt, and what needs attention.",
  access: "read",
  scopeSafe: true,
  hostPaths: {
    scope: "text",
    problems: "text",
    queue_health: { advice: "text" },
    latest_ingest: "text",
    latest_curate: "text",
    platforms: { path: "path", problems: "text" },
    projects: { name: "text", path: "path", last_error: "text" },
    scopes: { name: "text", last_error: "text" },
    session_catalog: { path: "path" },
  },
  input: z.object({ ...scopeInputs, nearby }),
  async run(input, context) {
    const place = await placeOf(context);
    const { store } = place;
    const { name, scopes } = await selectExactly(place, input);
    const records = await tallyRecords(store, { scopes });
    const sessions = await tallySessions(store, { scopes });
    const jobs = await tallyJobs(store, scopes);
    const failed = await listJobs(store, { scopes, statuses: ["failed", "dead_letter"] });
    const unread = await tallyUnread(store, scopes);
    // The machine's agents, runs and spending cover every scope, so a token that is limited to some scopes is not shown them.
    const limited = isLimited(context);
    const runs: typeof listRuns = limited ? async () => [] : listRuns;
    const platforms = limited ? [] : listPlatforms(await listConnections(store), context.env);
    const queue_health = await queueHealth(store);
    const server = limited ? undefined : readServerState(context.env);
    const selected = (id: string): boolean => !scopes || scopes.includes(id);

    const figuresOf = (id: string): ScopeFigures => {
      const own = <Row extends { scope_id: string | null }>(rows: Row[]): Row[] => rows.filter(({ scope_id }) => scope_id === id);
      return {
        ...recordCounts(own(records)),
        indexed_sessions_count: total(own(sessions)),
        unread_sessions: unread.get(id) ?? 0,
        latest_session_start_time:
          own(sessions)
            .flatMap(({ latest }) => latest ?? [])
            .sort()
            .at(-1) ?? null,
        queue: countByStatus(own(jobs)),
        last_error: own(failed).at(-1)?.error ?? null,
      };
    };
    const projects = (await projectRows(place))
      .filter(({ project_id }) => selected(project_id))
      .map(({ name, project_id, path }) => ({ name, project_id, path, ...figuresOf(project_id) }));
    const others = (await listScopes(store)).filter(({ scope_id, scope_type }) => scope_type !== "project" && selected(scope_id));
    const problems = [
      ...platforms.flatMap((one) =>
        (one.exists ? one.problems.map(({ message }) => message) : [`${one.path} is missing.`]).map(
          (text) => `${one.name}: ${text}`,
        ),
      ),
      ...(limited ? [] : setupProblems(context.env)),
      ...(limited ? [] : sizeProblems(context.config)),
      ...failed.slice(-3).map(({ run_id, error }) => `Session ${run_id} failed: ${error}`),
      ...(await teamFindings(context)).map(({ message }) => message),
      ...(queue_health.degraded ? [queue_health.advice] : []),
    ];
    return {
      timestamp: now(),
      runtime: { version: VERSION },
      healthy: problems.length === 0,
      problems,
      notices: limited ? [] : await listNotices(store),
      paused_since: pausedSince(context.env) ?? null,
      connected_agents: platforms.map((platform) => platform.name),
      platforms,
      ...recordCounts(records),
      sessions_indexed_count: total(sessions),
      unread_sessions: [...unread.values()].reduce((sum, count) => sum + count, 0),
      how_to_learn: limited ? HOW_TO_LEARN : howToLearn({ env: context.env }),
      queue: countByStatus(jobs),
      queue_health,
      extractor: limited ? null : await extractorStatus(context),
      search: limited ? null : await searchStatus(context),
      session_catalog: { path: storePath(context.config) },
      projects,
      scopes: others.map((scope) => ({ ...scope, ...figuresOf(scope.scope_id) })),
      server: server ? { url: server.url, pid: server.pid, started_at: server.started_at } : null,
      schedule: { ingest: scheduleOf(server?.intervals.ingest), curate: scheduleOf(server?.intervals.curate) },
      unscoped_sessions: await countUnscoped(store),
      scope: name,
      latest_ingest: (await runs(store, 1, "ingest"))[0] ?? null,
      latest_curate: (await runs(store, 1, "curate"))[0] ?? null,
      recent_activity: (await runs(store, 5)).map(({ kind, started_at, finished_at }) => ({ kind, started_at, finished_at })),
    };
  },
});

export interface ScopeFigures extends ReturnType<typeof recordCounts> {
  indexed_sessions_count: number;
  /** The sessions in which a person wrote something that no reader has read. */
  unread_sessions: number;
  latest_session_start_time: string | null;
  queue: ReturnType<typeof countByStatus>;
  last_error: string | null;
}

function setupProblems(env: Environment): string[] {
  // If Node or Lerim has moved, the command in the clients' configs no longer runs, so no hook can report the problem.
  const gone = clientFindings(requestFor(env)).filter(({ code }) => code === "launcher_gone");
  return [...gone, ...configFiles(env).flatMap(mistakesIn)].map(({ message, remedy }) => `${message} ${remedy}`);
}

function sizeProblems({ settings, file }: Config): string[] {
  const [asked, most] = [settings.brief.max_chars, LIMITS.injectionCharacters];
  return asked > most
    ? [`In ${file}, [brief] max_chars is ${asked}, but hooks give at most ${most}, since clients cut more. Lower it.`]
    : [];
}

function scheduleOf(minutes: number | undefined): { interval_minutes: number } | null {
  return minutes ? { interval_minutes: minutes } : null;
}

function total(tallies: { count: number }[]): number {
  return tallies.reduce((sum, { count }) => sum + count, 0);
}
