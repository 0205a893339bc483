import type { Config } from "../../core/config/config.js";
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

/** Marks a session's turns as unvouched, so that they give suggestions at most: all of them, or those that `which` picks. */
export function asUnvouched(session: Session, which: (turn: Turn) => boolean = () => true): Session {
  const mark = (turn: Turn): Turn => ({ ...turn, metadata: { ...turn.metadata, unvouched: true } });
  return { ...session, turns: session.turns.map((turn) => (which(turn) ? mark(turn) : turn)) };
}

/** Clears `unvouched` from the headless turns of a trusted agent. The turns of an observer session stay unvouched. */
export function asVouched(session: Session): Session {
  const vouched = (turn: Turn): Turn =>
    turn.metadata?.headless ? { ...turn, metadata: { ...turn.metadata, unvouched: undefined } } : turn;
  return session.turns.some(({ metadata }) => metadata?.headless) ? { ...session, turns: session.turns.map(vouched) } : session;
}

/**
 * Updates the `unvouched` mark of stored turns to match a new parse. The turns in `read` carry their stored numbers. False if no
 * mark differed.
 */
export async function updateVouching(store: Store, key: number, read: StoredTurn[], writtenBy = ""): Promise<boolean> {
  const marked = new Set(await readUnvouchedTurns(store, key));
  const differing = new Map(
    read.filter(({ turn, metadata }) => marked.has(turn) !== Boolean(metadata?.unvouched)).map((one) => [one.turn, one]),
  );
  if (differing.size === 0) return false;
  for (const { turn, state, metadata } of await readTurns(store, key)) {
    const fresh = differing.get(turn);
    if (!fresh || state === "erased") continue;
    // A misdated turn is cleared only if it predates its file's last write, which shows that this machine's clock was slow.
    if (metadata?.misdated && (fresh.at === null || fresh.at > writtenBy)) continue;
    const { unvouched, headless, observer, misdated } = fresh.metadata ?? {};
    await setTurnMetadata(store, key, turn, { ...metadata, unvouched, headless, observer, misdated });
  }
  return true;
}
