import { indexable, isCjkCharacter, stemsOfUnfinished } from "../../text/words.js";
import { everyCustomerIn, scopeOfPartition } from "../search/partitions.js";
import type { KeywordIndex } from "../store.js";
import type { Run } from "./driver.js";

export function keywordSchema(name: string): string {
  return `create virtual table ${name}_words using fts5(text, scope, content='', contentless_delete=1, tokenize='porter unicode61')`;
}

export function keywordIndex(run: Run): KeywordIndex {
  return {
    async add(index, entries) {
      const insert = `insert or replace into ${index}_words (rowid, text, scope) values (?, ?, ?)`;
      for (const { id, scope, text } of entries) run(insert, [BigInt(id), indexable(text), scopeWords(scope)]);
    },
    async remove(index, ids) {
      for (const id of ids) run(`delete from ${index}_words where rowid = ?`, [BigInt(id)]);
    },
    async clear(index) {
      run(`insert into ${index}_words (${index}_words) values ('delete-all')`);
    },
    async match(index, { terms, scopes, limit }) {
      if (terms.length === 0 || scopes?.length === 0) return [];
      const table = `${index}_words`;
      const select = `select rowid as id, -bm25(${table}, 1, 0) as score from ${table} where ${table} match ? order by score desc limit ?`;
      return run(select, [within(scopes, `text: ${joined(terms, "OR")}`), limit]) as { id: number; score: number }[];
    },
    async holding(index, { terms, unfinished, scopes, limit }) {
      if (terms.length === 0 || scopes?.length === 0) return [];
      const latest = `select rowid as id from ${index}_words where ${index}_words match ? order by rowid desc limit ?`;
      // Return the ids as one JSON row: the driver's cost per row is far higher than SQLite's.
      const [row] = run(`select json_group_array(id) as ids from (${latest})`, [
        within(scopes, unfinished ? prefixQuery(terms) : joined(terms, "AND")),
        limit,
      ]);
      return JSON.parse((row as { ids: string }).ids);
    },
  };
}

// A scope is indexed as a single token in its own column, so FTS5 can filter by scope before ranking.
function scopeWord(scope: string): string {
  return `${scope.replace("*", "all").replace(/[^a-z0-9]/gi, "")}0`;
}

function scopeWords(partition: string): string {
  const scope = scopeOfPartition(partition);
  return scope === partition ? scopeWord(scope) : `${scopeWord(partition)} ${scopeWord(everyCustomerIn(scope))}`;
}

function within(scopes: string[] | undefined, query: string): string {
  return scopes ? `${query} AND scope: ${joined(scopes.map(scopeWord), "OR")}` : query;
}

/**
 * Joins terms into an FTS5 query, quoting each so that it is never read as syntax. CJK text is indexed in character pairs, so a
 * single CJK character is searched as a prefix.
 */
function joined(terms: string[], operator: "AND" | "OR"): string {
  return `(${terms.map((term) => `"${term.replaceAll('"', '""')}"${isCjkCharacter(term) ? "*" : ""}`).join(` ${operator} `)})`;
}

function prefixQuery(terms: string[]): string {
  const last = terms.at(-1) ?? "";
  const forms = [`"${last.replaceAll('"', '""')}"*`, ...stemsOfUnfinished(last).map((stem) => `"${stem}"`)].join(" OR ");
  return `text: (${terms.length > 1 ? `${joined(terms.slice(0, -1), "AND")} AND ` : ""}(${forms}))`;
}
