import type { Config } from "../../core/config/config.js";
import type { Profile } from "../../core/config/profile.js";
import { isCustomerTurn } from "../../core/customer.js";
import type { Scope } from "../../core/scope.js";
import type { Session, StoredTurn, Turn } from "../../core/session.js";
import { readTurns, readUnvouchedTurns, setTurnMetadata } from "../../store/sessions/turns.js";
import type { Store } from "../../store/store.js";

/** How `[review] trusted` names an agent in a scope. A project goes by its id, since another repository can take its path. */
export function trustEntry(agent: string, { scope_id, scope_type, name }: Scope): string {
  return `${agent} in ${scope_type}:${scope_type === "project" ? scope_id : name}`;
}

/** Whether the person has said that what reaches Lerim through this agent, in this scope, is their own word. */
export function isTrusted(agent: string, scope: Scope, { settings }: Config): boolean {
  return settings.review.trusted.includes(trustEntry(agent, scope));
}

export function asUnvouched(session: Session): Session {
  return { ...session, turns: session.turns.map((turn) => ({ ...turn, metadata: { ...turn.metadata, unvouched: true } })) };
}

/** The session with its headless prompts taken for the person's. An observer's are never theirs. */
export function asVouched(session: Session): Session {
  const vouched = (turn: Turn): Turn =>
    turn.metadata?.headless ? { ...turn, metadata: { ...turn.metadata, unvouched: undefined } } : turn;
  return session.turns.some(({ metadata }) => metadata?.headless) ? { ...session, turns: session.turns.map(vouched) } : session;
}

/** Gives turns that are stored already the marks that they are read with now. `read` has their stored numbers. False if none differed. */
export async function mendVouching(store: Store, key: number, read: StoredTurn[], writtenBy = ""): Promise<boolean> {
  const marked = new Set(await readUnvouchedTurns(store, key));
  const differing = new Map(
    read.filter(({ turn, metadata }) => marked.has(turn) !== Boolean(metadata?.unvouched)).map((one) => [one.turn, one]),
  );
  if (differing.size === 0) return false;
  for (const { turn, state, metadata } of await readTurns(store, key)) {
    const fresh = differing.get(turn);
    if (!fresh || state === "erased") continue;
    // A turn from before its file was last written was not in the future: this machine's clock was slow.
    if (metadata?.misdated && (fresh.at === null || fresh.at > writtenBy)) continue;
    const { unvouched, headless, observer, misdated } = fresh.metadata ?? {};
    await setTurnMetadata(store, key, turn, { ...metadata, unvouched, headless, observer, misdated });
  }
  return true;
}

/** Marks what staff say as unvouched, so that it gives suggestions at most. The customer's turns stay as they are. */
export function withStaffUnvouched(session: Session, profile: Profile): Session {
  const turns = session.turns.map((turn) =>
    turn.speaker === "user" && !isCustomerTurn(turn, profile)
      ? { ...turn, metadata: { ...turn.metadata, unvouched: true } }
      : turn,
  );
  return { ...session, turns };
}
