import { digest } from "../hash.js";
import type { StoredTurn } from "../session.js";
import { now } from "../time.js";
import { hashPhrase, phraseEraser, wordsIn } from "./phrases.js";

/** A `notice` tombstone removes nothing from this store: it tells team members who share its scope what to forget. */
export const TOMBSTONE_KINDS = ["scope", "session", "turn", "record", "phrase", "notice", "customer"] as const;

/** Marks something as forgotten. It holds a hash by which a copy can be recognised, and none of the text. */
export interface Tombstone {
  kind: (typeof TOMBSTONE_KINDS)[number];
  hash: string;
  /** For a turn, its fingerprint; for a phrase, `PhraseHash.detail`. */
  detail: string;
  scope_id: string;
  said_at: string | null;
  /** For a phrase or a turn, the space-separated ids of other scopes that may keep it, or `*` for all other scopes. */
  spared: string;
  forgotten_at: string;
}

/** The `detail` of a record or session that was forgotten along with its whole scope. */
export const WITH_ITS_SCOPE = "scope";

/** The `detail` of a session that was forgotten because its customer was erased. */
export function withItsCustomer(userId: string): string {
  return `customer ${digest(userId)}`;
}

export function isWithItsCustomer({ detail }: Tombstone): boolean {
  return detail.startsWith("customer ");
}

/**
 * Whether a session's tombstone blocks a session with the same id. After a customer's erasure, the id may be used again by
 * another customer, or by a conversation that begins later.
 */
export function coversSession(tombstone: Tombstone, userId: string | null, began = ""): boolean {
  if (!isWithItsCustomer(tombstone)) return true;
  return (!userId || tombstone.detail === withItsCustomer(userId)) && began <= tombstone.forgotten_at;
}

/** A shorter text is too common to identify one particular statement. */
const DISTINCTIVE_WORDS = 5;

export function sessionHash({ scope_id, agent, session_id }: { scope_id: string; agent: string; session_id: string }): string {
  return digest(scope_id, agent, session_id);
}

export function newTombstone(kind: Tombstone["kind"], hash: string, scope_id: string): Tombstone {
  return { kind, hash, detail: "", scope_id, said_at: null, spared: "", forgotten_at: now() };
}

export function turnTombstone(
  { text, fingerprint, at }: Pick<StoredTurn, "text" | "fingerprint" | "at">,
  scope: string,
): Tombstone {
  return { ...newTombstone("turn", digest(text), scope), detail: fingerprint, said_at: at };
}

export function phraseTombstone(text: string, scope: string, spared: string[]): Tombstone {
  return { ...newTombstone("phrase", "", scope), ...hashPhrase(text), spared: isDistinctive(text) ? spared.join(" ") : "*" };
}

/** Whether a turn's tombstone applies in a scope. */
export function holdsIn({ spared, scope_id }: Tombstone, scope: string): boolean {
  return spared !== "*" || scope_id === scope;
}

/** Whether a turn with the same text as a forgotten turn is a copy of it, rather than the same words said again later. */
export function isReplay(tombstone: Tombstone, turn: Pick<StoredTurn, "text" | "at">, scope: string): boolean {
  if (turn.at !== null && turn.at.slice(0, 19) === tombstone.said_at?.slice(0, 19)) return true;
  return tombstone.scope_id === scope && (turn.at ?? "") <= tombstone.forgotten_at && isDistinctive(turn.text);
}

export type Eraser = (text: string, scope: string, at?: string | null) => string;

/** Erases forgotten phrases: always in their own scope, and in other scopes from what was said before the forgetting. */
export function eraserFor(tombstones: Tombstone[]): Eraser {
  const phrases = tombstones.filter(({ kind }) => kind === "phrase");
  const made = new Map<string, (text: string) => string>();
  return (text, scope, at) => {
    const earlier = phrases.filter(({ forgotten_at }) => (at ?? "") <= forgotten_at);
    const key = `${scope} ${earlier.length}`;
    const applies = (tombstone: Tombstone): boolean =>
      tombstone.scope_id === scope ||
      (tombstone.spared !== "*" && !tombstone.spared.includes(scope) && earlier.includes(tombstone));
    const erase = made.get(key) ?? phraseEraser(phrases.filter(applies));
    made.set(key, erase);
    return erase(text);
  };
}

function isDistinctive(text: string): boolean {
  return wordsIn(text.slice(0, 2000)).length >= DISTINCTIVE_WORDS;
}
