import { ANONYMOUS, perCustomerSessionId } from "../../core/customer.js";
import { indexableName } from "../../core/redaction/sanitise.js";
import type { Session } from "../../core/session.js";
import { findSessionHeader } from "../../store/sessions/sessions.js";
import { outlineTurns } from "../../store/sessions/turns.js";
import type { Store } from "../../store/store.js";
import { storedTurns } from "../capture/capture.js";

/**
 * Gives the session a different id if another customer's conversation has the same one. If only one of the two names a customer,
 * they count as the same conversation when their opening turns match.
 */
export async function withOwnId(store: Store, session: Session, scope: string, agent: string): Promise<Session> {
  const known = await findSessionHeader(store, { scopes: [scope], agent, sessionId: session.id });
  const [theirs, ours] = [known?.user_id || ANONYMOUS, session.userId || ANONYMOUS];
  const apart = { ...session, id: indexableName(perCustomerSessionId(session.id, ours)) };
  // Keep using an alternative id that was given earlier, even if the other customer's conversation has since been erased.
  if (!known) return ours && (await findSessionHeader(store, { scopes: [scope], agent, sessionId: apart.id })) ? apart : session;
  if (theirs === ours) return session;
  const stored = theirs && ours ? [] : (await outlineTurns(store, known.key)).filter(({ state }) => state !== "missing");
  const opening = storedTurns(session).slice(0, stored.length);
  const isSame = opening.length > 0 && opening.every(({ fingerprint }, at) => fingerprint === stored[at]?.fingerprint);
  return isSame ? { ...session, userId: ours || theirs } : apart;
}
