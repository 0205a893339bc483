import type { Config } from "../core/config/config.js";
import { erased } from "../core/session.js";
import { addSeconds, now } from "../core/time.js";
import { rewriteTurns, sessionsWithTextBefore } from "../store/forget/erasure.js";
import { eraseInjected, expireInjected, expireInjectedInto } from "../store/forget/injected-text.js";
import { latestTombstone } from "../store/forget/tombstones.js";
import { readTurns } from "../store/sessions/turns.js";
import type { Store } from "../store/store.js";

const DAY_SECONDS = 86_400;
/** How long the text that a hook injected is kept, unless `retention.conversation_days` is shorter. */
const INJECTED_DAYS = 30;

/** Erases the text of sessions idle for longer than `retention.conversation_days`. Records and their quotes stay. */
export async function expireConversations(store: Store, { dataDir, settings }: Config): Promise<void> {
  const days = settings.retention.conversation_days;
  const daysAgo = (count: number): string => addSeconds(now(), -count * DAY_SECONDS);
  const isSooner = days > 0 && days <= INJECTED_DAYS;
  // The cutoff is a whole day, so that this causes at most one compaction a day.
  const injectionsExpired = await expireInjected(store, daysAgo(isSooner ? days : INJECTED_DAYS).slice(0, 10));
  if (days === 0) return;
  const cutoff = daysAgo(days);

  if ((await sessionsWithTextBefore(store, cutoff)).length === 0)
    return injectionsExpired && isSooner ? store.compact() : undefined;
  const { sweepFiles } = await import("./sweep.js");
  await store.transaction(async (writing) => {
    const sessions = await sessionsWithTextBefore(writing, cutoff);
    for (const session of sessions) await rewriteTurns(writing, session, (await readTurns(writing, session.key)).map(erased));
    await eraseInjected(writing, { records: [], sessions: sessions.map(({ key }) => key) });
    await expireInjectedInto(
      writing,
      sessions.map(({ session_id }) => session_id),
    );
    await sweepFiles(writing, dataDir, { touched: { sessions } });
  });
  await store.compact();
}

/**
 * Whether anything may have been forgotten or expired. If so, sweep a new submission at once: it may hold that text, and no later
 * sweep will look for it.
 */
export async function mayHaveErased(store: Store, { settings }: Config): Promise<boolean> {
  return settings.retention.conversation_days > 0 || (await latestTombstone(store)) > 0;
}
