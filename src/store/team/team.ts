import type { RecordState } from "../../core/record.js";
import { NOTE_HOLDER } from "../../core/session.js";
import type { SessionHeader } from "../sessions/sessions.js";
import { batches, type Store } from "../store.js";
import type { Tables } from "../tables.js";

export type TeamProgress = Tables["team_progress"];

/** A scope's sync progress with a team. If the scope last synced with another team, its progress is reset. */
export function progressWith(store: Store, scope_id: string, team: string): Promise<TeamProgress> {
  return store.transaction(async (writing) => {
    const { db } = writing;
    const known = await findProgress(writing, scope_id);
    if (known?.team === team) return known;
    const fresh = { scope_id, team, epoch: "", pulled: 0, pushed: 0, writable: 1, synced_at: null, error: null };
    await sendAgain(writing, scope_id);
    for (const table of ["team_progress", "team_records"] as const)
      await db.deleteFrom(table).where("scope_id", "=", scope_id).execute();
    await db.insertInto("team_progress").values(fresh).execute();
    return fresh;
  });
}

export function findProgress({ db }: Store, scope_id: string): Promise<TeamProgress | undefined> {
  return db.selectFrom("team_progress").selectAll().where("scope_id", "=", scope_id).executeTakeFirst();
}

export async function saveProgress({ db }: Store, scope_id: string, set: Partial<TeamProgress>): Promise<void> {
  await db.updateTable("team_progress").set(set).where("scope_id", "=", scope_id).execute();
}

/** Resets what counts as sent, so that the next sync pushes all of the scope's shared records and sessions again. */
export async function sendAgain(store: Store, scope_id: string): Promise<void> {
  const { db } = store;
  await saveProgress(store, scope_id, { pushed: 0 });
  await db.updateTable("team_records").set({ base: null }).where("scope_id", "=", scope_id).execute();
  const sessions = db.selectFrom("sessions").select("key").where("scope_id", "=", scope_id);
  await db.deleteFrom("team_sessions").where("session_key", "in", sessions).execute();
}

/** The merge bases of a scope's shared records, or only of `ids`. A base is null until the record has been synced. */
export async function readBases({ db }: Store, scope_id: string, ids?: string[]): Promise<Map<string, string | null>> {
  const all = db.selectFrom("team_records").select(["record_id", "base"]).where("scope_id", "=", scope_id);
  const bases = new Map<string, string | null>();
  for (const query of ids ? batches(ids).map((batch) => all.where("record_id", "in", batch)) : [all])
    for (const { record_id, base } of await query.execute()) bases.set(record_id, base);
  return bases;
}

/** The `standing` part of a shared record's merge base: its status and validity at the last sync. */
export async function teamStanding(store: Store, scope_id: string, id: string): Promise<Partial<RecordState> | undefined> {
  return JSON.parse((await readBases(store, scope_id, [id])).get(id) ?? "{}").standing;
}

export async function markShared({ db }: Store, scope_id: string, record_id: string): Promise<void> {
  await db
    .insertInto("team_records")
    .values({ scope_id, record_id })
    .onConflict((known) => known.doNothing())
    .execute();
}

/** Updates the merge base of a shared record. Does nothing if the record has been forgotten meanwhile. */
export async function saveBase({ db }: Store, scope_id: string, record_id: string, base: string | null): Promise<void> {
  await db
    .updateTable("team_records")
    .set({ base })
    .where("scope_id", "=", scope_id)
    .where("record_id", "=", record_id)
    .execute();
}

/** Every scope that each of these records is in or has left. */
export async function scopesFed({ db }: Store, ids: string[]): Promise<{ record_id: string; scope_id: string }[]> {
  const fed = db.selectFrom("feed_entries").select(["record_id", "scope_id"]).$narrowType<{ record_id: string }>();
  const found: { record_id: string; scope_id: string }[][] = [];
  for (const batch of batches(ids)) found.push(await fed.where("record_id", "in", batch).execute());
  return found.flat();
}

export async function listWorkingFolders({ db }: Store, scope_id: string): Promise<string[]> {
  const rows = await db.selectFrom("sessions").select("cwd").distinct().where("scope_id", "=", scope_id).execute();
  return rows.flatMap(({ cwd }) => cwd ?? []);
}

/** This machine's own sessions that are unsent or have changed since they were sent. `sent` is the number of turns sent. */
export function unsentSessions({ db }: Store, scope_id: string): Promise<(SessionHeader & { sent: number | null })[]> {
  return db
    .selectFrom("sessions")
    .leftJoin("team_sessions", "team_sessions.session_key", "sessions.key")
    .selectAll("sessions")
    .select("team_sessions.turns as sent")
    .where("scope_id", "=", scope_id)
    .where("shared_by", "is", null)
    .where("user_id", "is", null)
    .where("session_id", "not like", `${NOTE_HOLDER}%`)
    .where((eb) =>
      eb("team_sessions.content_hash", "is", null).or("team_sessions.content_hash", "!=", eb.ref("sessions.content_hash")),
    )
    .orderBy("key")
    .execute();
}

export async function markSessionSent({ db }: Store, session_key: number, content_hash: string, turns: number): Promise<void> {
  await db
    .insertInto("team_sessions")
    .values({ session_key, content_hash, turns })
    .onConflict((known) => known.column("session_key").doUpdateSet({ content_hash, turns }))
    .execute();
}
