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

/** What a secret allows, if it is a token's. The store is asked each time, so that a revocation holds at once. */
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
 * The grant for one call, with the scopes that its patterns cover there: the one that the call names, or else all that are stored.
 * A `user` scope is one customer's, so a pattern covers it only in a call that names it, as a scope or by `user_id`.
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

/** As `TYPE:NAME`, however the call spells it. */
function scopeAskedFor(input: JsonObject): string | undefined {
  const [scope, project] = [asText(input.scope)?.trim() ?? "", asText(input.project)?.trim()];
  const [, prefix, rest] = /^(\w+)\s*:\s*(.+)$/s.exec(scope) ?? [];
  const isTyped = SCOPE_TYPES.some((type) => type === prefix?.toLowerCase());
  const [type, name] = isTyped ? [prefix, rest] : project ? ["project", project] : [asText(input.scope_type), scope];
  const known = SCOPE_TYPES.find((one) => one === type?.trim().toLowerCase());
  if (known !== "project") return known && name ? `${known}:${name}` : undefined;
  // Any other name of a project is found among the stored ones.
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

/** The stored projects at a remote or a folder, or else the one that the first write there would add. */
function projectsNamed(named: Scope, known: Project[]): Project[] {
  const found = known.filter(({ remote, scope_id }) => remote === named.name || [named.scope_id, named.name].includes(scope_id));
  return found.length > 0 ? found : [projectAtRemote(named.name) ?? { ...named, remote: null, basis: "root" }];
}
