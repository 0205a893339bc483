import { findProfile, profileOrDefault } from "../../core/config/find-profile.js";
import { DEFAULT_PROFILE, type Profile } from "../../core/config/profile.js";
import { facesCustomers } from "../../core/customer.js";
import { LerimError } from "../../core/errors.js";
import { type Scope, scopeOf } from "../../core/scope.js";
import { findProject } from "../../recall/selection.js";
import { keepProfile, keptProfile } from "../../store/scopes.js";
import type { Context } from "../framework/contract.js";
import { placeOf } from "../framework/operation.js";
import type { Target } from "./trace-target.js";

const FOR_CUSTOMERS = "support";

/**
 * The profile to read a trace with: the requested one, or else the one saved on its scope. With neither, it is `support` if the
 * trace names a customer, and the default profile otherwise.
 */
export async function profileFor(target: Target, namesCustomer: boolean, context: Context): Promise<Profile> {
  const { config, grant } = context;
  const id = await storedScopeId(target, context);
  const name = id && (await keptProfile(await context.store(), id));
  if (target.profile_assumed) return findProfile(name || (namesCustomer ? FOR_CUSTOMERS : target.source_profile), config);
  const asked = findProfile(target.source_profile, config);
  if (name && grant?.access === "submit" && !facesCustomers(asked) && facesCustomers(profileOrDefault(name, config)))
    throw new LerimError(
      "forbidden",
      `This scope reads traces as ${name}, and this token cannot change that. Leave the profile out.`,
    );
  return asked;
}

/**
 * Saves the profile on the scope for later traces that name none. The first one saved stays, except that a customer-facing
 * profile replaces one that is not.
 */
export async function rememberProfile(scope: Scope, profile: Profile, context: Context): Promise<void> {
  const store = await context.store();
  const kept = await keptProfile(store, scope.scope_id);
  const isFirst = !kept && profile.id !== DEFAULT_PROFILE && scope.scope_type !== "project";
  if (isFirst || (facesCustomers(profile) && !(kept && facesCustomers(profileOrDefault(kept, context.config)))))
    await keepProfile(store, scope.scope_id, profile.id);
}

async function storedScopeId({ scope_type, scope }: Target, context: Context): Promise<string | undefined> {
  if (scope_type !== "project") return scopeOf(scope_type, scope).scope_id;
  const place = await placeOf(context);
  return findProject(place, scope).then(
    ({ scope_id }) => scope_id,
    (error) => (error instanceof LerimError && error.code !== "store_unavailable" ? undefined : Promise.reject(error)),
  );
}
