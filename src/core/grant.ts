import { LerimError } from "./errors.js";
import type { Project } from "./project.js";
import { describeScope, OWNER_SCOPE, type Scope } from "./scope.js";

/** Each includes those before it. */
export const LEVELS = ["read", "submit", "write", "admin"] as const;
export type Level = (typeof LEVELS)[number];

export function allows(access: Level, needed: Level): boolean {
  return LEVELS.indexOf(access) >= LEVELS.indexOf(needed);
}

/** What a named token allows. A caller without one is the owner. */
export interface Grant {
  name: string;
  access: Level;
  /** Never empty, and absent for all scopes. Some may hold nothing yet, and so not be in the store. A name may be a pattern. */
  scopes?: Array<Scope | Project>;
}

/** A name that ends in `*` covers every scope of its type whose name starts so. No row has its id. */
export function isPattern({ name }: Scope): boolean {
  return name.endsWith("*");
}

/** A project goes by its remote. No pattern covers `user:me`, which joins every brief of the owner's. */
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

/** The one granted scope, which need not be named. */
export function soleScope(granted: NonNullable<Grant["scopes"]>): Scope {
  const [only, another] = granted.filter((scope) => !isPattern(scope));
  if (only && !another) return only;
  throw new LerimError("usage", `This token covers several scopes. Give one as the scope: ${listGranted(granted)}`);
}

/** `TYPE:NAME` that names a scope on any machine, so without a project's path. */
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
