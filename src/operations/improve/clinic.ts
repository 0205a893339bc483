import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { now } from "../../core/time.js";
import { diagnose } from "../../improve/clinic/diagnose.js";
import { documentOf, headlineOf } from "../../improve/clinic/report.js";
import { selectForRecall } from "../../recall/selection.js";
import { writePrivate } from "../../runtime/private-files.js";
import { count, scopeInputs } from "../framework/inputs.js";
import { call, operation, placeOf } from "../framework/operation.js";

const input = z.object({
  ...scopeInputs,
  days: count(1).max(36_500).default(90).describe("How far back from the latest session"),
});

export const clinic = operation({
  summary: "Find repeated corrections, rules restated after they were served, and commands that keep failing.",
  access: "read",
  scopeSafe: true,
  hostPaths: { scope: "text", current_file: "path", current_report: "path" },
  input,
  async run(asked, context) {
    const place = await placeOf(context);
    const { name, focus, scopes } = await selectForRecall(place, asked);
    const found = await diagnose(place.store, context.config, scopes, asked.days);
    const folder = join(context.config.dataDir, "workspace", "documents", focus?.scope_id ?? "all");
    const project = focus?.scope_type === "project" ? focus : undefined;
    return {
      ...{ project: project?.label ?? null, project_id: project?.scope_id ?? null, scope: name },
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
  hostPaths: { scope: "text", current_file: "path", current_report: "path" },
  input,
  async run(asked, context) {
    const { findings: _findings, content: _content, metrics, ...rest } = await call(clinic, asked, context);
    return { ...rest, ...metrics, availability: metrics.sessions_considered > 0 ? "available" : "missing" };
  },
});

export const clinicPath = operation({
  summary: "Print the path of the file that refresh writes.",
  access: "host",
  input,
  async run(asked, context) {
    const { project, project_id, current_file, current_report } = await call(clinic, asked, context);
    return { project, project_id, current_file, current_report, exists: existsSync(current_file) };
  },
});

export const clinicRefresh = operation({
  summary: "Write the findings to files, for tools that read them.",
  access: "host",
  input,
  async run(asked, context) {
    const { content, ...report } = await call(clinic, asked, context);
    writePrivate(report.current_file, `${content}\n`);
    writePrivate(report.current_report, `${JSON.stringify(report, null, 2)}\n`);
    return report;
  },
});
