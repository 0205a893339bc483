import type { Kind } from "../../core/record.js";
import type { Applies } from "../../core/records/applies.js";
import type { Speaker } from "../../core/session.js";
import type { Store } from "../store.js";
import { matchingRecords, type RecordFilter } from "./records.js";

const QUOTES = 3;

/** The fields of a record that ranking needs, which are far cheaper to read than the whole record. */
export interface RankableRecord {
  key: number;
  record_id: string;
  scope_id: string;
  user_id: string | null;
  kind: Kind;
  /** The statement and its reason. */
  statement: string;
  /** The statement, then its best quotes. */
  text: string;
  applies: Applies;
  confidence: number;
  disputed: number;
  said_at: string;
  current: boolean;
  /** The keys of the sessions that the record quotes. */
  sessions: number[];
  byPerson: boolean;
}

interface Quote {
  quote: string;
  speaker: Speaker;
  session_key: number;
}

export async function readRankable(store: Store, filter: RecordFilter & { keys: number[] }): Promise<RankableRecord[]> {
  if (filter.keys.length === 0) return [];
  // Filter by scope in code, below: with a scope condition, SQLite scans the scope's whole index and does not look up the keys.
  const found = await matchingRecords(store, { ...filter, scopes: undefined })
    .select([
      "key",
      "record_id",
      "scope_id",
      "user_id",
      "kind",
      "title",
      "body",
      "why",
      "applies",
      "confidence",
      "disputed",
      "said_at",
      "status",
      "valid_until",
    ])
    .execute();
  const rows = found.filter(({ scope_id }) => !filter.scopes || filter.scopes.includes(scope_id));
  const quotes = new Map(rows.map(({ record_id }): [string, Quote[]] => [record_id, []]));
  const evidence = store.db.selectFrom("evidence").select(["record_id", "quote", "speaker", "session_key"]).orderBy("position");
  const cited = rows.length > 0 ? await evidence.where("record_id", "in", [...quotes.keys()]).execute() : [];
  for (const item of cited) quotes.get(item.record_id)?.push(item);

  return rows.map((row) => {
    const { key, record_id, scope_id, user_id, kind, title, body, why, confidence, disputed, said_at, status, valid_until } = row;
    const own = quotes.get(record_id) ?? [];
    const statement = withNew(body, [title.replace(/…$/, ""), why]);
    const best = own.slice(0, QUOTES).map(({ quote }) => quote);
    return {
      key,
      record_id,
      scope_id,
      user_id,
      kind,
      statement,
      text: withNew(statement, best),
      applies: JSON.parse(row.applies ?? "{}"),
      confidence,
      disputed,
      said_at,
      current: status === "active" && valid_until === null,
      sessions: [...new Set(own.map(({ session_key }) => session_key))],
      byPerson: own.length === 0 || own.some(({ speaker }) => speaker === "user"),
    };
  });
}

export async function recordKeys(store: Store, filter: RecordFilter): Promise<Set<number>> {
  return new Set((await matchingRecords(store, filter).select("key").execute()).map(({ key }) => key));
}

/** The corpus size for inverse document frequency. Over all scopes, the highest key is a close and cheap estimate. */
export async function countIndexedRecords(store: Store, scopes: string[] | undefined): Promise<number> {
  const query = scopes
    ? matchingRecords(store, { scopes, status: "all" }).select((eb) => eb.fn.countAll<number>().as("count"))
    : store.db.selectFrom("records").select((eb) => eb.fn.max("key").as("count"));
  return (await query.executeTakeFirst())?.count ?? 0;
}

function withNew(text: string, parts: (string | null)[]): string {
  return [text, ...parts.filter((part) => part && !text.includes(part))].join("\n");
}
