export const SCOPE_TYPES = ["project", "domain", "user", "session", "workspace", "custom"] as const;
export type ScopeType = (typeof SCOPE_TYPES)[number];

/** The partition of memory that a record belongs to, such as one project or one user. */
export interface Scope {
  scope_id: string;
  scope_type: ScopeType;
  /** A project's path, or the name given for any other type of scope. */
  name: string;
  label: string;
}

/** The ids are Python Lerim's, so that records brought over from it land in the same scopes. */
export function scopeOf(type: ScopeType, name: string, label?: string): Scope {
  const isProject = type === "project";
  let hash: string | undefined;
  return {
    // Computed lazily: a hook in a known project never reads it, and so need not load `node:crypto`.
    get scope_id() {
      hash ??= process.getBuiltinModule("node:crypto").hash("sha1", isProject ? name : `${type}:${name}`);
      return `${isProject ? "proj" : "scope"}_${hash.slice(0, 12)}`;
    },
    scope_type: type,
    name,
    label: label ?? (isProject ? name.split(/[\\/]/).findLast(Boolean) : undefined) ?? name,
  };
}

/** Holds the sessions that ran in no project: those without a folder, or in the home folder itself. */
export function unscoped(): Scope {
  return scopeOf("workspace", "unscoped");
}

/** The id of `ownerScope` is hard-coded, so that a hook need not load `node:crypto`. */
export const OWNER_SCOPE = { name: "user:me", id: "scope_4f41cd24fb98" };

/** Where a person's own preferences go unless they name another `user` scope. */
export function ownerScope(): Scope {
  return scopeOf("user", "me");
}

export function describeScope(scope: { scope_type: string; label: string }): string {
  return `${scope.scope_type}:${scope.label}`;
}
