import { digest } from "../../core/hash.js";
import { erased, isFromPython, pythonFingerprint, type Session, type StoredTurn, type Turn } from "../../core/session.js";
import { now } from "../../core/time.js";
import { assignSession } from "../../store/customers.js";
import { indexPassages, reindexPassages } from "../../store/sessions/passages.js";
import { findSessionHeader, saveSessionHeader } from "../../store/sessions/sessions.js";
import { addTurns, outlineTurns, setTurnStates, type TurnOutline } from "../../store/sessions/turns.js";
import type { Store } from "../../store/store.js";
import { applyTombstones } from "./apply-tombstones.js";
import { withoutFutureTimes } from "./dating.js";
import { markInheritedTurns } from "./forks.js";
import { markImportedTurnsRead } from "./from-python.js";
import { lastBranch } from "./last-branch.js";
import { renewFingerprints } from "./redacted-again.js";
import { updateVouching } from "./vouching.js";

/** Where a session belongs and where it came from. The scope must be in the store already. */
export interface Placement {
  scope_id: string;
  agent: string;
  profile: string;
  source_path: string | null;
  /** The source is a client that copies history into a new session when it forks or resumes. */
  forks: boolean;
  /** The new turns may have been written during a pause. They are stored as erased, so that a later capture cannot add them. */
  unheard?: boolean;
  /** The source's modification time, which no turn can be later than. */
  writtenBy?: string;
  submittedAt?: string;
}

export interface Captured {
  /** Null if all of it was forgotten, so that nothing was stored. */
  key: number | null;
  /** Extraction has already finished on exactly this content. */
  extracted: boolean;
  /** Some of its text was forgotten or has expired, so the caller must not write the session as given to a file. */
  withheld: boolean;
  growth?: Growth;
}

/** A session that had been extracted has gained turns, and none of its earlier turns has changed. */
export interface Growth {
  /** The number of the last of the earlier turns. */
  after: number;
  /** The session's hash with the new turns. */
  content_hash: string;
}

/** The sessions that one ingest has queued, by key. The value is set if the session has only gained turns. */
export type Captures = Map<number, Growth | undefined>;

/** Stores a sanitised session. One that is known gains its new turns; no turn is ever renumbered or removed. */
export function capture(
  store: Store,
  session: Session,
  { forks, unheard, writtenBy, submittedAt, ...placement }: Placement,
): Promise<Captured> {
  const whole = withoutFutureTimes(storedTurns(session), writtenBy);
  // The hash covers the `unvouched` mark, so it changes when a turn is no longer misdated, e.g. after a slow clock is fixed.
  const content_hash = hashOf(whole);
  const git_branch = lastBranch(session);
  const metadata = git_branch ? { ...session.metadata, git_branch } : session.metadata;
  const times = whole.flatMap(({ at }) => at ?? []).sort();
  return store.transaction(async (writing) => {
    const known = await findSessionHeader(writing, {
      scopes: [placement.scope_id],
      agent: placement.agent,
      sessionId: session.id,
    });
    const stored = known ? await renewFingerprints(writing, known.key, await outlineTurns(writing, known.key), whole) : [];
    const { turns: read, ...left } = await applyTombstones(writing, { ...placement, session, turns: whole, stored, submittedAt });
    const withheld = left.withheld || stored.some(({ state }) => state === "erased");
    if (left.forgotten) return { key: known?.key ?? null, extracted: true, withheld };
    const user_id = known?.user_id || (session.userId ?? known?.user_id ?? null);
    if (known && user_id !== null && user_id !== known.user_id) await assignSession(writing, known.key, user_id);
    const key = await saveSessionHeader(writing, {
      ...placement,
      user_id,
      session_id: session.id,
      title: (!withheld && session.title) || null,
      cwd: session.cwd,
      forked_from: session.forkedFrom ?? null,
      metadata: metadata && !withheld ? JSON.stringify(metadata) : null,
      started_at: (session.startedAt && session.startedAt <= now() ? session.startedAt : times[0]) ?? null,
      ended_at: times.at(-1) ?? null,
      captured_at: now(),
      source_gone_at: null,
      shared_by: null,
      content_hash,
    });
    if (known?.content_hash === content_hash) return { key, extracted: known.extracted_hash === content_hash, withheld };

    const { added: fresh, changed, kept } = compare(stored, read, session.id);
    const added = unheard ? fresh.map(erased) : fresh;
    const isMended = known && (await updateVouching(writing, key, kept, writtenBy));
    await addTurns(writing, key, added);
    await setTurnStates(writing, key, changed);
    if (changed.length > 0) await reindexPassages(writing, key);
    else await indexPassages(writing, key, added);
    if (forks) await markInheritedTurns(writing, key, added, stored);
    const extracted = known !== undefined && (await markImportedTurnsRead(writing, known, stored.length, added));
    const hasOnlyGrown = known && known.extracted_hash === known.content_hash && changed.length === 0 && !isMended;
    return { key, extracted, withheld, growth: hasOnlyGrown ? { after: stored.at(-1)?.turn ?? 0, content_hash } : undefined };
  });
}

/** The `content_hash` that the session would be stored with. */
export function contentHash(session: Session): string {
  return hashOf(withoutFutureTimes(storedTurns(session)));
}

export function storedTurns({ id, turns }: Session): Omit<StoredTurn, "turn">[] {
  return turns.map((turn) => toStored(turn, id));
}

export function fingerprintOf({ speaker, actor, key, at, text }: Turn, sessionId: string): string {
  return digest(speaker, actor, key ?? at ?? sessionId, text);
}

function hashOf(turns: Omit<StoredTurn, "turn">[]): string {
  return digest(turns.map(({ fingerprint, state, metadata }) => fingerprint + state + (metadata?.unvouched ? "?" : "")).join(""));
}

function toStored(turn: Turn, sessionId: string): Omit<StoredTurn, "turn"> {
  const { speaker, actor, text, at, metadata, rewound, fingerprint = fingerprintOf(turn, sessionId) } = turn;
  return { speaker, actor, text, at, metadata, state: rewound ? "rewound" : "live", fingerprint };
}

function compare(
  stored: TurnOutline[],
  read: Omit<StoredTurn, "turn">[],
  sessionId: string,
): { added: StoredTurn[]; changed: TurnOutline[]; kept: StoredTurn[] } {
  const unmatched = new Map<string, TurnOutline[]>();
  for (const turn of stored.toReversed()) {
    const alike = unmatched.get(turn.fingerprint);
    if (alike) alike.push(turn);
    else unmatched.set(turn.fingerprint, [turn]);
  }
  const broughtOver = stored.some(isFromPython);
  const added: StoredTurn[] = [];
  const changed: TurnOutline[] = [];
  const kept: StoredTurn[] = [];
  const last = stored.at(-1)?.turn ?? 0;
  for (const turn of read) {
    const old =
      unmatched.get(turn.fingerprint)?.pop() ??
      (broughtOver ? unmatched.get(pythonFingerprint(sessionId, turn))?.pop() : undefined);
    if (old) kept.push({ ...turn, turn: old.turn });
    if (!old) added.push({ ...turn, turn: last + added.length + 1 });
    else if (old.state !== turn.state && old.state !== "inherited" && old.state !== "erased")
      changed.push({ ...old, state: turn.state });
  }
  const missing = [...unmatched.values()].flat().filter(({ state }) => state === "live");
  return { added, kept, changed: [...changed, ...missing.map((turn): TurnOutline => ({ ...turn, state: "missing" }))] };
}
