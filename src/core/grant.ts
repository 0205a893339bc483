import { LerimError } from "./errors.js";
import type { Project } from "./project.js";
import { describeScope, OWNER_SCOPE, type Scope } from "./scope.js";

/** Access levels, lowest first. Each includes the lower ones. */
export const LEVELS = ["read", "submit", "write", "admin"] as const;
export type Level = (typeof LEVELS)[number];

export function allows(access: Level, needed: Level): boolean {
  return LEVELS.indexOf(access) >= LEVELS.indexOf(needed);
}

/** What a named token allows. A caller with no grant is the store's owner. */
export interface Grant {
  name: string;
  access: Level;
  /** Absent for all scopes, and never empty. An entry may be a pattern, or a scope that is not in the store yet. */
  scopes?: Array<Scope | Project>;
}

/** A name that ends in `*` matches every scope of its type with that prefix. A pattern is not itself a stored scope. */
export function isPattern({ name }: Scope): boolean {
  return name.endsWith("*");
}

/** A project is matched by its git remote. No pattern matches `user:me`, since its records go into all the owner's briefs. */
export function matchesPattern(pattern: Scope, scope: Scope | Project): boolean {
  if (scope.scope_type !== pattern.scope_type || scope.scope_id === OWNER_SCOPE.id || isPattern(scope)) return false;
  return (scope.scope_type === "project" ? (remoteOf(scope) ?? "") : scope.name).startsWith(pattern.name.slice(0, -1));
}

/** The granted scope that `TYPE:NAME` names. The refusal is the same whether or not such a scope exists. */
export function grantedScope(granted: NonNullable<Grant["scopes"]>, type: string, name: string): Scope {
  const ofType = granted.filter((scope) => scope.scope_type === type && !isPattern(scope));
  const exact = ofType.find((scope) => scope.scope_id === name || scope.name === name || remoteOf(scope) === name.toLowerCase());
  const [found, namesake] = exact ? [exact] : ofType.filter(({ label }) => label === name);
  if (found && !namesake) return found;
  if (found) throw new LerimError("ambiguous", `Several scopes are called ${name}. Give one of: ${listGranted(granted)}`);
  throw new LerimError("forbidden", `This token does not cover that scope. It covers: ${listGranted(granted)}`);
}

/** The default scope of a token that covers exactly one. Throws otherwise. */
export function soleScope(granted: NonNullable<Grant["scopes"]>): Scope {
  const [only, another] = granted.filter((scope) => !isPattern(scope));
  if (only && !another) return only;
  throw new LerimError("usage", `This token covers several scopes. Give one as the scope: ${listGranted(granted)}`);
}

/** A `TYPE:NAME` that is valid on any machine: a project is named by its remote or id, not by its path. */
export function portableName(scope: Scope | Project): string {
  return describeScope({
    ...scope,
    label: scope.scope_type === "project" && !isPattern(scope) ? (remoteOf(scope) ?? scope.scope_id) : scope.name,
  });
}

function listGranted(granted: Scope[]): string {
  return granted.map(portableName).join(", ");
}

function remoteOf(scope: Scope | Project): string | null {
  return "remote" in scope ? scope.remote : null;
}
