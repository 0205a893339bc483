import * as z from "zod";
import { DURABLE_KINDS } from "../../core/record.js";
import { addSeconds, now } from "../../core/time.js";
import { countWaiting } from "../../improve/instructions/targets.js";
import { selectExactly } from "../../recall/selection.js";
import { pausedSince } from "../../runtime/pause.js";
import { tallyJobs } from "../../store/queue/jobs.js";
import { listRuns } from "../../store/queue/runs.js";
import { tallyUnread } from "../../store/readings.js";
import { listRecords, tallyRecords, withoutKey } from "../../store/records/records.js";
import { listScopes } from "../../store/scopes.js";
import { type DayTally, tallyByDay } from "../../store/sessions/activity.js";
import { tallySessions } from "../../store/sessions/sessions.js";
import { recordCounts } from "../capture/projects.js";
import { countByStatus } from "../capture/queue.js";
import { count, scopeInputs } from "../framework/inputs.js";
import { call, operation, placeOf } from "../framework/operation.js";
import { isLimited } from "../framework/permit.js";
import { countQueues } from "../records/review.js";
import { traceSubmissions } from "../traces/submissions.js";

const LATEST_RECORDS = 6;

export const overview = operation({
  summary: "Sum up what was learnt lately, by day, scope and agent, and what needs attention.",
  access: "read",
  scopeSafe: true,
  hostPaths: { scopes: { scope: "text" } },
  input: z.object({ ...scopeInputs, days: count(1).max(3660).default(30).describe("How far back from the latest record") }),
  async run(asked, context) {
    const place = await placeOf(context);
    const { store } = place;
    const { scopes } = await selectExactly(place, asked);
    const filter = { scopes, kinds: DURABLE_KINDS };
    const latest = await listRecords(store, filter, { limit: LATEST_RECORDS, order: "said_at" });
    const end = [latest[0]?.said_at ?? now(), now()].sort()[0] as string;
    const days = Array.from({ length: asked.days }, (_, at) => addSeconds(end, (at + 1 - asked.days) * 86_400).slice(0, 10));
    const tallies = await tallyByDay(store, filter, days[0] as string);
    const known = await listScopes(store);
    const labels = new Map(known.map(({ scope_id, label }) => [scope_id, label]));
    const byDay = sums(tallies, "day");
    const [records, sessions] = [await tallyRecords(store, { scopes }), await tallySessions(store, { scopes })];
    const byScope = sums(tallies, "scope_id");
    const unread = await tallyUnread(store, scopes);
    const rows = known.map(({ scope_id, scope_type, name, label }) => ({
      ...{ scope: `${scope_type}:${scope_type === "project" ? scope_id : name}`, scope_id, scope_type, label },
      records: recordCounts(records.filter((one) => one.scope_id === scope_id)).served_record_count,
      sessions: sessions.reduce((sum, one) => sum + (one.scope_id === scope_id ? one.count : 0), 0),
      unread_sessions: unread.get(scope_id) ?? 0,
      learnt_lately: byScope.get(scope_id) ?? 0,
    }));
    const jobs = countByStatus(await tallyJobs(store, scopes));
    return {
      ...recordCounts(records),
      session_count: sessions.reduce((sum, tally) => sum + tally.count, 0),
      latest: latest.map(withoutKey),
      by_day: days.map((day) => ({ day, count: byDay.get(day) ?? 0 })),
      by_scope: [...byScope].map(([scope_id, count]) => ({
        scope_id,
        label: labels.get(scope_id ?? "") ?? "",
        count,
      })),
      scopes: rows
        .filter((one) => one.records + one.sessions > 0)
        .sort((a, b) => b.records - a.records || b.sessions - a.sessions),
      by_agent: [...sums(tallies, "agent")].map(([agent, count]) => ({ agent, count })),
      attention: {
        ...(await countQueues(store, scopes)),
        proposals: isLimited(context) ? 0 : await countWaiting(store, context.env, scopes),
        failures:
          jobs.failed +
          jobs.dead_letter +
          (await call(traceSubmissions, { ...asked, status: "failed", limit: 1, offset: 0 }, context)).total,
      },
      paused: pausedSince(context.env) !== undefined,
      last_ingest_at: isLimited(context) ? null : ((await listRuns(store, 1, "ingest"))[0]?.finished_at ?? null),
    };
  },
});

/** Largest first. */
function sums(tallies: DayTally[], key: "day" | "scope_id" | "agent"): Map<string | null, number> {
  const totals = new Map<string | null, number>();
  for (const tally of tallies) totals.set(tally[key], (totals.get(tally[key]) ?? 0) + tally.count);
  return new Map([...totals].sort((a, b) => b[1] - a[1]));
}
