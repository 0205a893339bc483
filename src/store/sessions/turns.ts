import { sql } from "kysely";
import type { StoredTurn, TurnMetadata, TurnState } from "../../core/session.js";
import { batches, type Store } from "../store.js";

export type TurnOutline = Pick<StoredTurn, "turn" | "state" | "fingerprint" | "at">;

export async function readTurns({ db }: Store, sessionKey: number, from = 1, to = 2 ** 31 - 1): Promise<StoredTurn[]> {
  const rows = await db
    .selectFrom("turns")
    .select(["turn", "speaker", "actor", "text", "at", "state", "fingerprint", "metadata"])
    .where("session_key", "=", sessionKey)
    .where((eb) => eb.between("turn", from, to))
    .orderBy("turn")
    .execute();
  return rows.map((row) => ({ ...row, metadata: row.metadata ? JSON.parse(row.metadata) : undefined }));
}

/** The live user turns of these sessions, in order, except those longer than `longest` characters. */
export async function readPrompts(
  { db }: Store,
  sessionKeys: number[],
  longest: number,
): Promise<(StoredTurn & { session_key: number })[]> {
  const found = [];
  for (const batch of batches(sessionKeys.toSorted((a, b) => a - b))) {
    const prompts = db
      .selectFrom("turns")
      .selectAll()
      .where("session_key", "in", batch)
      .where((eb) => eb.and({ speaker: "user", state: "live" }))
      .where((eb) => eb(eb.fn("length", ["text"]), "<=", longest));
    found.push(await prompts.orderBy("session_key").orderBy("turn").execute());
  }
  return found.flat().map((row) => ({ ...row, metadata: row.metadata ? JSON.parse(row.metadata) : undefined }));
}

/** When each of a session's prompts was sent, and its length in code points. */
export function outlinePrompts(
  { db }: Store,
  sessionKey: number,
): Promise<{ turn: number; at: string | null; length: number }[]> {
  return db
    .selectFrom("turns")
    .select((eb) => ["turn", "at", eb.fn<number>("length", ["text"]).as("length")])
    .where((eb) => eb.and({ session_key: sessionKey, speaker: "user" }))
    .where("state", "!=", "erased")
    .execute();
}

export function outlineTurns({ db }: Store, sessionKey: number): Promise<TurnOutline[]> {
  const columns = ["turn", "state", "fingerprint", "at"] as const;
  return db.selectFrom("turns").select(columns).where("session_key", "=", sessionKey).orderBy("turn").execute();
}

export function addTurns(store: Store, session_key: number, turns: StoredTurn[]): Promise<void> {
  const rows = turns.map(({ turn, speaker, actor, at, state, fingerprint, metadata, text }) => {
    return {
      session_key,
      turn,
      speaker,
      actor,
      at,
      state,
      fingerprint,
      metadata: metadata ? JSON.stringify(metadata) : null,
      text,
    };
  });
  return store.insertMany("turns", rows);
}

export async function setTurnStates(
  { db }: Store,
  sessionKey: number,
  turns: { turn: number; state: TurnState }[],
): Promise<void> {
  for (const state of new Set(turns.map((turn) => turn.state))) {
    for (const numbers of batches(turns.filter((turn) => turn.state === state).map(({ turn }) => turn))) {
      await db.updateTable("turns").set({ state }).where("session_key", "=", sessionKey).where("turn", "in", numbers).execute();
    }
  }
}

/** The numbers of a session's unvouched turns. */
export async function readUnvouchedTurns({ db }: Store, sessionKey: number): Promise<number[]> {
  const marked = db.selectFrom("turns").select("turn").where("session_key", "=", sessionKey);
  return (await marked.where("metadata", "like", '%"unvouched":true%').execute()).map(({ turn }) => turn);
}

export async function setTurnMetadata({ db }: Store, sessionKey: number, turn: number, metadata: TurnMetadata): Promise<void> {
  const set = { metadata: JSON.stringify(metadata) };
  await db.updateTable("turns").set(set).where("session_key", "=", sessionKey).where("turn", "=", turn).execute();
}

export async function setFingerprint({ db }: Store, sessionKey: number, turn: number, fingerprint: string): Promise<void> {
  await db.updateTable("turns").set({ fingerprint }).where("session_key", "=", sessionKey).where("turn", "=", turn).execute();
}

/** The keys of the sessions that contain any of these prompts, not counting inherited or erased turns. */
export async function sessionsHolding({ db }: Store, fingerprints: string[]): Promise<number[]> {
  const keys = new Set<number>();
  for (const batch of batches(fingerprints)) {
    const rows = await db
      .selectFrom("turns")
      .select("session_key")
      // A literal, because a bound parameter would not match the partial index `prompts_by_fingerprint`.
      .where("speaker", "=", sql.lit("user" as const))
      .where("fingerprint", "in", batch)
      .where("state", "not in", ["inherited", "erased"])
      .execute();
    for (const row of rows) keys.add(row.session_key);
  }
  return [...keys];
}

/**
 * Moves evidence from copied turns in session `from` to their originals in `to`. `turns` maps a copy's number to its original's.
 */
export async function moveEvidence(
  { db }: Store,
  from: number,
  to: { key: number; session_id: string },
  turns: Map<number, number>,
): Promise<void> {
  for (const cited of await db.selectFrom("evidence").select("turn").distinct().where("session_key", "=", from).execute()) {
    const turn = turns.get(cited.turn);
    if (turn === undefined) continue;
    const source = { session_key: to.key, session_id: to.session_id, turn };
    await db.updateTable("evidence").set(source).where("session_key", "=", from).where("turn", "=", cited.turn).execute();
  }
}
