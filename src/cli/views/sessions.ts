import type { sessionList, sessionShow, unscoped } from "../../operations/capture/sessions.js";
import type { ResultOf } from "../../operations/framework/contract.js";
import { bold, cell, cyan, dim, green, lines, minute, paragraph, table } from "../style.js";

const SHOWN_ELSEWHERE = new Set(["tool", "file", "failed", "instruction_edit", "subagent"]);

export function sessionsView({ rows, count, total }: ResultOf<typeof sessionList>): string {
  if (total === 0) return "No sessions. Read your agents' history with: lerim ingest";
  const cells = rows.map((row) => [
    minute(row.started_at),
    cell(row.agent),
    cell(row.session_id),
    cell(row.scope_label),
    cell(row.title, 60),
  ]);
  return lines(
    table(["Started (UTC)", "Agent", "Session", "Scope", "Title"], cells),
    count < total && dim(`${count} of ${total}. See more with --limit.`),
  );
}

export function sessionView(session: ResultOf<typeof sessionShow>): string {
  const facts = [session.agent, `${session.scope_type}:${session.scope_label}`, session.cwd, minute(session.started_at)];
  const turns = session.turns.map(({ turn, speaker, actor, text, at, state, metadata }) => {
    if (speaker === "tool")
      return lines(paragraph(dim(`${turn} ${metadata.failed ? "failed: " : ""}${cell(text, 600)}`), 2), ...details(metadata));
    const who = (speaker === "user" ? green : speaker === "assistant" ? cyan : dim)(cell(actor));
    return lines(
      "",
      `${dim(String(turn))} ${who} ${dim(minute(at))}${state === "live" ? "" : ` (${state})`}`,
      paragraph(text, 2),
      ...details(metadata),
    );
  });
  return lines(
    bold(cell(session.title ?? session.session_id)),
    dim(cell(facts.filter(Boolean).join(" · "), 400)),
    session.forked_from && dim(`Forked from ${cell(session.forked_from)}; --all-turns shows what it copied.`),
    session.source_gone && dim("The client has deleted this transcript. This is Lerim's copy."),
    ...details(session.metadata),
    turns.join("\n"),
  );
}

export function unscopedView({ items, total }: ResultOf<typeof unscoped>): string {
  if (total === 0) return "Every session belongs to a project.";
  const cells = items.map((item) => [
    minute(item.start_time),
    item.agent_type,
    cell(item.run_id),
    cell(item.repo_path ?? "(no folder)"),
  ]);
  return lines(
    table(["Started (UTC)", "Agent", "Session", "Folder"], cells),
    dim("Search them with: lerim search WORDS --in workspace:unscoped"),
  );
}

function details(metadata: Record<string, unknown>): string[] {
  const shown = Object.entries(metadata).filter(([key]) => !SHOWN_ELSEWHERE.has(key));
  return shown.map(([key, value]) =>
    paragraph(dim(cell(`${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`, 400)), 2),
  );
}
