import { randomId } from "../core/hash.js";
import { type Change, isCurrent } from "../core/record.js";
import { ownerScope } from "../core/scope.js";
import type { Statement } from "../curate/curate.js";
import { relationOf } from "../curate/relation.js";
import { saveScope } from "../store/scopes.js";
import type { Store } from "../store/store.js";
import { stanceOf } from "../text/stance.js";
import { similarRecords } from "./similar.js";

/** A preference that was stated in several projects is probably the person's own, and is suggested for their scope. */
export async function suggestForOwner(store: Store, statement: Statement): Promise<Change[]> {
  const { kind, title, body, status, valid_from, origin, source_name, source_profile } = statement;
  if ((kind !== "preference" && kind !== "constraint") || status !== "active" || statement.whose) return [];
  const stance = stanceOf(body);
  const repeats = (await similarRecords(store, body, undefined)).filter(
    (record) => relationOf(stanceOf(record.body), stance) === "repeat",
  );
  const stated = repeats.filter((record) => record.scope_type === "project" && isCurrent(record) && record.shared_by === null);
  const projects = new Set(stated.map(({ scope_id }) => scope_id)).size;
  if (repeats.some(({ scope_type }) => scope_type === "user") || projects < 2) return [];

  const { scope_id } = ownerScope();
  await saveScope(store, ownerScope());
  const evidence = stated.flatMap((record) => record.evidence.slice(0, 1));
  const source = { record_id: randomId("rec"), scope_id, origin, source_name, source_profile, valid_from, details: {}, evidence };
  const reason = `Stated in ${projects} projects.`;
  return [{ type: "create", record: { ...source, kind: "preference", title, body, status: "suggested" }, reason }];
}
