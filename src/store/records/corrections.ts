import { isDeepStrictEqual } from "node:util";
import type { Store } from "../store.js";
import type { Tables } from "../tables.js";
import { listNameStates } from "./code-names.js";
import { type Conflict, pairedWith } from "./conflicts.js";

/** State that a correction may change but a record's versions do not capture. It holds none of the record's text. */
export interface Unversioned {
  disputed: number;
  guard: Tables["guards"] | null;
  /** Digests of the record's code names that are no longer in the repository. */
  gone: string[];
  pairs: Conflict[];
}

export interface CorrectionLog {
  record_id: string;
  before: Unversioned;
  after: Unversioned;
}

export async function readUnversioned(store: Store, id: string): Promise<Unversioned> {
  const { db } = store;
  const record = await db.selectFrom("records").select("disputed").where("record_id", "=", id).executeTakeFirst();
  const guard = await db.selectFrom("guards").selectAll().where("record_id", "=", id).executeTakeFirst();
  return {
    disputed: record?.disputed ?? 0,
    guard: guard ? { ...guard } : null,
    gone: (await listNameStates(store, [id], "gone")).map(({ name }) => name),
    pairs: (await pairedWith(store, id)).map((pair) => ({ ...pair })),
  };
}

export async function saveCorrection({ db }: Store, change_set: string, { record_id, ...states }: CorrectionLog): Promise<void> {
  await db
    .insertInto("corrections")
    .values({ change_set, record_id, states: JSON.stringify(states) })
    .execute();
}

/** The log of a correction. Undefined if the correction came from an import, or its record was forgotten. */
export async function findCorrection({ db }: Store, changeSet: string): Promise<CorrectionLog | undefined> {
  const row = await db.selectFrom("corrections").selectAll().where("change_set", "=", changeSet).executeTakeFirst();
  return row && { record_id: row.record_id, ...JSON.parse(row.states) };
}

/** Puts back what the correction changed, except where something else has changed it again since. */
export async function restoreUnversioned(store: Store, { record_id: id, before, after }: CorrectionLog): Promise<void> {
  const { db } = store;
  const present = await readUnversioned(store, id);
  if (before.disputed !== after.disputed) {
    const disputed = Math.max(present.disputed, before.disputed);
    await db.updateTable("records").set({ disputed }).where("record_id", "=", id).where("confidence", ">=", disputed).execute();
  }
  if (isDeepStrictEqual(present.guard, after.guard)) {
    await db.deleteFrom("guards").where("record_id", "=", id).execute();
    if (before.guard) await db.insertInto("guards").values(before.guard).execute();
  }
  const waived = before.gone.filter((name) => !after.gone.includes(name));
  if (waived.length > 0) {
    const names = db.updateTable("record_names").set({ state: "gone" }).where("record_id", "=", id);
    await names.where("name", "in", waived).where("state", "=", "foreign").execute();
  }
  for (const pair of after.pairs.filter((one) => present.pairs.some((other) => isDeepStrictEqual(one, other)))) {
    const { record_id, other_id } = pair;
    const earlier = before.pairs.find((one) => one.record_id === record_id && one.other_id === other_id);
    if (isDeepStrictEqual(earlier, pair)) continue;
    await db
      .deleteFrom("conflicts")
      .where((eb) => eb.and({ record_id, other_id }))
      .execute();
    if (earlier) await db.insertInto("conflicts").values(earlier).execute();
  }
}
