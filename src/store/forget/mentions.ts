import { type Expression, type SqlBool, sql } from "kysely";
import { wordsIn } from "../../core/forgetting/phrases.js";
import { batches, type Store } from "../store.js";
import { WORDING } from "./erasure.js";

/** The columns of a table that may repeat what someone said, and the one that says whose they are. */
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
/** Each pattern is another pass over a text. Past so many, handing the text over is cheaper. */
const MOST_PATTERNS = 32;
/** Each batch is a pass over all turns. */
const FINGERPRINTS_AT_ONCE = 10_000;

/** All that hold one of the phrases anywhere, and some that do not. No text leaves the database. */
export async function mentioning<Kind extends keyof Rows>({ db }: Store, kind: Kind, phrases: string[]): Promise<Rows[Kind]> {
  const owners = new Set<unknown>();
  for (const [table, owner, columns] of PLACES[kind]) {
    const query = sql<{ owner: unknown }>`select distinct ${sql.ref(owner)} as owner from ${sql.table(table)}
      where ${mayMention(columns, phrases)}`;
    for (const row of (await query.execute(db)).rows) owners.add(row.owner);
  }
  return [...owners] as Rows[Kind];
}

/** Those among a few sessions or records of which any text passes a test. */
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

/** True of every row that holds a phrase in one of these columns, whatever its case and punctuation, and of few others. */
export function mayMention(columns: string[], phrases: string[]): Expression<SqlBool> {
  const patterns = [...new Set(phrases.map(patternOf))];
  if (patterns.length === 0 || patterns.length > MOST_PATTERNS) return sql.lit(patterns.length > 0);
  const text = sql.join(
    columns.map((column) => sql`coalesce(${sql.ref(column)}, '')`),
    sql` || ' ' || `,
  );
  // JSON from other programs may spell any letter as an escape.
  const escaped = sql`(${text}) like ${"%\\u%"} escape '!'`;
  return sql`(${sql.join([...patterns.map((pattern) => sql`lower(${text}) like ${pattern}`), escaped], sql` or `)})`;
}

/**
 * A phrase's longest words, in their order. The engines lower only ASCII, so any other letter that has a capital is a wildcard.
 * So is `k`, which the Kelvin sign lowers to, and the dotted `i` that `İ` lowers to stands for one character or two.
 */
function patternOf(phrase: string): string {
  const words = wordsIn(phrase);
  const longest = words.toSorted((a, b) => b.length - a.length).slice(0, WORDS_IN_A_PATTERN);
  const chosen = words.filter((word) => longest.includes(word)).slice(0, WORDS_IN_A_PATTERN);
  return `%${chosen.join("%")}%`.replaceAll("i\u0307", "%").replace(/k|(?![a-z])\p{Changes_When_Uppercased}/gu, "_");
}
