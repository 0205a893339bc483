import { existsSync } from "node:fs";
import type { Config } from "../core/config/config.js";
import { type Environment, resolvePath } from "../core/environment.js";
import { LerimError } from "../core/errors.js";
import { type Grant, grantedScope, isPattern, soleScope } from "../core/grant.js";
import { locateProject, type Project, projectAtRemote } from "../core/project.js";
import { describeScope, OWNER_SCOPE, SCOPE_TYPES, type Scope, type ScopeType, scopeOf } from "../core/scope.js";
import { customersInView } from "../store/acting.js";
import { scopesWithCustomers } from "../store/customers.js";
import { presentId } from "../store/projects/clues.js";
import { projectsCalled } from "../store/projects/names.js";
import { listProjects, resolveProject } from "../store/projects/projects.js";
import { findScope, findScopeByLabel } from "../store/scopes.js";
import type { Store } from "../store/store.js";

/** The scopes that a read may see. */
export interface Selection {
  /** `all`, `project`, or `TYPE:NAME`. */
  name: string;
  /** The scope that was asked for. Absent when none was. */
  focus?: Scope;
  /** The ids of the focus and, for recall, of `user:me`. Absent means all scopes. */
  scopes?: string[];
  /** The working folder, if the project was selected by it. */
  folder?: string;
  /** The agent that will receive the result, if known. */
  reader?: string;
}

export interface Place {
  store: Store;
  config: Config;
  env: Environment;
  /** The caller's grant. A selection never includes a scope outside it. */
  grant?: Grant;
  /** The request comes from a hook or an MCP tool. */
  byAgent?: boolean;
  reader?: string;
}

export interface ScopeRequest {
  scope?: string;
  project?: string;
  nearby?: boolean;
}

/**
 * The scopes for search and briefs: by default, the current project and `user:me`. Outside any project, a person sees everything
 * and an agent only `user:me`, but a call that names a customer sees the scopes that hold that customer's data.
 */
export async function selectForRecall(place: Place, request: ScopeRequest): Promise<Selection> {
  const isOpen = !request.scope && !request.project && !place.grant?.scopes;
  const current = isOpen ? await currentProject(place) : undefined;
  const customer = isOpen && !current && customersInView(place.store)?.[0];
  const theirs = customer ? await scopesWithCustomers(place.store, undefined, [customer]) : [];
  if (theirs.length > 0) return { name: "all", scopes: theirs, reader: place.reader };
  if (isOpen && !current && place.byAgent) return { name: OWNER_SCOPE.name, scopes: [OWNER_SCOPE.id], reader: place.reader };
  const chosen = current ? { ...only(current), folder: place.env.cwd } : await selectNamed(place, request);
  const selection = place.reader ? { ...chosen, reader: place.reader } : chosen;
  if (selection.focus?.scope_type !== "project") return selection;
  const mayJoin = place.grant?.scopes?.some(({ scope_id }) => scope_id === OWNER_SCOPE.id) ?? true;
  return { ...selection, scopes: [selection.focus.scope_id, ...(mayJoin ? [OWNER_SCOPE.id] : [])] };
}

/** The name of a selection in a document's heading. */
export function titleOf({ name, focus }: Selection): string {
  return focus?.label ?? (name === "all" ? "all scopes" : name);
}

/** The scopes for a listing: all, unless one is named. An agent gets a search's default scopes, to hide other projects. */
export function selectExactly(place: Place, request: ScopeRequest): Promise<Selection> {
  const isNearby = (request.nearby || place.byAgent) && !request.scope && !request.project;
  return isNearby ? selectForRecall(place, {}) : selectNamed(place, request);
}

async function selectNamed(place: Place, { scope, project }: ScopeRequest): Promise<Selection> {
  const word = scope?.trim().toLowerCase();
  // Python Lerim's clients send `all` along with a project, and mean the project.
  if (project && (!word || word === "project" || word === "all")) return only(await findProject(place, project));
  if (project) throw new LerimError("usage", "Give a project or another scope, not both.");
  const granted = place.grant?.scopes;
  if (!scope || word === "all") return everything(granted);
  if (word !== "project") return only(await findNamedScope(place, scope));
  if (granted) return only(soleScope(granted));
  const registered = place.config.projects.length === 1 ? place.config.projects[0] : undefined;
  const found = (await currentProject(place)) ?? (registered && (await findProject(place, registered.name)));
  if (found) return only(found);
  throw new LerimError("usage", `${place.env.cwd} is in no project. Name one with --project; see: lerim project list`);
}

/** The project that contains a folder. A repository counts as a project even if no session has run in it yet. */
export async function currentProject({ store, config, env }: Place, folder = env.cwd): Promise<Project | undefined> {
  const located = locateProject({ cwd: folder }, config, env);
  const found = located && (await resolveProject(store, located));
  return found?.isStored || located?.basis === "root" ? found?.project : undefined;
}

/** A project by its name, its id, its git remote, or a path in it. */
export async function findProject(place: Place, name: string): Promise<Scope> {
  if (place.grant?.scopes) return grantedScope(place.grant.scopes, "project", projectAtRemote(name)?.name ?? name);
  const registered = place.config.projects.find((project) => project.name === name);
  const known = await listProjects(place.store);
  const id = await presentId(place.store, name);
  const exact = known.filter(({ label, scope_id }) => label === name || scope_id === id);
  const named = exact.length > 0 ? exact : await projectsCalled(place.store, name);
  if (!registered && named.length > 1) {
    throw new LerimError(
      "ambiguous",
      `Several projects are called ${name}. Give one of: ${named.map((one) => `${one.label} (${one.name})`).join(", ")}`,
    );
  }
  const path = registered?.path ?? (/^[a-z]:[\\/]/i.test(name) ? name : resolvePath(place.env, name));
  const remote = registered || named[0] || existsSync(path) ? undefined : projectAtRemote(name);
  if (remote) return (await resolveProject(place.store, remote)).project;
  // A mistyped name must not pass for a sub-folder of the current project.
  const isPath = registered !== undefined || /[\\/]/.test(name) || existsSync(path);
  const found = (registered ? undefined : named[0]) ?? (isPath ? await currentProject(place, path) : undefined);
  if (found) return found;
  throw new LerimError("not_found", `There is no project "${name}". See: lerim project list`);
}

async function findNamedScope(place: Place, text: string): Promise<Scope> {
  const colon = text.indexOf(":");
  const [type, name] = [text.slice(0, Math.max(0, colon)).trim().toLowerCase() as ScopeType, text.slice(colon + 1).trim()];
  if (!SCOPE_TYPES.includes(type) || !name) {
    throw new LerimError(
      "usage",
      `"${text}" is no scope. Use all, project, or TYPE:NAME with a type from: ${SCOPE_TYPES.join(", ")}.`,
    );
  }
  if (type === "project") return findProject(place, name);
  if (place.grant?.scopes) return grantedScope(place.grant.scopes, type, name);
  const wanted = scopeOf(type, name);
  // An unknown scope is not an error: an agent may ask for its brief before it has submitted anything.
  return (await findScope(place.store, wanted.scope_id)) ?? (await findScopeByLabel(place.store, type, name)) ?? wanted;
}

function everything(granted: Scope[] | undefined): Selection {
  const [first, another] = granted?.filter((scope) => !isPattern(scope)) ?? [];
  return first && !another ? only(first) : { name: "all", scopes: granted?.map(({ scope_id }) => scope_id) };
}

function only(focus: Scope): Selection {
  return { name: focus.scope_type === "project" ? "project" : describeScope(focus), focus, scopes: [focus.scope_id] };
}
