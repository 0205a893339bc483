import { type Expression, type SqlBool, sql } from "kysely";
import { wordsIn } from "../../core/forgetting/phrases.js";
import { batches, type Store } from "../store.js";
import { WORDING } from "./erasure.js";

/** A table, its column that identifies the owning session or record, and its columns that may hold what someone said. */
type Place = [table: string, owner: string, columns: string[]];

const PLACES = {
  sessions: [
    ["sessions", "key", ["title", "metadata"]],
    ["turns", "session_key", ["text", "metadata"]],
  ],
  records: [
    ["records", "record_id", [...WORDING, "imported_refs"]],
    ["evidence", "record_id", ["quote"]],
    ["versions", "record_id", ["state", "change_reason"]],
    ["feedback", "record_id", ["note"]],
    ["proposals", "record_id", ["quote"]],
  ],
} satisfies Record<string, Place[]>;

/** Sessions by their keys, and records by their ids. */
export interface Rows {
  sessions: number[];
  records: string[];
}

export const NO_ROWS: Rows = { sessions: [], records: [] };

const WORDS_IN_A_PATTERN = 4;
/** Each LIKE pattern scans the text again. With more patterns than this, it is cheaper to match every row and filter in code. */
const MOST_PATTERNS = 32;
/** Large, because each batch scans the whole `turns` table. */
const FINGERPRINTS_AT_ONCE = 10_000;

/** The sessions or records that may contain one of the phrases. Filters in SQL: it misses none, but has false positives. */
export async function mentioning<Kind extends keyof Rows>({ db }: Store, kind: Kind, phrases: string[]): Promise<Rows[Kind]> {
  const owners = new Set<unknown>();
  for (const [table, owner, columns] of PLACES[kind]) {
    const query = sql<{ owner: unknown }>`select distinct ${sql.ref(owner)} as owner from ${sql.table(table)}
      where ${mayMention(columns, phrases)}`;
    for (const row of (await query.execute(db)).rows) owners.add(row.owner);
  }
  return [...owners] as Rows[Kind];
}

/** The sessions or records in `among` (a short list) that have a text column for which `passes` is true. */
export async function withText<Kind extends keyof Rows>(
  { db }: Store,
  kind: Kind,
  among: Rows[Kind][number][],
  passes: (text: string) => boolean,
): Promise<Rows[Kind]> {
  const owners = new Set<unknown>();
  for (const [table, key, columns] of PLACES[kind]) {
    const query = sql<Record<string, unknown>>`select ${sql.ref(key)} as owner, ${sql.join(columns.map(sql.ref))}
      from ${sql.table(table)} where ${sql.ref(key)} in (${sql.join(among)})`;
    for (const { owner, ...texts } of (await query.execute(db)).rows)
      if (!owners.has(owner) && Object.values(texts).some((text) => typeof text === "string" && passes(text))) owners.add(owner);
  }
  return [...owners] as Rows[Kind];
}

/** The keys of the sessions that still hold the text of any of these turns. */
export async function sessionsWithTurns({ db }: Store, fingerprints: string[]): Promise<number[]> {
  const kept = db.selectFrom("turns").select("session_key").distinct().where("state", "!=", "erased");
  const found: { session_key: number }[][] = [];
  for (const batch of batches(fingerprints, FINGERPRINTS_AT_ONCE))
    found.push(await kept.where("fingerprint", "in", batch).execute());
  return found.flat().map(({ session_key }) => session_key);
}

/**
 * A SQL prefilter: true of every row that has one of the phrases in these columns, ignoring case and punctuation, and of a few
 * rows that do not.
 */
export function mayMention(columns: string[], phrases: string[]): Expression<SqlBool> {
  const patterns = [...new Set(phrases.map(patternOf))];
  if (patterns.length === 0 || patterns.length > MOST_PATTERNS) return sql.lit(patterns.length > 0);
  const text = sql.join(
    columns.map((column) => sql`coalesce(${sql.ref(column)}, '')`),
    sql` || ' ' || `,
  );
  // JSON from other programs may write any letter as a `\u` escape, so a row that has such an escape always matches.
  const escaped = sql`(${text}) like ${"%\\u%"} escape '!'`;
  return sql`(${sql.join([...patterns.map((pattern) => sql`lower(${text}) like ${pattern}`), escaped], sql` or `)})`;
}

/**
 * A LIKE pattern of a phrase's longest words, in order. SQL's `lower()` handles only ASCII here, so other cased letters become
 * `_`. So does `k`, which may be a lowered Kelvin sign. A lowered `İ` becomes `%`, as the stored text has one character or two
 * for it.
 */
function patternOf(phrase: string): string {
  const words = wordsIn(phrase);
  const longest = words.toSorted((a, b) => b.length - a.length).slice(0, WORDS_IN_A_PATTERN);
  const chosen = words.filter((word) => longest.includes(word)).slice(0, WORDS_IN_A_PATTERN);
  return `%${chosen.join("%")}%`.replaceAll("i\u0307", "%").replace(/k|(?![a-z])\p{Changes_When_Uppercased}/gu, "_");
}
