import type { Environment } from "../core/environment.js";
import { LerimError, messageOf, type Warning } from "../core/errors.js";
import { digest } from "../core/hash.js";
import { indexableName } from "../core/redaction/sanitise.js";
import type { Session } from "../core/session.js";
import { storable } from "../core/text.js";
import type { FoundFile } from "./files.js";
import type { Bookmarks } from "./growing-log.js";
import type { NoteFile } from "./notes/note.js";

/** Increment this when a parser change makes the same file give different turns. It invalidates bookmarks and cached copies. */
export const PARSER_VERSION = 3;

/** A session in a client's store, listed without parsing its conversation. Plain data, so it can pass to another thread. */
export interface SessionRef {
  /** The session's id, as far as it can be told without reading it. Unique within a listing. */
  id: string;
  /** The file or database that holds it. */
  path: string;
  /** Changes whenever the session, or one of its subagents, may have changed. */
  fingerprint: string;
  /** When it was last active, in UTC ISO form. */
  modifiedAt: string;
  /** The client's original id, if `id` had to be changed to fit Lerim's database. */
  ownId?: string;
}

export interface Listing<Ref extends SessionRef = SessionRef> {
  refs: Ref[];
  /** Stores that were found but not understood. */
  warnings: Warning[];
}

export interface ParseResult {
  /** Null where the file turns out to hold no conversation of its own. */
  session: Session | null;
  /** Further sessions in the same file, which only a trace folder has. */
  others?: Session[];
  warnings: Warning[];
}

/** What one client's adapter knows: its format, and nothing else. Redaction and storage come after it. */
export interface Format<Ref extends SessionRef = SessionRef> {
  id: string;
  name: string;
  aliases: string[];
  /** Where the client keeps sessions on this machine. The first is its default path. They need not exist. */
  defaultRoots(env: Environment): string[];
  /** Every session under these roots, each once. A subagent is part of its parent. Never throws for one bad file. */
  scan(roots: string[]): Listing<Ref>;
  /** An adapter for append-only files may resume from the bookmarks. The result must be the same with or without them. */
  read(ref: Ref, bookmarks?: Bookmarks): ParseResult;
  /** Sessions live in the client's database, so ingest keeps a redacted copy and reads that until the session changes. */
  cached?: boolean;
  /** The files in which the agent keeps its own memory notes. */
  notes?(roots: string[], warnings: Warning[]): NoteFile[];
  /** Parses a session file that is imported on its own, as a trace. `values` are its JSON lines, or its one JSON document. */
  transcript?: { recognises(firstValues: unknown[]): boolean; parse(values: Iterable<unknown>): Session | null };
}

export interface ListOptions {
  since?: string;
  until?: string;
  /** The fingerprints, by id, of sessions that were read before. */
  known?: ReadonlyMap<string, string>;
}

export interface Source<Ref extends SessionRef = SessionRef> extends Format<Ref> {
  /** New and changed sessions in the window, newest first. `present` has the id of every session in the store. */
  list(roots: string[], options?: ListOptions): Listing<Ref> & { present: Set<string> };
}

export function source<Ref extends SessionRef>(format: Format<Ref>): Source<Ref> {
  const scan = (roots: string[]): Listing<Ref> => {
    const { refs, warnings } = format.scan(roots);
    return { refs: refs.map(withStorableId), warnings };
  };
  return {
    ...format,
    scan,
    read: (ref, bookmarks) => format.read(ref.ownId === undefined ? ref : { ...ref, id: ref.ownId }, bookmarks),
    list(roots, { since, until, known } = {}) {
      const { refs, warnings } = scan(roots);
      const wanted = refs
        .filter(({ modifiedAt }) => (!since || modifiedAt >= since) && (!until || modifiedAt <= until))
        .filter(({ id, fingerprint }) => known?.get(id) !== fingerprint)
        .sort((a, b) => b.modifiedAt.localeCompare(a.modifiedAt));
      return { refs: wanted, warnings, present: new Set(refs.map(({ id }) => id)) };
    },
  };
}

/** Some clients derive ids from content, so an id may be any string. It must be made safe to use as a database key. */
function withStorableId<Ref extends SessionRef>(ref: Ref): Ref {
  const id = indexableName(storable(ref.id));
  return id === ref.id ? ref : { ...ref, id, ownId: ref.id };
}

/** A reference to a session kept in one file and, perhaps, companions such as its subagents'. */
export function fileRef(id: string, file: FoundFile, companions: FoundFile[] = []): SessionRef {
  const all = [file, ...companions];
  return {
    id,
    path: file.path,
    fingerprint: digest(all.map(({ size, modified }) => `${size}:${modified}`).join()),
    modifiedAt: new Date(all.reduce((last, { modified }) => Math.max(last, modified), 0)).toISOString(),
  };
}

/** Keeps only the most recently written copy of each session. */
export function newestOfEach<Ref extends SessionRef>(refs: Ref[]): Ref[] {
  const newest = new Map<string, Ref>();
  for (const ref of refs) if (ref.modifiedAt > (newest.get(ref.id)?.modifiedAt ?? "")) newest.set(ref.id, ref);
  return [...newest.values()];
}

/** Runs a session's parser and collects its warnings. An unreadable main file throws, so that the session is retried. */
export function reading(path: string, read: (warnings: Warning[]) => Session | null): ParseResult {
  const warnings: Warning[] = [];
  try {
    return { session: read(warnings), warnings };
  } catch (cause) {
    if (cause instanceof LerimError) throw cause;
    const message = `${path} could not be read (${messageOf(cause)}). Check that it exists and is readable, then run: lerim ingest`;
    throw new LerimError("source_unreadable", message, { cause });
  }
}
