import * as z from "zod";
import { LerimError } from "../../core/errors.js";
import { DURABLE_KINDS, KINDS, type Kind, type MemoryRecord, ROLES, STATUSES } from "../../core/record.js";
import { searchAsYouType } from "../../recall/search/typed.js";
import { selectExactly } from "../../recall/selection.js";
import { listInjections } from "../../store/records/injections.js";
import { countRecords, findRecord, findRecords, listRecords, withoutKey } from "../../store/records/records.js";
import { listScopes } from "../../store/scopes.js";
import { listProfilesInUse, outlineSessions } from "../../store/sessions/activity.js";
import { sessionOfPassage } from "../../store/sessions/passages.js";
import { listSessions, tallySessions } from "../../store/sessions/sessions.js";
import { readTurns } from "../../store/sessions/turns.js";
import type { Store } from "../../store/store.js";
import { SESSION_PATHS, sessionSummary } from "../capture/sessions.js";
import { count, customerInput, limit, ownerInput, queryText, recordInputs, scopeInputs } from "../framework/inputs.js";
import { call, operation, placeOf } from "../framework/operation.js";
import { recordId, why } from "../records/records.js";
import { search } from "./search.js";

/** A keyword filter considers only this many of the newest matches, which bounds the cost of a very common word. */
const MOST_MATCHES = 5000;
const MOST_RANKED = 50;
const MOST_ANCESTORS = 20;

const browsing = {
  ...scopeInputs,
  ...customerInput,
  q: queryText.optional().describe("Words that must all occur; the last may be unfinished"),
  agent: z.string().optional().describe("Only this agent or source"),
  limit: limit(50, 500),
  offset: count(0).default(0).describe("How many to pass over"),
};

export const recordsBrowse = operation({
  summary:
    "List what search finds for some words, then the other records that hold them, the last said first. Episodes only when asked for.",
  access: "read",
  scopeSafe: true,
  input: z.object({
    ...browsing,
    q: queryText.optional().describe("A question or some words; the last may be unfinished"),
    ...recordInputs,
  }),
  async run({ q, kind, record_role: role, status, agent, ...asked }, context) {
    const place = await placeOf(context);
    const { store } = place;
    const { scopes } = await selectExactly(place, asked);
    const ids = q
      ?.trim()
      .match(/^rec_\w+$/)
      ?.slice();
    const keys = ids ? undefined : await searchAsYouType(store, "records", q, scopes, MOST_MATCHES);
    const kinds: Kind[] = kind ? [kind] : KINDS.filter((one) => one !== "episode");
    const filter = ids ? { scopes, ids, status: "all" as const } : { scopes, keys, kinds, role, status, agent };
    // Search defaults to the current project but this list defaults to all scopes, so pass "all" explicitly.
    const wanted = {
      ...asked,
      scope: asked.scope ?? "all",
      kind,
      record_role: role,
      status,
      agent,
      query: q ?? "",
      limit: MOST_RANKED,
    };
    const found = keys ? (await call(search, wanted, context)).rows : [];
    const ranked = found.filter((record) => kinds.includes(record.kind));
    const rankedIds = ranked.map(({ record_id }) => record_id);
    const known = await findRecords(store, rankedIds);
    const others = keys ? { ...filter, keys: keys.filter((key) => !known.some((record) => record.key === key)) } : filter;
    const first: MemoryRecord[] = ranked.slice(asked.offset, asked.offset + asked.limit);
    const page = {
      limit: asked.limit - first.length,
      offset: Math.max(0, asked.offset - ranked.length),
      order: "said_at" as const,
    };
    const rows = [...first, ...(await listRecords(store, others, page)).map(withoutKey)];
    return { rows, total: ranked.length + (await countRecords(store, others)), capped: keys?.length === MOST_MATCHES };
  },
});

export const recordFilters = operation({
  summary: "List the values that records can be filtered by.",
  access: "read",
  scopeSafe: true,
  hostPaths: { scopes: { name: "text", scope: "text" } },
  input: z.object({}),
  async run(_input, context) {
    const store = await context.store();
    const scopes = (await listScopes(store)).map(({ scope_id, scope_type, name, label }) => {
      return { scope: `${scope_type}:${scope_type === "project" ? scope_id : name}`, scope_id, scope_type, name, label };
    });
    return {
      ...{ types: KINDS, roles: ROLES, statuses: STATUSES, scopes },
      projects: scopes.filter(({ scope_type }) => scope_type === "project").map(({ label }) => label),
      agents: [...new Set((await tallySessions(store, {})).map(({ agent }) => agent))].sort(),
      profiles: await listProfilesInUse(store),
    };
  },
});

export const recordStory = operation({
  summary: "Show a record as why does, with the records that it replaced, was replaced by, or conflicts with.",
  access: "read",
  scopeSafe: true,
  hostPaths: { versions: { anchors: "path" } },
  input: z.object({ record_id: recordId, ...ownerInput }),
  async run(asked, context) {
    const store = await context.store();
    const told = await call(why, asked, context);
    const { superseded_by_record_id: next, conflicts_with: ids } = told.record;
    const successors = await successorsOf(store, next);
    const rivals = await listRecords(store, { ids, status: "all" }, { limit: ids.length });
    return {
      ...told,
      replaced: await ancestorsOf(store, asked.record_id),
      successor: successors[0] ?? null,
      successors,
      rivals: rivals.map(withoutKey),
    };
  },
});

export const sessionsBrowse = operation({
  summary: "List the sessions that hold some words, newest first, each with its first prompt and its counts.",
  access: "read",
  scopeSafe: true,
  hostPaths: { rows: SESSION_PATHS },
  input: z.object(browsing),
  async run({ q, agent, ...asked }, context) {
    const place = await placeOf(context);
    const { store } = place;
    const { scopes } = await selectExactly(place, asked);
    const passages = await searchAsYouType(store, "passages", q, scopes, MOST_MATCHES);
    const filter = { scopes, agent, keys: passages && [...new Set(passages.map(sessionOfPassage))] };
    const sessions = await listSessions(store, filter, asked);
    const outlines = await outlineSessions(
      store,
      sessions.map(({ key }) => key),
    );
    return {
      rows: sessions.map((row) => ({ ...sessionSummary(row), key: row.key, ...outlines.find(({ key }) => key === row.key) })),
      total: (await tallySessions(store, filter)).reduce((sum, tally) => sum + tally.count, 0),
      capped: passages?.length === MOST_MATCHES,
    };
  },
});

export const sessionStory = operation({
  summary: "Show a session's turns, the records that quote it, and what was injected into it.",
  access: "read",
  scopeSafe: true,
  hostPaths: SESSION_PATHS,
  input: z.object({ session_key: count(1).describe("As in a record's evidence"), ...ownerInput }),
  async run({ session_key }, context) {
    const store = await context.store();
    const [session] = await listSessions(store, { keys: [session_key] }, { limit: 1 });
    if (!session) throw new LerimError("not_found", "There is no such session. It may have been forgotten.");
    const records = await listRecords(
      store,
      { citing: session_key, kinds: DURABLE_KINDS, status: "all" },
      { limit: 500, order: "valid_from" },
    );
    return {
      ...sessionSummary(session),
      turns: (await readTurns(store, session_key)).map(({ fingerprint: _fingerprint, ...turn }) => turn),
      records: records
        .filter(({ status }) => status !== "archived")
        .reverse()
        .map(withoutKey),
      injections: await listInjections(store, session.session_id),
    };
  },
});

/** Follows the chain of superseding records from `first`, which is included. */
async function successorsOf(store: Store, first: string | null): Promise<MemoryRecord[]> {
  const line = new Map<string, MemoryRecord>();
  for (let id = first; id && !line.has(id) && line.size < MOST_ANCESTORS; ) {
    const record = await findRecord(store, id);
    if (!record) break;
    line.set(id, withoutKey(record));
    id = record.superseded_by_record_id;
  }
  return [...line.values()];
}

async function ancestorsOf(store: Store, id: string): Promise<MemoryRecord[]> {
  const found = new Map<string, MemoryRecord | undefined>([[id, undefined]]);
  for (const supersededBy of found.keys()) {
    if (found.size > MOST_ANCESTORS) break;
    for (const record of await listRecords(store, { supersededBy, status: "all" }, { limit: MOST_ANCESTORS }))
      if (!found.has(record.record_id)) found.set(record.record_id, withoutKey(record));
  }
  return [...found.values()].filter((record) => record !== undefined);
}
