import { type RawBuilder, sql } from "kysely";
import { isEveryCustomer } from "../search/partitions.js";

/** A SQL condition that is true of an index row in one of these partitions. */
export function isIn(partitions: string[]): RawBuilder<unknown> {
  const exact = partitions.filter((one) => !isEveryCustomer(one));
  const wide = partitions.filter(isEveryCustomer).map((one) => sql`starts_with(scope, ${one.slice(0, -1)})`);
  return sql`(${sql.join([exact.length === 1 ? sql`scope = ${exact[0]}` : sql`scope = any(${exact})`, ...wide], sql` or `)})`;
}
