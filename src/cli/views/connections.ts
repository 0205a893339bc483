import { plural } from "../../core/text.js";
import type { Adapter, Platform } from "../../operations/capture/connections.js";
import { cell, dim, green, lines, minute, table, yellow } from "../style.js";
import { warningLine } from "./ingest.js";

export function platformsView({ platforms }: { platforms: Platform[] }): string {
  if (platforms.length === 0) return "No agent is connected. Find them with: lerim connect auto";
  const cells = platforms.map(({ name, session_count, connected_at, status, path }) => {
    return [name, session_count, minute(connected_at), (status === "ok" ? green : yellow)(status), cell(path, 400)];
  });
  return lines(
    table(["Agent", "Transcripts", "Connected (UTC)", "Status", "Path"], cells),
    ...platforms.flatMap(({ problems }) => problems.map(warningLine)),
  );
}

export function adaptersView({ adapters }: { adapters: Adapter[] }): string {
  const found = adapters.filter(({ status }) => status !== "path_not_found");
  const absent = adapters.filter(({ status }) => status === "path_not_found").map(({ name }) => name);
  return lines(
    ...found.flatMap(({ name, status, path, session_count = 0, problems = [] }) => [
      `${status === "connected" ? `${green("✓")} Connected` : "Would connect"} ${name}: ${plural(session_count, "session")} in ${path}`,
      ...problems.map(warningLine),
    ]),
    absent.length > 0 && dim(`Not found: ${absent.join(", ")}. If one is elsewhere: lerim connect AGENT --path FOLDER`),
  );
}
