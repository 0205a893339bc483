import { asText, type JsonObject } from "../../core/json.js";
import { type ScopeType, scopeOf } from "../../core/scope.js";

/**
 * The scopes as export lines. Python Lerim keeps only a hash of a scope's name, so `names` gives candidates to test against it.
 */
export function scopeLines(scopes: JsonObject[], projects: JsonObject[], folders: string[], names: string[]): JsonObject[] {
  const rows: JsonObject[] = [
    ...scopes,
    ...projects.map((row) => ({ ...row, scope_type: "project", scope_id: row.project_id, scope_label: row.project_slug })),
    ...folders.map((repo_path) => ({ ...scopeOf("project", repo_path), repo_path })),
  ];
  return rows.map(({ scope_id, scope_type, scope_label, scope_slug, repo_path, label }) => {
    const shown = asText(scope_label) ?? asText(label) ?? String(scope_id);
    const line = { type: "scope", scope_id, scope_type, label: shown };
    if (scope_type === "project") return { ...line, name: repo_path ?? shown, basis: "root" };
    const slug = asText(scope_slug) ?? "";
    const guesses = [shown, shown.toLowerCase(), slug, ...slug.split("-"), ...names];
    return { ...line, name: guesses.find((name) => scopeOf(scope_type as ScopeType, name).scope_id === scope_id) ?? shown };
  });
}
