import type { Config } from "../../core/config/config.js";
import type { StoredSession, StoredTurn } from "../../core/session.js";
import { statOf } from "../../sources/files.js";
import { pythonStore } from "../../sources/python/home.js";
import { markAdopted, type SessionHeader } from "../../store/sessions/sessions.js";
import type { Store } from "../../store/store.js";

/**
 * For a session imported from Python Lerim and now captured from its client, marks as read the turns that Python Lerim had
 * extracted. `before` is the number of turns stored earlier. True if no turn is left unread.
 */
export async function markImportedTurnsRead(
  store: Store,
  known: SessionHeader,
  before: number,
  added: StoredTurn[],
): Promise<boolean> {
  const until = known.learnt_until;
  if (until === null) return false;
  const unread = added.find(({ at, speaker }) => (at ? at > until : before > 0 && speaker === "user"));
  await markAdopted(store, known.key, unread ? unread.turn - 1 : before + added.length, !unread);
  return !unread;
}

/**
 * Whether a never-extracted session ended before Python Lerim's store was last written. Python Lerim sent its model only recent
 * sessions, and a shared config still names that model, so older history is not sent to it unless the user asks.
 */
export function predatesSwitch(session: StoredSession, config: Config): boolean {
  const lastUsed = session.extracted_hash === null ? statOf(pythonStore(config))?.mtime.toISOString() : undefined;
  const ended = session.turns.findLast(({ at }) => at)?.at ?? session.started_at;
  return lastUsed !== undefined && ended !== null && ended < lastUsed;
}
