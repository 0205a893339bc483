import type { Warning } from "../../core/errors.js";
import { grouped, plural } from "../../core/text.js";
import type { IngestResult } from "../../operations/capture/ingest.js";
import type { queue } from "../../operations/capture/queue.js";
import type { ResultOf } from "../../operations/framework/contract.js";
import { cell, dim, green, lines, minute, red, table, yellow } from "../style.js";
import { syncedView } from "./team.js";

const SHOWN = 5;
const PREVIEWED = 20;

export function ingestView(result: IngestResult): string {
  const team = result.team?.map(syncedView) ?? [];
  if (result.warning && result.extracted_sessions === 0) return lines(yellow(result.warning), ...team);
  const { calls, input_tokens, output_tokens } = result.model_usage;
  const unchanged = result.skipped_sessions > 0 ? `; ${grouped(result.skipped_sessions)} unchanged` : "";
  const excluded = result.excluded_sessions > 0 ? `; ${result.excluded_sessions} excluded` : "";
  const read = `${plural(result.indexed_sessions, "session")} from ${result.agents.join(", ")}${unchanged}${excluded}.`;
  const preview = result.sessions.slice(0, PREVIEWED).map(({ agent, run_id, cwd }) => [agent, cell(run_id), cell(cwd)]);
  return lines(
    result.dry_run ? `Would read ${read}` : `${green("✓")} Read ${read}`,
    result.dry_run && preview.length > 0 && table(["Agent", "Session", "Folder"], preview),
    result.estimate.calls > 0 &&
      `The model would get about ${plural(result.estimate.input_tokens, "token")} in ${plural(result.estimate.calls, "call")}.`,
    (result.extracted_sessions > 0 || Boolean(result.pages_read)) && learntLine(result),
    calls > 0 &&
      dim(
        `The model read ${plural(input_tokens, "token")} and wrote ${output_tokens.toLocaleString("en-US")}, in ${plural(calls, "call")}.`,
      ),
    !result.dry_run &&
      result.extracted_sessions === 0 &&
      result.indexed_sessions > 0 &&
      dim("They wait in the queue. Learn from them with: lerim ingest"),
    ...team,
    pausedLine(result.paused_since),
    ...result.warnings.slice(0, SHOWN).map(warningLine),
    result.warning_count > SHOWN && yellow(`! ${plural(result.warning_count - SHOWN, "more warning")}; --json lists them.`),
    ...result.failures.slice(0, SHOWN).map(({ agent, run_id, error }) => red(`✗ ${agent}, ${cell(run_id)}: ${cell(error, 400)}`)),
    result.failed_sessions > 0 && `${plural(result.failed_sessions, "session")} failed. See: lerim queue --failed`,
  );
}

export function pausedLine(since: string | null | undefined): string | false {
  return (
    !!since &&
    yellow(
      `! Paused: nothing said since ${minute(since)} UTC is captured, except in submitted traces. To go on, run: lerim resume`,
    )
  );
}

export function warningLine({ path, message }: Warning): string {
  return yellow(`! ${cell(path && !message.includes(path) ? `${path}: ${message}` : message, 600)}`);
}

export function queueView({ jobs, total, queue: counts }: ResultOf<typeof queue>): string {
  const cells = jobs.map((job) => [
    minute(job.start_time),
    job.agent_type,
    cell(job.run_id),
    job.status,
    job.attempts,
    cell(job.error ?? job.repo_path),
  ]);
  return lines(
    total === 0 ? "No such jobs." : table(["Started (UTC)", "Agent", "Session", "Status", "Tries", "Project or error"], cells),
    dim(
      Object.entries(counts)
        .map(([status, count]) => `${count} ${status}`)
        .join(" · "),
    ),
  );
}

function learntLine({
  extracted_sessions,
  pages_read,
  records_created,
  records_updated,
  records_suggested,
}: IngestResult): string {
  const more = [
    records_updated > 0 && `${records_updated} updated`,
    records_suggested > 0 && `${records_suggested} suggested`,
  ].filter(Boolean);
  const from = [
    extracted_sessions > 0 && plural(extracted_sessions, "session"),
    pages_read && `the model's reading of ${plural(pages_read, "page")}`,
  ];
  const learnt = `${green("✓")} Learnt ${plural(records_created, "record")} from ${from.filter(Boolean).join(" and ")}`;
  return lines(
    `${learnt}${more.length > 0 ? ` (${more.join(", ")})` : ""}.`,
    records_created > 0 &&
      dim(`See them with: lerim context-brief${records_suggested > 0 ? ". Go through the suggestions with: lerim review" : ""}`),
  );
}
