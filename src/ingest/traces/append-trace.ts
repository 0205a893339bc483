import { perCustomerSessionId } from "../../core/customer.js";
import { eraserFor, sessionHash } from "../../core/forgetting/tombstone.js";
import { digest } from "../../core/hash.js";
import type { Session, StoredTurn, Turn } from "../../core/session.js";
import { isProse, prefixHashes, withoutReplayedHistory } from "../../sources/traces/messages/calls.js";
import { History } from "../../sources/traces/messages/replay.js";
import { findTombstones, listTombstones } from "../../store/forget/tombstones.js";
import { withLock } from "../../store/queue/locks.js";
import { findSessionHeader, type SessionHeader } from "../../store/sessions/sessions.js";
import { readTurns } from "../../store/sessions/turns.js";
import type { Store } from "../../store/store.js";
import { type ImportedSession, type ImportPlan, importSession } from "./import-trace.js";

/** How many prefixes of a conversation with no id are tried as its session id. */
const MOST_PREFIXES = 40;

interface Place {
  id: string;
  header?: SessionHeader;
  stored: StoredTurn[];
}

/**
 * Imports one trace of a conversation, such as one request's spans, by appending its new turns to the stored session. `isNamed`
 * means that the trace's id is the conversation's id.
 */
export function appendTrace(store: Store, trace: Session, isNamed: boolean, plan: ImportPlan): Promise<ImportedSession> {
  const names = isNamed
    ? [trace.id]
    : prefixHashes(trace.turns, trace.userId)
        .slice(0, MOST_PREFIXES)
        .map((hash) => `chat_${hash}`);
  return withLock(store, `append ${digest(plan.scope.scope_id, plan.agent, names[0] ?? trace.id)}`, async () => {
    const erase = eraserFor(await listTombstones(store, "phrase"));
    const asStored = (turn: Turn): Turn => ({
      ...turn,
      at: turn.at ?? plan.submittedAt ?? null,
      text: erase(turn.text, plan.scope.scope_id, turn.at),
    });
    const piece = { ...trace, turns: trace.turns.map(asStored) };
    const { id, header, stored } = isNamed
      ? await placeNamed(store, piece, plan)
      : await placeByHistory(store, piece, names, plan);
    const startedAt = [header?.started_at ?? [], piece.startedAt ?? []].flat().sort()[0] ?? null;
    const userId = piece.userId || (header?.user_id ?? piece.userId);
    const session = { ...piece, id, startedAt, userId, turns: [...stored, ...newTurns(stored, piece)] };
    const { isDisplaced: _isDisplaced, ...imported } = await importSession(store, session, plan);
    return imported;
  });
}

/**
 * The trace's turns that are not stored yet. A trace that does not replay the history may repeat earlier words by chance, so it
 * is compared only with the turns stored since it started.
 */
function newTurns(stored: Turn[], { turns, startedAt }: Session): Turn[] {
  const replays = withoutReplayedHistory(turns).filter(isProse).length < turns.filter(isProse).length;
  const history = new History();
  for (const turn of stored) if (replays || turn.speaker === "system" || (turn.at ?? "") >= (startedAt ?? "")) history.add(turn);
  const known = history.turns.length;
  history.replay(turns);
  return history.turns.slice(known);
}

async function placeNamed(store: Store, { id, userId }: Session, plan: ImportPlan): Promise<Place> {
  const place = await placeAt(store, id, plan);
  const apart =
    userId && place.header?.user_id !== userId ? await placeAt(store, perCustomerSessionId(id, userId), plan) : undefined;
  const own = apart && (apart.header || place.header?.user_id) ? apart : place;
  // As in `importSession`, an unvouched trace is not appended to a session that has vouched turns.
  const isVouched = plan.unvouched && own.stored.some(({ metadata }) => !metadata?.unvouched);
  return isVouched ? placeAt(store, `${own.id}-submitted`, plan) : own;
}

/**
 * Finds the session of a trace with no conversation id. A new session takes the hash of its shortest unused prefix as its id, so
 * the session that this trace continues, or that is already ahead of it, is under one of the trace's prefix hashes.
 */
async function placeByHistory(store: Store, trace: Session, names: string[], plan: ImportPlan): Promise<Place> {
  const said = trace.turns.filter(isProse);
  const isOpening = withoutReplayedHistory(said).length === said.length;
  let free: Place | undefined;
  for (const id of names) {
    const place = await placeAt(store, id, plan);
    const held = place.stored.filter(isProse);
    if (held.length > 0 && held.slice(0, said.length).every(({ text }, at) => text === said[at]?.text)) return place;
    // A replay of a forgotten conversation reuses its id, so the tombstone blocks it. A new one with the same opening skips that
    // id.
    const hash = sessionHash({ scope_id: plan.scope.scope_id, agent: plan.agent, session_id: id });
    if (!place.header && !(isOpening && (await findTombstones(store, "session", [hash])).length > 0)) free ??= place;
  }
  return free ?? placeAt(store, trace.id, plan);
}

async function placeAt(store: Store, id: string, { scope, agent }: ImportPlan): Promise<Place> {
  const header = await findSessionHeader(store, { scopes: [scope.scope_id], agent, sessionId: id });
  return { id, header, stored: header ? (await readTurns(store, header.key)).filter(({ state }) => state === "live") : [] };
}
