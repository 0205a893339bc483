import { CLIENTS } from "../connect/clients.js";
import type { JsonObject } from "../core/json.js";
import { now } from "../core/time.js";
import { VERSION } from "../core/version.js";
import { NOT_ASKED_FOR, PROBES, type Probe, type ProbeStatus, type Row, type Subject } from "./probe.js";

export interface Detail extends JsonObject {
  probe: Probe;
  level: number;
  target: string;
  display_name: string;
  status: ProbeStatus;
  setting: Subject["setting"];
  message: string;
}

export interface Report {
  benchmark: string;
  generated_at: string;
  command: string;
  mode: string;
  artifact_scope: string;
  is_full_integration_run: boolean;
  overall_status: "pass" | "partial" | "fail";
  environment: JsonObject;
  summary: JsonObject;
  levels: ({ level: number; probe: Probe; setting: string; shows: string } & StatusCounts)[];
  required_artifacts: string[];
  limitations: string[];
  failures: JsonObject[];
  blockers: JsonObject[];
  /** What was asked for and did not run. */
  skipped: { level: number; probe: Probe; target: string; status: ProbeStatus; message: string }[];
  details: Detail[];
}

type StatusCounts = Record<ProbeStatus, number>;

/** The names under which Python Lerim's report counts each probe, and its passes. */
const COUNTED: Partial<Record<Probe, { family: string; acceptance?: string }>> = {
  temp_config_writer_doctor: { family: "config" },
  real_config_doctor: { family: "real_doctor" },
  stdio_mcp_tools_list: { family: "stdio_tools" },
  stdio_mcp_context_brief_call: { family: "stdio_context_tool", acceptance: "local_context_tool_call" },
  stdio_mcp_trace_submit_duplicate: { family: "stdio_trace_submit", acceptance: "trace_submit_idempotency" },
  stdio_mcp_trace_submit_extraction: { family: "stdio_extraction", acceptance: "trace_submit_extraction" },
  real_installed_client_mcp_cli: { family: "installed_client", acceptance: "installed_client_connection" },
  real_installed_client_tool_call: { family: "tool_call", acceptance: "context_tool_call" },
  real_installed_client_native_capture: { family: "native_capture", acceptance: "native_capture" },
};
const ANONYMOUS: Subject = { id: "<client>", name: "<client>", setting: "live" };
const NEEDED_FOR_FULL: Probe[] = ["stdio_mcp_tools_list", "stdio_mcp_context_brief_call", "stdio_mcp_trace_submit_duplicate"];

/**
 * Builds a report that is safe to publish: it has no path, no client's output and no list of what this machine has installed.
 * `chosen` are the probes for which the user named the clients, so any skip in them makes the result partial.
 */
export function buildReport(rows: Row[], command: string, chosen: Probe[] = []): Report {
  const named = rows.filter((row) => !isInventory(row)).map(detailOf);
  // Anonymous rows are sorted, since the order in which they ran would reveal which client each is.
  const anonymous = rows.filter(isInventory).map((row) => detailOf({ ...row, subject: ANONYMOUS, milliseconds: 0 }));
  const details = [...named, ...anonymous.sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)))];
  const having = (status: ProbeStatus): JsonObject[] =>
    details
      .filter((detail) => detail.status === status)
      .map(({ probe, target, message }) => ({ probe, target, status, message }));
  const [failures, blockers] = [having("fail"), having("blocked")];
  const skipped = skippedIn(details, chosen);
  const full = NEEDED_FOR_FULL.every((probe) => details.some((detail) => detail.probe === probe && detail.status === "pass"));
  return {
    benchmark: "lerim_mcp_integration",
    generated_at: now(),
    command,
    mode: "local-integration",
    artifact_scope: `${full ? "full" : "partial"}_mcp_integration`,
    is_full_integration_run: full,
    overall_status: failures.length > 0 ? "fail" : full && blockers.length + skipped.length === 0 ? "pass" : "partial",
    environment: { lerim: VERSION, node: process.version, platform: process.platform },
    summary: summarise(details),
    levels: levelsOf(details),
    required_artifacts: ["report.json", "report.md", "details.jsonl"],
    limitations: [
      "No level counts as a higher one, and a skipped probe shows nothing.",
      "Levels 1 to 3 check a config against Lerim's own reader, not against the client.",
      "A scripted run shows that the client and Lerim are wired together, not that a real model chooses to call the tool.",
    ],
    failures,
    blockers,
    skipped,
    details,
  };
}

export function reportMarkdown(report: Report): string {
  const problems = [...report.failures, ...report.blockers, ...report.skipped].map(
    (row) => `- ${row.status}: ${row.probe}, ${row.target}. ${row.message}`,
  );
  return [
    "# Lerim integration report\n",
    `Result: **${report.overall_status}**, at ${report.generated_at}, from \`${report.command}\`.\n`,
    "| Level | Shows that | Setting | Pass | Fail | Blocked | Skip |",
    "|---|---|---|---|---|---|---|",
    ...report.levels.map(
      (row) => `| ${[row.level, row.shows, row.setting, row.pass, row.fail, row.blocked, row.skip].join(" | ")} |`,
    ),
    ...(problems.length > 0 ? ["\n## Problems\n", ...problems] : []),
    "\n## Limits\n",
    ...report.limitations.map((limit) => `- ${limit}`),
    "",
  ].join("\n");
}

/** The skips that leave a gap: those of a probe that ran for no client, or for which the user named the clients. */
function skippedIn(details: Detail[], chosen: Probe[]): Report["skipped"] {
  const hasRun = (probe: Probe): boolean => details.some((detail) => detail.probe === probe && detail.status !== "skip");
  return details
    .filter(
      ({ probe, status, message }) =>
        status === "skip" && message !== NOT_ASKED_FOR && (chosen.includes(probe) || !hasRun(probe)),
    )
    .map(({ level, probe, target, status, message }) => ({ level, probe, target, status, message }));
}

function isInventory({ probe, subject }: Row): boolean {
  return subject.setting === "live" && (probe === "real_config_doctor" || probe === "real_installed_client_mcp_cli");
}

function detailOf({ probe, subject, status, message, milliseconds, facts }: Row): Detail {
  const acceptance = COUNTED[probe]?.acceptance;
  const passed = status === "pass";
  return {
    probe,
    level: PROBES[probe].level,
    target: subject.id,
    display_name: subject.name,
    status,
    setting: subject.setting,
    message,
    duration_ms: milliseconds,
    acceptance_scope: PROBES[probe].shows,
    counts_as_installed_agent_acceptance: passed && probe === "real_installed_client_tool_call" && subject.setting === "live",
    ...(acceptance && { [`counts_as_${acceptance}_acceptance`]: passed && facts?.connected !== false }),
    ...facts,
  };
}

function summarise(details: Detail[]): JsonObject {
  const all = countStatuses(details);
  const checked = details.filter(({ probe }) => probe === "temp_config_writer_doctor").length;
  const live = details.filter((detail) => detail.counts_as_installed_agent_acceptance).length;
  const summary: JsonObject = {
    known_target_count: CLIENTS.length,
    known_targets: CLIENTS.map(({ id }) => id),
    config_targets_checked: checked,
    all_known_targets_checked: checked === CLIENTS.length,
    detail_count: details.length,
    status_counts: all,
    failure_count: all.fail,
    blocker_count: all.blocked,
    installed_client_tool_call_acceptance_count: live,
    installed_agent_acceptance_count: live,
  };
  for (const [probe, { family, acceptance }] of Object.entries(COUNTED)) {
    const rows = details.filter((detail) => detail.probe === probe);
    const counts = countStatuses(rows);
    summary[`${family}_probe_count`] = rows.length;
    summary[`${family}_status_counts`] = counts;
    summary[`${family}_passed_count`] = counts.pass;
    summary[`${family}_failed_count`] = counts.fail;
    if (acceptance)
      summary[`${acceptance}_acceptance_count`] = rows.filter((row) => row[`counts_as_${acceptance}_acceptance`]).length;
  }
  return {
    ...summary,
    stdio_passed_count: summary.stdio_tools_passed_count,
    stdio_failed_count: summary.stdio_tools_failed_count,
  };
}

function levelsOf(details: Detail[]): Report["levels"] {
  return Object.entries(PROBES).map(([probe, { level, shows }]) => {
    const rows = details.filter((detail) => detail.probe === probe);
    return { level, probe: probe as Probe, setting: rows[0]?.setting ?? "not run", shows, ...countStatuses(rows) };
  });
}

function countStatuses(details: Detail[]): StatusCounts {
  const counts = { pass: 0, fail: 0, skip: 0, blocked: 0 };
  for (const { status } of details) counts[status]++;
  return counts;
}
