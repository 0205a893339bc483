import { resolve } from "node:path";
import { findRepository } from "../../core/projects/git.js";
import { listRecords, type RecordFilter, withoutKey } from "../../store/records/records.js";
import { listTriggers } from "../../store/records/triggers.js";
import type { Store } from "../../store/store.js";
import { fitOf } from "../triggers/match.js";
import { pathInRepository } from "../triggers/tool-use.js";
import type { RecordHit } from "./search.js";

const LONGEST_PATH = 1024;
/** The quotes, `@` and line numbers around a path that was copied from a message, an editor or a stack trace. */
const AROUND = /^["'`@]+|(?::\d+(?::\d+)?|#L\d+(?:-L?\d+)?)?["'`]*$/g;

/** If the query is a path, puts the records that apply to that file, most specific glob first, ahead of the rest of `found`. */
export async function withFileRecordsFirst(
  store: Store,
  { query, cwd }: { query: string; cwd: string },
  filter: RecordFilter,
  found: RecordHit[],
  limit: number,
): Promise<RecordHit[]> {
  const typed = query.length > LONGEST_PATH ? "" : query.trim().replace(AROUND, "").replaceAll("\\", "/");
  if (!/^(?:\S+$|\S*\/)/.test(typed)) return found;
  const use = { read: pathsMeant(typed, cwd), edited: [], commands: [], output: "" };
  // A word with no dot or slash is a topic, not a path, unless a glob ends in exactly that name, such as `Makefile`.
  const counts = (glob: string): boolean => /[./]/.test(typed) || glob.split("/").at(-1) === typed;
  const ids = (await listTriggers(store, filter))
    .map(({ id, files = [] }) => ({ id, fit: fitOf({ files: files.filter(counts) }, use) }))
    .filter(({ fit }) => fit > 0)
    .sort((a, b) => b.fit - a.fit)
    .slice(0, limit)
    .map(({ id }) => id);
  if (ids.length === 0) return found;
  const records = await listRecords(store, { ids, status: "all" }, { limit });
  const own = records
    .sort((a, b) => ids.indexOf(a.record_id) - ids.indexOf(b.record_id))
    .map((record) => ({
      ...withoutKey(record),
      score: (found[0]?.score ?? 0) + 1,
      sources: ["file", ...(found.find(({ record_id }) => record_id === record.record_id)?.sources ?? [])],
    }));
  return [...own, ...found.filter(({ record_id }) => !ids.includes(record_id))].slice(0, limit);
}

/** The repository-relative paths that `typed` may mean: it is resolved from both the working folder and the root. */
function pathsMeant(typed: string, cwd: string): string[] {
  const own = findRepository(cwd, "");
  return [cwd, own?.worktree ?? cwd].flatMap((from) => pathInRepository(resolve(from, typed), cwd, own) ?? []);
}
