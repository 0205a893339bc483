import { type Kysely, type RawBuilder, sql } from "kysely";
import { LerimError, messageOf } from "../../core/errors.js";
import { batches, type Indexed, type VectorIndex, type VectorQuery } from "../store.js";
import type { Tables } from "../tables.js";
import { isIn } from "./partitions.js";

/** pgvector's limit on the rows of one index scan. If `accepts` rejects all of them, vector search finds nothing. */
const MOST_SCANNED = 20_000;
/** Scopes with fewer vectors than this are scanned exactly, which is faster than an HNSW search through other scopes' vectors. */
const EXACT_SCAN_LIMIT = 20_000;

type Scored = [id: number, cosine: number];

/** The vector column has no fixed dimension, because the embedding model is not known yet. */
export function vectorSchema(name: string): string {
  return `
    create table ${name}_vectors (id bigint primary key, scope text not null, vector halfvec not null);
    create index ${name}_vectors_by_scope on ${name}_vectors (scope)`;
}

export async function installVectors(db: Kysely<Tables>): Promise<void> {
  const remedy = "Install pgvector 0.8 or later on the server, and have a superuser run: create extension vector";
  await sql`create extension if not exists vector`.execute(db).catch((cause) => {
    if (cause instanceof LerimError) throw cause;
    throw new LerimError("store_unavailable", `The database lacks pgvector (${messageOf(cause)}). ${remedy}`, { cause });
  });
  const old = sql`select from pg_extension where extname = 'vector' and string_to_array(extversion, '.')::int[] < '{0,8}'`;
  if ((await old.execute(db)).rows.length > 0)
    throw new LerimError(
      "store_unavailable",
      "The database's pgvector is older than 0.8. Upgrade it, and run: alter extension vector update",
    );
}

export function vectorIndex(db: Kysely<Tables>): VectorIndex {
  return {
    async add(index, entries) {
      for (const batch of batches(entries)) {
        await sql`insert into ${tableOf(index)} select * from unnest(${batch.map(({ id }) => id)}::bigint[],
          ${batch.map(({ scope }) => scope)}::text[], ${batch.map(({ vector }) => toSql(vector))}::halfvec[])`.execute(db);
      }
      if (entries[0]) await ensureGraph(db, index, entries[0].vector.length);
    },
    async remove(index, ids) {
      if (ids.length > 0) await sql`delete from ${tableOf(index)} where id = any(${ids})`.execute(db);
    },
    async clear(index) {
      await sql`drop index if exists ${sql.id(graphOf(index))}`.execute(db);
      await sql`delete from ${tableOf(index)}`.execute(db);
    },
    async similar(index, query) {
      const { accepts = () => true, limit } = query;
      const exact = query.scopes !== undefined && (await countUpTo(db, index, query.scopes, EXACT_SCAN_LIMIT)) < EXACT_SCAN_LIMIT;
      for (let scanned = limit; ; scanned = Math.min(MOST_SCANNED, scanned * 8)) {
        const { nearest, wanted } = await scan(db, index, query, scanned, exact);
        const accepted = nearest.filter(([id]) => accepts(id)).slice(0, limit);
        if (accepted.length === limit || nearest.length < scanned || scanned >= MOST_SCANNED)
          return new Map([...wanted, ...accepted]);
      }
    },
  };
}

/**
 * Creates the HNSW index with the first vectors, since it needs their dimension. It checks for the index with a query, because
 * even `create index if not exists` locks the table.
 */
async function ensureGraph(db: Kysely<Tables>, index: Indexed, width: number): Promise<void> {
  if ((await sql`select where to_regclass(${graphOf(index)}) is not null`.execute(db)).rows.length > 0) return;
  const column = sql`(vector::halfvec(${sql.lit(width)})) halfvec_cosine_ops`;
  await sql`create index ${sql.id(graphOf(index))} on ${tableOf(index)} using hnsw (${column})`.execute(db);
}

async function countUpTo(db: Kysely<Tables>, index: Indexed, scopes: string[], most: number): Promise<number> {
  const held = sql`select from ${tableOf(index)} where ${isIn(scopes)} limit ${most}`;
  return (await sql<{ count: number }>`select count(*) from (${held}) as held`.execute(db)).rows[0]?.count ?? 0;
}

async function scan(
  db: Kysely<Tables>,
  index: Indexed,
  { vector, scopes, also }: VectorQuery,
  limit: number,
  exact: boolean,
): Promise<{ nearest: Scored[]; wanted: Scored[] }> {
  const distance = sql`vector::halfvec(${sql.lit(vector.length)}) <=> ${toSql(vector)}::halfvec`;
  const scored = sql`select id, ${distance} as distance from ${tableOf(index)}`;
  const listed = sql`select coalesce(json_agg(json_build_array(id, 1 - distance) order by distance), '[]')`;
  const within = scopes ? sql`where ${isIn(scopes)}` : sql``;
  // The HNSW index is used only to order by the bare distance, so `+ 0` forces an exact scan.
  const order = exact ? sql`(${distance}) + 0` : sql`distance`;
  const both = sql<{ nearest: Scored[]; wanted: Scored[] }>`select
    (${listed} from (${scored} ${within} order by ${order} limit ${limit}) as found) as nearest,
    (${listed} from (${scored} where id = any(${also})) as found) as wanted`;
  return (await both.execute(db)).rows[0] ?? { nearest: [], wanted: [] };
}

function tableOf(index: Indexed): RawBuilder<unknown> {
  return sql.table(`${index}_vectors`);
}

function graphOf(index: Indexed): string {
  return `${index}_vectors_graph`;
}

function toSql(vector: Float32Array): string {
  return `[${Array.from(vector, (value) => value.toFixed(5)).join()}]`;
}
