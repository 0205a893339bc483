import { type RawBuilder, type SqlBool, sql } from "kysely";

/** True of a record that is within its period, and that no other overrides at that time. */
export function isInForce(at: string): RawBuilder<SqlBool> {
  return sql`(${isWithin("records", at)} and ${overriderAt(at)} is null)`;
}

/** The id of the record that overrides the current `records` row at `at`. `overrides is not null` selects a partial index. */
export function overriderAt(at: string): RawBuilder<string | null> {
  return sql`(select min(newer.record_id) from records as newer
    where newer.overrides is not null and newer.scope_id = records.scope_id and newer.status = 'active'
    and ${isWithin("newer", at)} and coalesce(newer.superseded_by_record_id, '') <> records.record_id
    and newer.overrides like '%' || records.record_id || '%')`;
}

function isWithin(table: string, at: string): RawBuilder<SqlBool> {
  return sql`${at} between coalesce(${sql.table(table)}.starts_at, ${at}) and coalesce(${sql.table(table)}.ends_at, ${at})`;
}
