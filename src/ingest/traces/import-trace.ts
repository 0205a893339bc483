import { join } from "node:path";
import type { Config } from "../../core/config/config.js";
import { LerimError, messageOf } from "../../core/errors.js";
import { digest } from "../../core/hash.js";
import { cleanText, indexableName } from "../../core/redaction/sanitise.js";
import type { Scope } from "../../core/scope.js";
import type { Session } from "../../core/session.js";
import { type Learnt, nothingLearnt } from "../../learn/learnt.js";
import { fileNameFor, writePrivate } from "../../runtime/private-files.js";
import { contentId } from "../../sources/traces/read.js";
import { normalisedText } from "../../sources/traces/shapes/normalised.js";
import { findTombstones } from "../../store/forget/tombstones.js";
import { withLock } from "../../store/queue/locks.js";
import { markUnread } from "../../store/readings.js";
import { findScope } from "../../store/scopes.js";
import { findSessionHeader, listSessions } from "../../store/sessions/sessions.js";
import { outlineTurns, readTurns, type TurnOutline } from "../../store/sessions/turns.js";
import type { Store } from "../../store/store.js";
import { capture, contentHash, storedTurns } from "../capture/capture.js";
import { withoutForgotten } from "../capture/copies.js";
import { asUnvouched } from "../capture/vouching.js";
import { type LearnOptions, learnFrom } from "../learn.js";
import { withOwnId } from "./own-id.js";

const NAMESAKES = 20;

export interface ImportPlan extends LearnOptions {
  /** It must be in the store already. */
  scope: Scope;
  agent: string;
  profile: string;
  force: boolean;
  /** An agent could have fabricated the trace. */
  unvouched?: boolean;
  /** The trace waited in a queue, so a longer copy of the conversation may have been imported first. */
  queued?: boolean;
  /** When it was submitted, if it was. */
  submittedAt?: string;
}

export interface ImportedSession {
  session_id: string;
  trace_id: string;
  /** Empty where the store is a shared database, which keeps no file. */
  normalized_trace_path: string;
  status: "imported" | "duplicate_skipped" | "failed";
  /** It was skipped because the user has had it forgotten. */
  forgotten?: true;
  learnt: Learnt;
  failure?: { type: string; message: string };
  /** Whether a different trace with the same id has since replaced this one's turns. */
  isDisplaced?(): Promise<boolean>;
}

/** Stores a sanitised session and learns from it at once. It is a duplicate only if extraction has finished on this content. */
export async function importSession(store: Store, given: Session, plan: ImportPlan): Promise<ImportedSession> {
  const attempt = async (): Promise<ImportedSession | undefined> => {
    const own = await withOwnId(store, given, plan.scope.scope_id, plan.agent);
    return tryImport(store, plan.unvouched ? await markUnvouched(store, own, plan) : own, plan);
  };
  let imported = await attempt();
  // Retry under a lock: two different traces with the same id could otherwise keep replacing each other's turns.
  while (!imported) imported = await withLock(store, `import ${digest(plan.scope.scope_id, plan.agent, given.id)}`, attempt);
  return imported;
}

/** Marks a trace unvouched. If a session with vouched turns has its id, it takes another id so as not to replace those turns. */
async function markUnvouched(store: Store, session: Session, { scope, agent, force }: ImportPlan): Promise<Session> {
  const namesakes = await listSessions(store, { scopes: [scope.scope_id], sessionId: session.id }, { limit: NAMESAKES });
  const [known, hash] = [namesakes.find((other) => other.agent === agent), contentHash(session)];
  // An exact copy of a stored session is left unmarked, so that it is skipped as a duplicate.
  const twin = namesakes.find(({ content_hash }) => content_hash === hash);
  if (twin && (twin === known || (!force && twin.extracted_hash === hash))) return session;
  const turns = known ? await readTurns(store, known.key) : [];
  const isTaken = turns.some(({ state, metadata }) => state !== "erased" && !metadata?.unvouched);
  return asUnvouched(isTaken ? { ...session, id: indexableName(`${session.id}-submitted`) } : session);
}

/** Undefined if a different trace with the same id replaced this one before its extraction was committed. */
async function tryImport(store: Store, session: Session, plan: ImportPlan): Promise<ImportedSession | undefined> {
  const { scope, agent, profile } = plan;
  const trace_id = contentId(session);
  const name = session.id === trace_id ? trace_id : `${fileNameFor(session.id)}-${digest(agent, session.id).slice(0, 8)}`;
  const path = store.traits.isLocal ? copyPath(name, scope, plan.config) : "";
  const outcome = { session_id: session.id, trace_id, normalized_trace_path: path, learnt: nothingLearnt() };
  try {
    const hash = contentHash(session);
    const namesakes = await listSessions(store, { scopes: [scope.scope_id], sessionId: session.id }, { limit: NAMESAKES });
    const twin = namesakes.find(
      ({ content_hash, extracted_hash, user_id }) =>
        content_hash === hash && extracted_hash === hash && (!session.userId || user_id === session.userId),
    );
    // Extract again if the session was stored without its customer, since no records were made for that customer.
    const force = plan.force || namesakes.some((one) => one.agent === agent && session.userId && !one.user_id);
    if (twin && !force) return { ...outcome, normalized_trace_path: twin.source_path ?? path, status: "duplicate_skipped" };

    const placement = {
      scope_id: scope.scope_id,
      agent,
      profile,
      source_path: path || null,
      forks: false,
      submittedAt: plan.submittedAt,
    };
    const captured = await store.transaction(async (writing) => {
      if (await isScopeForgotten(writing, plan)) return { key: null, extracted: true };
      const known = await findSessionHeader(writing, { scopes: [scope.scope_id], agent, sessionId: session.id });
      // Another customer's trace has taken the id since it was chosen.
      if (known?.user_id && session.userId && known.user_id !== session.userId) return undefined;
      const stored = known ? await outlineTurns(writing, known.key) : [];
      if (known && plan.queued && !plan.force && isAheadOf(stored, session)) return { key: known.key, extracted: true };
      const captured = await capture(writing, session, placement);
      const back = firstRestoredTurn(stored, session);
      if (known && back) await markUnread(writing, known.key, back);
      const kept = path && (captured.withheld ? await withoutForgotten(writing, session, placement) : session);
      if (kept) writePrivate(path, normalisedText(kept));
      return captured;
    }, scope.scope_id);
    if (!captured) return undefined;
    const { key, extracted } = captured;
    if (key === null) return { ...outcome, status: "duplicate_skipped", forgotten: true };
    if (extracted && !force) return { ...outcome, status: "duplicate_skipped" };

    // When processes extract the session at once, only the first to commit writes. None writes if the content has changed.
    const isDisplaced = async (reading = store): Promise<boolean> => {
      const stored = await findSessionHeader(reading, { keys: [key] });
      return stored !== undefined && stored.content_hash !== hash && !isAheadOf(await outlineTurns(reading, key), session);
    };
    let [isDue, wasDisplaced] = [true, false];
    const commit = async (writing: Store): Promise<boolean> => {
      const stored = await findSessionHeader(writing, { keys: [key] });
      isDue = stored?.content_hash === hash && (force || stored.extracted_hash !== hash);
      wasDisplaced = !isDue && (await isDisplaced(writing));
      return isDue;
    };
    const learnt = await learnFrom(store, key, { ...plan, commit });
    return wasDisplaced ? undefined : { ...outcome, status: isDue ? "imported" : "duplicate_skipped", learnt, isDisplaced };
  } catch (error) {
    return { ...outcome, status: "failed", failure: failureOf(error) };
  }
}

/** Whether the scope was forgotten while the trace was queued, or between the imports of two sessions of one file. */
async function isScopeForgotten(store: Store, { scope, submittedAt }: ImportPlan): Promise<boolean> {
  const tombstones = await findTombstones(store, "scope", [scope.scope_id]);
  if (tombstones.length === 0) return false;
  return (
    tombstones.some(({ forgotten_at }) => submittedAt && submittedAt <= forgotten_at) || !(await findScope(store, scope.scope_id))
  );
}

/** Whether the stored session starts with all of this session's turns and has more after them. */
function isAheadOf(stored: TurnOutline[], session: Session): boolean {
  const [held, read] = [stored.filter(({ state }) => state !== "missing"), storedTurns(session)];
  return held.length > read.length && read.every(({ fingerprint }, at) => fingerprint === held[at]?.fingerprint);
}

/** The number of the first turn that another trace had marked missing and this one restores. A reader may have skipped it. */
function firstRestoredTurn(stored: TurnOutline[], session: Session): number | undefined {
  const missing = stored.filter(({ state }) => state === "missing");
  const read = new Set(missing.length > 0 ? storedTurns(session).map(({ fingerprint }) => fingerprint) : []);
  return missing.find(({ fingerprint }) => read.has(fingerprint))?.turn;
}

export function failureOf(error: unknown): { type: string; message: string } {
  return { type: error instanceof LerimError ? error.code : "internal", message: cleanText(messageOf(error)) };
}

function copyPath(name: string, scope: Scope, { dataDir }: Config): string {
  return join(dataDir, "workspace", "imports", scope.scope_type, scope.scope_id, `${name}.jsonl`);
}
