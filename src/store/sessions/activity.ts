import { sql } from "kysely";
import { confined, confinedSessions } from "../acting.js";
import { matchingRecords, type RecordFilter } from "../records/records.js";
import { batches, type Store } from "../store.js";

export interface DayTally {
  day: string;
  scope_id: string;
  agent: string | null;
  count: number;
}

/** Records by the UTC day on which they were first said. */
export function tallyByDay(store: Store, filter: RecordFilter, since: string): Promise<DayTally[]> {
  const day = sql<string>`substr(valid_from, 1, 10)`;
  return matchingRecords(store, filter)
    .where("valid_from", ">=", since)
    .select((eb) => [day.as("day"), "scope_id", "source_name as agent", eb.fn.countAll<number>().as("count")])
    .groupBy([day, "scope_id", "source_name"])
    .execute();
}

export interface SessionOutline {
  key: number;
  first_prompt: string | null;
  turn_count: number | null;
  record_count: number | null;
}

export async function outlineSessions(store: Store, keys: number[]): Promise<SessionOutline[]> {
  const found: SessionOutline[][] = [];
  for (const batch of batches(keys)) {
    const outlines = store.db
      .selectFrom("sessions")
      .where("key", "in", batch)
      .select(({ selectFrom }) => {
        const turns = selectFrom("turns").whereRef("turns.session_key", "=", "sessions.key");
        const learnt = selectFrom("evidence")
          .innerJoin("records", "records.record_id", "evidence.record_id")
          .whereRef("evidence.session_key", "=", "sessions.key")
          .where("kind", "!=", "episode")
          .where("status", "!=", "archived");
        return [
          "key",
          turns
            .where("speaker", "=", "user")
            .where("state", "=", "live")
            .select(sql<string>`substr(text, 1, 300)`.as("text"))
            .orderBy("turn")
            .limit(1)
            .as("first_prompt"),
          turns.select(({ fn }) => fn.max("turn").as("last")).as("turn_count"),
          confined(store, "records.scope_id", learnt)
            .select(({ fn }) => fn.count<number>("evidence.record_id").distinct().as("count"))
            .as("record_count"),
        ];
      });
    found.push(await outlines.execute());
  }
  return found.flat();
}

export async function listProfilesInUse(store: Store): Promise<string[]> {
  const sessions = confinedSessions(store, store.db.selectFrom("sessions"));
  return (await sessions.select("profile").distinct().orderBy("profile").execute()).map(({ profile }) => profile);
}
