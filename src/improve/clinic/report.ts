import { plural } from "../../core/text.js";
import { safeToInject } from "../../recall/serve.js";
import type { Diagnosis, Pattern } from "./diagnose.js";

const SECTIONS: [pattern: Pattern, heading: string, advice: string][] = [
  ["restated_after_served", "Rules restated after Lerim served them", "Reword the record, or put it in the instruction file."],
  [
    "repeated_correction",
    "What you had to say in several sessions",
    "Put them in the instruction file: lerim skill refresh TARGET",
  ],
  [
    "recurring_failure",
    "Failures with one cause in several sessions",
    'Fix the cause, or note the way round it: lerim remember "…"',
  ],
];

export function headlineOf({ metrics }: Diagnosis): string {
  if (metrics.sessions_considered === 0) return "No sessions have been captured here. Run: lerim ingest";
  const found = `${plural(metrics.repeated_correction, "repeated correction")} and ${plural(metrics.recurring_failure, "recurring failure")}`;
  const misses =
    metrics.miss_rate === null
      ? "No hook served a rule in them, so there is no miss rate."
      : `Miss rate: ${(100 * metrics.miss_rate).toFixed(1)}% (${metrics.rules_restated} of ${plural(metrics.rules_served, "served rule")} said again).`;
  return `${found} in ${plural(metrics.sessions_considered, "session")}. ${misses}`;
}

export function documentOf(found: Diagnosis, label: string): string {
  const sections = SECTIONS.flatMap(([pattern, heading, advice]) => {
    const items = found.findings
      .filter(({ pattern_type }) => pattern_type === pattern)
      .flatMap(({ title, summary, evidence, evidence_record_ids: [id] }) => [
        `- ${safeToInject(title)}${id ? ` [${id}]` : ""}\n  ${safeToInject(summary)}`,
        ...evidence.slice(-3).map(({ at, session_id, turn, quote, speaker, command }) => {
          return `  - ${safeToInject(`${at?.slice(0, 10) ?? ""} session ${session_id}, turn ${turn}${speaker === "user" ? `: "${quote}"` : command ? `: ${command}` : ""}`)}`;
        }),
      ]);
    const more = found.metrics[pattern] - found.findings.filter(({ pattern_type }) => pattern_type === pattern).length;
    const rest = more > 0 ? [`- ${more} rarer ones are left out. To see them, choose one project or fewer days.`] : [];
    return items.length > 0 ? `## ${heading}\n${advice}\n\n${[...items, ...rest].join("\n")}` : [];
  });
  const period = `${found.window_started_at.slice(0, 10)} to ${found.window_ended_at.slice(0, 10)}`;
  return [`# Clinic: ${safeToInject(label)}, ${period}\n${headlineOf(found)}`, ...sections].join("\n\n");
}
