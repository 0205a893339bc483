import { randomId } from "../core/hash.js";
import { type Change, DURABLE_KINDS } from "../core/record.js";
import type { StoredSession } from "../core/session.js";
import { countRecords, listRecords } from "../store/records/records.js";
import type { Store } from "../store/store.js";
import { episodeOf } from "./episode-text.js";

/**
 * Creates or updates a session's episode. As in Python Lerim, the episode is archived if the session gave durable records, since
 * those already say what mattered.
 */
export async function episodeChanges(store: Store, session: StoredSession): Promise<Change[]> {
  const episode = episodeOf(session);
  if (!episode) return [];
  const { title, body, evidence, ...details } = episode;
  const status =
    (await countRecords(store, { citing: session.key, kinds: DURABLE_KINDS, dormant: true })) > 0 ? "archived" : "active";
  const [known] = await listRecords(store, { citing: session.key, kinds: ["episode"], status: "all" }, { limit: 1 });
  if (known) {
    const same = known.body === body && known.status === status;
    return same
      ? []
      : [{ type: "update", id: known.record_id, set: { title, body, status, ...details }, reason: "The session went on." }];
  }
  const source = {
    origin: "local",
    source_name: session.agent,
    source_profile: session.profile,
    scope_id: session.scope_id,
    user_id: session.user_id,
    whose: session.user_id === null ? undefined : "customer",
  } as const;
  const valid_from = session.started_at ?? session.captured_at;
  const record = {
    ...source,
    record_id: randomId("rec"),
    kind: "episode",
    title,
    body,
    status,
    valid_from,
    details,
    evidence,
  } as const;
  return [{ type: "create", record, reason: "A session was captured." }];
}
