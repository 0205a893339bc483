import type { Config } from "../core/config/config.js";
import { findProfile } from "../core/config/find-profile.js";
import { isCustomerTurn, servesCustomers } from "../core/customer.js";
import type { DurableKind, MemoryRecord, StoredEvidence } from "../core/record.js";
import type { StoredSession } from "../core/session.js";
import { listPendingQuotes, removePendingQuote } from "../store/records/pending-quotes.js";
import { applyChanges } from "../store/records/record-changes.js";
import { findRecord, listRecords } from "../store/records/records.js";
import type { Store } from "../store/store.js";
import { locateQuote } from "../text/quotes.js";
import { authorityOf } from "./authority.js";
import { isSupported } from "./claim-support.js";
import { caseDetailsOf } from "./customers/case-details.js";
import { sourceOf } from "./customers/policy-source.js";
import { evidenceOf, keepGrounded } from "./evidence.js";
import { whyNotTheirs } from "./reading/changes/customers.js";
import { recurate } from "./similar.js";

/** Activates the records whose pending quote occurs in this session and supports them. Returns how many. */
export async function confirmPendingQuotes(store: Store, session: StoredSession, config: Config): Promise<number> {
  let confirmed = 0;
  for (const { record_id, quote } of await listPendingQuotes(store, [session.scope_id])) {
    const record = await findRecord(store, record_id);
    const evidence = record?.status === "suggested" ? evidenceFor(record, quote, session, config) : undefined;
    if (record?.status !== "suggested" || evidence) await removePendingQuote(store, record_id);
    if (!record || !evidence) continue;

    const said = evidence.at ?? session.started_at ?? record.valid_from;
    const set = { status: "active", valid_from: said } as const;
    await applyChanges(store, [{ type: "update", id: record_id, set, evidence: [evidence], reason: "Its quote was found." }], {
      session: session.session_id,
    });
    await archiveLocalDuplicates(store, record_id, evidence);
    const stored = await findRecord(store, record_id);
    if (stored) await applyChanges(store, await recurate(store, stored), { session: session.session_id });
    confirmed += 1;
  }
  return confirmed;
}

function evidenceFor(
  { kind, title, body, user_id }: MemoryRecord,
  wanted: string,
  session: StoredSession,
  config: Config,
): StoredEvidence | undefined {
  const profile = findProfile(session.profile, config);
  const detailIn = servesCustomers(session, profile) ? caseDetailsOf(session, profile) : undefined;
  if (user_id === null ? detailIn && [body, wanted].some(detailIn) : user_id !== session.user_id) return undefined;
  for (const turn of session.turns.toReversed()) {
    if (user_id !== null && isCustomerTurn(turn, profile) && !turn.metadata?.unvouched && turn.state === "live") {
      const quote = locateQuote(turn.text, wanted);
      if (quote && !whyNotTheirs(body, [{ session, turn, quote, voice: "none" }], profile))
        return evidenceOf(session, turn, quote);
    }
    const quote = authorityOf(turn, profile) === "none" ? undefined : locateQuote(turn.text, wanted);
    if (!quote) continue;
    const draft = { kind: kind as DurableKind, title, body, citations: [{ turn: turn.turn, quote }] };
    const [grounded] = keepGrounded([draft], session, profile);
    if (detailIn && !grounded?.byPerson && !sourceOf(body, session, profile)) continue;
    if (grounded && !grounded.unvouched && isSupported(draft, session, profile)) return grounded.evidence[0];
  }
  return undefined;
}

/** Archives, as repeats of record `id`, the records that the local extractor made from the same quote. */
async function archiveLocalDuplicates(store: Store, id: string, { session_key, turn, quote }: StoredEvidence): Promise<void> {
  const citing = await listRecords(store, { citing: session_key, status: "all" }, { limit: 10_000 });
  const duplicates = citing.filter(({ origin, kind, status, reviewed_at, evidence }) => {
    const same =
      evidence.length === 1 &&
      evidence[0]?.turn === turn &&
      evidence[0].quote.includes(quote) &&
      2 * quote.length > evidence[0].quote.length;
    return same && origin === "local" && kind !== "episode" && status !== "archived" && reviewed_at === null;
  });
  const set = { status: "archived", superseded_by_record_id: id } as const;
  await applyChanges(
    store,
    duplicates.map(({ record_id }) => ({ type: "archive", id: record_id, set, reason: `A repeat of ${id}.` })),
  );
}
