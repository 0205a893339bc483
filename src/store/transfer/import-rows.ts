import { isFromPython } from "../../core/session.js";
import { addClues, UNINDEXED } from "../projects/clues.js";
import { notifyWorkers } from "../queue/jobs.js";
import { reindexRecords } from "../records/record-changes.js";
import { indexPassages } from "../sessions/passages.js";
import { findSessionHeader, saveSessionHeader } from "../sessions/sessions.js";
import { readTurns } from "../sessions/turns.js";
import { insertIfNew, type Store } from "../store.js";
import type { ExportLine } from "./export-format.js";

const HIGHEST_KEPT_KEY = 2 ** 24;

/** An imported session's key in this store, and a map from its turn numbers in the export to those in this store. */
export interface ImportedTurns {
  key: number;
  turns: Map<number, number>;
  /** The session was shared from another machine, so evidence may cite turns that are not stored. */
  shared: boolean;
}

/** This and the next three functions return whether the row was new. */
export async function importScope(store: Store, { type: _type, ...scope }: ExportLine<"scope">): Promise<boolean> {
  const isNew = await insertIfNew(store.db.insertInto("scopes").values(scope));
  if (isNew && scope.scope_type === "project") await addClues(store, scope.scope_id, [UNINDEXED]);
  return isNew;
}

export function importErasure({ db }: Store, { type: _type, ...row }: ExportLine<"erasure">): Promise<boolean> {
  return insertIfNew(db.insertInto("erasures").values(row));
}

export async function importJob(store: Store, line: ExportLine<"job">, session_key: number): Promise<boolean> {
  const { type: _type, session: _session, ...job } = line;
  const status = job.status === "running" ? "pending" : job.status;
  const isNew = await insertIfNew(store.db.insertInto("jobs").values({ ...job, session_key, status }));
  if (isNew && status !== "done" && status !== "dead_letter") await notifyWorkers(store, job);
  return isNew;
}

export async function importLink({ db }: Store, line: ExportLine<"conflict" | "proposal">): Promise<boolean> {
  const ids = line.type === "conflict" ? [line.record_id, line.other_id] : [line.record_id];
  if ((await db.selectFrom("records").select("key").where("record_id", "in", ids).execute()).length < ids.length) return false;
  const { type, ...row } = line;
  return insertIfNew(db.insertInto(`${type}s`).values(row));
}

/** Imports a session. If it is stored already, the turns that it lacks are appended. */
export async function importSession(
  store: Store,
  { type: _type, session: number, ...header }: ExportLine<"session">,
  turns: ExportLine<"turn">[],
): Promise<ImportedTurns & { isNew: boolean; added: number }> {
  const same = { agent: header.agent, sessionId: header.session_id };
  const known = await findSessionHeader(store, { ...same, scopes: [header.scope_id] });
  // Session keys appear in results, so keep the export's key if it is above every stored key, as it is in an empty store.
  const later = await store.db.selectFrom("sessions").select("key").where("key", ">=", number).executeTakeFirst();
  const keeps = !later && number > 0 && number < HIGHEST_KEPT_KEY;
  const key = known?.key ?? (await saveSessionHeader(store, keeps ? { ...header, key: number } : header));
  if (!known && keeps) await store.reserveKey("sessions", key);
  const stored = known ? await readTurns(store, key) : [];
  const unmatched = new Map<string, number[]>();
  for (const { fingerprint, turn } of stored) unmatched.set(fingerprint, [turn, ...(unmatched.get(fingerprint) ?? [])]);

  const numbers = new Map<number, number>();
  const added = turns.flatMap(({ type: _turn, session: _session, ...turn }) => {
    const twin = unmatched.get(turn.fingerprint)?.pop();
    // A turn from Python Lerim's copy is not added to a session that has turns already, only mapped to a turn that contains it.
    if (twin === undefined && stored.length > 0 && isFromPython(turn)) {
      const alike = stored.find(({ text }) => text.includes(turn.text));
      if (alike) numbers.set(turn.turn, alike.turn);
      return [];
    }
    numbers.set(turn.turn, twin ?? 0);
    return twin === undefined ? turn : [];
  });
  const rows = added.map((turn, at) => ({ ...turn, session_key: key, turn: stored.length + at + 1 }));
  for (const [at, { turn }] of added.entries()) numbers.set(turn, stored.length + at + 1);
  await store.insertMany("turns", rows);
  // Older exports do not say which sessions are a customer's, so queue the candidates for reclassification.
  const mayBeTheirs = header.profile !== "coding" || rows.some(({ speaker, actor }) => speaker === "user" && actor !== "user");
  if (!known && header.user_id === null && header.shared_by === null && mayBeTheirs)
    await insertIfNew(store.db.insertInto("session_backlog").values({ session_key: key }));
  if (rows.length > 0) await indexPassages(store, key, rows);
  return { key, turns: numbers, shared: header.shared_by !== null, isNew: !known, added: rows.length };
}

/** Imports a record. A stored record is updated only if its versions are a prefix of the export's (a fast-forward). */
export async function importRecord(
  store: Store,
  { type: _type, session, evidence, versions, feedback, ...record }: ExportLine<"record">,
  landings: Map<number, ImportedTurns>,
): Promise<{ outcome: "new" | "updated" | "same" | "diverged"; versions: number; feedback: number }> {
  const { db } = store;
  const { record_id } = record;
  const known = await db.selectFrom("records").select("key").where("record_id", "=", record_id).executeTakeFirst();
  const own = await db.selectFrom("versions").select(["version_id", "version_no"]).where("record_id", "=", record_id).execute();
  const unseen = versions.filter(({ version_id }) => !own.some((version) => version.version_id === version_id));
  const clashes = unseen.some(({ version_no }) => own.some((version) => version.version_no === version_no));
  const goesOn = unseen.length > 0 && !clashes && versions.length - unseen.length === own.length;
  const outcome = !known ? "new" : goesOn ? "updated" : unseen.length > 0 ? "diverged" : "same";

  if (outcome === "new" || outcome === "updated") {
    const row = { ...record, session_key: landings.get(session ?? 0)?.key ?? null };
    const saved = await db
      .insertInto("records")
      .values(row)
      .onConflict((same) => same.column("record_id").doUpdateSet(row))
      .returningAll()
      .execute();
    await db.deleteFrom("evidence").where("record_id", "=", record_id).execute();
    const cited = evidence.flatMap(({ session: number, ...item }) => {
      const landing = landings.get(number);
      const turn = landing?.turns.get(item.turn) ?? (landing?.shared && item.turn);
      return landing && turn ? { ...item, record_id, session_key: landing.key, turn } : [];
    });
    await store.insertMany("evidence", cited);
    await store.insertMany(
      "versions",
      unseen.map(({ state, ...version }) => ({ ...version, record_id, state: JSON.stringify(state) })),
    );
    await reindexRecords(store, saved);
  }
  let given = 0;
  for (const item of feedback) {
    given += Number(await insertIfNew(db.insertInto("feedback").values({ ...item, record_id })));
  }
  if (known && given > 0)
    await db
      .updateTable("records")
      .set({ confidence: record.confidence, disputed: record.disputed })
      .where("key", "=", known.key)
      .execute();
  return { outcome, versions: outcome === "diverged" ? 0 : unseen.length, feedback: given };
}
