import { type Kysely, type RawBuilder, sql } from "kysely";
import { indexable, isCjkCharacter, stem, stemsOfUnfinished } from "../../text/words.js";
import { batches, type Indexed, type KeywordIndex } from "../store.js";
import type { Tables } from "../tables.js";
import { isIn } from "./partitions.js";

/** PostgreSQL's tsvector limits: a lexeme must be under 2 kB, and word positions stop at 16,383. */
const [LONGEST_WORD, LAST_POSITION] = [200, 16_383];
/** In characters. A tsvector holds at most 1 MB, and a character takes up to three bytes. */
const LONGEST_TEXT = 300_000;
/** For each term, `match` ranks only this many of the newest entries that contain it. */
const ENTRIES_PER_TERM = 1000;

// Every search scans the GIN index's whole pending list, so `gin_pending_list_limit` keeps that list short.
export function keywordSchema(name: string): string {
  return `
    create table ${name}_words (id bigint primary key, scope text not null, size integer not null, words tsvector not null);
    create index ${name}_words_by_word on ${name}_words using gin (words) with (gin_pending_list_limit = 256);
    create index ${name}_words_by_scope on ${name}_words (scope, id)`;
}

/** Lerim splits and stems the words itself, as SQLite's index does, so that both engines find the same entries. */
export function keywordIndex(db: Kysely<Tables>): KeywordIndex {
  return {
    async add(index, entries) {
      for (const batch of batches([...new Map(entries.map((entry) => [entry.id, entry])).values()])) {
        const texts = batch.map(({ text }) => lexemes(indexable(text).slice(0, LONGEST_TEXT)).slice(0, LAST_POSITION));
        const vectors = texts.map((words) => words.map((word, at) => `${word}:${at + 1}`).join(" "));
        await sql`insert into ${tableOf(index)} select * from unnest(${batch.map(({ id }) => id)}::bigint[],
            ${batch.map(({ scope }) => scope)}::text[], ${texts.map(({ length }) => length)}::int[], ${vectors}::tsvector[])
          on conflict (id) do update set scope = excluded.scope, size = excluded.size, words = excluded.words`.execute(db);
      }
    },
    async remove(index, ids) {
      if (ids.length > 0) await sql`delete from ${tableOf(index)} where id = any(${ids})`.execute(db);
    },
    async clear(index) {
      await sql`delete from ${tableOf(index)}`.execute(db);
    },
    async match(index, { terms, scopes, limit }) {
      const each = [...new Set(terms.map(phrase))].filter(Boolean);
      if (each.length === 0) return [];
      // One more query for all the terms together finds entries that are too old for the list of any single term.
      const lists = [...each, ...(each.length > 1 ? [each.join(" & ")] : [])].map(
        (query, at) => sql`(select ${sql.lit(at)} as term, * from (${latest(index, query, scopes, ENTRIES_PER_TERM)}) as held)`,
      );
      // BM25 among the entries found, with each term counted once.
      const ranked = sql<{ id: number; score: number }>`with hits as (${sql.join(lists, sql` union all `)}),
          totals as (select count(distinct id)::float8 as entries, avg(size)::float8 as usual from hits),
          weights as (select term, ln(1 + min(entries) / (count(*) + 0.5)::float8) as weight from hits, totals group by term)
        select id, sum(weight * 2.2 / (1.3 + 0.9 * size / usual)) as score from hits join weights using (term), totals
        group by id order by score desc, id limit ${limit}`;
      return (await ranked.execute(db)).rows;
    },
    async holding(index, { terms, unfinished, scopes, limit }) {
      const query = terms
        .map((term, at) => (unfinished && at === terms.length - 1 ? prefixQuery(term) : phrase(term)))
        .filter(Boolean)
        .join(" & ");
      if (query === "") return [];
      // Return the ids as one JSON row: the driver's cost per row is far higher than the server's.
      const listed = sql<{
        ids: number[] | null;
      }>`select json_agg(id) as ids from (${latest(index, query, scopes, limit)}) as held`;
      return (await listed.execute(db)).rows[0]?.ids ?? [];
    },
  };
}

function tableOf(index: Indexed): RawBuilder<unknown> {
  return sql.table(`${index}_words`);
}

function latest(index: Indexed, query: string, scopes: string[] | undefined, limit: number): RawBuilder<unknown> {
  const within = scopes ? sql`and ${isIn(scopes)}` : sql``;
  return sql`select id, size from ${tableOf(index)} where words @@ ${query}::tsquery ${within} order by id desc limit ${limit}`;
}

/** A text's stemmed words. They contain only letters and digits, so none can be read as tsquery syntax. */
function lexemes(text: string): string[] {
  const words = text.toLowerCase().match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
  return words.map((word) => stem(word.slice(0, LONGEST_WORD))).filter(Boolean);
}

/** A term as a tsquery phrase. CJK text is indexed in character pairs, so a single CJK character is searched as a prefix. */
function phrase(term: string): string {
  return lexemes(term).join(" <-> ") + (isCjkCharacter(term) ? ":*" : "");
}

function prefixQuery(term: string): string {
  const typed = lexemes(term).join(" <-> ");
  return typed && `(${[`${typed}:*`, ...stemsOfUnfinished(term).map(phrase)].join(" | ")})`;
}
