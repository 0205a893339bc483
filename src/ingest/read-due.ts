import type { Config } from "../core/config/config.js";
import type { Scope } from "../core/scope.js";
import type { StoredSession } from "../core/session.js";
import { addSeconds, now } from "../core/time.js";
import { markDue, markUnread } from "../store/readings.js";
import type { Store } from "../store/store.js";
import { predatesSwitch } from "./capture/brought-over.js";
import { findSource } from "./capture/connected-sources.js";

/**
 * Where a model is configured, lets it read a session unasked: a client's once it has been idle, and a trace at once. History
 * from before the model was chosen is never marked, so it costs nothing until the person asks for it to be read.
 */
export async function scheduleReading(store: Store, session: StoredSession, scope: Scope, config: Config): Promise<void> {
  const { roles, extract } = config.settings;
  if (!roles.agent.provider || !extract.use_model) return;
  if (scope.scope_type === "project" && predatesSwitch(session, config)) return;
  // A session that is extracted again though it has not changed was forced.
  if (session.content_hash === session.extracted_hash) await markUnread(store, session.key, 1);
  const [lastActive = now()] = [
    session.turns
      .flatMap(({ at }) => at ?? [])
      .sort()
      .at(-1) ?? now(),
    now(),
  ].sort();
  await markDue(store, session.key, addSeconds(lastActive, findSource(session.agent) ? 60 * extract.idle_minutes : 0));
}
