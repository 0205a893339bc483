import { describePeriod, isCurrent, type MemoryRecord, STARTING_CONFIDENCE } from "../../core/record.js";
import { plural } from "../../core/text.js";
import { listFeedback } from "../../store/records/feedback.js";
import type { Store } from "../../store/store.js";

/** Why a record may go into an instruction file, in words. Undefined unless a person said it in two sessions or it was confirmed. */
export async function supportOf(store: Store, record: MemoryRecord): Promise<string | undefined> {
  // A line in a file has no end date and applies to every customer, so a dated or customer's record is never proposed.
  if (
    !isCurrent(record) ||
    record.user_id !== null ||
    describePeriod(record) ||
    record.stale ||
    record.conflicts_with.length > 0 ||
    record.confidence < STARTING_CONFIDENCE
  )
    return undefined;
  const said = sessionsSaying(record);
  if (said > 1) return `Said in ${plural(said, "session")}.`;
  if (record.reviewed_at !== null) return "Confirmed.";
  // `used` feedback also raises confidence, so look for an explicit `confirm` or `correct`.
  const signals = record.confidence > STARTING_CONFIDENCE ? await listFeedback(store, record.record_id) : [];
  return signals.some(({ signal }) => signal === "confirm" || signal === "correct") ? "Confirmed." : undefined;
}

/** Higher comes first: a change that corrects the file before one that adds to it, then by how often the record was said. */
export function priorityOf(record: MemoryRecord, replaces: boolean): number {
  return (replaces ? 100 : 0) + sessionsSaying(record) + record.confidence;
}

function sessionsSaying({ evidence }: MemoryRecord): number {
  return new Set(evidence.filter(({ speaker }) => speaker === "user").map(({ session_key }) => session_key)).size;
}
