import { BARE_USERS } from "./config/bundled-profiles.js";
import type { Profile } from "./config/profile.js";
import { digest } from "./hash.js";
import { asObject } from "./json.js";
import type { Session, StoredSession, Turn } from "./session.js";
import { storable } from "./text.js";

/** The `user_id` of a conversation with a customer whom nobody named. No caller can give it, so none is served that conversation. */
export const ANONYMOUS = "";
export const LONGEST_USER_ID = 200;

/** Under this profile a bare `user` is a customer, and has no say. */
export function facesCustomers({ outsiders }: Pick<Profile, "outsiders">): boolean {
  return outsiders.includes("user");
}

export function isCustomerTurn(
  { speaker, actor, metadata }: Pick<Turn, "speaker" | "actor" | "metadata">,
  { outsiders }: Pick<Profile, "outsiders">,
): boolean {
  if (speaker !== "user" && !metadata?.person) return false;
  return Boolean(metadata?.customer) || outsiders.includes(actor.trim().toLowerCase());
}

/** The id that a trace gives its own customer. One that was redacted would stand for everybody alike, so it counts as none. */
export function ownUserId({ metadata }: Pick<Session, "metadata">): string | undefined {
  const given = metadata?.user_id ?? metadata?.userId ?? asObject(metadata?.metadata).user_id;
  const id = typeof given === "string" || typeof given === "number" ? storable(String(given)).trim().normalize() : "";
  return id && id.length <= LONGEST_USER_ID && !id.includes("[REDACTED") ? id : undefined;
}

/** The id of a conversation whose own id another customer's has already. */
export function namesakeId(sessionId: string, userId: string): string {
  return `${sessionId}-${digest(userId).slice(0, 8)}`;
}

/**
 * The session with the customer whom it is with, if there is one. Call it before personal details are masked, since an id may be
 * an e-mail address. A trace's own id names a customer only where one speaks, or where the profile says that users are customers.
 */
export function withCustomer(session: Session, profile: Profile, named?: string, own = ownUserId(session)): Session {
  const speaks = session.turns.some((turn) => isCustomerTurn(turn, profile));
  const userId = named ?? (speaks ? (own ?? ANONYMOUS) : facesCustomers(profile) ? own : undefined);
  if (userId === undefined) return session;
  const asCustomer = (turn: Turn): Turn =>
    turn.speaker === "user" && BARE_USERS.includes(turn.actor)
      ? { ...turn, metadata: { ...turn.metadata, customer: true } }
      : turn;
  return { ...session, userId, turns: speaks ? session.turns : session.turns.map(asCustomer) };
}

/** Whether shared records from this session must be kept free of one case's details, and its agent's word needs a source. */
export function servesCustomers({ user_id }: Pick<StoredSession, "user_id">, profile: Profile): boolean {
  return user_id !== null || facesCustomers(profile);
}
