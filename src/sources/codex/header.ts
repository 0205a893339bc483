import { asObject, asText, isObject } from "../../core/json.js";
import type { Session } from "../../core/session.js";
import { parseTime } from "../../core/time.js";

export interface Header {
  id: string;
  git: NonNullable<Session["git"]>;
  cwd?: string;
  startedAt?: string | null;
  forkedFrom?: string;
  /** The fork refers to its parent's file, and has no copy of the parent's turns. */
  sharesHistory?: boolean;
  subagent?: boolean;
  /** `codex exec`, an SDK or another agent over MCP started it. */
  headless?: boolean;
  parent?: string;
  /** Lines with a lower ordinal are the parent's. */
  firstOwnOrdinal?: number;
}

export function isCodexLine(value: unknown): boolean {
  const { type, payload, record_type } = asObject(value);
  if (record_type === "state") return true;
  if (typeof type !== "string") return headerOf(value) !== undefined && "instructions" in asObject(value);
  return isObject(payload) && /^(?:session_meta|response_item|event_msg|turn_context)$/.test(type);
}

/** A `session_meta` line, or the bare header that came before the envelope. */
export function headerOf(value: unknown): Header | undefined {
  const line = asObject(value);
  const meta = line.type === "session_meta" ? asObject(line.payload) : line.type === undefined && line.timestamp ? line : {};
  const id = asText(meta.id);
  if (!id) return undefined;
  const { subagent, internal } = asObject(meta.source);
  const spawner = asObject(asObject(subagent).thread_spawn).parent_thread_id;
  const { repository_url, branch } = asObject(meta.git);
  const start = meta.subagent_history_start_ordinal;
  return {
    id,
    git: { remote: asText(repository_url), branch: asText(branch) },
    cwd: asText(meta.cwd),
    startedAt: parseTime(meta.timestamp ?? line.timestamp),
    forkedFrom: asText(meta.forked_from_id),
    sharesHistory: isObject(meta.history_base),
    subagent: Boolean(subagent ?? internal) || meta.thread_source === "subagent",
    headless: meta.source === "exec" || meta.source === "mcp" || /^codex_(?:exec|sdk)/.test(asText(meta.originator) ?? ""),
    parent: asText(meta.parent_thread_id ?? spawner ?? meta.session_id),
    firstOwnOrdinal: typeof start === "number" ? start : undefined,
  };
}
