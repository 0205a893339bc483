import type { Session } from "../../core/session.js";
import { findSessionHeader } from "../../store/sessions/sessions.js";
import { outlineTurns } from "../../store/sessions/turns.js";
import type { Store } from "../../store/store.js";
import { type Arrival, applyTombstones } from "./apply-tombstones.js";
import { storedTurns } from "./capture.js";

/**
 * The session without its forgotten text, fit to be written to a file. Returns the same object if nothing was forgotten, and
 * undefined if everything was.
 */
export async function withoutForgotten(
  store: Store,
  session: Session,
  { scope_id, agent, submittedAt }: Pick<Arrival, "scope_id" | "agent" | "submittedAt">,
): Promise<Session | undefined> {
  const known = await findSessionHeader(store, { scopes: [scope_id], agent, sessionId: session.id });
  const stored = known ? await outlineTurns(store, known.key) : [];
  const { turns, withheld, forgotten } = await applyTombstones(store, {
    scope_id,
    agent,
    session,
    turns: storedTurns(session),
    stored,
    submittedAt,
  });
  const gone = new Set(stored.filter(({ state }) => state === "erased").map(({ fingerprint }) => fingerprint));
  if (!withheld && gone.size === 0) return session;
  const left = session.turns.flatMap((turn, at) => {
    const kept = turns[at];
    return kept?.text && !gone.has(kept.fingerprint) ? { ...turn, text: kept.text, metadata: kept.metadata } : [];
  });
  return forgotten || left.length === 0 ? undefined : { ...session, title: undefined, metadata: undefined, turns: left };
}
