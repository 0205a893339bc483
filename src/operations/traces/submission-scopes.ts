import { LerimError } from "../../core/errors.js";
import type { Inbox } from "../../ingest/inbox/inbox.js";
import { findProject, type Place, type ScopeRequest, selectExactly } from "../../recall/selection.js";
import { scopeIdOf } from "../../sources/traces/submissions/manifest.js";
import { UNFINISHED_STATUSES } from "../../store/queue/submissions.js";
import type { Context } from "../framework/contract.js";
import { placeOf } from "../framework/operation.js";
import { visibleScopes } from "../framework/permit.js";

/**
 * The scope ids to filter submissions by. A submission that was never imported has an id derived from the project name or folder
 * that it was sent with, so those ids are included when they resolve to the requested project.
 */
export async function submissionScopes(inbox: Inbox, asked: ScopeRequest, context: Context): Promise<string[] | undefined> {
  if (!asked.scope && !asked.project) return visibleScopes(context);
  const place = await placeOf(context);
  const { focus, scopes } = await selectExactly(place, asked);
  if (focus?.scope_type !== "project" || visibleScopes(context)) return scopes;
  const given = new Map<string, string>();
  for (const status of UNFINISHED_STATUSES)
    for (const manifest of await inbox.list({ status }))
      if (manifest.scope_type === "project") given.set(scopeIdOf(manifest), manifest.scope);
  const ids = [focus.scope_id];
  for (const [id, name] of given) if ((await projectIdOf(place, name)) === focus.scope_id) ids.push(id);
  return ids;
}

function projectIdOf(place: Place, name: string): Promise<string | undefined> {
  return findProject(place, name).then(
    ({ scope_id }) => scope_id,
    (error) => (error instanceof LerimError ? undefined : Promise.reject(error)),
  );
}
