import type { StoredTurn } from "../../core/session.js";
import { addSeconds, now } from "../../core/time.js";

/** Normal clock skew. A time up to this far ahead is kept. */
const JITTER_SECONDS = 300;
/** A time up to this far ahead is taken for a local time mislabelled as UTC. */
const ZONE_SECONDS = 86_400;

/**
 * Moves future times back, since a turn dated in the future would outrank every real statement until that date. A turn up to a
 * day ahead gets `writtenBy`, the source's modification time. One further ahead gets the previous turn's time or, if there is
 * none, gets `writtenBy` and is marked unvouched.
 */
export function withoutFutureTimes<Dated extends Pick<StoredTurn, "at" | "metadata">>(
  turns: Dated[],
  writtenBy = now(),
): Dated[] {
  const [soon, tomorrow] = [addSeconds(now(), JITTER_SECONDS), addSeconds(now(), ZONE_SECONDS)];
  const [latest = writtenBy] = [writtenBy, now()].sort();
  let before: string | undefined;
  return turns.map((turn) => {
    if (turn.at === null || turn.at <= soon) {
      before = turn.at ?? before;
      return turn;
    }
    if (turn.at <= tomorrow) return { ...turn, at: latest };
    return before
      ? { ...turn, at: before }
      : { ...turn, at: latest, metadata: { ...turn.metadata, unvouched: true, misdated: true } };
  });
}
