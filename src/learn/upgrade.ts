import type { Config } from "../core/config/config.js";
import { profileOrDefault } from "../core/config/find-profile.js";
import type { Profile } from "../core/config/profile.js";
import { ANONYMOUS, facesCustomers, isCustomerTurn, withCustomer } from "../core/customer.js";
import { asObject, tryJson } from "../core/json.js";
import { DURABLE_KINDS } from "../core/record.js";
import type { Scope } from "../core/scope.js";
import type { StoredSession } from "../core/session.js";
import { assignRecord, assignSession, markAsStaffs } from "../store/customers.js";
import { applyChanges } from "../store/records/record-changes.js";
import { listRecords } from "../store/records/records.js";
import { findScope, keepProfile } from "../store/scopes.js";
import { EVERY_ROW, findSessionHeader } from "../store/sessions/sessions.js";
import { readTurns } from "../store/sessions/turns.js";
import type { Store } from "../store/store.js";
import { takeSessionBacklog } from "../store/upgrade.js";
import { periodIn } from "../text/time/periods.js";
import { caseDetailsOf } from "./customers/case-details.js";
import { curateForSameCustomer, customerStatements } from "./customers/place.js";
import { sourceOf } from "./customers/policy-source.js";
import { rejudgeBacklog } from "./local/rejudge.js";
import { needsApproval } from "./similar.js";

/**
 * Processes the records and sessions that a migration or an import queued because SQL alone cannot upgrade them. Python Lerim's
 * records keep their status and dates.
 */
export function processBacklog(given: Store, config: Config): Promise<void> {
  return given.transaction(async (store) => {
    await rejudgeBacklog(store, config);
    for (const key of await takeSessionBacklog(store)) await findCustomer(store, key, config);
  });
}

/** Upgrades a session stored in an earlier format: identifies its customer, sets its scope's profile, and updates its records. */
async function findCustomer(store: Store, key: number, config: Config): Promise<void> {
  const header = await findSessionHeader(store, { keys: [key] });
  if (!header) return;
  const profile = profileOrDefault(header.profile, config);
  const [turns, scope] = [await readTurns(store, key), await findScope(store, header.scope_id)];
  const metadata = asObject(tryJson(header.metadata ?? ""));
  const { userId } = withCustomer({ id: header.session_id, cwd: null, startedAt: null, metadata, turns }, profile);
  if (facesCustomers(profile)) await keepProfile(store, header.scope_id, profile.id);
  await datePolicy(store, key, facesCustomers(profile) || userId !== undefined ? profile : undefined);
  if (userId === undefined || !scope) return;
  await assignSession(store, key, userId);
  const session = { ...header, user_id: userId, turns };
  await withdrawCaseRecords(store, session, scope, profile);
  for (const statement of customerStatements(session, scope, profile, await needsApproval(store, scope.scope_id, config))) {
    const citing = await listRecords(store, { citing: key, kinds: DURABLE_KINDS, status: "all" }, EVERY_ROW);
    if (!citing.some(({ body }) => body === statement.body))
      await applyChanges(store, await curateForSameCustomer(store, statement));
  }
}

/**
 * Sets the period of each of a session's records from the dates in its text. `served` is the profile if the session is with a
 * customer; records that quote another person are then marked as staff's.
 */
async function datePolicy(store: Store, key: number, served: Profile | undefined): Promise<void> {
  for (const record of await listRecords(store, { citing: key, kinds: DURABLE_KINDS, status: "all" }, EVERY_ROW)) {
    const {
      record_id: id,
      evidence: [first],
    } = record;
    if (served && first && record.whose === "person" && !isCustomerTurn(first, served)) await markAsStaffs(store, id);
    const set =
      record.starts_at || record.ends_at || record.origin === "import" ? undefined : periodIn(record.body, record.valid_from);
    if (!set?.starts_at && !set?.ends_at) continue;
    // Now that the record has a period, the records that it superseded are reinstated, and overridden only during that period.
    const replaced = await listRecords(store, { supersededBy: id, status: "all" }, EVERY_ROW);
    const ids = replaced.flatMap(({ record_id, status }) => (status === "active" ? record_id : []));
    const revived = {
      set: { valid_until: null, superseded_by_record_id: null },
      reason: `It holds outside the period of ${id}.`,
    };
    await applyChanges(store, [
      { type: "update", id, set: { ...set, overrides: ids.join(" ") || null }, reason: "Its words give it a period." },
      ...ids.map((other) => ({ type: "update" as const, id: other, ...revived })),
    ]);
  }
}

/**
 * Moves shared records that contain case details to the customer, and demotes to suggestions those that only the agent stated.
 */
async function withdrawCaseRecords(store: Store, session: StoredSession, scope: Scope, profile: Profile): Promise<void> {
  const detailIn = caseDetailsOf(session, profile);
  const filter = { citing: session.key, userId: null, kinds: DURABLE_KINDS, status: "all" } as const;
  for (const record of await listRecords(store, filter, EVERY_ROW)) {
    const { record_id: id, body, evidence, status, whose, reviewed_at } = record;
    const quotes = evidence.flatMap(({ session_key, quote }) => (session_key === session.key ? quote : []));
    if (scope.scope_type !== "user" && [body, ...quotes].some(detailIn))
      await assignRecord(store, id, session.user_id ?? ANONYMOUS);
    const isUnvouched = whose === "agent" && reviewed_at === null && record.origin !== "import";
    if (status === "active" && isUnvouched && !sourceOf(body, session, profile)) {
      const reason = "Only the agent said it, to a customer, so it waits for a review.";
      await applyChanges(store, [{ type: "update", id, set: { status: "suggested" }, reason }]);
    }
  }
}
