import type { Profile } from "../../core/config/profile.js";
import { isCustomerTurn, servesCustomers } from "../../core/customer.js";
import { type Change, DURABLE_KINDS } from "../../core/record.js";
import { OWNER_SCOPE, type Scope } from "../../core/scope.js";
import { replyBefore, type StoredSession } from "../../core/session.js";
import { asCompared, curate, isSameTurn, type Statement, supersede } from "../../curate/curate.js";
import { listRecords } from "../../store/records/records.js";
import { EVERY_ROW } from "../../store/sessions/sessions.js";
import type { Store } from "../../store/store.js";
import { evidenceOf } from "../evidence.js";
import { recordsToCompare } from "../similar.js";
import { statementOf } from "../statements.js";
import { caseDetailsOf } from "./case-details.js";
import { mayBeAboutOneCustomer } from "./doubtful-subject.js";
import { sourceOf } from "./policy-source.js";
import { selfStatementsIn, slotOf } from "./self-statements.js";

/**
 * The `user_id` to put on a record about the session's customer. It is null in a `user` scope other than the owner's, since the
 * whole scope is that customer's. Undefined if the session identifies no customer.
 */
export function holderOf({ user_id }: Pick<StoredSession, "user_id">, scope: Scope): { user_id: string | null } | undefined {
  if (user_id) return { user_id };
  return scope.scope_type === "user" && scope.scope_id !== OWNER_SCOPE.id ? { user_id: null } : undefined;
}

/**
 * In a session with a customer, decides whose record each statement becomes. General statements are shared, but the agent's are
 * only suggested unless a business document says the same. A statement with case details is kept for that customer if staff made
 * it, and is otherwise dropped.
 */
export function placeStatements(statements: Statement[], session: StoredSession, scope: Scope, profile: Profile): Statement[] {
  if (statements.length === 0 || !servesCustomers(session, profile)) return statements;
  const [detailIn, holder] = [caseDetailsOf(session, profile), holderOf(session, scope)];
  return statements.flatMap((statement): Statement[] => {
    const { body, evidence, byPerson } = statement;
    if ([body, ...evidence.map(({ quote }) => quote)].some(detailIn))
      return byPerson && holder ? [{ ...statement, ...holder, whose: "staff" }] : [];
    if (byPerson) return [{ ...statement, whose: "staff", ...(mayBeAboutOneCustomer(body) && { status: "suggested" }) }];
    return [
      sourceOf(body, session, profile)
        ? { ...statement, whose: "source" }
        : { ...statement, whose: "agent", status: "suggested" },
    ];
  });
}

/**
 * What the session's customer plainly says about themselves, as records for that customer only. `held` makes them suggestions.
 */
export function customerStatements(session: StoredSession, scope: Scope, profile: Profile, held: boolean): Statement[] {
  const holder = holderOf(session, scope);
  if (!holder || session.user_id === null) return [];
  return session.turns
    .filter((turn) => turn.state === "live" && isCustomerTurn(turn, profile))
    .flatMap((turn) =>
      selfStatementsIn(turn, replyBefore(session, turn)?.text).map(({ citations, ...draft }) => {
        const evidence = citations.map(({ quote }) => evidenceOf(session, turn, quote));
        const grounded = { ...draft, evidence, byPerson: true, unsure: turn.metadata?.unvouched };
        return { ...statementOf(grounded, session, scope, "local", held), ...holder, whose: "customer" as const };
      }),
    );
}

/** Curates a statement against only the records with the same `user_id`, so a customer's words never change shared policy. */
export async function curateForSameCustomer(store: Store, statement: Statement): Promise<Change[]> {
  const { scope_id, body, user_id = null, whose, status } = statement;
  const similar = await recordsToCompare(store, body, [scope_id], user_id);
  // A customer's statement cannot supersede what staff recorded about that customer.
  const changes = curate(statement, whose === "customer" ? similar.filter((one) => one.whose === whose) : similar);
  const [first] = changes;
  const slot = whose === "customer" && status === "active" && slotOf(body);
  if (!slot || first?.type !== "create") return changes;
  const own = await listRecords(store, { scopes: [scope_id], userId: user_id, kinds: DURABLE_KINDS }, EVERY_ROW);
  const added = asCompared(first.record);
  const rivals = own.filter((one) => one.whose === whose && slotOf(one.body) === slot && !isSameTurn(one, added));
  const untouched = rivals.filter((one) => !changes.some((change) => change.type === "supersede" && change.id === one.record_id));
  return [...changes, ...untouched.map((one) => (one.said_at > added.said_at ? supersede(added, one) : supersede(one, added)))];
}
