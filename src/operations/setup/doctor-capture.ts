import type { Finding } from "../../connect/findings.js";
import { plural } from "../../core/text.js";
import { addSeconds, now } from "../../core/time.js";
import { connectedSourceOf, detectAll } from "../../ingest/capture/connected-sources.js";
import { discover } from "../../ingest/capture/discover.js";
import { pausedSince } from "../../runtime/pause.js";
import { listJobs } from "../../store/queue/jobs.js";
import { type Connection, everConnected, listConnections } from "../../store/sessions/connections.js";
import type { Store } from "../../store/store.js";
import { ingest } from "../capture/ingest.js";
import { queueHealth } from "../capture/queue.js";
import type { Context } from "../framework/contract.js";
import { call } from "../framework/operation.js";
import { openInbox } from "../traces/submission-import.js";

/** A session still uncaptured after this long is a problem: hooks ingest within seconds, and the MCP server within minutes. */
const OVERDUE_SECONDS = 3600;
/** A task that waits this long means that no worker is running: an idle worker takes one within a second. */
const UNTAKEN_SECONDS = 60;

/** The problems that keep sessions from being captured or learnt from. */
export async function captureFindings(context: Context): Promise<Finding[]> {
  const store = await context.store();
  const findings = [...(await queueFindings(store, context)), ...(await submissionFindings(store, context))];
  for (const connection of await listConnections(store)) findings.push(...(await sourceFindings(store, connection, context)));
  for (const { agent, path } of detectAll(context.env)) {
    if (await everConnected(store, agent)) continue;
    const message = `${path} holds sessions that are not captured.`;
    findings.push({ code: "not_captured", severity: "notice", message, remedy: `Run: lerim connect ${agent}` });
  }
  return findings;
}

async function sourceFindings(store: Store, connection: Connection, context: Context): Promise<Finding[]> {
  const connected = connectedSourceOf(connection, context.env);
  const { id, name } = connected.source;
  if (connected.roots.length === 0) {
    const remedy = `Say where they are now with lerim connect ${id} --path FOLDER, or run: lerim connect remove ${id}`;
    return [
      { code: "source_missing", severity: "problem", message: `${name}'s sessions are gone from ${connection.path}.`, remedy },
    ];
  }
  const { found, problems } = await discover(store, connected, {});
  const findings = problems.map(({ message }): Finding => {
    const remedy = `Check that the file can be read. If ${name} has changed its format, update Lerim.`;
    return { code: "source_unreadable", severity: "problem", message: `${name}: ${message}`, remedy };
  });
  const overdue = found.filter(({ ref, unread }) => !unread && isOverdue(ref.modifiedAt));
  if (overdue.length === 0 || pausedSince(context.env)) return findings;
  const message = `Capture has fallen silent: ${plural(overdue.length, `${name} session`)} changed over an hour ago and went unread.`;
  const remedy = "Run lerim ingest now. So that it runs by itself, run: lerim connect auto --mode auto";
  return [...findings, { code: "capture_silent", severity: "problem", message, remedy, fix: () => ingestNow(context) }];
}

async function queueFindings(store: Store, context: Context): Promise<Finding[]> {
  const { dead_letter_count, stale_running_count } = await queueHealth(store);
  const waiting = await listJobs(store, { statuses: ["pending", "failed"] });
  const stuck = stale_running_count + waiting.filter(({ due_at }) => isOverdue(due_at)).length;
  const findings: Finding[] = [];
  if (stuck > 0) {
    const message = `The queue is stuck: nothing is working on ${plural(stuck, "session")}.`;
    findings.push({
      code: "queue_stuck",
      severity: "problem",
      message,
      remedy: "Run: lerim ingest",
      fix: () => ingestNow(context),
    });
  }
  if (dead_letter_count > 0) {
    const remedy = "See why with lerim queue --failed, then run lerim retry --all or lerim skip --all";
    findings.push({
      code: "queue_dead",
      severity: "problem",
      message: `${plural(dead_letter_count, "session")} failed for good.`,
      remedy,
    });
  }
  return findings;
}

async function submissionFindings({ deliveries }: Store, context: Context): Promise<Finding[]> {
  const findings: Finding[] = [];
  const tasks = await deliveries?.tally();
  if (tasks?.taken === 0 && tasks.oldest_seconds > UNTAKEN_SECONDS) {
    const message = `No worker is taking the ${plural(tasks.due, "task")} in the queue.`;
    findings.push({ code: "no_worker", severity: "problem", message, remedy: "Keep one running: lerim worker" });
  }
  const { failed = 0 } = await (await openInbox(context)).tally();
  if (failed > 0) {
    const message = `Nothing was learnt from ${plural(failed, "submitted trace")} that failed.`;
    const remedy = "See why, and how to retry, with: lerim trace submissions --status failed";
    findings.push({ code: "submissions_failed", severity: "notice", message, remedy });
  }
  return findings;
}

function isOverdue(time: string): boolean {
  return time < addSeconds(now(), -OVERDUE_SECONDS);
}

function ingestNow(context: Context): Promise<unknown> {
  return call(ingest, {}, context);
}
