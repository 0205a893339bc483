import type * as z from "zod";
import { LerimError } from "../../core/errors.js";
import { searchAsYouType } from "../../recall/search/typed.js";
import { selectExactly } from "../../recall/selection.js";
import { countRecords, listRecords } from "../../store/records/records.js";
import { countVersions, listVersions, type Version, type VersionFilter } from "../../store/records/versions.js";
import { listSessions, tallySessions } from "../../store/sessions/sessions.js";
import type { Store } from "../../store/store.js";
import { SESSION_PATHS, type SessionSummary, sessionSummary } from "../capture/sessions.js";
import { choice, flag, queryText, time } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";
import { asListed, describeSelection, recordsList } from "../records/records.js";

const input = recordsList.input.extend({
  entity: choice(["records", "versions", "sessions"]).describe("records, versions or sessions"),
  mode: choice(["list", "count"]).describe("list or count"),
  created_since: time("start").describe("Created at or after this time"),
  created_until: time("end").describe("Created at or before this time"),
  updated_since: time("start").describe("Updated at or after this time"),
  updated_until: time("end").describe("Updated at or before this time"),
  valid_at: time("end").describe("What held at this time"),
  order_by: choice(["created_at", "updated_at", "valid_from"]).default("created_at").describe("Latest first by this time"),
  change_kind: choice(["create", "update", "archive", "supersede"]).optional().describe("Only versions of this kind"),
  q: queryText.optional().describe("Only records that hold all of these words"),
  include_total: flag("Also count all that match"),
});

const MOST_MATCHES = 30_000;
const RECORD_ONLY = [
  "q",
  "kind",
  "record_role",
  "status",
  "source_profile",
  "updated_since",
  "updated_until",
  "valid_at",
] as const;

export interface QueryResult {
  entity: string;
  mode: string;
  count: number;
  total?: number | null;
  rows?: QueryRow[];
  scope: string;
  projects_used: string[];
}

type QueryRow = SessionSummary | Version | ReturnType<typeof asListed>;

export const query = operation({
  summary: "List or count records, versions or sessions, as JSON.",
  access: "read",
  scopeSafe: true,
  hostPaths: { scope: "text", rows: { ...SESSION_PATHS, anchors: "path" } },
  input,
  async run(asked, context): Promise<QueryResult> {
    const { entity, mode } = asked;
    const misplaced = entity === "sessions" && RECORD_ONLY.find((key) => asked[key] !== undefined);
    if (misplaced)
      throw new LerimError("usage", `${context.spell?.(misplaced) ?? misplaced} does not apply to sessions. Leave it out.`);
    const place = await placeOf(context);
    const selection = await selectExactly(place, asked);
    const keys = await searchAsYouType(place.store, "records", asked.q && `${asked.q} `, selection.scopes, MOST_MATCHES);
    const { list, count } = readersOf(place.store, asked, selection.scopes, keys);
    const scope = await describeSelection(place.store, selection);
    if (mode === "count") return { entity, mode, count: await count(), ...scope };
    const rows = await list();
    return { entity, mode, count: rows.length, total: asked.include_total ? await count() : null, rows, ...scope };
  },
});

function readersOf(
  store: Store,
  asked: z.output<typeof input>,
  scopes?: string[],
  keys?: number[],
): { list(): Promise<QueryRow[]>; count(): Promise<number> } {
  if (asked.entity === "sessions") {
    const filter = { scopes, sessionId: asked.source_session_id, since: asked.created_since, until: asked.created_until };
    return {
      list: async () => (await listSessions(store, filter, asked)).map(sessionSummary),
      count: async () => (await tallySessions(store, filter)).reduce((sum, { count }) => sum + count, 0),
    };
  }
  const filter: VersionFilter = {
    keys,
    everyone: !scopes || asked.kind === "episode",
    changeKind: asked.change_kind,
    scopes,
    kinds: asked.kind && [asked.kind],
    role: asked.record_role,
    status: asked.status,
    profile: asked.source_profile,
    sessionId: asked.source_session_id,
    createdSince: asked.created_since,
    createdUntil: asked.created_until,
    updatedSince: asked.updated_since,
    updatedUntil: asked.updated_until,
    validAt: asked.valid_at,
  };
  if (asked.entity === "versions")
    return { list: () => listVersions(store, filter, asked), count: () => countVersions(store, filter) };
  return {
    list: async () => (await listRecords(store, filter, { ...asked, order: asked.order_by })).map(asListed),
    count: () => countRecords(store, filter),
  };
}
