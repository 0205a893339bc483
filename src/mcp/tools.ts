import type * as z from "zod";
import { describePeriod } from "../core/record.js";
import { isNoteHolder } from "../core/session.js";
import { shorten } from "../core/text.js";
import type { Caller, Operation } from "../operations/framework/contract.js";
import { learnNext, learnSubmit } from "../operations/learn/pages.js";
import { answer } from "../operations/recall/answer.js";
import { brief, workingMemory } from "../operations/recall/documents.js";
import { noteFetchedBrief } from "../operations/recall/fetched-brief.js";
import { search } from "../operations/recall/search.js";
import { feedback, recordsList, why } from "../operations/records/records.js";
import { remember } from "../operations/records/remember.js";
import { status } from "../operations/setup/status.js";
import { traceSubmit } from "../operations/traces/submissions.js";

const EXCERPT_CHARACTERS = 400;
/** Clients that show the model at least 40,000 characters of a tool result. */
const LARGE_RESULT_CLIENTS = new Set<string | undefined>(["claude-code", "gemini-cli-mcp-client", "opencode"]);
/**
 * The limit for other clients. pi cuts a result at 20 KB; Codex cuts at 40,000 bytes, and a script may print the result twice.
 */
const SMALL_RESULT_BYTES = 18_000;

export interface Tool<Result = object> {
  name: string;
  /** Says when to call the tool. Descriptions take up context in every conversation, so the whole tool list stays under 8 KB. */
  description: string;
  /** A function, so that the operation's code loads only when the tool is called. */
  operation: () => Operation<z.ZodObject, Result>;
  /** The operation's arguments that the tool offers. */
  takes: string[];
  /** Changes the arguments on their way to the operation. `client` is the name with which the caller introduced itself. */
  adjust?(input: Record<string, unknown>, client: string | undefined): Record<string, unknown>;
  /** Keeps what was served, for the dashboard's Agent's view. */
  note?(result: Result, input: Record<string, unknown>, caller: Caller, client: string | undefined): Promise<void>;
  /** Trims the result to what a model needs. */
  reply?(result: Result): object;
}

const SCOPE = ["project", "scope"];
const FOR_CUSTOMER = [...SCOPE, "user_id"];
const FILTERS = [...FOR_CUSTOMER, "kind", "record_role", "status", "limit"];

export const TOOLS: Tool[] = [
  tool({
    name: "lerim_context_brief",
    description:
      "Call at the start of work, unless a <lerim-context> brief is already present: the project's standing rules, decisions and facts.",
    operation: () => brief,
    takes: [...FOR_CUSTOMER, "max_chars"],
    note: (...served) => noteFetchedBrief(...served),
  }),
  tool({
    name: "lerim_working_memory",
    description: "Call when resuming work: what the latest sessions did and what changed in them.",
    operation: () => workingMemory,
    takes: [...FOR_CUSTOMER, "max_chars"],
  }),
  tool({
    name: "lerim_context_search",
    description:
      "Call before deciding or debugging something that may have come up before. Finds records and passages of past conversations.",
    operation: () => search,
    takes: ["query", ...FILTERS, "agent", "since", "until", "valid_at"],
    reply: ({ rows, excerpts, ...rest }) => ({
      ...rest,
      rows: rows.map((row) => {
        const { record_id, project_id, scope_label, kind, record_role, role_payload, title, body, status, decision, why } = row;
        const ranking = { score: round(row.score), sources: row.sources, stale: row.stale, updated_at: row.updated_at };
        return {
          record_id,
          project_id,
          scope_label,
          kind,
          record_role,
          role_payload,
          title,
          body,
          status,
          decision,
          why,
          whose: row.whose,
          ...(row.user_id && { user_id: row.user_id }),
          ...(describePeriod(row) && { in_force: describePeriod(row) }),
          ...(row.origin === "note" && { note_of: row.source_name }),
          ...ranking,
        };
      }),
      excerpts: excerpts.map(({ session_id, turn, speaker, whose, text, at, scope_label, score, superseded, agent }) => {
        return {
          session_id,
          turn,
          speaker,
          whose,
          text: shorten(text, EXCERPT_CHARACTERS),
          at,
          scope_label,
          score: round(score),
          superseded,
          ...(isNoteHolder(session_id) && { note_of: agent }),
        };
      }),
    }),
  }),
  tool({
    name: "lerim_context_answer",
    description: "Call for a short, cited answer to a question about earlier work. It says so when it does not know.",
    operation: () => answer,
    takes: ["question", ...FOR_CUSTOMER, "verbose"],
  }),
  tool({
    name: "lerim_record_get",
    description: "Call to check a record before relying on it: who said it and when, the quotes in context, and its history.",
    operation: () => why,
    takes: ["record_id", "user_id"],
  }),
  tool({
    name: "lerim_records_list",
    description: "Call to browse records by kind, status or session rather than by topic.",
    operation: () => recordsList,
    takes: [...FILTERS, "source_profile", "source_session_id", "offset"],
  }),
  tool({
    name: "lerim_remember",
    description:
      "Call when the user states a lasting rule, preference or decision, or you confirm a root cause. It is served once its quote checks out.",
    operation: () => remember,
    takes: ["body", "quote", "kind", ...FOR_CUSTOMER],
    reply: ({ record: _record, ...result }) => result,
  }),
  tool({
    name: "lerim_context_feedback",
    description: "Call when a record helped (used), proved right (correct, confirm) or misled you (wrong).",
    operation: () => feedback,
    takes: ["record_id", "signal", "note", "source_session_id", "user_id"],
  }),
  tool({
    name: "lerim_trace_submit",
    description: "Call when a run that Lerim does not capture by itself has finished, with its whole trace: JSON, JSONL or text.",
    operation: () => traceSubmit,
    takes: [
      "trace_text",
      "source_name",
      "source_profile",
      "scope_type",
      "scope",
      "scope_label",
      "session_id",
      "user_id",
      "filename_hint",
      "force",
      "wait",
      "idempotency_key",
    ],
    reply: ({ sessions: _sessions, ...result }) => result,
  }),
  tool({
    name: "lerim_learn_next",
    description: "Call only when the user asks Lerim to learn from history: the next unread page, with instructions.",
    operation: () => learnNext,
    takes: [...SCOPE, "max_chars"],
    adjust: (input, client) => (LARGE_RESULT_CLIENTS.has(client) ? input : { ...input, max_bytes: SMALL_RESULT_BYTES }),
  }),
  tool({
    name: "lerim_learn_submit",
    description: "Call with your changes for a page from lerim_learn_next, even if there are none.",
    operation: () => learnSubmit,
    takes: ["page", "changes"],
  }),
  tool({
    name: "lerim_ingest_status",
    description: "Call when memory seems empty or out of date: connected agents, counts, the queue and any problems.",
    operation: () => status,
    takes: SCOPE,
  }),
];

function tool<Result extends object>(definition: Tool<Result>): Tool {
  return definition;
}

function round(score: number): number {
  return Number(score.toPrecision(4));
}
