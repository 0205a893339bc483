import { digest } from "../hash.js";
import { filesNamed, symbolsNamed } from "./anchors.js";
import type { Applies } from "./applies.js";

const FOLDER = /(?<![\w./\\@~:-])(?:[\w.-]{1,60}\/){1,10}(?=[\s`'",;)]|\.(?:\s|$)|$)/g;
const MOST_NAMES = 20;

/** A file, folder or identifier that a record mentions. */
export interface CodeName {
  text: string;
  isPath: boolean;
  /** A hash of the name. Only the hash is stored, so that editing or forgetting the record leaves no text behind. */
  key: string;
}

/** The files, folders and identifiers that a record names, or that it applies to without a wildcard. */
export function codeNames({ body, applies }: { body: string; applies: Applies | null }): CodeName[] {
  const globs = (applies?.files ?? []).map((glob) => glob.replace(/^(?:\*\*|\.)?\//, "").replace(/(?<=\/)\*\*$/, ""));
  const paths = [...filesNamed(body), ...(body.match(FOLDER) ?? []), ...globs.filter((glob) => glob && !/[*?{]/.test(glob))];
  const names = [
    ...[...new Set(paths)].map((text) => ({ text, isPath: true })),
    ...symbolsNamed(body).map((text) => ({ text, isPath: false })),
  ];
  return names.slice(0, MOST_NAMES).map((name) => ({ ...name, key: digest(name.text) }));
}

/** Why a record may be stale, given the keys of the code names that are no longer in the repository. */
export function goneReason(record: Parameters<typeof codeNames>[0], gone: string[] | undefined): string | null {
  const name = gone && codeNames(record).find(({ key }) => gone.includes(key));
  return name ? `${name.text} ${name.isPath ? "no longer exists" : "is no longer in the code"}` : null;
}
