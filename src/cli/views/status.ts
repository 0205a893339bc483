import { MUCH_UNREAD, unreadAdvice } from "../../core/reading/unread.js";
import { plural } from "../../core/text.js";
import type { ResultOf } from "../../operations/framework/contract.js";
import type { status } from "../../operations/setup/status.js";
import { bold, cell, day, dim, lines, minute, table, yellow } from "../style.js";
import { platformsView } from "./connections.js";
import { pausedLine } from "./ingest.js";
import { searchStatusView } from "./search.js";

export function statusView(state: ResultOf<typeof status>): string {
  const scopes = [...state.projects, ...state.scopes.map((scope) => ({ ...scope, name: `${scope.scope_type}:${scope.label}` }))];
  const cells = scopes.map((one) => [
    cell(one.name, 50),
    one.indexed_sessions_count,
    one.unread_sessions,
    one.served_record_count,
    one.suggested_record_count,
    day(one.latest_session_start_time),
  ]);
  const { extractor } = state;
  const spent = extractor ? extractor.spent_today.input_tokens + extractor.spent_today.output_tokens : 0;
  const [behind] = scopes
    .filter(({ unread_sessions }) => unread_sessions >= MUCH_UNREAD)
    .sort((a, b) => b.unread_sessions - a.unread_sessions);
  const waiting = state.queue.pending + state.queue.running;
  return lines(
    `${bold(`Lerim ${state.runtime.version}`)}  ${plural(state.served_record_count, "active record")} from ${plural(state.sessions_indexed_count, "session")}`,
    dim(
      `Last ingest: ${state.latest_ingest ? `${minute(state.latest_ingest.finished_at)} UTC` : "never"} · ${state.session_catalog.path}`,
    ),
    pausedLine(state.paused_since),
    extractor &&
      extractor.name !== "local" &&
      dim(`Reader: ${extractor.name}, ${plural(spent, "token")} of ${extractor.daily_tokens.toLocaleString("en-US")} today`),
    state.server && dim(`Server: ${state.server.url}, since ${minute(state.server.started_at)} UTC`),
    state.search && dim(searchStatusView(state.search)),
    "",
    platformsView({ platforms: state.platforms.map((platform) => ({ ...platform, problems: [] })) }),
    cells.length > 0 && `\n${table(["Scope", "Sessions", "Unread", "Records", "Suggested", "Latest"], cells)}`,
    waiting > 0 && `\n${plural(waiting, "session")} in the queue. Run: lerim ingest`,
    behind && `\n${unreadAdvice(behind.unread_sessions, cell(behind.name, 50), state.how_to_learn)}`,
    state.notices.length > 0 && `\n${state.notices.join("\n")}`,
    state.problems.length > 0 && `\n${state.problems.map((problem) => yellow(`! ${cell(problem, 600)}`)).join("\n")}`,
  );
}
