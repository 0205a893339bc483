import { existsSync } from "node:fs";
import * as z from "zod";
import { DEFAULT_PROFILE } from "../../core/config/profile.js";
import { resolvePath } from "../../core/environment.js";
import { LerimError } from "../../core/errors.js";
import { grantedScope, portableName, soleScope } from "../../core/grant.js";
import { locateProject, projectAtFolder, projectAtRemote } from "../../core/project.js";
import { clues } from "../../core/projects/clues.js";
import { isExcluded } from "../../core/projects/exclusion.js";
import { canonicalFolder } from "../../core/projects/folders.js";
import { cleanText } from "../../core/redaction/sanitise.js";
import { ownerScope, SCOPE_TYPES, type Scope, type ScopeType, scopeOf, unscoped } from "../../core/scope.js";
import { findProject } from "../../recall/selection.js";
import { projectsCalled } from "../../store/projects/names.js";
import { listProjects } from "../../store/projects/projects.js";
import { findOrCreateProject } from "../../store/projects/settle.js";
import { findScope, saveScope } from "../../store/scopes.js";
import type { Context } from "../framework/contract.js";
import { choice, flag, userId } from "../framework/inputs.js";
import { placeOf } from "../framework/operation.js";

const name = z.string().trim().max(1000, "is longer than 1000 characters").optional();

export const targetInputs = {
  source_name: name.describe("The agent that wrote it"),
  source_profile: name.describe("coding, support, ops, research, compliance, generic or your own. Default: the scope's"),
  scope_type: choice(SCOPE_TYPES).optional().describe("Default: project"),
  scope: name.describe("The scope's name. Default: this project"),
  scope_label: name.describe("How to show the scope"),
  session_id: name.describe("Default: the trace's own"),
  columns: name.describe("A table's headings, as in session=Ticket,role=Who,text=Message,time=Sent,customer=Account"),
  user_id: userId.optional().describe("The customer whom it is with. Default: the trace's own"),
  force: flag("Extract even a duplicate"),
};

/** The scope and profile to import a trace with. It does not depend on the working directory, so it can be saved for a retry. */
export interface Target {
  scope_type: ScopeType;
  scope: string;
  scope_label: string | null;
  source_profile: string;
  /** No profile was requested or configured, so one saved on the scope takes precedence over `source_profile`. */
  profile_assumed?: boolean;
}

type Asked = Partial<Record<"scope" | "scope_label" | "source_profile", string>> & { scope_type?: ScopeType };

/** Resolves the requested scope and profile to a target without opening the store. Refuses a scope outside the caller's token. */
export function targetOf(asked: Asked, context: Context): Target {
  const { config, env } = context;
  const prefix = SCOPE_TYPES.find(
    (type) => (asked.scope_type ?? type) === type && asked.scope?.toLowerCase().startsWith(`${type}:`),
  );
  const scope_type = prefix ?? asked.scope_type ?? "project";
  // As in the read operations, the scope `project` with no name means the current project.
  const named =
    asked.scope === scope_type && scope_type === "project"
      ? ""
      : cleanText(asked.scope?.slice(prefix ? prefix.length + 1 : 0) ?? "");
  const labelled = {
    scope_label: asked.scope_label ? cleanText(asked.scope_label) : null,
    source_profile: asked.source_profile || DEFAULT_PROFILE,
    profile_assumed: !asked.source_profile,
  };
  const granted = context.grant?.scopes;
  if (granted) {
    const name = (scope_type === "project" && projectAtRemote(named)?.name) || named;
    const ofType = granted.filter((scope) => scope.scope_type === (prefix ?? asked.scope_type ?? scope.scope_type));
    const scope = name || ofType.length === 0 ? grantedScope(granted, scope_type, name) : soleScope(ofType);
    // A limited token may not set a label: scopes are also looked up by label, so it could capture another scope's traffic.
    return { ...labelled, scope_label: null, scope_type: scope.scope_type, scope: portableName(scope).replace(/^\w+:/, "") };
  }
  if (scope_type !== "project")
    return { ...labelled, scope_type, scope: named || (scope_type === "user" ? ownerScope().name : "default") };

  const path = config.projects.find((project) => project.name === named)?.path ?? resolvePath(env, named);
  if (!/[\\/]/.test(named) && !existsSync(path)) return { ...labelled, scope_type, scope: named };
  const remote = existsSync(path) ? undefined : projectAtRemote(named);
  if (remote) return { ...labelled, scope_type, scope: remote.name };
  const project = locateProject({ cwd: path }, config, env);
  if (!project && !named) return { ...labelled, scope_type: "workspace", scope: unscoped().name };
  const profile = config.projects.find((registered) => registered.path === project?.name)?.profile;
  return {
    ...labelled,
    scope_type,
    scope: canonicalFolder(path),
    source_profile: asked.source_profile || profile || DEFAULT_PROFILE,
    profile_assumed: !asked.source_profile && !profile,
  };
}

export function refuseExcluded({ scope_type, scope }: Target, { config, env }: Context): void {
  if (scope_type === "project" && isExcluded(scope, locateProject({ cwd: scope }, config, env), config))
    throw new LerimError(
      "wrong_state",
      `${scope} is excluded from capture, so the trace was not kept. See: lerim project exclude --undo`,
    );
}

/** The target's scope, which is added to the store if it is new. */
export async function registerScope({ scope_type, scope, scope_label }: Target, context: Context): Promise<Scope> {
  const place = await placeOf(context);
  const { store, config, env } = place;
  if (scope_type !== "project") {
    const named = scopeOf(scope_type, scope, scope_label ?? undefined);
    await saveScope(store, named);
    return (await findScope(store, named.scope_id)) ?? named;
  }
  const known = await knownProject({ scope_type, scope }, context);
  if (known) return known;
  const located = projectAtRemote(scope) ?? locateProject({ cwd: scope }, config, env) ?? projectAtFolder(scope);
  return findOrCreateProject(
    store,
    scope_label ? { ...located, label: scope_label, clues: [...located.clues, ...clues("chosen", [scope_label])] } : located,
  );
}

/**
 * Looks up a project given by name or id, and throws if it is not stored. Undefined for a folder, a remote or another scope type.
 */
export async function knownProject(
  { scope_type, scope }: Pick<Target, "scope_type" | "scope">,
  context: Context,
): Promise<Scope | undefined> {
  if (scope_type !== "project" || /[\\/]/.test(scope)) return undefined;
  const place = await placeOf(context);
  const isShown = (await listProjects(place.store)).some(({ label, scope_id }) => label === scope || scope_id === scope);
  if (isShown || (await projectsCalled(place.store, scope)).length > 0) return findProject(place, scope);
  const remedy = `Give its folder, as in ./${scope}, or another type of scope, as in domain:${scope}`;
  throw new LerimError("not_found", `There is no project "${scope}". ${remedy}`);
}
