import { type Change, DURABLE_KINDS, isRule, type MemoryRecord, type StoredEvidence } from "../core/record.js";
import type { StoredSession } from "../core/session.js";
import { listRecords } from "../store/records/records.js";
import { EVERY_ROW } from "../store/sessions/sessions.js";
import { readTurns } from "../store/sessions/turns.js";
import type { Store } from "../store/store.js";
import { isOwnQuote } from "../text/pasted.js";
import { reinstatements } from "./similar.js";

/**
 * Demotes a session's records to suggestions if their quotes are now known to be pasted or sent by a program, and reinstates the
 * records that they superseded. A record that a person wrote, reviewed or also stated elsewhere is left alone.
 */
export async function demoteUnvouched(store: Store, session: StoredSession): Promise<Change[]> {
  const filter = { scopes: [session.scope_id], citing: session.key, kinds: DURABLE_KINDS, status: "all" as const, served: true };
  const changes: Change[] = [];
  for (const record of await listRecords(store, filter, EVERY_ROW)) {
    if (record.reviewed_at !== null || record.origin === "manual" || (await isVouchedFor(store, record, session))) continue;
    const reason = "Its words were pasted, or may be a program's.";
    changes.push({ type: "update", id: record.record_id, set: { status: "suggested" }, reason });
    if (record.valid_until === null) changes.push(...(await reinstatements(store, record.record_id)));
  }
  return changes;
}

async function isVouchedFor(store: Store, { kind, evidence }: MemoryRecord, session: StoredSession): Promise<boolean> {
  const stands = async ({ session_key, turn: number, quote }: StoredEvidence): Promise<boolean> => {
    const [turn] =
      session_key === session.key ? [session.turns[number - 1]] : await readTurns(store, session_key, number, number);
    if (!turn?.text.includes(quote)) return true;
    return !turn.metadata?.unvouched && (turn.speaker !== "user" || isOwnQuote(turn.text, quote));
  };
  const people = evidence.filter(({ speaker }) => speaker === "user");
  for (const item of isRule(kind) && people.length > 0 ? people : evidence) if (await stands(item)) return true;
  return false;
}
