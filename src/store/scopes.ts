import type { Scope, ScopeType } from "../core/scope.js";
import { confined } from "./acting.js";
import { addClues, UNINDEXED } from "./projects/clues.js";
import type { Store } from "./store.js";

const COLUMNS = ["scope_id", "scope_type", "name", "label"] as const;

export function listScopes(store: Store, type?: ScopeType): Promise<Scope[]> {
  const all = confined(store, "scope_id", store.db.selectFrom("scopes")).select(COLUMNS).orderBy("label");
  return (type ? all.where("scope_type", "=", type) : all).execute();
}

export function findScope(store: Store, id: string): Promise<Scope | undefined> {
  return confined(store, "scope_id", store.db.selectFrom("scopes")).select(COLUMNS).where("scope_id", "=", id).executeTakeFirst();
}

export function findScopeByLabel(store: Store, type: ScopeType, label: string): Promise<Scope | undefined> {
  const scopes = confined(store, "scope_id", store.db.selectFrom("scopes")).select(COLUMNS);
  return scopes.where("scope_type", "=", type).where("label", "=", label).executeTakeFirst();
}

/** The scope's default profile, used for traces that do not name one. */
export async function keptProfile(store: Store, id: string): Promise<string | undefined> {
  const scope = confined(store, "scope_id", store.db.selectFrom("scopes")).select("profile").where("scope_id", "=", id);
  return (await scope.executeTakeFirst())?.profile ?? undefined;
}

export async function keepProfile({ db }: Store, id: string, profile: string): Promise<void> {
  await db.updateTable("scopes").set({ profile }).where("scope_id", "=", id).execute();
}

/** Registers a scope. An existing scope keeps its label, unless the given label differs from the name. */
export async function saveScope(store: Store, { scope_id, scope_type, name, label }: Scope): Promise<void> {
  if (scope_type === "project" && !(await findScope(store, scope_id))) await addClues(store, scope_id, [UNINDEXED]);
  await store.db
    .insertInto("scopes")
    .values({ scope_id, scope_type, name, label })
    .onConflict((known) => (label === name ? known.doNothing() : known.column("scope_id").doUpdateSet({ label })))
    .execute();
}
