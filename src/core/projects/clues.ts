import { digest } from "../hash.js";
import type { Session } from "../session.js";
import { folderKey } from "./folders.js";

/**
 * A piece of evidence about a project's identity.
 * - A session is assigned to a project by `folder`, `remote` and `mark` (see `Birth`; a `host:` mark names the machine that an
 *   editor's SSH window was connected to).
 * - Projects are merged afterwards by `worktree` (a folder that git listed as a worktree), `family` (see `Layout`), `branch`, and
 *   the ids of commits that their sessions `made` or only `saw`.
 * - `name` is the project's name before it is made unique, and `chosen` says that a person gave it that name.
 * - `former` is the id of a project merged into this one, and `apart` the id of a project whose merge with it was undone.
 * - `pending` is `unindexed` while the project has no other clue, and `ungrouped` from a new clue until the next grouping.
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

/** Longer values are hashed, because PostgreSQL limits the size of an index entry. */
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
