import type { ResultOf } from "../../operations/framework/contract.js";
import {
  type ClientReport,
  type Connection,
  type clientList,
  type connectClient,
  type disconnectClient,
  hasFailed,
} from "../../operations/setup/clients.js";
import { bold, dim, green, lines, red, table, yellow } from "../style.js";
import { adaptersView, platformsView } from "./connections.js";

type Outcome = ResultOf<typeof connectClient> | ResultOf<typeof disconnectClient>;

export function connectionsIn(result: Outcome): Connection[] {
  if (Array.isArray(result)) return result;
  if ("mcp_targets" in result) return [...(result.mcp_targets ?? []), ...(result.hooks ?? []), ...(result.commands ?? [])];
  return "part" in result ? [result] : [];
}

export function connectView(result: ResultOf<typeof connectClient>): string {
  const connections = connectionsIn(result);
  const adapters =
    "adapters" in result ? result.adapters.flatMap((one) => (one.status === "unsupported_platform" ? [] : [one])) : [];
  const changed = connections.some(({ status }) => status === "installed" || status === "updated");
  const text = lines(
    adapters.length > 0 && adaptersView({ adapters }),
    connections.length > 0 && connectionsView(connections, true),
    changed && dim("An agent that is open now needs a restart to see this."),
  );
  return text || "No agent was found. Name one: lerim connect AGENT --mode auto";
}

export function disconnectView(result: ResultOf<typeof disconnectClient>): string {
  if (!("removed" in result)) return connectionsView(connectionsIn(result), true);
  if (result.dry_run) return `Would stop capturing ${result.name}.`;
  return result.removed
    ? `${result.name} is no longer captured. What was learnt from it stays.`
    : `${result.name} was not connected.`;
}

/** The outcome for each config file, grouped by client. */
export function connectionsView(connections: Connection[], withDiffs: boolean): string {
  const names = new Set(connections.map(({ display_name }) => display_name));
  return lines(
    ...[...names].flatMap((name) => {
      const own = connections.filter(({ display_name }) => display_name === name);
      const untouched = own.some(({ status, dry_run }) => dry_run || status === "manual" || status === "not_configured");
      const mark = own.some(hasFailed) ? red("✗") : untouched ? dim("•") : green("✓");
      return [`${mark} ${bold(name)}`, ...own.map((connection) => connectionView(connection, withDiffs))];
    }),
  );
}

export function clientReportView(report: ClientReport): string {
  const answer = (yes: boolean): string => (yes ? green("yes") : yellow("no"));
  const hooks = report.files.find(({ kind }) => kind !== "mcp");
  const complete = report.configured && hooks?.configured !== false;
  return lines(
    bold(report.display_name),
    `  Config      ${report.config_path}`,
    `  Exists      ${answer(report.config_exists)}`,
    `  Configured  ${answer(report.configured)}`,
    hooks && `  Hooks       ${answer(hooks.configured)}`,
    ...new Set(report.files.map(({ parse_error }) => parse_error && red(`  ${parse_error}`)).filter(Boolean)),
    ...report.notes.map((note) => yellow(`  ${note}`)),
    !complete && !report.parse_error && `To connect it: lerim connect ${report.name} --mode auto`,
    dim(report.docs_url),
  );
}

export function clientListView(result: ResultOf<typeof clientList>): string {
  if (!Array.isArray(result))
    return lines(platformsView(result), result.mcp_targets && `\n${clientListView(result.mcp_targets)}`);
  const rows = result.map(({ name, detected, configured, parse_error, config_path, files }) => {
    const hooks = files.find(({ kind }) => kind !== "mcp");
    const entry = parse_error ? red("invalid") : configured ? green("yes") : "no";
    return [name, detected ? "yes" : "no", entry, hooks ? (hooks.configured ? green("yes") : "no") : "", config_path];
  });
  return table(["Agent", "Found", "MCP", "Hooks", "Config"], rows);
}

function connectionView({ message, files, notes, dry_run, diff }: Connection, withDiff: boolean): string {
  const coloured = (line: string): string => (line.startsWith("+") ? green(line) : line.startsWith("-") ? red(line) : dim(line));
  const text = lines(
    message,
    ...files.map(({ backup_path }) => withDiff && backup_path && dim(`Backup: ${backup_path}`)),
    ...notes.map((note) => yellow(note)),
  );
  return lines(
    text.replace(/^(?=.)/gm, "  "),
    withDiff && dry_run && diff !== "" && diff.trimEnd().split("\n").map(coloured).join("\n"),
  );
}
