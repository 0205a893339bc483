import { BARE_USERS } from "./config/bundled-profiles.js";
import type { Profile } from "./config/profile.js";
import { digest } from "./hash.js";
import { asObject } from "./json.js";
import type { Session, StoredSession, Turn } from "./session.js";
import { storable } from "./text.js";

/**
 * The `user_id` of a conversation with an unidentified customer. No caller can pass it, so no caller is served that conversation.
 */
export const ANONYMOUS = "";
export const LONGEST_USER_ID = 200;

/** Whether the profile treats the plain role `user` as a customer, who cannot set rules. */
export function facesCustomers({ outsiders }: Pick<Profile, "outsiders">): boolean {
  return outsiders.includes("user");
}

export function isCustomerTurn(
  { speaker, actor, metadata }: Pick<Turn, "speaker" | "actor" | "metadata">,
  { outsiders }: Pick<Profile, "outsiders">,
): boolean {
  if (speaker !== "user" && !metadata?.person) return false;
  return metadata?.customer === true || outsiders.includes(actor.trim().toLowerCase());
}

/** The customer id in a trace's metadata. A redacted id is ignored, since many customers would share it. */
export function ownUserId({ metadata }: Pick<Session, "metadata">): string | undefined {
  const given = metadata?.user_id ?? metadata?.userId ?? asObject(metadata?.metadata).user_id;
  const id = typeof given === "string" || typeof given === "number" ? storable(String(given)).trim().normalize() : "";
  return id && id.length <= LONGEST_USER_ID && !id.includes("[REDACTED") ? id : undefined;
}

/** A substitute session id, for when another customer's conversation already has `sessionId`. */
export function perCustomerSessionId(sessionId: string, userId: string): string {
  return `${sessionId}-${digest(userId).slice(0, 8)}`;
}

/**
 * Sets the session's `userId` if it is with a customer. Call it before personal details are masked, since an id may be an e-mail
 * address. The id in the trace's metadata is used only if a customer speaks, or if the profile treats users as customers.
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

/**
 * Whether a session is customer-facing. Shared records learnt from it must then leave out the details of the customer's case, and
 * the agent's claims must be backed by a document.
 */
export function servesCustomers({ user_id }: Pick<StoredSession, "user_id">, profile: Profile): boolean {
  return user_id !== null || facesCustomers(profile);
}
