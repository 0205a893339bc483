import type { Injection } from "../src/store/records/injections.js";

const AGENTS = new Map([
  ["claude", "Claude Code"],
  ["codex", "Codex"],
  ["cursor", "Cursor"],
  ["gemini", "Gemini CLI"],
  ["opencode", "OpenCode"],
]);
const SPEAKERS: Record<string, string> = { user: "You", assistant: "Agent", tool: "Tool", system: "System" };
const OCCASIONS: Record<Injection["event"], string> = {
  start: "Brief",
  prompt: "Recalled for a prompt",
  tool: "Given at a tool call",
  mcp: "Brief, fetched through MCP",
};
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });

export function agentName(id: string | null): string {
  return id === null ? "Added directly" : (AGENTS.get(id) ?? id);
}

/** Prefers the role name in the transcript, such as `customer`, to the general speaker, such as `user`. */
export function speakerName({ speaker, actor }: { speaker: string; actor: string }): string {
  return actor === speaker || actor === "human" ? (SPEAKERS[speaker] ?? speaker) : capitalised(actor);
}

export function capitalised(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1).replaceAll("_", " ");
}

export function number(count: number): string {
  return count.toLocaleString("en-US");
}

export function date(time: string | null): string {
  return time ? DATE.format(new Date(time)) : "Undated";
}

export function moment(time: string | null): string {
  return time ? MOMENT.format(new Date(time)) : "";
}

export function utcDay(day: string | undefined): string {
  return day ? DAY.format(new Date(day)) : "";
}

/** A label for the event that triggered an injection. */
export function occasionOf({ event, subagent }: Pick<Injection, "event" | "subagent">): string {
  return OCCASIONS[event] + (subagent ? ", to a subagent" : "");
}
