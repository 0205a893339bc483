import { plural } from "../../core/text.js";
import type { scopeList } from "../../operations/capture/scopes.js";
import type { ResultOf } from "../../operations/framework/contract.js";
import type { SubmissionResult } from "../../operations/traces/submission-import.js";
import type { traceSubmissions } from "../../operations/traces/submissions.js";
import type { ImportResult } from "../../operations/traces/trace-import.js";
import { cell, dim, lines, minute, red, table, yellow } from "../style.js";

const SHOWN = 10;

export function importView(result: ImportResult | SubmissionResult): string {
  const { sessions = [], warnings = [], message, records_created, records_suggested } = result;
  const scope = `${result.scope_type}:${result.scope_name}`;
  const selecting = `--in ${/^[\w:./-]+$/.test(scope) ? scope : JSON.stringify(scope)}`;
  const read = sessions.length === 1 ? `session ${cell(result.session_id)}` : plural(sessions.length, "session");
  const failures = sessions.flatMap(({ session_id, failure }) =>
    failure ? [`${cell(session_id)} failed: ${failure.message}`] : [],
  );
  return lines(
    ...warnings.slice(0, SHOWN).map((warning) => yellow(warning.message)),
    warnings.length > SHOWN && dim(`${plural(warnings.length - SHOWN, "more warning")}; --json lists them.`),
    sessions.length > 0 &&
      `Read ${read} into ${result.scope_type}:${cell(result.scope_label)}, under the ${result.source_profile} profile.`,
    ...(failures.length > 0 ? failures.slice(0, SHOWN).map(red) : [result.error ? red(message) : message]),
    result.error && dim("Nothing was lost. Remove the cause, then run this command again."),
    records_created && dim(`See: lerim context records ${selecting}`),
    records_suggested && dim(`See: lerim context records --status suggested ${selecting}`),
  );
}

export function submissionsView({ rows, total, warnings }: ResultOf<typeof traceSubmissions>): string {
  const entries = rows.map((row) =>
    lines(
      `${minute(row.created_at)}  ${(row.status === "failed" ? red : String)(row.status)}  ${cell(row.source_name)}  ${row.scope_type}:${cell(row.scope)}`,
      row.last_error && `  ${cell(row.last_error.message, 400)} ${dim(`(${plural(row.attempt_count, "attempt")})`)}`,
      `  ${dim(row.status === "failed" || row.status === "submitted" ? row.retry_command : row.trace_path)}`,
    ),
  );
  return lines(
    ...warnings.map(({ message }) => yellow(message)),
    entries.join("\n") || "No such submissions.",
    rows.length < total && dim(`${rows.length} of ${total}. For the others, give --offset or --limit.`),
  );
}

export function scopesView({ rows }: ResultOf<typeof scopeList>): string {
  if (rows.length === 0) return "No scopes yet. They come with the first lerim ingest or lerim trace import.";
  const cells = rows.map((row) => [cell(row.scope), row.served_record_count, row.session_count, cell(row.scope_label)]);
  return table(["Scope (for --in)", "Records", "Sessions", "Label"], cells);
}
