import { FORGOTTEN, wordsIn } from "../core/forgetting/phrases.js";
import type { Eraser } from "../core/forgetting/tombstone.js";
import { LIMITS } from "../core/limits.js";
import { type Change, isRule, type MemoryRecord, type RecordState, type StoredEvidence } from "../core/record.js";
import { appliesJson } from "../core/records/applies.js";
import { oneLine, shorten } from "../core/text.js";
import { rewriteRecord, WORDING } from "../store/forget/erasure.js";
import { recordsReplacedBy } from "../store/forget/removal.js";
import { applyChanges } from "../store/records/record-changes.js";
import { findRecords } from "../store/records/records.js";
import { listVersions } from "../store/records/versions.js";
import { EVERY_ROW } from "../store/sessions/sessions.js";
import type { Store } from "../store/store.js";
import { teamStanding } from "../store/team/team.js";
import { sharedCount, stems } from "../text/words.js";

/** The text that a purge removed from sessions. */
export interface Loss {
  /** The deleted sessions, as a map from key to id. */
  sessions: Map<number, string>;
  /** The new text of changed turns, by session key and turn. */
  turns: Map<number, Map<number, string>>;
}

/**
 * Updates a record whose evidence a purge may have removed. Returns "lost" if nothing supports it any more, for the caller to
 * delete it. Otherwise it drops the lost quotes and, if its wording came from them, rewords it from a remaining quote.
 */
export async function updateAfterLoss(
  store: Store,
  record: MemoryRecord,
  loss: Loss,
  erase: Eraser,
): Promise<"untouched" | "changed" | "lost"> {
  const clean = (text: string): string => erase(text, record.scope_id, record.valid_from);
  const isLost = ({ session_key, turn, quote }: StoredEvidence): boolean =>
    loss.sessions.has(session_key) || loss.turns.get(session_key)?.get(turn)?.includes(quote) === false || clean(quote) !== quote;
  if (wordsIn(record.body).length > 0 && wordsIn(clean(record.body).replaceAll(FORGOTTEN, "")).length === 0) return "lost";
  const lost = record.evidence.filter(isLost);
  if (lost.length === 0) return "untouched";
  const left = record.evidence.filter((item) => !lost.includes(item));
  const subject = stems(record.body);
  const informative = left.filter(({ quote }) => sharedCount(stems(quote), subject) > 0);
  const best = informative.find(({ speaker }) => speaker === "user") ?? informative[0];
  const byHand = record.origin === "manual";
  if (!best && !byHand) return "lost";

  const reworded = best && !byHand && (isParaphraseOf(lost, left, record) || (await wasWordedBy(store, record, lost)));
  await rewriteRecord(store, record.record_id, reworded ? wordingOf(best, record) : {}, lost);
  if (!byHand && record.status === "active" && isRule(record.kind) && !left.some(({ speaker }) => speaker === "user")) {
    const reason = "The person's words that it rested on were forgotten.";
    await applyChanges(store, [{ type: "update", id: record.record_id, set: { status: "suggested" }, reason }]);
  }
  return "changed";
}

/**
 * Repairs the records that a deleted record had superseded: each now points to the next surviving successor. With no successor,
 * it is unknown whether the record holds again, so it becomes a suggestion. `records` must include the deleted records.
 */
export async function relinkPredecessors(store: Store, records: MemoryRecord[], gone: Set<string>): Promise<string[]> {
  const successors = new Map(records.map((record) => [record.record_id, record.superseded_by_record_id]));
  const changes: (Change & { id: string })[] = [];
  const predecessors = await findRecords(store, await recordsReplacedBy(store, [...gone]));
  for (const { record_id: id, scope_id, superseded_by_record_id: by, status } of predecessors) {
    let next = by;
    for (let steps = 0; next !== null && gone.has(next); steps++)
      next = steps < gone.size ? (successors.get(next) ?? null) : null;
    const reopened = next === null && status !== "archived" && ({ status: "suggested", valid_until: null } as const);
    // If the team's copy was not superseded by a deleted record, restore the status that it had at the last sync.
    const shared = await teamStanding(store, scope_id, id);
    const set =
      next === null && shared && !gone.has(shared.superseded_by_record_id ?? "")
        ? shared
        : { superseded_by_record_id: next, ...reopened };
    changes.push({ type: "update", id, set, reason: "What replaced it was forgotten." });
  }
  await applyChanges(store, changes);
  return changes.map(({ id }) => id);
}

/** Whether a reader's wording of a record has words that occur only in the lost quotes. A reader draws on all the quotes. */
function isParaphraseOf(lost: StoredEvidence[], left: StoredEvidence[], { origin, body }: MemoryRecord): boolean {
  const [gone, kept] = [lost, left].map((quotes) => stems(quotes.map(({ quote }) => quote).join("\n")));
  return origin === "model" && [...stems(body)].some((term) => gone?.has(term) && !kept?.has(term));
}

async function wasWordedBy(store: Store, record: MemoryRecord, lost: StoredEvidence[]): Promise<boolean> {
  if (lost.some((item) => item === record.evidence[0])) return true;
  const versions = (await listVersions(store, { ids: [record.record_id] }, EVERY_ROW)).sort(
    (a, b) => a.version_no - b.version_no,
  );
  return versions.some(
    (version, at) =>
      lost.some(({ session_id }) => session_id === version.changed_by_session_id) &&
      WORDING.some((key) => (version[key] ?? null) !== (versions[at - 1]?.[key] ?? null)),
  );
}

function wordingOf({ quote }: StoredEvidence, { kind, applies }: MemoryRecord): Partial<RecordState> {
  const body = oneLine(quote);
  const cleared = Object.fromEntries(WORDING.map((key) => [key, null]));
  if (applies) Object.assign(cleared, { applies: appliesJson({ always: applies.always, pinned: applies.pinned }) });
  return { ...cleared, body, title: shorten(body, LIMITS.titleCharacters), decision: kind === "decision" ? body : null };
}
