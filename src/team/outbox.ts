import type { MemoryRecord } from "../core/record.js";
import type { Scope } from "../core/scope.js";
import { isNoteHolder } from "../core/session.js";
import type { Share } from "../runtime/membership.js";
import { findRecord } from "../store/records/records.js";
import type { Store } from "../store/store.js";
import { readFeed } from "../store/team/feeds.js";
import { readBases } from "../store/team/team.js";
import { flatten } from "../text/quotes.js";
import { mayBeAboutSelf, staysLocal } from "./about-self.js";
import { type Base, firstPage, MOST, type Push, type Standing, type TeamRecord } from "./format.js";
import { agree, baseOf } from "./merge.js";
import type { Scrub } from "./paths.js";
import { fewerQuotes, toWireRecord } from "./wire-record.js";

const STANDS: Standing = { status: "active", valid_until: null, superseded_by_record_id: null };

/** A local scope, with its sharing settings and the function that rewrites its paths for the team. */
export interface Shared {
  scope: Scope;
  share: Share;
  scrub: Scrub;
}

export type Outgoing = Pick<Push, "notices" | "records" | "left"> & { seq: number };

/**
 * The changes to push from the next page of the scope's feed. Built at send time, so no queue holds text that may be forgotten.
 */
export async function nextOutgoing(store: Store, shared: Shared, after: number): Promise<Outgoing | undefined> {
  const { scope_id, since, ended } = shared.share;
  const entries = [];
  for (const { seq, record_id, notice } of await readFeed(store, scope_id, after, MOST.entries)) {
    const told = notice && notice.forgotten_at >= since ? { hash: notice.hash, detail: notice.detail } : undefined;
    entries.push({ seq, notice: told, ...(record_id && !ended && (await changeTo(store, shared, record_id))) });
  }
  const page = firstPage(entries);
  const seq = page.at(-1)?.seq;
  if (seq === undefined) return undefined;
  return {
    seq,
    notices: page.flatMap(({ notice }) => notice ?? []),
    records: page.flatMap(({ record }) => record ?? []),
    left: page.flatMap(({ left }) => left ?? []),
  };
}

/** Whether a record is synced: it was shared before, or it was learnt here, is active, and is not personal. */
async function isForTeam(store: Store, scope: string, record: MemoryRecord): Promise<boolean> {
  if (record.scope_id !== scope || record.user_id !== null || record.kind === "episode" || record.origin === "note") return false;
  if ((await readBases(store, scope, [record.record_id])).size > 0) return true;
  return record.shared_by === null && record.status === "active" && !staysLocal(record);
}

/** A record in the form sent to the team. If an unshared record has superseded it, the team is not told of that. */
export async function teamView(
  store: Store,
  { scope, scrub }: Shared,
  record: MemoryRecord,
  base: Base | null,
): Promise<TeamRecord> {
  const view = await toWireRecord(store, record, scrub);
  const successor = record.superseded_by_record_id ? await findRecord(store, record.superseded_by_record_id) : undefined;
  const overridden = successor && !(await isForTeam(store, scope.scope_id, successor));
  if (!overridden) return view;
  return { ...view, standing: base && base.standing.superseded_by_record_id !== successor.record_id ? base.standing : STANDS };
}

export async function findBase(store: Store, scope: string, id: string): Promise<Base | null> {
  return JSON.parse((await readBases(store, scope, [id])).get(id) ?? "null");
}

/** Whether a shared record must be held back: its wording is not the last synced one, may be personal, and is unreviewed. */
export function isNowAboutSelf(record: MemoryRecord, view: TeamRecord, base: Base | null): boolean {
  return record.reviewed_at === null && base?.wording !== baseOf(view).wording && staysLocal(record);
}

async function changeTo(store: Store, shared: Shared, id: string): Promise<{ record?: Push["records"][number]; left?: string }> {
  const { scope_id } = shared.scope;
  const stored = await findRecord(store, id);
  if (stored && stored.scope_id !== scope_id) return (await readBases(store, scope_id, [id])).size > 0 ? { left: id } : {};
  if (!stored || !(await isForTeam(store, scope_id, stored))) return {};
  const base = await findBase(store, scope_id, id);
  const view = await teamView(store, shared, stored, base);
  if (isNowAboutSelf(stored, view, base)) return {};
  // Send a personal quote only if the record's body contains it, since the person saw the body when they chose to share it.
  const isOpen = (quote: string): boolean =>
    stored.scope_type === "user" || !mayBeAboutSelf(quote) || flatten(view.wording.body).includes(flatten(quote));
  const said = view.evidence.filter(({ session_id }) => !isNoteHolder(session_id));
  const record = { ...view, evidence: fewerQuotes(said.filter(({ quote }) => isOpen(quote))) };
  const now = baseOf(record);
  return base && agree(base, now) && base.rest === now.rest ? {} : { record: { ...record, base } };
}
