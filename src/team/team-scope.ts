import { LerimError } from "../core/errors.js";
import { type Project, projectAtRemote } from "../core/project.js";
import { usualRemote } from "../core/projects/remote.js";
import { describeScope, ownerScope, SCOPE_TYPES, type Scope, unscoped } from "../core/scope.js";

/** What a scope is called on the server: the same on every machine, and never a path. */
export function teamScopeOf(scope: Scope | Project, chosen: string | undefined): string {
  if (chosen) return named(chosen, scope);
  if ("remote" in scope && scope.remote) return atRemote(scope.remote);
  const what = describeScope(scope);
  if (scope.scope_type === "project")
    throw new LerimError("usage", `${what} has no git remote. Agree on a name with your team, and add: --as NAME`);
  if ([ownerScope(), unscoped()].some(({ scope_id }) => scope_id === scope.scope_id))
    throw new LerimError("usage", `Everybody has a ${what}. Give yours a name of its own on the server: --as NAME`);
  return `${scope.scope_type}:${scope.name}`;
}

function named(text: string, scope: Scope): string {
  const prefix = SCOPE_TYPES.find((type) => text.toLowerCase().startsWith(`${type}:`));
  const name = text.slice(prefix ? prefix.length + 1 : 0).trim();
  const remote = (prefix ?? "project") === "project" ? projectAtRemote(name)?.remote : undefined;
  if (remote) return atRemote(remote);
  if (!/^[\p{L}\p{N}][^\\]*$/u.test(name) || /^[a-z]:\//i.test(name))
    throw new LerimError("usage", "A team's name for a scope starts with a letter or a digit, and is not a path. Try: --as shop");
  // A server identifies a project by remote or folder. A project shared by name has neither there, so it becomes a workspace.
  return `${prefix ?? (scope.scope_type === "project" ? "workspace" : scope.scope_type)}:${name}`;
}

function atRemote(remote: string): string {
  const key = usualRemote(remote);
  return `project:${projectAtRemote(key) ? key : `ssh://${key}`}`;
}
