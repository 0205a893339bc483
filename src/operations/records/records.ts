import * as z from "zod";
import { LerimError } from "../../core/errors.js";
import { FEEDBACK, isRule, type MemoryRecord, type Signal } from "../../core/record.js";
import { cleanText } from "../../core/redaction/sanitise.js";
import { shorten } from "../../core/text.js";
import { now } from "../../core/time.js";
import { type Selection, selectExactly } from "../../recall/selection.js";
import { listProjects } from "../../store/projects/projects.js";
import { addFeedback, listFeedback } from "../../store/records/feedback.js";
import { countRecords, findRecord, type KeyedRecord, listRecords, withoutKey } from "../../store/records/records.js";
import { listVersions } from "../../store/records/versions.js";
import { findSessionHeader } from "../../store/sessions/sessions.js";
import { readTurns } from "../../store/sessions/turns.js";
import type { Store } from "../../store/store.js";
import {
  choice,
  count,
  customerInput,
  idempotencyKey,
  limit,
  nearby,
  ownerInput,
  recordInputs,
  scopeInputs,
} from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";

const MOST_FOR_A_MODEL = 100;
const TURNS_AROUND = 2;
const SHOWN_CHARACTERS = 600;
const QUOTES_IN_CONTEXT = 10;

export const recordId = z.string().trim().min(1).describe("The record's id");

export const recordsList = operation({
  summary: "List records, the last updated first.",
  access: "read",
  scopeSafe: true,
  hostPaths: { scope: "text" },
  input: z.object({
    ...scopeInputs,
    ...customerInput,
    nearby,
    ...recordInputs,
    source_profile: z.string().trim().toLowerCase().optional().describe("Only records made under this profile"),
    source_session_id: z.string().optional().describe("Only records from this session"),
    limit: limit(20, 10_000),
    offset: count(0).default(0).describe("How many to pass over"),
  }),
  async run(input, context) {
    const place = await placeOf(context);
    const selection = await selectExactly(place, input);
    const { kind, record_role: role, status, source_profile: profile, source_session_id: sessionId } = input;
    const filter = {
      scopes: selection.scopes,
      kinds: kind && [kind],
      role,
      status,
      profile,
      sessionId,
      everyone: kind === "episode",
    };
    const page = { ...input, limit: context.byAgent ? Math.min(input.limit, MOST_FOR_A_MODEL) : input.limit };
    const rows = (await listRecords(place.store, filter, page)).map(asListed);
    const total = await countRecords(place.store, filter);
    return {
      entity: "records",
      mode: "list",
      count: rows.length,
      total,
      rows,
      ...(await describeSelection(place.store, selection)),
    };
  },
});

export const why = operation({
  summary: "Show a record, its history, and the conversation around each quote.",
  access: "read",
  scopeSafe: true,
  hostPaths: { versions: { anchors: "path" } },
  input: z.object({ record_id: recordId, ...ownerInput }),
  async run({ record_id }, context) {
    const store = await context.store();
    const record = await requireRecord(store, record_id);
    const sources = [];
    for (const item of record.evidence.slice(0, QUOTES_IN_CONTEXT)) {
      const session = await findSessionHeader(store, { keys: [item.session_key] });
      const around = session ? await readTurns(store, session.key, item.turn - TURNS_AROUND, item.turn + TURNS_AROUND) : [];
      const turns = around.map(({ turn, speaker, actor, at, state, text }) => {
        return {
          turn,
          speaker,
          actor,
          at,
          state,
          text: turn === item.turn ? near(item.quote, text) : shorten(text, SHOWN_CHARACTERS),
        };
      });
      sources.push({
        ...item,
        agent: session?.agent ?? null,
        source_gone: Boolean(session?.source_gone_at),
        shared_by: session?.shared_by ?? null,
        turns,
      });
    }
    const versions = (await listVersions(store, { ids: [record_id] }, { limit: 1000 })).reverse();
    return { record, versions, sources, feedback: await listFeedback(store, record_id) };
  },
});

export const feedback = operation({
  summary: "Say that a record was used, correct, wrong or confirmed.",
  access: "write",
  scopeSafe: true,
  hostPaths: { message: "text" },
  input: z.object({
    record_id: recordId,
    signal: choice(Object.keys(FEEDBACK) as Signal[]).describe("used, correct, wrong or confirm"),
    note: z.string().max(4000).optional().describe("Why"),
    source_session_id: z.string().max(400).optional().describe("The session in which it was used"),
    idempotency_key: idempotencyKey,
    ...ownerInput,
  }),
  async run({ record_id, signal, note, source_session_id, idempotency_key }, context) {
    const store = await context.store();
    const { scope_id, scope_type, scope_label, kind, origin, reviewed_at } = await requireRecord(store, record_id);
    const isPersons = isRule(kind) || origin === "manual" || reviewed_at !== null;
    const onlyDisputes = signal === "wrong" && isPersons && !context.atTerminal;
    const given = {
      record_id,
      signal,
      note: note ? cleanText(note) : null,
      source_session_id: source_session_id ? cleanText(source_session_id) : null,
    };
    const confidence = await addFeedback(store, scope_id, given, { key: idempotency_key, onlyDisputes });
    return {
      record_id,
      confidence,
      signal,
      ...(onlyDisputes && { message: "It is a person's rule, so it is served until they settle this with: lerim review" }),
      projects_used: scope_type === "project" ? [scope_label] : [],
    };
  },
});

export async function requireRecord(store: Store, id: string): Promise<MemoryRecord> {
  const record = await findRecord(store, id);
  if (record) return withoutKey(record);
  throw new LerimError("not_found", `record_not_found:${id}. To see the ids, run: lerim context records`);
}

/** A record as lists give it. Programs check only `valid_from` and `valid_until`, so its start and end dates are copied there. */
export function asListed(keyed: KeyedRecord): MemoryRecord {
  const record = withoutKey(keyed);
  const ended = record.ends_at && record.ends_at < now() ? record.ends_at : null;
  return { ...record, valid_from: record.starts_at ?? record.valid_from, valid_until: record.valid_until ?? ended };
}

/** The scope and the project names that a read covered, for its result. */
export async function describeSelection(
  store: Store,
  { name, focus, scopes }: Selection,
): Promise<{ projects_used: string[]; scope: string }> {
  const seen = focus ? [focus] : await listProjects(store, scopes);
  return {
    projects_used: seen.filter(({ scope_type }) => scope_type === "project").map(({ label }) => label),
    scope: name,
  };
}

function near(quote: string, text: string): string {
  const start = Math.max(0, text.indexOf(quote) - SHOWN_CHARACTERS / 2);
  return (start > 0 ? "…" : "") + shorten(text.slice(start).toWellFormed(), SHOWN_CHARACTERS + quote.length);
}
