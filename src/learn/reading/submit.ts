import { LerimError } from "../../core/errors.js";
import { randomId } from "../../core/hash.js";
import { LIMITS } from "../../core/limits.js";
import type { Status } from "../../core/record.js";
import { now } from "../../core/time.js";
import type { Reading } from "../../store/readings.js";
import { applyChanges } from "../../store/records/record-changes.js";
import { type Learnt, nothingLearnt, tally } from "../learnt.js";
import { Refusal } from "./changes/checks.js";
import { parseChange } from "./changes/schema.js";
import { changesFor } from "./changes/verdicts.js";
import type { SessionCache, Span } from "./history.js";
import { markSpansRead } from "./pages/pages.js";

export interface Outcome {
  applied: number;
  refused: { index: number; reason: string }[];
  /** The ids of the new records, so that the reader can change them even if no later page shows them. */
  added: { index: number; id: string; status: Status }[];
  learnt: Learnt;
}

/** Checks a reader's changes one by one, applies those that pass in the reading's change set, and marks the page as read. */
export async function submitChanges(
  history: SessionCache,
  spans: Span[],
  changes: unknown[],
  changeSet: string,
): Promise<Outcome> {
  if (changes.length > LIMITS.changesInReply)
    throw new LerimError("limit_exceeded", `A reply holds at most ${LIMITS.changesInReply} changes. Send them in several.`);
  const outcome: Outcome = { applied: 0, refused: [], added: [], learnt: nothingLearnt() };
  for (const [index, given] of changes.entries()) {
    try {
      const change = parseChange(given);
      if (typeof change === "string") throw new Refusal(change);
      const made = await changesFor(change, history, spans);
      await applyChanges(history.store, made, { changeSet });
      tally(outcome.learnt, made);
      outcome.applied += 1;
      for (const one of made)
        if (one.type === "create") outcome.added.push({ index, id: one.record.record_id, status: one.record.status });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      outcome.refused.push({ index, reason: error.message });
      outcome.learnt.rejected += 1;
    }
  }
  await markSpansRead(history.store, spans);
  return outcome;
}

export function newReading(scope_id: string, reader: string): Reading {
  const at = now();
  return {
    reading_id: randomId("read"),
    scope_id,
    reader,
    started_at: at,
    updated_at: at,
    finished_at: null,
    undone_at: null,
    error: null,
  };
}
