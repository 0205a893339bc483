import { eraserFor, sessionHash, WITH_ITS_SCOPE } from "../core/forgetting/tombstone.js";
import { digest } from "../core/hash.js";
import { mapTexts } from "../core/json.js";
import type { Change, MemoryRecord, RecordState, StoredEvidence } from "../core/record.js";
import type { Scope } from "../core/scope.js";
import { QUOTED_ONLY } from "../core/session.js";
import { now } from "../core/time.js";
import { anchorsOf } from "../learn/statements.js";
import { findTombstones, listTombstones } from "../store/forget/tombstones.js";
import { pairedWith, settleConflict } from "../store/records/conflicts.js";
import { applyChanges } from "../store/records/record-changes.js";
import { findRecord } from "../store/records/records.js";
import { findSessionHeader, saveSessionHeader } from "../store/sessions/sessions.js";
import type { Store } from "../store/store.js";
import { feedRecord, scopeOfRecord } from "../store/team/feeds.js";
import type { Base, Quote, TeamRecord } from "./format.js";
import { merge, newQuotes } from "./merge.js";
import { portableHash } from "./wire-record.js";

const CHANGED_BY_TEAM = "Changed in the team.";
const SHARED_BY = "Shared by ";

/** The context for storing records from another machine. `store` is inside a transaction. */
export interface ReceiveContext {
  store: Store;
  scope: Scope;
  /** On a server, the name of the token that sends them. */
  sender?: string;
  erase(text: string): string;
}

export async function arrivalIn(store: Store, scope: Scope, sender?: string): Promise<ReceiveContext> {
  const erase = eraserFor((await listTombstones(store, "phrase")).filter(({ scope_id }) => scope_id === scope.scope_id));
  return { store, scope, sender, erase: (text) => erase(text, scope.scope_id) };
}

/** Whether a version came from another machine. */
export function isFromTeam({ change_reason }: { change_reason: string }): boolean {
  return change_reason === CHANGED_BY_TEAM || change_reason.startsWith(SHARED_BY);
}

/** Stores a record that is new here. Returns false if the record, its body or its main quote was forgotten. */
export async function addRecord(arrival: ReceiveContext, theirs: TeamRecord): Promise<boolean> {
  const { store, scope, sender, erase } = arrival;
  const { record_id, wording, standing, valid_from, reviewed_at, confidence, origin, source_name, source_profile } = theirs;
  const [main] = theirs.evidence;
  const unfounded = main ? await isForgottenQuote(arrival, main) : origin === "local" || origin === "model";
  const hash = digest(record_id);
  if (unfounded || erase(wording.body) !== wording.body || (await wasForgotten(arrival, "record", hash, hash))) return false;
  const {
    kind = wording.kind,
    title = "",
    body = "",
    status = "suggested",
    ...details
  } = await localise(arrival, { ...wording, ...standing });
  const [shared_by, shared_at] = sender ? [sender, now()] : [theirs.shared_by ?? "the server", theirs.shared_at ?? now()];
  const record = {
    ...{ record_id, scope_id: scope.scope_id, kind, title, body, status, valid_from, details: { ...details, reviewed_at } },
    ...{ confidence, origin, source_name, source_profile, shared_by, shared_at },
    evidence: await storeQuotes(arrival, theirs, theirs.evidence),
  };
  await applyChanges(store, [{ type: "create", record, reason: `${SHARED_BY}${shared_by}.` }]);
  await takePairs(arrival, theirs);
  return true;
}

/** Merges their version into a stored record, and returns whether it changed. `ours` is the stored record in the wire format. */
export async function updateRecord(
  arrival: ReceiveContext,
  stored: MemoryRecord,
  { ours, theirs, base }: { ours: TeamRecord; theirs: TeamRecord; base: Base | null },
): Promise<boolean> {
  const { store, scope, sender, erase } = arrival;
  const usable = erase(theirs.wording.body) === theirs.wording.body ? theirs : { ...theirs, wording: ours.wording };
  const set = await localise(arrival, merge(ours, usable, base, sender ? "ours" : "theirs"));
  if (stored.scope_id !== scope.scope_id) set.scope_id = scope.scope_id;
  const evidence = await storeQuotes(arrival, theirs, newQuotes(ours.evidence, theirs.evidence));
  const changed = evidence.length > 0 || Object.keys(set).length > 0;
  const type = set.status === "archived" ? "archive" : set.superseded_by_record_id ? "supersede" : "update";
  if (changed) await applyChanges(store, [{ type, id: stored.record_id, set, evidence, reason: CHANGED_BY_TEAM }]);
  await takePairs(arrival, theirs);
  return changed;
}

/** Archives the records of a scope that were moved out of it on another machine. */
export async function archiveDeparted({ store, scope }: ReceiveContext, ids: string[]): Promise<void> {
  for (const id of ids) {
    const record = await findRecord(store, id);
    const set = { status: "archived", valid_until: now() } as const;
    if (record?.scope_id === scope.scope_id && record.status !== "archived")
      await applyChanges(store, [{ type: "archive", id, set, reason: CHANGED_BY_TEAM }]);
  }
}

/**
 * The key of another machine's session. An unknown one is stored as a placeholder without turns. Undefined if it was forgotten.
 */
export async function sessionKeyOf(
  arrival: ReceiveContext,
  { agent, session_id, at, shared_by }: Pick<Quote, "agent" | "session_id" | "at" | "shared_by">,
  profile: string,
): Promise<number | undefined> {
  const { store, scope, sender } = arrival;
  const { scope_id } = scope;
  const known = await findSessionHeader(store, { scopes: [scope_id], agent, sessionId: session_id });
  if (known || (await isForgottenSession(arrival, { agent, session_id }))) return known?.key;
  return saveSessionHeader(store, {
    ...{ scope_id, agent, session_id, profile, started_at: at, captured_at: now() },
    ...{ content_hash: QUOTED_ONLY, extracted_hash: QUOTED_ONLY, shared_by: sender ?? shared_by ?? "the server" },
  });
}

/** Adapts incoming fields to this store: erases forgotten phrases, drops a successor in another scope, and recomputes anchors. */
async function localise({ store, scope, erase }: ReceiveContext, fields: Partial<RecordState>): Promise<Partial<RecordState>> {
  const set = { ...fields };
  for (const key of ["title", "decision", "why", "alternatives", "consequences"] as const)
    if (set[key]) set[key] = erase(set[key]);
  if (set.applies) set.applies = JSON.stringify(mapTexts(JSON.parse(set.applies), erase));
  if (set.body) set.anchors = anchorsOf(set.body, scope);
  const linked = set.superseded_by_record_id && (await scopeOfRecord(store, set.superseded_by_record_id));
  if (linked && linked !== scope.scope_id) set.superseded_by_record_id = null;
  return set;
}

async function storeQuotes(arrival: ReceiveContext, { source_profile }: TeamRecord, quotes: Quote[]): Promise<StoredEvidence[]> {
  const evidence: StoredEvidence[] = [];
  for (const item of quotes) {
    const { session_id, turn, speaker, actor, quote, at } = item;
    const session_key = arrival.erase(quote) === quote ? await sessionKeyOf(arrival, item, source_profile) : undefined;
    if (session_key) evidence.push({ session_key, session_id, turn, speaker, actor, quote, at });
  }
  return evidence;
}

/** Stores a record's conflicts. One whose other record is not here yet is skipped, and stored when that record arrives. */
async function takePairs({ store, scope }: ReceiveContext, { record_id: id, pairs }: TeamRecord): Promise<void> {
  for (const { other_id: other, settled } of pairs) {
    if (other === id || (await findRecord(store, other))?.scope_id !== scope.scope_id) continue;
    const known = (await pairedWith(store, id)).find((pair) => pair.record_id === other || pair.other_id === other);
    if (known && (known.settled_at !== null || !settled)) continue;
    const flag: Change = { type: "conflict", id, other, reason: "They seem to disagree about the same thing." };
    await (settled ? settleConflict(store, id, other) : applyChanges(store, [flag]));
    await feedRecord(store, scope.scope_id, id);
  }
}

async function isForgottenQuote(arrival: ReceiveContext, quote: Quote): Promise<boolean> {
  return arrival.erase(quote.quote) !== quote.quote || isForgottenSession(arrival, quote);
}

function isForgottenSession(arrival: ReceiveContext, session: Pick<Quote, "agent" | "session_id">): Promise<boolean> {
  return wasForgotten(arrival, "session", sessionHash({ ...session, scope_id: arrival.scope.scope_id }), portableHash(session));
}

/**
 * Whether a record or session was forgotten here. Forgetting a whole scope on a laptop does not count: the team still has the
 * data, which comes back if the scope is shared again.
 */
async function wasForgotten(
  { store, scope, sender }: ReceiveContext,
  kind: "record" | "session",
  own: string,
  told: string,
): Promise<boolean> {
  const tombstones = [
    ...(await findTombstones(store, kind, [own])),
    ...(sender ? await findTombstones(store, "notice", [told]) : []),
  ];
  return tombstones.some(({ scope_id, detail }) => scope_id === scope.scope_id && detail !== WITH_ITS_SCOPE);
}
