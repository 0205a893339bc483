import type { Config } from "../core/config/config.js";
import { findProfile } from "../core/config/find-profile.js";
import type { Profile } from "../core/config/profile.js";
import { LerimError } from "../core/errors.js";
import { type Change, DURABLE_KINDS, type MemoryRecord, STARTING_CONFIDENCE } from "../core/record.js";
import type { StoredSession } from "../core/session.js";
import { now } from "../core/time.js";
import type { Statement } from "../curate/curate.js";
import { curateForSameCustomer, customerStatements, placeStatements } from "../learn/customers/place.js";
import { demoteUnvouched } from "../learn/disowned.js";
import { episodeChanges } from "../learn/episodes.js";
import { keepGrounded } from "../learn/evidence.js";
import { addLearnt, type Learnt, nothingLearnt, tally } from "../learn/learnt.js";
import { extractLocally, resumeAfterTurn } from "../learn/local/index.js";
import { suggestForOwner } from "../learn/owner-preferences.js";
import { confirmPendingQuotes } from "../learn/pending-quotes.js";
import { beforeReading } from "../learn/reading-conversation.js";
import { needsApproval, reinstatements } from "../learn/similar.js";
import { statementOf } from "../learn/statements.js";
import { actingFor, actorName, withCustomers } from "../store/acting.js";
import { latestTombstone } from "../store/forget/tombstones.js";
import { markRead } from "../store/readings.js";
import { applyChanges } from "../store/records/record-changes.js";
import { listRecords } from "../store/records/records.js";
import { findScope } from "../store/scopes.js";
import { markExtracted, readSession } from "../store/sessions/sessions.js";
import type { Store } from "../store/store.js";
import type { Captures } from "./capture/capture.js";
import { learnHabits } from "./learn-habits.js";
import { scheduleReading } from "./read-due.js";

const WITHDRAWN = "The session no longer supports it.";

export interface LearnOptions {
  config: Config;
  /** A model is about to read the session, so the local extractor skips its turns. */
  leftToReader?: boolean;
  /** The name of the token that submitted the session. Changes are attributed to it and limited to the session's scope. */
  changedBy?: string | null;
  /** What this ingest captured. If it shows that the session has only gained turns, only the new turns are extracted. */
  captures?: Captures;
  /** Runs first in the write transaction. If it returns false, nothing is written. */
  commit?: (store: Store) => Promise<boolean>;
}

/** Extracts a stored session, and writes all that it changes in one transaction. */
export async function learnFrom(given: Store, sessionKey: number, options: LearnOptions): Promise<Learnt> {
  const { config, commit } = options;
  const tombstoneBefore = await latestTombstone(given);
  const session = await readSession(given, sessionKey);
  const scope = session && (await findScope(given, session.scope_id));
  if (!session || !scope) throw new Error("The session is no longer in the store.");
  const name = options.changedBy ?? actorName(given);
  const store = name ? actingFor({ name, scopes: [scope.scope_id] }, given) : withCustomers(given);
  const profile = findProfile(session.profile, config);
  const growth = options.captures?.get(sessionKey);
  const turns = beforeReading(session.turns);
  // If the agent has begun to read Lerim's digest, `beforeReading` cuts the prompt that asked for it, which may have been
  // extracted already. Such a session is extracted in full.
  const hasOnlyGrown =
    growth?.content_hash === session.content_hash && session.extracted_hash !== null && turns === session.turns;
  const extractedTo = hasOnlyGrown ? growth.after : undefined;
  // Turns up to this number are skipped: a reader has judged them, or they were extracted and no new turn can change them.
  const read = options.leftToReader
    ? Infinity
    : Math.max(session.model_turn, resumeAfterTurn(session, profile, extractedTo ?? 0));
  const unread = turns.filter(({ turn }) => turn > read);
  const drafts = extractLocally({ turns: unread }, profile);
  const grounded = keepGrounded(drafts, session, profile);
  const held = await needsApproval(store, scope.scope_id, config);
  const found = grounded.map((draft) => statementOf(draft, session, scope, "local", held));
  // What a customer says about themselves is extracted now, even if the rest of the session is left to a reader.
  const statements = [...placeStatements(found, session, scope, profile), ...customerStatements(session, scope, profile, held)];
  // Record history is visible to other customers, so it must not name a customer's session.
  const cause = session.user_id === null ? { session: session.session_id } : {};

  const learnt = await store.transaction(async (writing) => {
    const learnt = { ...nothingLearnt(), rejected: drafts.length - grounded.length };
    if (commit && !(await commit(writing))) return learnt;
    if ((await latestTombstone(writing)) !== tombstoneBefore && (await hasLostText(writing, session)))
      throw new LerimError("wrong_state", "Part of the session was forgotten while it was being read. Try again.");
    const apply = async (changes: Change[]): Promise<void> => {
      await applyChanges(writing, changes, cause);
      tally(learnt, changes);
    };
    if (session.extracted_hash !== null && !hasOnlyGrown) await apply(await demoteUnvouched(writing, session));
    if (!held) learnt.updated += await confirmPendingQuotes(writing, session, config);
    const citing = await listRecords(writing, { citing: session.key, kinds: DURABLE_KINDS, status: "all" }, { limit: 10_000 });
    for (const statement of statements) {
      const known = citing.find((record) => isSameFinding(record, statement));
      const isRead = (statement.evidence[0]?.turn ?? 0) <= session.model_turn;
      await apply(known ? (isRead ? [] : promoted(known, statement)) : await curateForSameCustomer(writing, statement));
      if (!known && scope.scope_type === "project") await apply(await suggestForOwner(writing, statement));
    }
    for (const { record_id } of citing.filter((record) => isWithdrawn(record, statements, session, profile, read))) {
      await apply([{ type: "archive", id: record_id, set: { status: "archived", valid_until: now() }, reason: WITHDRAWN }]);
      await apply(await reinstatements(writing, record_id));
    }
    await applyChanges(writing, await episodeChanges(writing, { ...session, turns }), { session: session.session_id });
    await scheduleReading(writing, session, scope, config);
    // The remaining turns only show the agent reading Lerim's digest. Mark them read, so they never enter a later digest.
    if (turns !== session.turns && turns.every(({ turn }) => turn <= session.model_turn))
      await markRead(writing, session.key, session.turns.at(-1)?.turn ?? 0);
    await markExtracted(writing, session);
    return learnt;
  }, scope.scope_id);
  // Only a project's last job counts habits. It may limit itself to its own new prompts only if no other session was queued.
  const after = options.captures?.size === 1 ? extractedTo : undefined;
  if (scope.scope_type === "project") addLearnt(learnt, await learnHabits(store, session, config, after));
  return learnt;
}

/** Whether the record quotes the same words as the statement, and so came from an earlier extraction of this session. */
function isSameFinding(record: MemoryRecord, { evidence: [main], scope_id }: Statement): boolean {
  const overlaps = (quote: string): boolean => main !== undefined && (quote.includes(main.quote) || main.quote.includes(quote));
  return record.scope_id === scope_id
    ? record.evidence.some(
        ({ session_key, turn, quote }) => session_key === main?.session_key && turn === main.turn && overlaps(quote),
      )
    : record.reviewed_at !== null && record.evidence.some(({ quote }) => quote === main?.quote);
}

/**
 * Activates a known record whose words now yield an active statement, e.g. once they are vouched for. Reviewed records are kept
 * as they are.
 */
function promoted(known: MemoryRecord, { status, kind, title, body, details }: Statement): Change[] {
  const isOpen = known.reviewed_at === null && known.origin === "local" && known.superseded_by_record_id === null;
  if (!isOpen || status !== "active" || known.status === "active") return [];
  const set = { ...details, kind, title, body, status, valid_until: null };
  return [{ type: "update", id: known.record_id, set, reason: "The session bears it out." }];
}

/**
 * Whether an unreviewed record that cites only this session has lost its support: its turn was rewound, or the turn alone still
 * yields it but the whole session does not, because a later turn took it back.
 */
function isWithdrawn(
  record: MemoryRecord,
  statements: Statement[],
  session: StoredSession,
  profile: Profile,
  read: number,
): boolean {
  const untouched = record.reviewed_at === null && record.confidence <= STARTING_CONFIDENCE && record.status !== "archived";
  if (
    !untouched ||
    record.scope_id !== session.scope_id ||
    record.evidence.some(({ session_key }) => session_key !== session.key)
  )
    return false;
  const turn = session.turns[(record.evidence[0]?.turn ?? 0) - 1];
  if (turn?.state === "rewound") return true;
  if (turn?.state !== "live" || turn.turn <= read || record.origin !== "local" || record.valid_until !== null) return false;
  return (
    !statements.some((one) => isSameFinding(record, one)) &&
    extractLocally({ turns: [turn] }, profile).some(({ citations }) => citations[0]?.quote === record.evidence[0]?.quote)
  );
}

async function hasLostText(store: Store, { key, turns }: StoredSession): Promise<boolean> {
  const stored = await readSession(store, key);
  return turns.some(({ text }, at) => text !== stored?.turns[at]?.text);
}
