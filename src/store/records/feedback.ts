import { digest, randomId } from "../../core/hash.js";
import { FEEDBACK } from "../../core/record.js";
import { now } from "../../core/time.js";
import { actorName } from "../acting.js";
import { insertIfNew, type Store } from "../store.js";
import type { Tables } from "../tables.js";

export type Feedback = Tables["feedback"];

/**
 * Logs feedback and returns the record's new confidence. Feedback that repeats an earlier `key` is ignored. With `onlyDisputes`,
 * the penalty for `wrong` goes into `disputed`, for a person to review, and does not affect serving.
 */
export function addFeedback(
  store: Store,
  scopeId: string,
  feedback: Omit<Feedback, "feedback_id" | "changed_by" | "created_at">,
  { key, onlyDisputes = false }: { key?: string; onlyDisputes?: boolean } = {},
): Promise<number> {
  const changed_by = actorName(store);
  const feedback_id = key ? `fb_${digest(changed_by ?? "", feedback.record_id, feedback.signal, key)}` : randomId("fb");
  return store.transaction(async ({ db }) => {
    const record = db.selectFrom("records").select(["confidence", "disputed"]).where("record_id", "=", feedback.record_id);
    const stored = await record.executeTakeFirstOrThrow();
    const before = clampConfidence(stored.confidence - stored.disputed);
    const insert = db.insertInto("feedback").values({ ...feedback, feedback_id, changed_by, created_at: now() });
    if (!(await insertIfNew(insert))) return before;
    const shown = clampConfidence(before + FEEDBACK[feedback.signal]);
    const confidence =
      feedback.signal !== "wrong" ? clampConfidence(shown + stored.disputed) : onlyDisputes ? stored.confidence : shown;
    const set = { confidence, disputed: clampConfidence(confidence - shown) };
    await db.updateTable("records").set(set).where("record_id", "=", feedback.record_id).execute();
    return shown;
  }, scopeId);
}

/** Clears the penalty from agents' `wrong` feedback, once a person has reviewed the record. */
export async function endDispute({ db }: Store, recordId: string): Promise<void> {
  await db.updateTable("records").set({ disputed: 0 }).where("record_id", "=", recordId).execute();
}

export function listFeedback({ db }: Store, recordId: string): Promise<Feedback[]> {
  return db.selectFrom("feedback").selectAll().where("record_id", "=", recordId).orderBy("created_at").execute();
}

function clampConfidence(value: number): number {
  return Math.round(Math.min(1, Math.max(0, value)) * 100) / 100;
}
