import { loadConfig } from "../../core/config/config.js";
import type { Environment } from "../../core/environment.js";
import { LerimError } from "../../core/errors.js";
import { type Grant, isPattern, matchesPattern } from "../../core/grant.js";
import { asText, type JsonObject } from "../../core/json.js";
import { type Project, projectAtRemote } from "../../core/project.js";
import { SCOPE_TYPES, type Scope, type ScopeType, scopeOf } from "../../core/scope.js";
import { openStore } from "../../store/open.js";
import { listProjects } from "../../store/projects/projects.js";
import { findScope, listScopes } from "../../store/scopes.js";
import type { Store } from "../../store/store.js";
import { findToken, TOKEN_PREFIX } from "../../store/team/tokens.js";

const MOST_COVERED = 900;

/** The grant of the token with this secret, if any. It is never cached, so that revoking a token takes effect at once. */
export async function grantFor(secret: string, env: Environment): Promise<Grant | undefined> {
  if (!secret.startsWith(TOKEN_PREFIX)) return undefined;
  const store = await openStore(loadConfig(env));
  try {
    const token = await findToken(store, secret);
    if (!token) return undefined;
    return { name: token.name, access: token.access, scopes: token.scopes ? await scopesNamed(store, token.scopes) : undefined };
  } finally {
    await store.close();
  }
}

/**
 * Expands a grant's wildcard patterns into scopes for one call: the scope that the call names, or else every stored match. A
 * `user` scope belongs to one customer, so it is included only if the call names it, as a scope or by `user_id`.
 */
export async function resolvePatterns(grant: Grant, input: JsonObject, env: Environment): Promise<Grant> {
  const patterns = grant.scopes?.filter(isPattern) ?? [];
  const store = await openStore(loadConfig(env));
  try {
    const asked = scopeAskedFor(input);
    const candidates: Scope[] = asked ? await scopesNamed(store, [asked]) : [];
    const own = input.user_id ? await findScope(store, scopeOf("user", String(input.user_id).trim()).scope_id) : undefined;
    const types = asked && !asked.startsWith("project:") ? [] : [...new Set(patterns.map(({ scope_type }) => scope_type))];
    for (const type of types.filter((one) => one !== "user"))
      for (const scope of await (type === "project" ? listProjects(store) : listScopes(store, type))) candidates.push(scope);
    const covered = [...candidates, ...(own ? [own] : [])].filter((scope) => patterns.some((one) => matchesPattern(one, scope)));
    if (covered.length > MOST_COVERED)
      throw new LerimError("limit_exceeded", `This token covers more than ${MOST_COVERED} scopes. Name one, as TYPE:NAME.`);
    return { ...grant, scopes: distinct([...(grant.scopes ?? []), ...covered]) };
  } finally {
    await store.close();
  }
}

/** The scope that the input names through `scope`, `scope_type` or `project`, normalised to `TYPE:NAME`. */
function scopeAskedFor(input: JsonObject): string | undefined {
  const [scope, project] = [asText(input.scope)?.trim() ?? "", asText(input.project)?.trim()];
  const [, prefix, rest] = /^(\w+)\s*:\s*(.+)$/s.exec(scope) ?? [];
  const isTyped = SCOPE_TYPES.some((type) => type === prefix?.toLowerCase());
  const [type, name] = isTyped ? [prefix, rest] : project ? ["project", project] : [asText(input.scope_type), scope];
  const known = SCOPE_TYPES.find((one) => one === type?.trim().toLowerCase());
  if (known !== "project") return known && name ? `${known}:${name}` : undefined;
  // Only a remote identifies a project by itself. For a name or folder, `resolvePatterns` checks all stored projects instead.
  const remote = name && projectAtRemote(name);
  return remote ? `project:${remote.name}` : undefined;
}

function distinct(scopes: Scope[]): Scope[] {
  return [...new Map(scopes.map((scope) => [scope.scope_id, scope])).values()];
}

async function scopesNamed(store: Store, texts: string[]): Promise<Scope[]> {
  const projects = texts.some((text) => text.startsWith("project:")) ? await listProjects(store) : [];
  const scopes: Scope[] = [];
  for (const text of texts) {
    const colon = text.indexOf(":");
    const named = scopeOf(text.slice(0, colon) as ScopeType, text.slice(colon + 1));
    if (isPattern(named)) scopes.push(named);
    else if (named.scope_type === "project") scopes.push(...projectsNamed(named, projects));
    else scopes.push((await findScope(store, named.scope_id)) ?? named);
  }
  return distinct(scopes);
}

/** The stored projects that match a remote, folder or id. If none does, the project that a first write to it would create. */
function projectsNamed(named: Scope, known: Project[]): Project[] {
  const found = known.filter(({ remote, scope_id }) => remote === named.name || [named.scope_id, named.name].includes(scope_id));
  return found.length > 0 ? found : [projectAtRemote(named.name) ?? { ...named, remote: null, basis: "root" }];
}
