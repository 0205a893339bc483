import { randomId } from "../core/hash.js";
import { FEEDBACK } from "../core/record.js";
import { now } from "../core/time.js";
import { actorName } from "./acting.js";
import type { Store } from "./store.js";
import type { Tables } from "./tables.js";

export type Feedback = Tables["feedback"];

/** Logs the feedback and gives the record's new confidence. */
export function addFeedback(
  store: Store,
  feedback: Omit<Feedback, "feedback_id" | "changed_by" | "created_at">,
): Promise<number> {
  return store.transaction(async ({ db }) => {
    const record = db.selectFrom("records").select("confidence").where("record_id", "=", feedback.record_id);
    const moved = (await record.executeTakeFirstOrThrow()).confidence + FEEDBACK[feedback.signal];
    const confidence = Math.round(Math.min(1, Math.max(0, moved)) * 100) / 100;
    await db.updateTable("records").set({ confidence }).where("record_id", "=", feedback.record_id).execute();
    await db
      .insertInto("feedback")
      .values({ ...feedback, feedback_id: randomId("fb"), changed_by: actorName(store), created_at: now() })
      .execute();
    return confidence;
  });
}

export function listFeedback({ db }: Store, recordId: string): Promise<Feedback[]> {
  return db.selectFrom("feedback").selectAll().where("record_id", "=", recordId).orderBy("created_at").execute();
}
