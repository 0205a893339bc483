import { digest } from "../hash.js";
import type { Session } from "../session.js";
import { folderKey } from "./folders.js";

/**
 * What has been seen of a project.
 * - A session is placed by `folder`, `remote` and `mark` (see `Birth`; `host:` is the machine of a remote window).
 * - Projects are grouped afterwards by `worktree` (a folder that git listed as one), `family` (see `Layout`), `branch`, and the
 *   ids of commits that its sessions `made` or only `saw`.
 * - `name` is what it would be called if it had no namesake, and `chosen` says that a person called it that.
 * - `former` is the id of a project that was merged into it, and `apart` that of one whose merge with it was undone.
 * - `pending` is `unindexed` while it has no other clue, and `ungrouped` from a new clue until the next grouping.
 */
export interface Clue {
  kind:
    | "folder"
    | "remote"
    | "mark"
    | "worktree"
    | "family"
    | "branch"
    | "made"
    | "saw"
    | "name"
    | "chosen"
    | "former"
    | "apart"
    | "pending";
  value: string;
}

/** PostgreSQL cannot index a value of any length. */
const LONGEST = 600;

export function clues(kind: Clue["kind"], values: (string | null | undefined)[]): Clue[] {
  return values.flatMap((value) => (value ? { kind, value: value.length > LONGEST ? digest(value) : value } : []));
}

export function valuesOf(all: Clue[], wanted: Clue["kind"]): string[] {
  return all.flatMap(({ kind, value }) => (kind === wanted ? value : []));
}

export function cluesInTranscript({ branch, worktrees = [], made = [], saw = [] }: Session["git"] = {}): Clue[] {
  return [
    ...clues("branch", [branch]),
    ...clues("worktree", worktrees.map(folderKey)),
    ...clues("made", made),
    ...clues("saw", saw),
  ];
}
