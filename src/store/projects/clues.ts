import type { Clue } from "../../core/projects/clues.js";
import { batches, type Store } from "../store.js";

export const UNINDEXED: Clue = { kind: "pending", value: "unindexed" };
export const UNGROUPED: Clue = { kind: "pending", value: "ungrouped" };

export type ClueRow = Clue & { scope_id: string };

/** Adds clues to a project, and returns those that it did not have yet. */
export async function addClues({ db }: Store, scope_id: string, clues: Clue[]): Promise<Clue[]> {
  const added: Clue[][] = [];
  for (const batch of batches(clues)) {
    const insert = db.insertInto("project_clues").values(batch.map(({ kind, value }) => ({ kind, value, scope_id })));
    added.push(
      await insert
        .onConflict((known) => known.doNothing())
        .returning(["kind", "value"])
        .execute(),
    );
  }
  return added.flat();
}

export async function removeClues({ db }: Store, scope_id: string, clues: Clue[]): Promise<void> {
  for (const { kind, value } of clues)
    await db
      .deleteFrom("project_clues")
      .where((eb) => eb.and({ scope_id, kind, value }))
      .execute();
}

/** The rows that hold any of these clues. */
export async function findClues({ db }: Store, clues: Clue[], limit?: number): Promise<ClueRow[]> {
  const found: ClueRow[][] = [];
  for (const batch of batches(clues, 100)) {
    const rows = db
      .selectFrom("project_clues")
      .selectAll()
      .where((eb) => eb.or(batch.map(({ kind, value }) => eb.and({ kind, value }))));
    found.push(await (limit ? rows.limit(limit) : rows).execute());
  }
  return found.flat();
}

/** The clues of these projects and kinds. An undefined list means all. */
export async function listClues({ db }: Store, scopes: string[] | undefined, kinds?: Clue["kind"][]): Promise<ClueRow[]> {
  const all = db.selectFrom("project_clues").selectAll();
  const ofKinds = kinds ? all.where("kind", "in", kinds) : all;
  if (!scopes) return ofKinds.execute();
  const found: ClueRow[][] = [];
  for (const batch of batches(scopes)) found.push(await ofKinds.where("scope_id", "in", batch).execute());
  return found.flat();
}

/** Pairs of projects where `maker` made a commit that `other` also made or saw, with the number of such commits. */
export function sharingCommits({ db }: Store): Promise<{ maker: string; other: string; commits: number }[]> {
  return db
    .selectFrom("project_clues as made")
    .innerJoin("project_clues as seen", "seen.value", "made.value")
    .select((eb) => ["made.scope_id as maker", "seen.scope_id as other", eb.fn.countAll<number>().as("commits")])
    .where("made.kind", "=", "made")
    .where("seen.kind", "in", ["made", "saw"])
    .whereRef("seen.scope_id", "!=", "made.scope_id")
    .groupBy(["made.scope_id", "seen.scope_id"])
    .execute();
}

export async function haveCommitInCommon({ db }: Store, one: string, other: string): Promise<boolean> {
  const commits = db.selectFrom("project_clues").select("value").where("kind", "in", ["made", "saw"]);
  const common = commits.where("scope_id", "=", one).where("value", "in", commits.where("scope_id", "=", other));
  return (await common.limit(1).execute()).length > 0;
}

/** A scope's id, and those of the projects that were merged into it. */
export async function withFormerIds(store: Store, scope_id: string): Promise<string[]> {
  return [scope_id, ...(await listClues(store, [scope_id], ["former"])).map(({ value }) => value)];
}

/** The id of the project that this scope was merged into, or `id` itself if it was not merged. */
export async function presentId(store: Store, id: string): Promise<string> {
  return (await findClues(store, [{ kind: "former", value: id }]))[0]?.scope_id ?? id;
}

export function byScope(rows: ClueRow[]): Map<string, Clue[]> {
  const grouped = new Map<string, Clue[]>();
  for (const { scope_id, kind, value } of rows) {
    const own = grouped.get(scope_id) ?? [];
    grouped.set(scope_id, own);
    own.push({ kind, value });
  }
  return grouped;
}
