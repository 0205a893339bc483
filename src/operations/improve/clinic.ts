import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { plural } from "../../core/text.js";
import { now } from "../../core/time.js";
import { type Diagnosis, diagnose, type Pattern } from "../../improve/clinic/diagnose.js";
import { selectForRecall } from "../../recall/selection.js";
import { inert } from "../../recall/serve.js";
import { writePrivate } from "../../runtime/private-files.js";
import { count, flag, scopeInputs } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";

const SECTIONS: [pattern: Pattern, heading: string, advice: string][] = [
  ["restated_after_served", "Rules restated after Lerim served them", "Reword the record, or put it in the instruction file."],
  ["repeated_correction", "Corrections you had to repeat", "Put them in the instruction file: lerim skill refresh TARGET"],
  ["recurring_failure", "Commands that keep failing the same way", 'Fix the cause, or note the way round it: lerim remember "…"'],
];

const input = z.object({
  ...scopeInputs,
  days: count(1).max(36_500).default(30).describe("How far back from the latest session"),
});

export const clinic = operation({
  summary: "Find repeated corrections, rules restated after they were served, and commands that keep failing.",
  access: "read",
  scopeSafe: true,
  input,
  async run(asked, context) {
    const place = await placeOf(context);
    const { name, focus, scopes } = await selectForRecall(place, asked);
    const found = await diagnose(place.store, scopes, asked.days);
    const folder = join(context.config.dataDir, "workspace", "documents", focus?.scope_id ?? "all");
    const project = focus?.scope_type === "project" ? focus : undefined;
    return {
      ...{ error: false, project: project?.label ?? null, project_id: project?.scope_id ?? null, scope: name },
      ...{ generated_at: now(), window_days: asked.days, headline: headlineOf(found) },
      ...found,
      content: documentOf(found, focus?.label ?? "all scopes"),
      current_file: join(folder, "RUN_CLINIC.md"),
      current_report: join(folder, "RUN_CLINIC.report.json"),
    };
  },
});

export const clinicStatus = operation({
  summary: "Give the clinic's figures without its findings.",
  access: "read",
  scopeSafe: true,
  input,
  async run(asked, context) {
    const { findings: _findings, content: _content, metrics, ...rest } = await clinic.run(asked, context);
    return { ...rest, ...metrics, availability: metrics.sessions_considered > 0 ? "available" : "missing" };
  },
});

export const clinicPath = operation({
  summary: "Print the path of the file that refresh writes.",
  access: "host",
  input,
  async run(asked, context) {
    const { project, project_id, current_file, current_report } = await clinic.run(asked, context);
    return { project, project_id, current_file, current_report, exists: existsSync(current_file) };
  },
});

export const clinicRefresh = operation({
  summary: "Write the findings to files, for tools that read them.",
  access: "host",
  input: input.extend({ force: flag("Has no effect: the files are always written") }),
  async run(asked, context) {
    const { content, ...report } = await clinic.run(asked, context);
    writePrivate(report.current_file, `${content}\n`);
    writePrivate(report.current_report, `${JSON.stringify(report, null, 2)}\n`);
    return { ...report, status: "generated", trigger: "manual", skip_reason: null, cost_usd: 0 };
  },
});

function headlineOf({ metrics }: Diagnosis): string {
  if (metrics.sessions_considered === 0) return "No sessions have been captured here. Run: lerim ingest";
  const found = `${plural(metrics.repeated_correction, "repeated correction")} and ${plural(metrics.recurring_failure, "failing command")}`;
  const misses =
    metrics.miss_rate === null
      ? "No rule has been served by a hook yet, so there is no miss rate."
      : `Miss rate: ${(100 * metrics.miss_rate).toFixed(1)}% (${metrics.rules_restated} of ${plural(metrics.rules_served, "served rule")} said again).`;
  return `${found} in ${plural(metrics.sessions_considered, "session")}. ${misses}`;
}

function documentOf(found: Diagnosis, label: string): string {
  const sections = SECTIONS.flatMap(([pattern, heading, advice]) => {
    const items = found.findings
      .filter(({ pattern_type }) => pattern_type === pattern)
      .flatMap(({ title, summary, evidence, evidence_record_ids: [id] }) => [
        `- ${inert(title)}${id ? ` [${id}]` : ""}\n  ${inert(summary)}`,
        ...evidence.slice(-3).map(({ at, session_id, turn, quote, speaker }) => {
          return `  - ${inert(`${at?.slice(0, 10) ?? ""} session ${session_id}, turn ${turn}${speaker === "user" ? `: "${quote}"` : ""}`)}`;
        }),
      ]);
    return items.length > 0 ? `## ${heading}\n${advice}\n\n${items.join("\n")}` : [];
  });
  const period = `${found.window_started_at.slice(0, 10)} to ${found.window_ended_at.slice(0, 10)}`;
  return [`# Clinic: ${inert(label)}, ${period}\n${headlineOf(found)}`, ...sections].join("\n\n");
}
