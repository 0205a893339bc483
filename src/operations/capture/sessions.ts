import * as z from "zod";
import { LerimError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import { indexableName } from "../../core/redaction/sanitise.js";
import { unscoped as unscopedScope } from "../../core/scope.js";
import { findSource } from "../../ingest/capture/connected-sources.js";
import { selectExactly } from "../../recall/selection.js";
import { listSessions, type SessionRow, tallySessions } from "../../store/sessions/sessions.js";
import { readTurns } from "../../store/sessions/turns.js";
import type { Store } from "../../store/store.js";
import type { HostPaths } from "../framework/contract.js";
import { count, customerInput, flag, limit, scopeInputs } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";

const SHORTEST_PREFIX = 6;

const agent = z
  .string()
  .transform((name) => findSource(name)?.id ?? name)
  .optional()
  .describe("Only this agent or source");

export interface SessionSummary
  extends Pick<SessionRow, "session_id" | "user_id" | "agent" | "cwd" | "started_at" | "ended_at" | "title"> {
  project_id: string | null;
  scope_type: string;
  scope_id: string;
  scope_label: string;
  source_name: string;
  source_profile: string;
  source_trace_ref: string | null;
  /** The client has deleted its transcript; Lerim's copy stays. */
  source_gone: boolean;
  agent_type: string;
  repo_path: string | null;
  forked_from: string | null;
  created_at: string;
  metadata: JsonObject;
}

export const SESSION_PATHS: HostPaths<SessionSummary> = { cwd: "path", repo_path: "path", source_trace_ref: "path" };

export const sessionList = operation({
  summary: "List captured sessions, newest first.",
  access: "read",
  scopeSafe: true,
  hostPaths: { rows: SESSION_PATHS },
  input: z.object({
    ...scopeInputs,
    ...customerInput,
    agent,
    limit: limit(50, 100_000),
    offset: count(0).default(0).describe("How many to pass over"),
  }),
  async run(input, context) {
    const place = await placeOf(context);
    const filter = { scopes: (await selectExactly(place, input)).scopes, agent: input.agent, userId: input.user_id };
    const rows = (await listSessions(place.store, filter, input)).map(sessionSummary);
    const total = (await tallySessions(place.store, filter)).reduce((sum, tally) => sum + tally.count, 0);
    return { count: rows.length, total, rows };
  },
});

export const sessionShow = operation({
  summary: "Show a session as Lerim stored it.",
  access: "read",
  scopeSafe: true,
  hostPaths: SESSION_PATHS,
  input: z.object({
    session_id: z.string().min(1).describe("The session's id, or six or more of its first characters"),
    ...scopeInputs,
    ...customerInput,
    agent,
    all_turns: flag("Include turns that were rewound, or copied from the session that this one forked"),
  }),
  async run(input, context) {
    const place = await placeOf(context);
    const session = await findSession(place.store, input.session_id, (await selectExactly(place, input)).scopes, input.agent);
    const turns = (await readTurns(place.store, session.key))
      .filter(({ state }) => input.all_turns || state === "live")
      .map(({ turn, speaker, actor, text, at, state, metadata = {} }) => ({ turn, speaker, actor, text, at, state, metadata }));
    return { ...sessionSummary(session), turns };
  },
});

export const unscoped = operation({
  summary: "List the sessions that ran in no project.",
  access: "read",
  input: z.object({ limit: limit(50, 100_000) }),
  async run(input, context) {
    const store = await context.store();
    const items = (await listSessions(store, { scopes: [unscopedScope().scope_id] }, input)).map((row) => {
      return {
        run_id: row.session_id,
        agent_type: row.agent,
        repo_path: row.cwd,
        start_time: row.started_at,
        session_path: row.source_path,
      };
    });
    const { total, by_agent } = await countUnscoped(store);
    return { items, total, count_by_agent: by_agent };
  },
});

export async function countUnscoped(store: Store): Promise<{ total: number; by_agent: Record<string, number> }> {
  const tallies = await tallySessions(store, { scopes: [unscopedScope().scope_id] });
  const by_agent = Object.fromEntries(tallies.map((tally) => [tally.agent, tally.count]));
  return { total: tallies.reduce((sum, tally) => sum + tally.count, 0), by_agent };
}

export async function findSession(store: Store, id: string, scopes?: string[], agent?: string): Promise<SessionRow> {
  const exact = await listSessions(store, { scopes, agent, sessionId: indexableName(id) }, { limit: 10 });
  const byPrefix = exact.length === 0 && id.length >= SHORTEST_PREFIX;
  const [session, ...others] = byPrefix ? await listSessions(store, { scopes, agent, idPrefix: id }, { limit: 10 }) : exact;
  if (!session) throw new LerimError("not_found", `There is no session ${id}. See: lerim session list`);
  if (others.length === 0) return session;
  const choices = [session, ...others].map(
    (row) => `  ${row.session_id} --agent ${row.agent} --in ${row.scope_type}:${row.scope_name}`,
  );
  throw new LerimError("ambiguous", `Several sessions fit ${id}. Choose one with --in or --agent:\n${choices.join("\n")}`);
}

export function sessionSummary(row: SessionRow): SessionSummary {
  const { session_id, agent, cwd, started_at, ended_at, title, scope_type, scope_id, scope_label, forked_from } = row;
  const inProject = scope_type === "project";
  return {
    ...{ session_id, agent, cwd, project_id: inProject ? scope_id : null, started_at, ended_at, title },
    ...{ scope_type, scope_id, scope_label, forked_from, user_id: row.user_id },
    source_name: agent,
    source_profile: row.profile,
    source_trace_ref: row.source_path,
    source_gone: row.source_gone_at !== null,
    agent_type: agent,
    repo_path: inProject ? row.scope_name : null,
    created_at: started_at ?? row.captured_at,
    metadata: row.metadata ? JSON.parse(row.metadata) : {},
  };
}
