import type { StoredTurn } from "../../core/session.js";
import { reindexPassages } from "../../store/sessions/passages.js";
import { findSessionHeader, type SessionHeader } from "../../store/sessions/sessions.js";
import { moveEvidence, outlineTurns, sessionsHolding, setTurnStates, type TurnOutline } from "../../store/sessions/turns.js";
import type { Store } from "../../store/store.js";

interface OutlinedSession extends SessionHeader {
  turns: TurnOutline[];
}

/**
 * Where this session shares turns with another, as a fork does, marks the copy's turns `inherited` and moves their evidence to
 * the original, whichever was captured first.
 */
export async function markInheritedTurns(store: Store, key: number, added: StoredTurn[], stored: TurnOutline[]): Promise<void> {
  const prompts = added.filter(({ speaker }) => speaker === "user").map(({ fingerprint }) => fingerprint);
  // A fork captured halfway through being written may add only copied replies, so also look up the origin of its earlier turns.
  const begun = stored.at(-1)?.state === "inherited" ? stored.filter(({ state }) => state === "inherited") : [];
  const origins = await sessionsHolding(
    store,
    begun.map(({ fingerprint }) => fingerprint),
  );
  for (const otherKey of new Set([...origins, ...(await sessionsHolding(store, prompts))])) {
    if (otherKey === key) continue;
    const [own, other] = [await outlineSession(store, key), await outlineSession(store, otherKey)];
    if (!own || !other || own.scope_id !== other.scope_id) continue;
    const [copy, original] = origins.includes(otherKey) || isCopy(own, other) ? [own, other] : [other, own];
    const originals = new Map(original.turns.map(({ fingerprint, turn }) => [fingerprint, turn]));
    const copied = copy.turns.filter(({ fingerprint }) => originals.has(fingerprint));
    if (copied.length === 0) continue;
    await setTurnStates(
      store,
      copy.key,
      copied.map(({ turn }) => ({ turn, state: "inherited" })),
    );
    await moveEvidence(
      store,
      copy.key,
      original,
      new Map(copied.map(({ turn, fingerprint }) => [turn, originals.get(fingerprint) ?? turn])),
    );
    await reindexPassages(store, copy.key);
  }
}

async function outlineSession(store: Store, key: number): Promise<OutlinedSession | undefined> {
  const header = await findSessionHeader(store, { keys: [key] });
  return (
    header && {
      ...header,
      turns: (await outlineTurns(store, key)).filter(({ state }) => state !== "inherited" && state !== "erased"),
    }
  );
}

/** Whether `a` is the copy of `b`: by the client's fork link, else by the later start, else by the later first unshared turn. */
function isCopy(a: OutlinedSession, b: OutlinedSession): boolean {
  if (a.forked_from === b.session_id || b.forked_from === a.session_id) return a.forked_from === b.session_id;
  if (a.started_at && b.started_at && a.started_at !== b.started_at) return a.started_at > b.started_at;
  return divergedAt(a, b) >= divergedAt(b, a);
}

function divergedAt(side: OutlinedSession, other: OutlinedSession): string {
  const shared = new Set(other.turns.map(({ fingerprint }) => fingerprint));
  return side.turns.find(({ fingerprint, at }) => at && !shared.has(fingerprint))?.at ?? "";
}
