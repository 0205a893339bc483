import { isLocalFolder } from "../core/projects/folders.js";
import { findRepository } from "../core/projects/git.js";
import type { Origin } from "../core/record.js";
import { findAnchors } from "../core/records/anchors.js";
import { appliesJson } from "../core/records/applies.js";
import type { Scope } from "../core/scope.js";
import type { StoredSession } from "../core/session.js";
import type { Statement } from "../curate/curate.js";
import { withAbsoluteDates } from "../text/time/dates.js";
import { periodIn } from "../text/time/periods.js";
import type { Grounded } from "./evidence.js";

/**
 * Turns a checked draft into a statement. It is only suggested if the draft is unsure, the scope needs approval (`held`), or its
 * dates cannot be parsed.
 */
export function statementOf(draft: Grounded, session: StoredSession, scope: Scope, origin: Origin, held: boolean): Statement {
  const { kind, evidence, byPerson } = draft;
  const saidAt = evidence[0]?.at ?? session.started_at;
  const body = withAbsoluteDates(draft.body, saidAt);
  const valid_from = saidAt ?? session.captured_at;
  const period = periodIn(body, valid_from);
  return {
    scope_id: scope.scope_id,
    kind,
    title: draft.title === draft.body && body.length <= 120 ? body : draft.title,
    body,
    status: draft.unsure || held || !period ? "suggested" : "active",
    valid_from,
    details: {
      ...period,
      record_role: draft.role ?? "general",
      why: draft.why ?? reasonIn(body),
      decision: kind === "decision" ? body : null,
      anchors: anchorsOf(body, scope, session),
      applies: draft.applies ? appliesJson(draft.applies) : null,
    },
    origin,
    source_name: session.agent,
    source_profile: session.profile,
    evidence,
    byPerson,
  };
}

/** The files and symbols that a text names in its project's working tree, as the JSON that a record stores. */
export function anchorsOf(text: string, scope: Scope, session?: StoredSession): string | null {
  if (scope.scope_type !== "project" || !isLocalFolder(scope.name)) return null;
  const worktree = session?.cwd && isLocalFolder(session.cwd) ? findRepository(session.cwd, "")?.worktree : undefined;
  const folders = [...new Set([scope.name, worktree ?? scope.name])];
  const workedOn = (path: string): boolean =>
    session?.turns.some(
      ({ speaker, text }) => speaker === "tool" && folders.some((folder) => text.endsWith(` ${folder}/${path}`)),
    ) ?? false;
  const anchors = findAnchors(text, folders, workedOn);
  return anchors ? JSON.stringify(anchors) : null;
}

function reasonIn(body: string): string | null {
  return /\b(?:because|so that|otherwise|, since) .{8,}/i.exec(body)?.[0].replace(/^(?:because|, since) /i, "") ?? null;
}
