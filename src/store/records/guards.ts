import { digest } from "../../core/hash.js";
import type { Applies, Trigger } from "../../core/records/applies.js";
import { now } from "../../core/time.js";
import type { Store } from "../store.js";
import { matchingRecords, type RecordFilter } from "./records.js";

const LISTS = ["files", "commands"] as const;

/**
 * The files and commands that each guard blocks, whatever its record's status. A guard stores only hashes of the lists that the
 * person approved, and the lists are found by hash in the record's versions. So a later edit cannot widen or lift the guard, and
 * the `guards` table holds no text to forget.
 */
export async function listGuards(store: Store, filter: Pick<RecordFilter, "ids" | "scopes"> = {}): Promise<Trigger[]> {
  const rows = await matchingRecords(store, { ...filter, status: "all" })
    .where("records.record_id", "in", store.db.selectFrom("guards").select("guards.record_id"))
    .innerJoin("guards", "guards.record_id", "records.record_id")
    .innerJoin("versions", "versions.record_id", "records.record_id")
    .select(["records.record_id as id", "records.scope_id as scope", "state", "conditions"])
    .orderBy("set_at")
    .orderBy("records.record_id")
    .execute();
  const guards = new Map<string, Trigger>();
  for (const { id, scope, state, conditions } of rows) {
    const guard: Trigger = guards.get(id) ?? { id, scope, guard: true, files: [], commands: [] };
    const version: Applies = JSON.parse(JSON.parse(state).applies ?? "{}");
    for (const [at, list] of LISTS.entries())
      if (conditions.split(" ")[at] === hashOf(version[list])) guard[list] = version[list] ?? [];
    guards.set(id, guard);
  }
  return [...guards.values()];
}

/** Saves a guard. Its file and command lists must each occur in a version of the record, where `listGuards` looks them up. */
export async function saveGuard({ db }: Store, record_id: string, refused: Applies): Promise<void> {
  const guard = { conditions: LISTS.map((list) => hashOf(refused[list])).join(" "), set_at: now() };
  await db
    .insertInto("guards")
    .values({ record_id, ...guard })
    .onConflict((old) => old.column("record_id").doUpdateSet(guard))
    .execute();
}

/** Call when a person edits a record's conditions: each guard list that equalled the record's old list takes the new one. */
export async function moveGuard(store: Store, guard: Trigger, from: Applies | null, to: Applies | null): Promise<void> {
  const [files, commands] = LISTS.map((list) =>
    guard[list]?.length && hashOf(guard[list]) === hashOf(from?.[list]) ? to?.[list] : guard[list],
  );
  await (files?.length || commands?.length ? saveGuard(store, guard.id, { files, commands }) : removeGuard(store, guard.id));
}

export async function removeGuard({ db }: Store, id: string): Promise<void> {
  await db.deleteFrom("guards").where("record_id", "=", id).execute();
}

function hashOf(list: string[] = []): string {
  return digest(JSON.stringify([...new Set(list)]));
}
