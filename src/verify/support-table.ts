import type { Client } from "../connect/client.js";
import { CLIENTS } from "../connect/clients.js";
import { type HookCommand, PROTOCOLS } from "../connect/hooks/protocols.js";
import { learnCommandIn } from "../core/reading/unread.js";
import { PROBES } from "./probe.js";
import type { Detail, Report } from "./report.js";

/** The docs' table of clients. `sources` are the ids of the sources that read a client's own sessions. */
export function supportTable({ details }: Pick<Report, "details">, sources: string[]): string {
  const rows = CLIENTS.map((client) => {
    const recall = client.hooks ? "hooks and MCP" : client.plugin ? "plugin and MCP" : "MCP";
    const reading = client.learnCommand ? `\`${learnCommandIn(client.id)}\`` : "MCP prompt, or words";
    return `| ${[client.name, `\`${client.id}\``, captureOf(client, sources), recall, capabilitiesOf(client), reading, proofOf(client, details)].join(" | ")} |`;
  });
  return [
    "| Client | Name | Capture | Recall through | While it works | Starts a reading | Highest level proved |",
    "|---|---|---|---|---|---|---|",
    ...rows,
  ].join("\n");
}

/** What Lerim can do while the client works: serve records, enforce guards, brief subagents. A plugin provides the first two. */
function capabilitiesOf({ hooks, plugin }: Client): string {
  const events = Object.entries(PROTOCOLS[hooks?.agent ?? ""]?.events ?? {});
  const has = (command: HookCommand, name = /./): boolean => events.some(([event, own]) => own === command && name.test(event));
  const capabilities = {
    records: plugin || has("tool"),
    guards: plugin || has("tool", /^(?:pre|before)/i),
    subagents: has("subagent-start"),
  };
  return (
    Object.entries(capabilities)
      .flatMap(([name, holds]) => (holds ? name : []))
      .join(", ") || "none"
  );
}

function captureOf(client: Client, sources: string[]): string {
  if (client.source && sources.includes(client.source)) return "native";
  return client.recallOnly ? "recall-only" : "through `lerim_trace_submit`";
}

export function proofOf(client: Client, details: Detail[]): string {
  const own = details.filter(({ target }) => target === client.id);
  const firstFailure = Math.min(...own.filter(({ status }) => status === "fail").map(({ level }) => level));
  const [best] = own.filter(({ status, level }) => status === "pass" && level < firstFailure).sort((a, b) => b.level - a.level);
  if (!best) return "none";
  return `${best.level}: ${best.level === PROBES.temp_config_writer_doctor.level ? "config-writer tested" : best.setting}`;
}
