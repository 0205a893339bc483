import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Session } from "../../src/core/session.js";
import { openSqlite } from "../../src/runtime/sqlite.js";
import { SOURCES } from "../../src/sources/index.js";
import type { Source } from "../../src/sources/source.js";
import { scratchFolder } from "./scratch.js";

export function sourceNamed(id: string): Source {
  const found = SOURCES.find((source) => source.id === id);
  if (!found) throw new Error(`No source has the id ${id}.`);
  return found;
}

/** A scratch copy of a store, in which each `name.sql` has become the database `name`. */
export function copyStore(folder: string): string {
  const copy = scratchFolder();
  cpSync(folder, copy, { recursive: true });
  const paths = readdirSync(copy, { recursive: true, encoding: "utf8" }).map((name) => join(copy, name));
  for (const path of [copy, ...paths]) chmodSync(path, statSync(path).isDirectory() ? 0o700 : 0o600);
  for (const path of paths.filter((path) => path.endsWith(".sql"))) {
    const name = path.slice(0, -".sql".length);
    const database = openSqlite(/\.(?:db|vscdb|sqlite)$/.test(name) ? name : `${name}.db`);
    database.exec(readFileSync(path, "utf8"));
    database.close();
    rmSync(path);
  }
  return copy;
}

/** Every session under the roots, in order of id, and every warning on the way. */
export function readStore(source: Source, roots: string[]) {
  const listing = source.scan(roots);
  const refs = listing.refs.sort((a, b) => (a.id < b.id ? -1 : 1));
  const readings = refs.map((ref) => source.read(ref));
  return {
    refs,
    sessions: readings.flatMap(({ session }) => session ?? []),
    warnings: [...listing.warnings, ...readings.flatMap(({ warnings }) => warnings)],
  };
}

export function humanMessages(session: Session | null | undefined): string[] {
  return (session?.turns ?? []).filter(({ speaker, rewound }) => speaker === "user" && !rewound).map(({ text }) => text);
}
