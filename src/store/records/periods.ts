import { type RawBuilder, type SqlBool, sql } from "kysely";

/** True of a record that is within its period, and that no other overrides at that time. */
export function isInForce(at: string): RawBuilder<SqlBool> {
  // This subquery runs once. In a store with no override, it saves running the correlated one for each row.
  const noOverrides = sql`not exists (select 1 from records where overrides is not null)`;
  return sql`(${isWithin("records", at)} and (${noOverrides} or ${overriderAt(at)} is null))`;
}

/** The id of the record that overrides the current `records` row at `at`. `overrides is not null` selects a partial index. */
export function overriderAt(at: string): RawBuilder<string | null> {
  return sql`(select min(newer.record_id) from records as newer
    where newer.overrides is not null and newer.scope_id = records.scope_id and newer.status = 'active'
    and ${isWithin("newer", at)} and coalesce(newer.superseded_by_record_id, '') <> records.record_id
    and newer.overrides like '%' || records.record_id || '%')`;
}

function isWithin(table: string, at: string): RawBuilder<SqlBool> {
  const [start, end] = [sql.ref(`${table}.starts_at`), sql.ref(`${table}.ends_at`)];
  return sql`(${start} is null or ${start} <= ${at}) and (${end} is null or ${end} >= ${at})`;
}
