import { BARE_USERS, CUSTOMERS } from "../core/config/bundled-profiles.js";
import { isCustomerTurn } from "../core/customer.js";
import { holdsIn, newTombstone, sessionHash, type Tombstone, withItsCustomer } from "../core/forgetting/tombstone.js";
import { digest } from "../core/hash.js";
import { DURABLE_KINDS } from "../core/record.js";
import { OWNER_SCOPE, type Scope, scopeOf } from "../core/scope.js";
import { caseDetailsOf } from "../learn/customers/case-details.js";
import { detachQuotes } from "../store/customers.js";
import type { Rows } from "../store/forget/mentions.js";
import { findRecords, listRecordIds, listRecords } from "../store/records/records.js";
import { findScope } from "../store/scopes.js";
import { EVERY_ROW, findSessionHeaders, listSessions, type SessionHeader } from "../store/sessions/sessions.js";
import { readTurns } from "../store/sessions/turns.js";
import type { Store } from "../store/store.js";
import type { Marks } from "./marks.js";

/** The `scope_id` of a customer's tombstone when the erasure covers every scope. */
const EVERY_SCOPE = "all";

/**
 * A customer's sessions and records in `scopes` (default: all), and everything in the scope `user:<userId>`, returned as `own`.
 */
export async function rowsOfCustomer(
  store: Store,
  userId: string,
  scopes: string[] | undefined,
): Promise<Rows & { own?: Scope }> {
  const { scope_id } = scopeOf("user", userId);
  const isCovered = scope_id !== OWNER_SCOPE.id && (scopes?.includes(scope_id) ?? true);
  const own = isCovered ? await findScope(store, scope_id) : undefined;
  const rows: Rows = { sessions: [], records: [] };
  for (const filter of [{ scopes, userId }, ...(own ? [{ scopes: [scope_id] }] : [])]) {
    rows.sessions.push(...(await listSessions(store, { ...filter, quoted: true }, EVERY_ROW)).map(({ key }) => key));
    rows.records.push(...(await listRecordIds(store, { ...filter, status: "all", everyone: true })));
  }
  return { sessions: [...new Set(rows.sessions)], records: [...new Set(rows.records)], own };
}

/** The tombstones that erase a customer. Turns get none, since the same sentences occur in other customers' conversations. */
export async function markCustomer(store: Store, userId: string, scopes: string[] | undefined): Promise<Marks> {
  const { own, ...named } = await rowsOfCustomer(store, userId, scopes);
  const customer = (scope: string): Tombstone => ({
    ...newTombstone("customer", digest(userId), scope),
    detail: String(Date.now()),
  });
  const [sessions, records] = [await findSessionHeaders(store, named.sessions), await findRecords(store, named.records)];
  const tombstones = [
    ...(scopes?.map((scope) => ({ ...customer(scope), spared: "*" })) ?? [customer(EVERY_SCOPE)]),
    ...sessions.map((session) => ({
      ...newTombstone("session", sessionHash(session), session.scope_id),
      detail: withItsCustomer(userId),
    })),
    ...records.map(({ record_id, scope_id }) => newTombstone("record", digest(record_id), scope_id)),
    ...(own ? [{ ...newTombstone("scope", own.scope_id, own.scope_id), detail: String(Date.now()) }] : []),
  ];
  return { tombstones, named };
}

/** Whether a row, stored at the time `since`, belongs to a customer whom one of the tombstones erased at or after that time. */
export function isOfErasedCustomer(
  tombstones: Tombstone[],
  row: { scope_id: string; user_id: string | null },
  since: string,
): boolean {
  const hash = row.user_id && digest(row.user_id);
  return tombstones.some(
    (tombstone) =>
      tombstone.kind === "customer" &&
      tombstone.hash === hash &&
      holdsIn(tombstone, row.scope_id) &&
      since <= tombstone.forgotten_at,
  );
}

/**
 * Before a customer's session is deleted, moves the quotes that shared records take from it to a placeholder session with no
 * turns and no customer, unless they have case details. So a rule that staff gave in a ticket outlives the ticket.
 */
export async function keepSharedQuotes(store: Store, header: SessionHeader): Promise<void> {
  const records = await listRecords(store, { citing: header.key, userId: null, kinds: DURABLE_KINDS, status: "all" }, EVERY_ROW);
  if (records.length === 0) return;
  const turns = await readTurns(store, header.key);
  // No profile is available when a backup is purged, so customers are recognised by the usual role names.
  const outsiders = { outsiders: [...CUSTOMERS, ...BARE_USERS] };
  const detailIn = caseDetailsOf({ ...header, turns }, outsiders);
  const kept = records
    .filter(
      ({ scope_type, body, whose, status }) =>
        scope_type !== "user" && (whose !== "agent" || status === "active") && !detailIn(body),
    )
    .flatMap(({ record_id, evidence, whose }) =>
      evidence
        .filter(
          (item) =>
            item.session_key === header.key && !detailIn(item.quote) && (whose === "staff" || !isCustomerTurn(item, outsiders)),
        )
        .map(({ turn, quote }) => ({ record_id, turn, quote })),
    );
  if (kept.length > 0) await detachQuotes(store, header, kept);
}
