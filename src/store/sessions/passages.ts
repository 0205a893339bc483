import { type SqlBool, sql } from "kysely";
import type { StoredEvidence } from "../../core/record.js";
import type { Speaker, StoredTurn } from "../../core/session.js";
import { passagesOf } from "../../text/passages.js";
import { confined, confinedSessions } from "../acting.js";
import { isInForce } from "../records/periods.js";
import { addToIndexes, removeFromIndexes } from "../search/indexes.js";
import { partitionOf } from "../search/partitions.js";
import { batches, type Store } from "../store.js";

/**
 * A passage's id is `sessionKey * PER_SESSION + 2 * position + (1 if a person said it)`. So a match's session, neighbours and
 * speaker follow from its id, with no query.
 */
const PER_SESSION = 2 ** 24;
const RANGES_AT_ONCE = 50;

export interface Passage {
  id: number;
  session_id: string;
  agent: string;
  scope_id: string;
  scope_type: string;
  scope_label: string;
  /** The customer whose conversation the passage is from. */
  user_id: string | null;
  turn: number;
  speaker: Speaker;
  actor: string;
  /** The session's profile and the turn's metadata (JSON). Together they tell whether a customer or staff spoke. */
  profile: string;
  metadata: string | null;
  text: string;
  at: string | null;
  /** `at` or, if the source does not timestamp turns, the session's time. */
  dated: string;
}

export interface PassageFilter {
  scopes?: string[];
  agent?: string;
  since?: string;
  until?: string;
}

type Indexable = Pick<StoredTurn, "turn" | "speaker" | "state" | "text">;

export function sessionOfPassage(id: number): number {
  return Math.floor(id / PER_SESSION);
}

/** A passage's id without the speaker bit. Adjacent passages have consecutive places. */
export function placeOfPassage(id: number): number {
  return Math.floor(id / 2);
}

/** The two ids that the passage at this place may have: the assistant's, or a person's. */
export function idsAtPlace(place: number): number[] {
  return [place * 2, place * 2 + 1];
}

export function isByPerson(id: number): boolean {
  return id % 2 === 1;
}

/** Makes the prose among these turns searchable. Tool output is left out: it is not to be served as memory. */
export async function indexPassages(store: Store, sessionKey: number, turns: Indexable[]): Promise<void> {
  // `selectAll`, because this also runs on unmigrated backups, whose schema may have no `user_id` column.
  const session = store.db.selectFrom("sessions").selectAll().where("key", "=", sessionKey);
  const { passage_count: before, ...owner } = await session.executeTakeFirstOrThrow();
  const scope = partitionOf(owner);
  const passages = turns
    .filter(({ speaker, state }) => state === "live" && (speaker === "user" || speaker === "assistant"))
    .flatMap(({ turn, text, speaker }) => passagesOf(text).map((span) => ({ turn, text, span, byPerson: speaker === "user" })))
    .map(({ turn, text, span: { start, length }, byPerson }, at) => ({
      id: sessionKey * PER_SESSION + 2 * (before + at) + Number(byPerson),
      turn,
      start,
      length,
      scope,
      text: text.slice(start, start + length),
      stage: byPerson ? ("user" as const) : ("assistant" as const),
    }));
  await setPassageCount(store, sessionKey, before + passages.length);
  await store.insertMany(
    "passages",
    passages.map(({ id, turn, start, length }) => ({ id, turn, start, length })),
  );
  await addToIndexes(store, "passages", passages);
}

export async function removePassages(store: Store, sessionKeys: number[]): Promise<void> {
  const { db } = store;
  for (const keys of batches(sessionKeys, RANGES_AT_ONCE)) {
    const removed = await db
      .deleteFrom("passages")
      .where((eb) => eb.or(keys.map((key) => eb.between("id", key * PER_SESSION, (key + 1) * PER_SESSION - 1))))
      .returning("id")
      .execute();
    await db.updateTable("sessions").set({ passage_count: 0 }).where("key", "in", keys).execute();
    await removeFromIndexes(
      store,
      "passages",
      removed.map(({ id }) => id),
    );
  }
}

export async function reindexPassages(store: Store, sessionKey: number): Promise<void> {
  await removePassages(store, [sessionKey]);
  const turns = store.db.selectFrom("turns").select(["turn", "speaker", "state", "text"]).where("session_key", "=", sessionKey);
  await indexPassages(store, sessionKey, await turns.orderBy("turn").execute());
}

export async function listPassageIds({ db }: Store, sessionKey: number, turns: number[]): Promise<number[]> {
  const own = db
    .selectFrom("passages")
    .select(["id", "turn"])
    .where("id", ">=", sessionKey * PER_SESSION);
  const [rows, wanted] = [await own.where("id", "<", (sessionKey + 1) * PER_SESSION).execute(), new Set(turns)];
  return rows.filter(({ turn }) => wanted.has(turn)).map(({ id }) => id);
}

export async function readPassages(store: Store, ids: number[]): Promise<Passage[]> {
  if (ids.length === 0) return [];
  const { db } = store;
  const found = db
    .selectFrom("passages")
    .innerJoin("sessions", (join) => join.on((eb) => eb("sessions.key", "=", eb("passages.id", "/", eb.lit(PER_SESSION)))))
    .innerJoin("scopes", "scopes.scope_id", "sessions.scope_id")
    .innerJoin("turns", (join) => join.onRef("turns.session_key", "=", "sessions.key").onRef("turns.turn", "=", "passages.turn"))
    .select(["id", "session_id", "agent", "scopes.scope_id", "scope_type", "label as scope_label", "user_id", "sessions.profile"])
    .select(["turns.turn", "speaker", "actor", "turns.metadata", "at", "start", "length"])
    .select((eb) => eb.fn.coalesce("at", "started_at", "captured_at").as("dated"))
    .where("id", "in", ids);
  const rows = await confinedSessions(store, found).execute();
  // A pasted log is one long turn of many passages, so each turn's text is read once.
  const turnOf = ({ id, turn }: { id: number; turn: number }): string => `${sessionOfPassage(id)}:${turn}`;
  const oneOfEach = [...new Map(rows.map((row) => [turnOf(row), row.id])).values()];
  const texts = new Map((await readTurnsOf(db, oneOfEach)).map((row) => [turnOf(row), row.text]));
  return rows.flatMap(({ start, length, ...row }) => {
    const text = texts.get(turnOf(row));
    return text === undefined ? [] : { ...row, text: text.slice(start, start + length).trim() };
  });
}

async function readTurnsOf(db: Store["db"], ids: number[]): Promise<{ id: number; turn: number; text: string }[]> {
  if (ids.length === 0) return [];
  return db
    .selectFrom("passages")
    .innerJoin("turns", (join) =>
      join
        .on((eb) => eb("turns.session_key", "=", eb("passages.id", "/", eb.lit(PER_SESSION))))
        .onRef("turns.turn", "=", "passages.turn"),
    )
    .select(["id", "turns.turn", "text"])
    .where("id", "in", ids)
    .execute();
}

export async function countPassages(store: Store, scopes: string[] | undefined): Promise<{ sessions: number; passages: number }> {
  const { sessions, passages } = await confinedSessions(store, store.db.selectFrom("sessions"))
    .select((eb) => [eb.fn.countAll<number>().as("sessions"), eb.fn.sum<number | null>("passage_count").as("passages")])
    .$if(scopes !== undefined, (query) => query.where("scope_id", "in", scopes ?? []))
    .executeTakeFirstOrThrow();
  return { sessions, passages: passages ?? 0 };
}

/** How many passages each of these sessions has. */
export async function sessionSizes({ db }: Store, keys: number[]): Promise<Map<number, number>> {
  const sizes = new Map<number, number>();
  for (const batch of batches(keys)) {
    const rows = await db.selectFrom("sessions").select(["key", "passage_count"]).where("key", "in", batch).execute();
    for (const { key, passage_count } of rows) sizes.set(key, passage_count);
  }
  return sizes;
}

/** The sessions that may hold a passage that meets the filter. */
export async function sessionsMeeting(store: Store, { scopes, agent, since, until }: PassageFilter): Promise<Set<number>> {
  let query = confinedSessions(store, store.db.selectFrom("sessions")).select("key");
  if (scopes) query = query.where("scope_id", "in", scopes);
  if (agent) query = query.where("agent", "=", agent);
  if (since) query = query.where((eb) => eb.fn.coalesce("ended_at", "started_at", "captured_at"), ">=", since);
  if (until) query = query.where((eb) => eb.fn.coalesce("started_at", "captured_at"), "<=", until);
  return new Set((await query.execute()).map(({ key }) => key));
}

export interface Citation extends Pick<StoredEvidence, "session_key" | "turn" | "quote"> {
  record_key: number;
  /** The record was not in force at the time asked about: it had ended, had not started, or was overridden. */
  lapsed: SqlBool;
}

/** The evidence that cites these passages' turns, from durable records that are active, suggested or superseded. */
export async function citationsOf(store: Store, passages: Passage[], at: string): Promise<Citation[]> {
  if (passages.length === 0) return [];
  const cited = store.db.selectFrom("evidence").innerJoin("records", "records.record_id", "evidence.record_id");
  return confined(store, "records.scope_id", cited)
    .select(["evidence.session_key", "turn", "quote", "records.key as record_key"])
    .select(sql<SqlBool>`coalesce(valid_until <= ${at}, false) or not ${isInForce(at)}`.as("lapsed"))
    .where("evidence.session_key", "in", [...new Set(passages.map(({ id }) => sessionOfPassage(id)))])
    .where("turn", "in", [...new Set(passages.map(({ turn }) => turn))])
    .where("kind", "!=", "episode")
    .where((eb) => eb("status", "!=", "archived").or("superseded_by_record_id", "is not", null))
    .execute();
}

async function setPassageCount({ db }: Store, sessionKey: number, passage_count: number): Promise<void> {
  await db.updateTable("sessions").set({ passage_count }).where("key", "=", sessionKey).execute();
}
