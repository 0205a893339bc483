import { messageOf } from "../core/errors.js";
import type { JsonObject } from "../core/json.js";

/** Each probe's level and what a pass shows. A pass never counts for a higher level. */
export const PROBES = {
  temp_config_dry_run: { level: 1, shows: "a dry run shows the change and writes nothing" },
  temp_config_writer: { level: 2, shows: "the config is written, with a backup" },
  temp_config_writer_doctor: { level: 3, shows: "doctor finds the entry" },
  real_config_doctor: { level: 3, shows: "doctor finds the entry in this machine's config" },
  stdio_mcp_tools_list: { level: 4, shows: "the server lists its tools" },
  stdio_mcp_context_brief_call: { level: 4, shows: "the server answers lerim_context_brief" },
  stdio_mcp_trace_submit_duplicate: { level: 5, shows: "a trace submitted twice is skipped" },
  stdio_mcp_trace_submit_extraction: { level: 6, shows: "a submitted trace gives records" },
  real_installed_client_mcp_cli: { level: 7, shows: "the installed client sees the entry" },
  real_installed_client_tool_call: { level: 8, shows: "the installed client calls lerim_context_brief and returns the marker" },
  real_installed_client_native_capture: { level: 9, shows: "the session that the client has just completed is captured" },
} as const;

export type Probe = keyof typeof PROBES;
export type ProbeStatus = "pass" | "fail" | "skip" | "blocked";

export interface Verdict {
  status: ProbeStatus;
  message: string;
  facts?: JsonObject;
  /** What a program printed. It is for the person at the terminal, and is never written to the report. */
  output?: string;
}

export interface Subject {
  id: string;
  name: string;
  /** `scratch` is a temporary home; `scripted` adds a real client and a stand-in model; `live` is the user's own setup. */
  setting: "scratch" | "scripted" | "live";
}

export interface Row extends Verdict {
  probe: Probe;
  subject: Subject;
  milliseconds: number;
}

/** Runs a probe and keeps its row. A probe that throws has failed. */
export type RunProbe = (probe: Probe, subject: Subject, check: () => Verdict | Promise<Verdict>) => Promise<Row>;

export function probeRunner(onRow: (row: Row) => void): RunProbe {
  return async (probe, subject, check) => {
    const started = performance.now();
    let verdict: Verdict;
    try {
      verdict = await check();
    } catch (error) {
      verdict = { status: "fail", message: "The probe stopped with an error.", output: messageOf(error) };
    }
    const row = { ...verdict, probe, subject, milliseconds: Math.round(performance.now() - started) };
    onRow(row);
    return row;
  };
}

/** Passes if every condition is true. Each key is the failure message for its condition. */
export function requiring(conditions: Record<string, boolean>, more: Pick<Verdict, "facts" | "output"> = {}): Verdict {
  const unmet = Object.keys(conditions).find((fault) => !conditions[fault]);
  return unmet
    ? { status: "fail", message: unmet, ...more }
    : { status: "pass", message: "", ...(more.facts && { facts: more.facts }) };
}

export const NOT_ASKED_FOR = "Not asked for.";

export function skip(message: string): Verdict {
  return { status: "skip", message };
}
